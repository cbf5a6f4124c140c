import json
import subprocess
import sys
import zipfile

import pytest

from grader.handin.record import RECORD
from tests.learners import code


@pytest.fixture
def folder(tmp_path):
    """Answers in a script, and other answers in a notebook."""
    marking = {
        "exercises": ["rmsprop", "sgd"],
        "points": {"rmsprop": 6, "sgd": 2, "essay": 2},
        "convention_share": 0.5,
        "language": "en",
    }
    (tmp_path / "kit.json").write_text(json.dumps({"format": 1, "marking": marking}))
    (tmp_path / "work.py").write_text(code("rmsprop.in_place"))
    cells = [
        {"cell_type": "code", "source": code("rmsprop.eps_in_root")},
        {"cell_type": "markdown", "source": "My essay"},
    ]
    (tmp_path / "work.ipynb").write_text(json.dumps({"nbformat": 4, "cells": cells}))
    return tmp_path


def points(grader, path):
    return json.loads(grader("check", path, "--json").stdout)["points"]


@pytest.mark.parametrize(("typed", "expected"), [("1", 3), ("work.py", 6)])
def test_it_asks_which_file_counts(grader, folder, typed, expected):
    command = [sys.executable, "-m", "grader", "submit"]
    done = subprocess.run(command, input=typed, cwd=folder, capture_output=True, encoding="utf-8")
    assert f"Total: {expected}/8" in done.stdout
    assert "sgd." in done.stdout.partition("Still unfinished")[2]
    assert "written answers, worth 2 more points" in done.stdout
    assert "Questions still blank: essay." in done.stdout
    assert points(grader, folder / "hand-in.zip") == expected
    assert b"My essay" in zipfile.ZipFile(folder / "hand-in.zip").read("work.ipynb")


def test_without_an_answer_nothing_is_written(grader, folder):
    done = grader("submit", cwd=folder)
    assert done.returncode == 2
    assert "work.ipynb, work.py" in done.stderr
    assert not (folder / "hand-in.zip").exists()


def test_an_earlier_upload_is_no_rival_to_later_work(grader, folder):
    (folder / "work.ipynb").unlink()
    assert grader("submit", cwd=folder).returncode == 0
    (folder / "work.py").write_text(code("rmsprop.adagrad"))
    result = json.loads(grader("check", "--json", cwd=folder).stdout)
    assert (result["points"], result["notes"]) == (0, [])


def test_the_upload_holds_the_data_that_answers_read_and_no_other(grader, folder):
    (folder / "work.ipynb").unlink()
    (folder / "data").mkdir()
    (folder / "data" / "one.txt").write_text("1")
    (folder / "diary.csv").write_text("private")
    (folder / "work.py").write_text(
        "ONE = float(open('data/one.txt').read())\n"
        "def sgd(g, p, eta, state, t):\n    return p - ONE * eta * g, None\n"
    )
    assert "Total: 2/8" in grader("submit", cwd=folder).stdout
    assert zipfile.ZipFile(folder / "hand-in.zip").namelist() == ["work.py", "data/one.txt", RECORD]
