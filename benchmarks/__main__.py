import json
import os
import platform
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from assignments import TOPICS
from benchmarks import author, instructor, marking, moodle, student, web
from benchmarks.classroom import CORE
from benchmarks.timing import BIN, Row, beside, table, timed
from grader.course.folder import Course

NAMES = ("core", *TOPICS)
PARTS = ("student", "web", "author", "instructor", "moodle", "marking")


def _making(root: Path) -> Iterator[Row]:
    cost = timed("grader", "init", root, cwd=root.parent)
    peer = sum(timed("nbgrader", "generate_assignment", n, "-f", cwd=root).seconds for n in TOPICS)
    yield "`grader init`, four assignments", *beside(cost, peer)

    with (root / "course.toml").open("a") as settings:
        settings.write(f"\n[assignments.core]\nexercises = {json.dumps(CORE)}\n")
    cost = timed("grader", "release", cwd=root)
    peer = timed("nbgrader", "generate_assignment", "core", "-f", cwd=root).seconds
    yield "`grader release`, one new assignment", *beside(cost, peer)


@click.command(context_settings={"show_default": True})
@click.option("-p", "--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option(
    "-a", "--assignment", "names", type=click.Choice(NAMES), multiple=True, default=["core"]
)
@click.option("-n", "--students", "sizes", multiple=True, default=[1, 200, 2000], help="A class.")
def main(parts: list[str], names: list[str], sizes: list[int]) -> None:
    """Time every command, and print the tables of docs/benchmarks.md."""
    # nbgrader's kernel runs a bare `python`.
    os.environ |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "LANGUAGE": "en"}
    # An installed copy is compiled, as is the peer.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        header = "Command | s | MB | `nbgrader generate_assignment` for each, s | Times faster"
        table("Making a course", header, _making(folder / "course"))
        course, usual = Course.open(folder / "course"), [min(max(sizes), instructor.USUAL_SIZE)]
        runs: dict[str, Callable[[], None]] = {
            "student": lambda: student.run(course, folder, names),
            "web": lambda: web.run(course, folder),
            "author": lambda: author.run(folder),
            "instructor": lambda: instructor.run(course, folder, names, sizes),
            "moodle": lambda: moodle.run(course, "core", folder, usual),
            "marking": lambda: marking.run(course, folder, usual),
        }
        for part in parts:
            runs[part]()


main()
