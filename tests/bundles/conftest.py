import pytest

SETTINGS = """\
[assignments.week4]
exercises = ["momentum", "inverse_time", "newton_leaves"]
points = {momentum = 10, inverse_time = 6, newton_leaves = 4}
"""


@pytest.fixture(scope="package")
def course(new_course):
    return new_course(SETTINGS)
