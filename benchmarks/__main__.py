import json
import os
import platform
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from assignments import TOPICS
from benchmarks import instructor, student
from benchmarks.classroom import CORE
from benchmarks.timing import BIN, Row, table, timed
from grader.author.building import build_key
from grader.content import catalog
from grader.course.folder import Course

NAMES = ("core", *TOPICS)


def _making(root: Path) -> Iterator[Row]:
    cost = timed("grader", "init", root, cwd=root.parent)
    start = time.perf_counter()
    for name in catalog.exercises():
        build_key(name, seed=1)
    bare = time.perf_counter() - start
    yield "`grader init`", cost.seconds, cost.megabytes, "its 26 keys, on one core", bare

    with (root / "course.toml").open("a") as settings:
        settings.write(f"\n[assignments.core]\nexercises = {json.dumps(CORE)}\n")
    cost = timed("grader", "release", cwd=root)
    peer = sum(timed("nbgrader", "generate_assignment", n, "-f", cwd=root).seconds for n in NAMES)
    beside = "`nbgrader generate_assignment` for each"
    yield "`grader release`, five assignments", cost.seconds, cost.megabytes, beside, peer


@click.command(context_settings={"show_default": True})
@click.option("--part", type=click.Choice(["student", "instructor"]), help="Run this half only.")
@click.option("-a", "--assignment", "names", type=click.Choice(NAMES), multiple=True, default=NAMES)
@click.option("-n", "--students", "sizes", multiple=True, default=[1, 200, 2000], help="A class.")
def main(part: str | None, names: list[str], sizes: list[int]) -> None:
    """Time every command, and print the tables of docs/benchmarks.md."""
    # nbgrader's kernel runs a bare `python`.
    os.environ |= {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "LANGUAGE": "en"}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        root = folder / "course"
        table("Making a course", "Command | s | MB | Beside | s", _making(root))
        if part != "instructor":
            student.run(Course.open(root), folder, names)
        if part != "student":
            instructor.run(Course.open(root), folder, names, sizes)


main()
