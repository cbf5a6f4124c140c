"""Marking by hand: pages for the markers, and their marks into the gradebook."""
