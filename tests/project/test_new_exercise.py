"""Follows docs/adding-to-our-topics.md, which touches `reference/` and `assignments/` alone."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "adding-to-our-topics.md"
INIT = """\
from pathlib import Path
from grader.course.creation import init
init(Path("course"), settings='[assignments.extra]\\nexercises = ["brier", "clip_norm"]')
"""


def test_a_new_exercise_reaches_the_stubs_the_notebook_and_the_grades(checkout, grader, tmp_path):
    def python(*arguments):
        subprocess.run([sys.executable, *arguments], cwd=checkout, check=True)

    additions = re.findall(
        r"Add to `(.+?)`:\n\n```python\n(.+?)```", GUIDE.read_text("utf-8"), re.S
    )
    assert {path.split("/")[0] for path, _code in additions} == {"reference", "assignments"}
    for path, code in additions:
        with (checkout / path).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")
    python("-m", "grader.author", "clip_norm")
    python("-c", INIT)

    course = checkout / "course"
    assert "def clip_norm" in (checkout / "student_template" / "validation.py").read_text("utf-8")
    assert "def clip_norm" in (course / "release" / "extra" / "extra.ipynb").read_text("utf-8")
    assert b"def clip_norm" in zipfile.ZipFile(course / "kits" / "extra.zip").read("extra.py")

    (tmp_path / "class").mkdir()
    answer = "def clip_norm(g, limit=1.0):\n    return g / (g @ g) ** 0.5"
    (tmp_path / "class" / "ada.py").write_text(answer)
    grader("grade", "extra", tmp_path / "class", cwd=course, PYTHONPATH=str(checkout))
    _brier, clip = json.loads((course / "results" / "extra" / "ada.json").read_text())["exercises"]
    assert (clip["points"], clip["mistakes"]) == (0, ["always_scaled", "limit_ignored"])
    assert "a short g is lengthened" in clip["message"]

    def refusal(file, old, new, *arguments):
        text = (checkout / file).read_text("utf-8")
        (checkout / file).write_text(text.replace(old, new), "utf-8")
        command = [sys.executable, "-B", "-m", *arguments]  # Two edits may share a size and date.
        done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
        (checkout / file).write_text(text, "utf-8")
        assert done.returncode and "Traceback" not in done.stderr
        return done.stderr

    release = "grader", "release", "--course", "course"
    stale = refusal(
        "reference/validation.py", "limit: float = 1.0", "limit: float = 2.25", *release
    )
    assert "nox -s generate -- clip_norm" in stale
    private, cases = (
        "assignments/validation/private/__init__.py",
        "assignments/validation/exercises.py",
    )
    for *slip, message in [
        (
            private,
            'MARKING["clip_norm"]',
            'MARKING["clipnorm"]',
            "'clipnorm', which is no exercise",
        ),
        (private, '"always_scaled" in', '"scaled" in', "'always_scaled' of clip_norm passes every"),
        (private, "def clip_norm(slips, g,", "def clip_norm(g,", "takes `slips` first"),
        (cases, ".and_varied(limit=0.5)", "", "clip_norm, check long: return the cases in a list"),
        (cases, "[Case(g=", "[Case(grad=", "clip_norm, check short: a right answer fails"),
    ]:
        assert message in refusal(*slip, "grader.author", "clip_norm")
