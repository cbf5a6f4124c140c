import shutil
from functools import cache

import pytest

from grader.course.creation import init
from grader.course.folder import Course
from grader.course.grading.run import grade_class
from tests.lms.campus import SETTINGS, TERM, WORK, download, zipped


@pytest.fixture(scope="session")
def empty_course(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "course"
    init(path, settings=SETTINGS)
    return path


@pytest.fixture
def grading(empty_course, tmp_path):
    """Grades the given files, as one zip, in a new course."""

    def grade(files, name="quiz"):
        course = Course.open(shutil.copytree(empty_course, tmp_path / "course"))
        grade_class(course, name, zipped(tmp_path / "download.zip", files), trust=True)
        return course

    return grade


@pytest.fixture(scope="session")
def shared_course(empty_course, tmp_path_factory):
    """A course in which a sample download, or "plain", has been graded. Not to be changed."""

    @cache
    def grade(sample):
        folder = tmp_path_factory.mktemp("graded")
        plain = {f"{login}.py": code for login, code in WORK.items()}
        files = plain if sample == "plain" else download(sample)
        course = Course.open(shutil.copytree(empty_course, folder / "course"))
        grade_class(course, "quiz", zipped(folder / "download.zip", files), trust=True)
        return course

    return grade


@pytest.fixture
def graded(shared_course, tmp_path):
    """The test's own copy of such a course."""
    return lambda sample: Course.open(
        shutil.copytree(shared_course(sample).root, tmp_path / "course")
    )


@pytest.fixture
def moodle(graded):
    return graded("moodle-zip-members")


@pytest.fixture
def canvas(graded):
    return graded("canvas-zip-members")


@pytest.fixture(scope="session")
def pristine_term(tmp_path_factory):
    path = tmp_path_factory.mktemp("term") / "course"
    init(path, settings=TERM)
    return path


@pytest.fixture
def term(pristine_term, tmp_path):
    """A course for the hand-ins that a real Moodle gave."""
    return Course.open(shutil.copytree(pristine_term, tmp_path / "course"))
