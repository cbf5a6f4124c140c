"""Grading a class: from hand-ins to stored results, the gradebook and a report."""
