"""An earlier name."""

from grader.course.grading.collect import Filed, file_download  # noqa: F401
