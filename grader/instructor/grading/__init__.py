"""Each module here stands for the one of the same name in `grader.nbgrader`."""
