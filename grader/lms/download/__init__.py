"""From an LMS's download to one delivery per student."""
