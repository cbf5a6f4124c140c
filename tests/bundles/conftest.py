import pytest

from grader.course.creation import init
from grader.course.folder import Course

SETTINGS = """\
[assignments.week4]
exercises = ["momentum", "inverse_time", "newton_leaves"]
points = {momentum = 10, inverse_time = 6, newton_leaves = 4}
"""


@pytest.fixture(scope="package")
def course(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundles") / "course"
    init(path, settings=SETTINGS)
    return Course.open(path)
