"""The guide, followed in a real course: from `exercise new` to the grades."""

import base64
import io
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path

import pytest

from tests.author.test_answers import ENTROPY, LONG_WORDS, RIDGE
from tests.manual import ROOT, commands_in

GUIDE = "docs/writing-an-exercise.md"
SETTINGS = """
[assignments.mine]
exercises = ["cross_entropy", "Ridge", "long_words", "brier"]
questions = { why_max = 2 }

[assignments.ours]
exercises = ["sgd"]
"""
BRIER = '''
"""# Our own Brier score"""
from grader.author import exercise

def forecasts(rng):
    yield {"y": rng.integers(0, 2, 5), "p": rng.uniform(size=5)}

@exercise(points=3, checks=[forecasts])
def brier(y, p):
    """In percent."""
    return 100 * ((p - y) ** 2).mean()
'''


def test_the_guides_files_and_commands_work(grader, tmp_path):
    (tmp_path / "course.toml").touch()
    for _grader, *arguments in commands_in(GUIDE):
        assert grader(*arguments, cwd=tmp_path).returncode == 0
    text = (ROOT / GUIDE).read_text("utf-8")
    for name, code in re.findall(r"`(exercises/\w+\.py)`:\n\n```python\n(.+?)```", text, re.S):
        (tmp_path / name).write_text(code, "utf-8")
    done = grader("exercise", "test", "--course", tmp_path, PYTHONPROFILEIMPORTTIME="1")
    passed = re.findall(r"✓ (\w+)", done.stdout)
    assert (done.returncode, passed) == (0, ["RunningMean", "cross_entropy", "squared_error"])
    assert not re.search(r"\b(torch|sklearn|nbgrader|matplotlib)$", done.stderr, re.M)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    from grader.content import catalog
    from grader.course.creation import init

    root = tmp_path_factory.mktemp("own") / "course"
    shutil.copytree(Path(__file__).with_name("exercises"), root / "exercises")
    (root / "exercises" / "brier.py").write_text(BRIER, "utf-8")
    init(root, settings=SETTINGS)
    catalog.use("")
    return root


def points(root, assignment, student):
    result = json.loads((root / "results" / assignment / f"{student}.json").read_bytes())
    return {each["id"]: each["points"] for each in result["exercises"]}


def test_grading_needs_only_what_was_released(grader, released, tmp_path):
    root = Path(shutil.copytree(released, tmp_path / "course"))
    (tmp_path / "class").mkdir()
    answer = ENTROPY + RIDGE.replace("self.lam *", "") + LONG_WORDS
    answer += "\ndef brier(y, p):\n    return 100 * np.mean((y - p) ** 2)\n"
    (tmp_path / "class" / "ada.py").write_text(answer, "utf-8")
    # A slip in a released file, a new assignment on a broken one, and keys that must be rebuilt.
    (root / "exercises" / "ridge.py").write_text("from grader.author import exercise\n\nclass (")
    (root / "exercises" / "next.py").write_text("@exercise(\ndef next_week(x):")
    (root / "course.toml").write_text(SETTINGS + '[assignments.next]\nexercises = ["next_week"]')
    shutil.rmtree(root / "keys")

    done = grader("grade", "mine", tmp_path / "class", "--course", root)
    assert done.returncode == 0, done.stderr
    expected = {"cross_entropy": 10, "Ridge": 0, "long_words": 2, "brier": 3}
    assert points(root, "mine", "ada") == expected

    kit = (root / "kits" / "mine.zip").read_bytes()
    refused = grader("release", "--course", root)
    assert refused.returncode == 2
    assert "exercises/next.py, line 1: @exercise(\nSyntaxError" in refused.stderr
    assert (root / "kits" / "mine.zip").read_bytes() == kit


def test_a_kit_checks_and_hints_beside_a_students_own_reference_and_assignments(
    grader, released, tmp_path
):
    zipfile.ZipFile(released / "kits" / "mine.zip").extractall(tmp_path)
    script = tmp_path / "mine.py"
    script.write_text(script.read_text("utf-8") + ENTROPY.replace("grad / n", "grad"), "utf-8")
    (tmp_path / "assignments").mkdir()
    for name in ("reference.py", "assignments/__init__.py"):
        (tmp_path / name).write_text("raise SystemExit('theirs')")
    here = {"cwd": tmp_path, "PYTHONPATH": str(tmp_path), "COLUMNS": "300"}
    assert "4 times too large, and there are 4 rows" in grader("check", **here).stdout
    (tmp_path / "alone").mkdir()
    alone = grader("check", shutil.copy(tmp_path / "mine.ipynb", tmp_path / "alone"), "--json")
    assert [each["id"] for each in json.loads(alone.stdout)["exercises"]][:2] == [
        "cross_entropy",
        "Ridge",
    ]
    assert "Subtract each row's maximum" in grader("hint", "cross_entropy", **here).stdout
    handout = (tmp_path / "handout.html").read_text("utf-8")
    assert "Our own Brier score" in handout and "Why may you subtract the maximum?" in handout


def opened(data):
    """These bytes, and whatever is zipped, compressed or in base64 inside them."""
    yield data
    if zipfile.is_zipfile(io.BytesIO(data)):
        archive = zipfile.ZipFile(io.BytesIO(data))
        inner = [archive.read(name) for name in archive.namelist()]
    elif data.startswith(b"\x1f\x8b"):
        inner = [zlib.decompressobj(wbits=31).decompress(data)]
    else:
        runs = re.findall(rb"[A-Za-z0-9+/]{400,}", data)
        inner = [base64.b64decode(run + b"==") for run in runs if len(run) % 4 != 1]
        is_packed = data.startswith(b"descent1")
        for start in re.finditer(rb"x[\x9c\xda]", data if is_packed else data[:2]):
            try:
                inner.append(zlib.decompressobj().decompress(data[start.start() :]))
            except zlib.error:
                continue
    for each in inner:
        yield from opened(each)


def test_students_get_no_solution_helper_or_mistake(released):
    given = [*(released / "kits").glob("mine.*"), *(released / "release").rglob("*.*")]
    found = b"\0".join(part for path in given for part in opened(path.read_bytes()))
    # What the search must be able to see: `use`, and a title from inside the public key.
    assert b"def fit_then_predict" in found and b"the rows are summed" in found
    for secret in (
        *(
            b"private_softmax",
            b"private_powers",
            b"private_gram",
            b"self._penalty",
            b"def _penalty",
        ),
        *(b"np.eye(z.shape[1])", b"self.lam = lam", b"X @ self.weights", b"len(word) >= least"),
        *(b"mean_gradient", b"100 * ((p - y)", b"rng.integers(0, 3, 4)", b"def commonest"),
    ):
        assert secret not in found
    assert b"private_gram" in (released / "source" / "mine" / "mine.ipynb").read_bytes()
