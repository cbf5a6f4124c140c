import shutil

import pytest

from grader.course.creation import init
from grader.course.folder import Course
from tests.course.classroom import SETTINGS


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    path = tmp_path_factory.mktemp("pristine") / "course"
    init(path, settings=SETTINGS)
    return path


@pytest.fixture
def course(pristine, tmp_path):
    return Course.open(shutil.copytree(pristine, tmp_path / "cours d'été"))
