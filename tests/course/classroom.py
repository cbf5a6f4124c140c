"""A small course, and ways to hand in work to it."""

import csv
import json
import subprocess
import sys
from contextlib import contextmanager

from nbgrader.api import Gradebook

from grader.course.folder import Course

SETTINGS = """\
timezone = "Europe/Paris"

[assignments.essay]
language = "fr"
exercises = ["momentum"]
points = 10
questions = { large_beta = 4 }

[assignments.quiz]
exercises = ["conditioning", "steps_to_shrink"]
points = { conditioning = 6, steps_to_shrink = 4 }
"""
CONDITIONING = """\
def conditioning(hessian):
    values = np.linalg.eigvalsh(hessian)
    return values[-1] / values[0], 2 / values[-1]
"""
HALF_STEP = CONDITIONING.replace("2 /", "1 /")
STEPS = """\
def steps_to_shrink(eigenvalues, eta, factor):
    rate = np.abs(1 - eta * eigenvalues).max()
    if rate >= 1:
        return None
    return 1 if rate == 0 else int(np.ceil(np.log2(factor) / -np.log2(rate)))
"""
MOMENTUM = """\
def momentum(g, p, eta, state, t, beta=0.9):
    v = g if state is None else beta * state + g
    return p - eta * v, v
"""


def script(*functions):
    return "\n\n".join(["import numpy as np", *functions])


RIGHT = script(CONDITIONING, STEPS)


def notebook(course, name="quiz", **sources):
    """The released notebook, with the named exercises and questions answered."""
    content = json.loads(course.released_notebook(name).read_bytes())
    for key, source in sources.items():
        ids = (f"{key}-answer", f"question-{key}")
        next(cell for cell in content["cells"] if cell["id"] in ids)["source"] = source
    return content


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def hand_in(course, student, content, file="work.py", name="quiz"):
    return put(course.submitted(name, student) / file, content)


def edited(course, old="", new="", append=""):
    """The course after an edit of its course.toml. Appended lines go to the quiz."""
    path = course.root / "course.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1) + append)
    return Course.open(course.root)


def grades(course, name="quiz"):
    with (course.results(name) / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


def totals(course, name="quiz"):
    return {student: row["total"] for student, row in grades(course, name).items()}


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@contextmanager
def gradebook(course):
    """nbgrader's own API, against which our SQL is held."""
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        yield book
        book.db.commit()


def mark_by_hand(course, student, cell, score, comment=None, name="quiz"):
    with gradebook(course) as book:
        grade = book.find_grade(cell, name, name, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(f"{cell}-answer", name, name, student).manual_comment = comment


def nbgrader(folder, *arguments, check=True):
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def start_grading(course):
    command = [sys.executable, "-m", "grader", "grade", "quiz", "--course", course.root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
