"""Lets pytest run the checks, for an editor's test panel. There is nothing to change here."""

from pathlib import Path

from grader.student.testing import checks_of

test_check = checks_of(Path(__file__).parent)
