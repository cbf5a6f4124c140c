"""An earlier name."""

from grader.course.identity import one_line  # noqa: F401
