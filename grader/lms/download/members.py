"""An earlier name."""

from grader.lms.members import excess, open_members  # noqa: F401
