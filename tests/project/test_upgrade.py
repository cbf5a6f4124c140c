"""A course that release 0.1.0 made and graded opens whole.

course-0.1.0.tar.xz is that release's own output, for invented students: `init`, an edit of the
source notebook, `release`, `grade`, three manual marks, and a kit's `submit`. To keep it small, the
wheel and the keys were taken out of its kit and its Gradescope bundle.
"""

import csv
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from grader.course.folder import Course
from tests.course.classroom import gradebook, nbgrader, totals

TOTALS = {"ada": "19", "bob": "15", "cleo": "12.6"}


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("course-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "course", {})


def manual_marks(course):
    with gradebook(course) as book:
        return (
            book.find_grade("large_beta", "week1", "week1", "ada").manual_score,
            book.find_comment("large_beta", "week1", "week1", "ada").manual_comment,
            book.find_grade("conditioning", "week1", "week1", "bob").manual_score,
        )


def column(path, key, value):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: float(row[value]) for row in csv.DictReader(file)}


def test_grade_first_then_release(old, grader):
    def run(*arguments):
        done = grader(*arguments, cwd=old.root)
        assert done.returncode == 0, done.stderr

    run("grade", "week1")
    assert totals(old, "week1") == TOTALS

    (late := old.root.parent / "late").mkdir()
    shutil.copy(old.root.parent / "hand-in.zip", late / "dev.zip")
    run("release")
    run("grade", "week1", late)
    assert totals(old, "week1") == TOTALS | {"dev": "16"}
    assert manual_marks(old) == (3, "Say why it rings.", 5)
    assert "It oscillates." in old.autograded_notebook("week1", "dev").read_text("utf-8")
    with zipfile.ZipFile(old.kit("week1")) as kit:
        for name in ("week1.ipynb", "handout.html", "week1.py"):
            assert b"Office hours: Monday." in kit.read(name)
            assert b"See lecture 3." in kit.read(name)


def test_nbgrader_first(old):
    def exported():
        nbgrader(old.root, "export", "--to=export.csv")
        return column(old.root / "export.csv", "student_id", "score")

    assert exported() == {"ada": 19, "bob": 15, "cleo": 12.6}
    assert (old.root / ".gitignore").exists()
    nbgrader(old.root, "autograde", "week1")
    assert totals(old, "week1") == TOTALS
    assert manual_marks(old) == (3, "Say why it rings.", 5)


def test_its_released_notebook_still_checks_itself(old):
    answered = old.submitted("week1", "ada") / "ada.ipynb"
    assert "Success" in nbgrader(old.root, "validate", answered).stdout


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_export_first_and_git_is_given_no_secret_and_no_students_work(old, grader):
    (old.root / ".gitignore").write_bytes(b"*.log\r\n!secret-seed\r\nnotes")
    for name in ("download.zip", "grades.csv", "notes", "slides.md"):
        (old.root / name).touch()
    assert "3 of 3" in grader("export", "week1", "--out", "upload", cwd=old.root).stdout
    assert totals(old, "week1") == TOTALS
    Course.open(old.root)
    ignored = (old.root / ".gitignore").read_bytes()
    assert ignored.startswith(b"*.log\r\n!secret-seed\r\nnotes\n")
    assert ignored.count(b"/keys/") == 1

    for arguments in (["init"], ["add", "-A"], ["ls-files"]):
        done = subprocess.run(["git", *arguments], cwd=old.root, capture_output=True, check=True)
    assert done.stdout.decode().split() == [
        ".gitignore",
        "course.toml",
        "nbgrader_config.json",
        "nbgrader_config.py",
        "release/week1/week1.ipynb",
        "slides.md",
        "source/week1/week1.ipynb",
    ]
