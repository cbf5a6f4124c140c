"""`pull` and `push` against the tests' stand-in Moodle, which answers at once: our own share."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.classroom import drawn_answers, filled_in
from benchmarks.timing import Row, table, timed
from grader.course.folder import Course
from grader.lms.moodle.service import TOKEN_VARIABLE
from tests.lms.standin import TOKEN, class_of, serving


def run(course: Course, name: str, folder: Path, sizes: Sequence[int]) -> None:
    header = "Students | `pull`, with grading, s | `push`, s | `pull` again, s | `push` again, s"
    with patch.dict(os.environ, {TOKEN_VARIABLE: TOKEN}):
        table("Moodle", header, (row for n in sizes for row in _rows(course, name, folder, n)))


def _rows(course: Course, name: str, folder: Path, size: int) -> Iterator[Row]:
    root = shutil.copytree(course.root, folder / f"moodle-{size}")
    answers = (drawn_answers(course.scheme(name).points, n, "mixed") for n in range(size))
    notebooks = [filled_in(course.released_notebook(name), each).encode() for each in answers]
    with serving(class_of(notebooks)) as site:
        settings, heading = root / "course.toml", f"[assignments.{name}]"
        text = settings.read_text("utf-8").replace(heading, f'{heading}\nmoodle = "{site.address}"')
        settings.write_text(text, "utf-8")
        commands = [("pull", name), ("push", name, "--yes")] * 2
        seconds = [timed("grader", *command, cwd=root).seconds for command in commands]
        if len(site.gradebook) < size:
            raise SystemExit(f"Only {len(site.gradebook)} of {size} grades arrived.")
    yield size, *seconds
