"""Each LMS's grade sheet: its format, its rows and the assignment's column."""
