"""What marking by question adds to an instructor's day."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.classroom import drawn_answers, filled_in
from benchmarks.timing import Row, table, timed
from grader.course.folder import Course
from grader.handin.answers import QUESTION

_SETTINGS = '[assignments.essay]\nexercises = ["momentum"]\nquestions = { large_beta = 4 }\n'
_ANSWER = "It **overshoots**, since its steps add up to $\\eta / (1 - \\beta)$. Student {} says so."


def run(course: Course, folder: Path, sizes: Sequence[int]) -> None:
    header = "Written answers | `grader marking`, s | `grader marks`, s | The marker's page, MB"
    table("Marking by question", header, (row for n in sizes for row in _rows(course, folder, n)))


def _rows(course: Course, folder: Path, size: int) -> Iterator[Row]:
    root = shutil.copytree(course.root, folder / f"marking-{size}")
    with (root / "course.toml").open("a") as settings:
        settings.write(f"\n{_SETTINGS}")
    timed("grader", "release", cwd=root)
    course = Course.open(root)
    for student in range(size):
        code = drawn_answers(["momentum"], student, "mixed")
        notebook = json.loads(filled_in(course.released_notebook("essay"), code))
        for cell in notebook["cells"]:
            if cell["id"].startswith(QUESTION):
                cell["source"] = _ANSWER.format(student)
        (home := course.submitted("essay", f"s{student}")).mkdir(parents=True)
        (home / "essay.ipynb").write_text(json.dumps(notebook))
    timed("grader", "grade", "essay", cwd=root)
    lines = (f"s{student},large_beta,3,Say why.\n" for student in range(size))
    (root / "marks.csv").write_text("student,item,points,comment\n" + "".join(lines))
    pages = timed("grader", "marking", "essay", "--out", "pages", cwd=root)
    marks = timed("grader", "marks", "essay", "marks.csv", cwd=root)
    megabytes = (root / "pages" / "essay-marker-1.html").stat().st_size / 2**20
    yield size, pages.seconds, marks.seconds, megabytes
