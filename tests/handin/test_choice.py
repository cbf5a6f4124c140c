"""Which file and which definition count, and what the student is told."""

import json

import pytest

from grader.handin.reading import read_handin
from grader.handin.record import packed
from grader.i18n import speaking
from grader.result import Result
from tests.handin.helpers import STUB, cells, notebook, returning, write, zipped

RIGHT, WRONG = returning(1), returning(2)


def read(folder, files, **options):
    return read_handin(write(folder, files), ["f"], **options)


@pytest.mark.parametrize(
    "files",
    [
        {"v2.py": RIGHT, "v1.py": WRONG},
        {"final.py": WRONG, "Copy of tp.ipynb": notebook(RIGHT)},
        {"a.py": RIGHT, "sub/a_old.py": WRONG},
        {"a.py": "K = 2\n" + returning("K"), "b.py": "K = 1\n" + returning("K")},
        {"a.py": RIGHT, "z.zip": zipped({"a.py": WRONG})},
        {"a.py": RIGHT, "hand-in.zip": packed({"a.py": WRONG.encode()}, "a.py", Result([], 0))},
    ],
    ids=" ".join,
)
def test_attempts_with_different_points_wait(grade, files, tmp_path):
    result = grade(read(tmp_path, files))
    assert (result.points, result.exercises[0].status) == (None, "waiting")
    assert all(name in result.withheld for name in files)


@pytest.mark.parametrize(("answer", "points"), [(RIGHT, 1), (WRONG, 0)])
def test_equal_points_settle_it(grade, answer, points, tmp_path):
    files = {"a.py": answer, "b.ipynb": notebook(answer.replace("return", "return 0 +"))}
    assert grade(read(tmp_path, files)).points == points


@pytest.mark.parametrize(("counted", "points"), [("a.py", 1), ("tp.py", 0)])
def test_the_recorded_file_counts_before_the_kits(grade, counted, points, tmp_path):
    files = {"a.py": RIGHT.encode(), "tp.py": WRONG.encode(), "old/a.py": WRONG.encode()}
    upload = packed(files, counted, Result([], 0))
    result = grade(read(tmp_path, {"hand-in (1).zip": upload}, kit="tp"))
    assert (result.points, result.notes) == (points, [])


def test_the_kits_file_counts_if_it_holds_an_attempt(grade, tmp_path):
    files = {"week_4.py": RIGHT, "final.py": WRONG}
    result = grade(read(tmp_path / "1", files, kit="Week 4"))
    assert (result.points, "week_4.py was graded, not final.py" in result.notes[0]) == (1, True)
    files = {
        "tp.ipynb": notebook(STUB, "f = [f() for t in range(5)]"),
        "Copy of tp.ipynb": notebook(RIGHT),
    }
    result = grade(read(tmp_path / "2", files, kit="tp"))
    assert (result.points, result.notes, result.made_with) == (1, [], "notebook")


def test_a_students_own_check_leaves_out_their_earlier_upload(grade, tmp_path):
    files = {"a.py": RIGHT, "hand-in.zip": zipped({"a.py": WRONG})}
    assert grade(read(tmp_path, files, neighbours=True)).points == 1


def test_both_definitions_are_named(grade, tmp_path):
    failed = grade(read(tmp_path, {"a.py": RIGHT + WRONG}))
    assert "a.py, line 3 counted, not a.py, line 1" in failed.exercises[0].message
    passed = grade(read(tmp_path, {"a.py": RIGHT + "exit()\n" + WRONG}))
    assert "a.py, line 1 counted, not a.py, line 4" in passed.notes[0]
    assert (failed.points, passed.points) == (0, 1)


def test_a_stub_after_an_answer_counts_and_is_pointed_out(verdict, tmp_path):
    with speaking("fr"):
        result = verdict(read(tmp_path, {"a.ipynb": notebook(RIGHT, STUB)}))
    assert result.status == "todo"
    assert "a.ipynb, cellule 1, ligne 1" in result.message


@pytest.mark.parametrize("text", [RIGHT, f"Mine:\n```python\n{RIGHT}```", f"  {RIGHT}"])
@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_code_in_a_text_cell_waits(grade, kind, text, tmp_path):
    content = {"cells": [{"cell_type": kind, "source": each} for each in (STUB, text)]}
    content["cells"].append({"source": STUB + "f = list(range(3))"})
    result = grade(read(tmp_path, {"a.ipynb": json.dumps(content)}))
    assert result.points is None
    assert "text cell, where it cannot run: a.ipynb, cell 2" in result.withheld


@pytest.mark.parametrize("text", ["def f():", STUB, "Write `def f():` here."])
def test_a_signature_in_the_handout_is_no_attempt(grade, text, tmp_path):
    content = {"cells": [{"cell_type": "markdown", "source": text}, {"source": STUB}]}
    assert grade(read(tmp_path, {"a.ipynb": json.dumps(content)})).points == 0


def test_the_other_half_of_a_split_function_is_pointed_out(verdict):
    result = verdict(cells("def f():\n    k = 1\n---\n    k *= 1\n    return k"))
    assert (result.points, "seems to be in work.ipynb, cell 2" in result.message) == (0, True)


def test_a_notebook_with_conflict_markers_is_told_so(tmp_path):
    text = notebook(RIGHT).replace(' "nb', '<<<<<<< HEAD\n=======\n>>>>>>> theirs\n "nb')
    with pytest.raises(Exception, match="git's conflict markers"):
        read(tmp_path, {"a.ipynb": text})
