"""Hand-ins for real exercises, as students wrote them."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin import record
from grader.handin.reading import read_handin
from grader.judge.engine import Engine
from grader.judge.key import Keys
from tests.handin.helpers import notebook, write

SAMPLES = Path(__file__).with_name("samples")
RIGHT = [
    *(path for path in sorted(SAMPLES.glob("python/*")) if "second_def" not in path.name),
    SAMPLES / "notebooks/later_global.ipynb.txt",
]
NEEDS_MATH = "def inverse_time(t, eta0, tau):\n    return eta0 / math.fsum([1, t / tau])\n"


@pytest.fixture(scope="module")
def graded(runner):
    def graded(path, secret=Keys.public()):  # noqa: B008
        handin = read_handin(path, catalog.exercises())
        scheme = Scheme.of(filter(handin.defines, catalog.exercises()))
        return Engine(scheme, runner, secret).grade(handin)

    return graded


@pytest.mark.parametrize("path", RIGHT, ids=lambda path: path.name)
def test_what_is_right_in_python_gets_full_marks(graded, path):
    result = graded(path)
    assert result.passed and result.points > 0


@pytest.mark.parametrize(
    ("sample", "points", "told"),
    [
        ("python/second_def.py", 0, "line 12 counted, not second_def.py.txt, line 4"),
        ("notebooks/split_cell.ipynb", 0, "seems to be in split_cell.ipynb.txt, cell 3"),
        ("notebooks/markdown_cell.ipynb", None, "in a text cell"),
    ],
)
def test_the_student_is_told_what_we_did(graded, sample, points, told):
    result = graded(SAMPLES / f"{sample}.txt")
    assert (result.points, told in result.exercises[0].message) == (points, True)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("versions/*")), ids=lambda path: path.name)
def test_an_error_of_our_versions_is_never_a_zero(graded, path):
    result = graded(path)
    assert result.passed or (result.points is None and record.versions() in result.withheld)


@pytest.mark.parametrize(
    ("status", "edit", "points"),
    [("passed", "", None), ("error", "", 0), ("passed", "1 * ", 0)],
)
@pytest.mark.parametrize("kind", ["zip", "notebook"])
def test_an_error_that_the_student_did_not_get_waits(
    graded, tmp_path, monkeypatch, kind, status, edit, points
):
    ours = graded(write(tmp_path, {"a.py": NEEDS_MATH}), secret=None)
    theirs = replace(ours, exercises=[replace(ours.exercises[0], status=status)])
    source = NEEDS_MATH.replace("return ", f"return {edit}")
    with monkeypatch.context() as patch:
        patch.setattr(record, "versions", lambda: "Python 3.99, NumPy 9")
        files = {"up.zip": record.packed({"a.py": source.encode()}, "a.py", theirs)}
        if kind == "notebook":
            content = json.loads(notebook(source, 'check("inverse_time")'))
            noted = {record.OUTPUT_TYPE: record.noted(theirs.exercises[0])}
            content["cells"][1]["outputs"] = [{"text": "x"}, {"data": noted}]
            files = {"a.ipynb": json.dumps(content)}
    result = graded(write(tmp_path / "mine", files))
    assert result.points == points
    if points is None:
        assert "Python 3.99, NumPy 9" in result.withheld and record.versions() in result.withheld
