"""`init` in a course that plain nbgrader made."""

import csv
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from grader.course import creation
from grader.course.folder import Course
from grader.course.release import nbgraders_own, release
from grader.course.settings import parse
from grader.errors import UserError
from grader.nbgrader.released import KERNEL
from tests.course.classroom import (
    CONDITIONING,
    edited,
    gradebook,
    hand_in,
    nbgrader,
    put,
    script,
    snapshot,
    totals,
)

CONFIG = 'c = get_config()\nc.CourseDirectory.course_id = "ml101"\n'
SETTINGS = '[assignments.quiz]\nexercises = ["conditioning"]\npoints = 6\n'


def roles(name, **roles):
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    return {"metadata": {"nbgrader": plain | {"grade_id": name} | roles}}


def problem_set(body):
    cells = [
        new_code_cell(f"def double(x):\n{body}", **roles("double", solution=True)),
        new_code_cell("assert double(2) == 4", **roles("test", grade=True, points=3, locked=True)),
        new_markdown_cell("Because.", **roles("why", grade=True, solution=True, points=2)),
    ]
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    root = tmp_path_factory.mktemp("theirs")
    put(root / "nbgrader_config.py", CONFIG)
    solution = "    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    put(root / "source/boosting/p1.ipynb", problem_set(solution))
    put(root / "submitted/ada/boosting/p1.ipynb", problem_set("    return x + x"))
    nbgrader(root, "generate_assignment", "boosting")
    return root


@pytest.fixture
def root(theirs, tmp_path):
    return shutil.copytree(theirs, tmp_path / "course")


def test_both_kinds_of_assignment_share_one_gradebook(root):
    def exported(*options):
        nbgrader(root, "export", *options)
        with (root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["assignment"]: row for row in csv.DictReader(file)}

    before = snapshot(root)
    del before[root / "gradebook.db"]
    creation.init(root, settings=SETTINGS)
    assert before.items() <= snapshot(root).items()

    course = Course.open(root)
    hand_in(course, "ada", script(CONDITIONING))
    nbgrader(root, "autograde", "quiz")
    assert totals(course) == {"ada": "6"}
    assert "one at a time" in nbgrader(root, "autograde", "*", check=False).stderr
    with pytest.raises(UserError, match="assignment of its own called boosting"):
        release(edited(course, "quiz", "Boosting"))

    put(root / "course.toml", "[a slip")
    nbgrader(root, "autograde", "boosting")
    put(root / "course.toml", SETTINGS)
    with gradebook(course) as book:
        assert book.find_student("ada").score == 3 + 6
    rows = exported()
    assert float(rows["quiz"]["score"]) == 6
    assert rows["boosting"] == exported("--exporter=nbgrader.plugins.CsvExportPlugin")["boosting"]


def test_a_topic_gives_way_to_their_assignment_of_that_name(root):
    names = parse(creation.default_settings("en", nbgraders_own(Course(root, {}))))
    assert {"optimizers", "descent-boosting"} <= names.keys()
    assert "boosting" not in names


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('c.CourseDirectory.db_url = "sqlite:///marks.db"', "CourseDirectory.db_url"),
        ('c.CourseDirectory.submitted_directory = "inbox"', "submitted_directory"),
        ('c.CourseDirectory.root = "/srv/ml101"', "puts the course in"),
        ("c = (", "does not load"),
    ],
)
def test_a_course_that_cannot_be_joined_is_left_alone(root, line, message):
    put(root / "nbgrader_config.py", CONFIG + line)
    before = snapshot(root)
    with pytest.raises(UserError, match=message):
        creation.init(root, settings=SETTINGS)
    assert snapshot(root) == before
