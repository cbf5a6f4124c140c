"""Moodle: by its files, or by its web services."""
