"""The zips that leave a course: the students' kit, and the autograder for Gradescope."""
