import pytest

from tests.course.classroom import SETTINGS


@pytest.fixture(scope="session")
def pristine(new_course):
    """Not to be changed."""
    return new_course(SETTINGS).root


@pytest.fixture
def course(new_course, tmp_path):
    return new_course(SETTINGS, tmp_path / "cours d'été")
