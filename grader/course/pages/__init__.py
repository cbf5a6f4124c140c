"""The views of a graded class: its table of grades, its page, and one for each student."""
