import json
import shutil

import nbformat
import pytest

from grader.author import stubs
from grader.course import creation
from grader.course.creation import init
from grader.course.folder import Course
from grader.course.release import release, remove_unlisted
from grader.course.settings import parse
from grader.errors import UserError
from grader.i18n import speaking
from tests.course.classroom import SETTINGS, edited, gradebook, put, snapshot


def cells(path):
    content = nbformat.read(path, as_version=4)
    nbformat.validate(content)
    return {cell.id: cell for cell in content.cells}


def edit_source(course, change):
    content = nbformat.read(course.source_notebook("quiz"), as_version=4)
    change(content.cells, {cell.id: cell for cell in content.cells})
    put(course.source_notebook("quiz"), content)


def test_students_get_stubs_and_no_secret(course):
    released = cells(course.released_notebook("essay"))
    with speaking("fr"):
        assert released["momentum-answer"].source == stubs.stub("momentum")
    assert released["question-large_beta"].source.strip() == "*Votre réponse\xa0:*"
    assert released["check-momentum"].metadata.nbgrader.points == 10
    assert "BEGIN SOLUTION" in cells(course.source_notebook("essay"))["momentum-answer"].source
    assert (course.root / "kits" / "essay.zip").exists()
    seed = str(course.seed()).encode()
    holders = [path for path, (_, data) in snapshot(course.root).items() if seed in data]
    assert holders == [course.root / "secret-seed"]
    assert holders[0].stat().st_mode & 0o777 == 0o600


def test_the_generated_settings_hold_with_their_examples_switched_on():
    text = creation.default_settings("fr")
    assert "week4" not in parse(text)
    lines = [line.removeprefix("# ") if " = " in line or "[" in line else line
             for line in text.splitlines()]  # fmt: skip
    assignments = parse("\n".join(lines))
    assert assignments["week4"].scheme.max_points == 20
    assert assignments["optimizers"].questions == {"large_beta": 5}


def test_init_refuses_an_existing_course(course):
    before = snapshot(course.root)
    with pytest.raises(UserError, match="already a course"):
        init(course.root)
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("path", "settings", "message"),
    [
        ("new/course", SETTINGS.replace("large_beta", "large_bta"), "Did you mean large_beta"),
        ("file/course", SETTINGS, "Cannot make a course"),
        ("course [2027]", SETTINGS, "nbgrader cannot work"),
        ("my%20course", SETTINGS, "without '%20'"),
    ],
)
def test_a_failed_init_leaves_nothing(tmp_path, path, settings, message):
    file = put(tmp_path / "file", "")
    with pytest.raises(UserError, match=message):
        init(tmp_path / path, settings=settings)
    assert list(tmp_path.iterdir()) == [file]


def test_a_folder_that_is_no_course(tmp_path):
    with pytest.raises(UserError, match="grader init"):
        Course.open(tmp_path)


def test_edits_survive_a_release_or_are_set_aside_with_a_word(course, capsys):
    def change(order, by_id):
        order.insert(2, nbformat.v4.new_markdown_cell("Office hours: Monday.", id="mine"))
        by_id["text-conditioning"].source += "\nSee lecture 3."
        order.remove(by_id["background-introduction"])

    edit_source(course, change)
    release(course := edited(course, "steps_to_shrink = 4", "steps_to_shrink = 9"))
    released = cells(course.released_notebook("quiz"))
    assert list(released)[:2] == ["background-set-up", "mine"]
    assert released["text-conditioning"].source.endswith("See lecture 3.")
    assert released["check-steps_to_shrink"].metadata.nbgrader.points == 9
    assert not (course.root / "replaced").exists()

    release(edited(course, "conditioning = 6", "conditioning = 7"))
    (spare,) = (course.root / "replaced").rglob("quiz.ipynb")
    assert "See lecture 3." in spare.read_text()
    assert str(spare) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("copied", "message"),
    [("check-conditioning", "graded cell"), ("background-set-up", "Duplicate grade id")],
)
def test_a_bad_source_notebook_stops_the_release_before_any_change(course, copied, message):
    edit_source(course, lambda order, by_id: order.append({**by_id[copied], "id": "copy"}))
    course = edited(course, "points = 10", "points = 12")
    before = snapshot(course.root)
    with pytest.raises(UserError, match=message):
        release(course)
    assert snapshot(course.root) == before


@pytest.mark.parametrize("text", ["{", "[]", json.dumps({"nbformat": 4, "cells": [3]})])
def test_a_broken_source_notebook_is_not_overwritten(course, text):
    path = put(course.source_notebook("quiz"), text)
    with pytest.raises(UserError, match="not a valid notebook"):
        release(course)
    assert path.read_text() == text


def test_a_folder_inside_a_course_names_it(pristine):
    with pytest.raises(UserError, match=r"inside the course .*--course"):
        Course.open(pristine / "kits")


def test_an_assignment_that_left_the_settings_goes_unless_it_holds_work(course, capsys):
    course = edited(course, "assignments.quiz", "assignments.test")
    work = put(course.submitted("quiz", "ada") / "work.py", "")
    release(course)
    assert "kept, since it has submissions" in capsys.readouterr().out

    shutil.rmtree(work.parent)
    original = course.source_notebook("quiz").read_bytes()
    edit_source(course, lambda order, by_id: order.pop(0))
    remove_unlisted(course)
    assert "kept, since source/quiz was edited" in capsys.readouterr().out

    put(course.source_notebook("quiz"), original)
    remove_unlisted(course)
    assert "removed" in capsys.readouterr().out
    assert list(course.root.rglob("quiz*")) == []
    with gradebook(course) as book:
        assert {assignment.name for assignment in book.assignments} == {"essay", "test"}
