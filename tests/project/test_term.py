"""An instructor's round, by the public commands alone. It also runs on Windows and macOS."""

import csv
import os
import shutil
import zipfile

import pytest

from grader.course.creation import init
from tests.course.classroom import MOMENTUM
from tests.manual import ROOT

SETTINGS = """\
language = "fr"
timezone = "Europe/Paris"
late = { percent_per_day = 10 }

[assignments."séance 1"]
exercises = ["momentum"]
points = 16
questions = { large_beta = 4 }
due = 2027-02-01T12:00:00
"""
NAME, STUDENT = "séance 1", "Éloïse Lefèvre"


@pytest.fixture
def run(grader, tmp_path):
    def in_the_systems_encoding(*arguments, **variables):
        done = grader(*arguments, cwd=tmp_path / "cours d'été", PYTHONUTF8="0", **variables)
        assert done.returncode == 0, done.stdout + done.stderr

    return in_the_systems_encoding


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_init_to_export(run, tmp_path):
    course = tmp_path / "cours d'été"
    init(course, settings=SETTINGS)
    (course / "source" / NAME / "données.csv").write_text("η\n1\n", "utf-8")
    run("release")
    with zipfile.ZipFile(course / "kits" / f"{NAME}.zip") as kit:
        assert "données.csv" in kit.namelist()
        script = kit.read("séance_1.py").decode().replace("beta]\n", "beta]\nTrop d'élan : β ≈ 1.")
    with zipfile.ZipFile(course / "download.zip", "w") as download:
        download.writestr(f"{STUDENT}_4101_assignsubmission_file/séance_1.py", script + MOMENTUM)

    # Under Wine there is no browser to isolate with.
    run("grade", NAME, "download.zip", *["--trust-submissions"] * ("WINEPREFIX" in os.environ))
    (graded,) = rows(course / "results" / NAME / "grades.csv")
    assert (graded["momentum"], graded["large_beta"]) == ("16", "")

    # The rest is a marker's work, on a computer that has no torch.
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    light = {"PYTHONPATH": str(tmp_path)}
    run("marking", NAME, "--out", "correction", **light)
    assert list((course / "correction").glob("*.html"))
    marks = f"student,item,points,comment\n{graded['student']},large_beta,3,Précisez.\n"
    (course / "notes.csv").write_text(marks, "utf-8")
    run("marks", NAME, "notes.csv", **light)
    shutil.copy(ROOT / "tests/lms/samples/moodle-worksheet-en.csv", course / "grades.csv")
    run("export", NAME, "--sheet", "grades.csv", "--out", "upload", **light)
    (uploaded,) = (r for r in rows(course / "upload" / "grades.csv") if r["Full name"] == STUDENT)
    assert float(uploaded["Grade"]) == 19
