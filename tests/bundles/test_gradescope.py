"""The bundle in Gradescope's folder layout, set up and run as Gradescope does."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest

from grader.judge.key import Keys
from tests.learners import code

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="Gradescope runs as root on Linux"
)
ANSWERS = code("momentum.moving_average", "inverse_time.reciprocal", "newton_leaves.lam_unused")


@pytest.fixture(scope="module")
def root(course):
    # Not under pytest's own folder, which other users cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        shutil.unpack_archive(course.root / "gradescope" / "week4.zip", root / "source")
        script(root, "setup.sh")
        yield root


def script(root, name):
    environment = os.environ | {"AUTOGRADER_ROOT": str(root)}
    subprocess.run(["bash", root / "source" / name], cwd=root, env=environment, check=True)


def results(root, name, content):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    (root / "submission" / name).write_text(content)
    script(root, "run_autograder")
    return json.loads((root / "results" / "results.json").read_text())


def test_its_score_equals_grades(course, grader, root, tmp_path):
    (tmp_path / "ada.py").write_text(ANSWERS)
    grader("grade", "week4", tmp_path, "--course", course.root)
    graded = json.loads(course.result("week4", "ada").read_bytes())
    written = results(root, "work.py", ANSWERS)
    assert 11 < written["score"] == graded["points"] < 15
    assert [t["score"] for t in written["tests"]] == [e["points"] for e in graded["exercises"]]
    assert list(root.glob(f"runtime/venv/lib/*/site-packages/numpy-{version('numpy')}.dist-info"))
    assert not list(root.glob("runtime/venv/lib/*/site-packages/torch"))


def test_a_broken_hand_in_still_gets_results(root):
    written = results(root, "work.ipynb", '{"cells": [')
    assert written["score"] == 0
    assert "work.ipynb" in written["output"]


def test_a_memory_hog_costs_its_own_exercise(root):
    hog = "\ndef momentum(*arguments, **options):\n    return np.ones(90_000_000), None\n"
    momentum, schedule, _leaves = results(root, "work.py", ANSWERS + hog)["tests"]
    assert (momentum["score"], schedule["score"]) == (0, 6)
    assert "512 MB" in momentum["output"]


def test_without_landlock_the_key_stays_unreadable(root):
    (landlock,) = root.glob("runtime/venv/lib/*/site-packages/py_landlock")
    key = root / "source" / "keys" / "momentum.key"
    peek = f"\ndef momentum(*arguments, **options):\n    open({str(key)!r}, 'rb')\n"
    aside = landlock.rename(landlock.with_name("aside"))
    try:
        momentum, schedule, _leaves = results(root, "work.py", ANSWERS + peek)["tests"]
    finally:
        aside.rename(landlock)
    assert "PermissionError" in momentum["output"]
    assert schedule["score"] == 6


def test_prints_and_errors_show_public_inputs_only(course, root):
    telling = """
def momentum(g, p, eta, state, t, beta=0.9):
    print(repr(float(eta)))
    v = g if state is None else beta * state + g
    return p - eta * v, v


def inverse_time(*arguments, **options):
    raise ValueError(repr((arguments, options)))
"""

    def numbers(keys):
        samples = [s for name in ("momentum", "inverse_time") for s in keys[name].seeded]
        return {repr(v) for s in samples for v in s.arguments.values() if isinstance(v, float)}

    written = json.dumps(results(root, "work.py", telling))
    public = numbers(Keys.public())
    secret = {number for number in numbers(Keys(course.keys)) - public if len(number) > 6}
    assert any(number in written for number in public if len(number) > 6)
    assert secret and [number for number in secret if number in written] == []


def test_a_grade_that_waits_has_no_score(root):
    cell = {"cell_type": "markdown", "metadata": {}, "source": code("momentum.moving_average")}
    written = results(root, "work.ipynb", json.dumps({"cells": [cell], "nbformat": 4}))
    assert '"score"' not in json.dumps(written)
    assert "text cell" in written["tests"][0]["output"]
