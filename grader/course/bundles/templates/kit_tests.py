"""A test for each exercise, for pytest and your editor. There is nothing to change here."""

from pathlib import Path

from grader.student.testing import check  # noqa: F401

HERE = Path(__file__).parent
