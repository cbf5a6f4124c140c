"""What a student waits for."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.classroom import PURE_WORK, drawn_answers, filled_in, solutions
from benchmarks.timing import BIN, Cost, Row, beside, table, timed
from grader.course.folder import Course

_REPEATS = 3
_IN_A_KIT = (
    "nox -s check",
    "grader check",
    "grader check --lang fr",
    "grader check -e adam",
    "grader submit",
    "grader hint adam",
    "grader --help",
    "pytest",
)


def run(course: Course, folder: Path, names: Sequence[str]) -> None:
    peer = "MB | `nbgrader validate`, s | Times faster"
    rows = (_check(course, folder, name, work) for name in names for work in PURE_WORK)
    table("Checking a notebook", f"Assignment | Work | `grader check`, s | {peer}", rows)
    header = "Assignment | `check --report`, s | MB | The notebook, run to HTML, s | Times faster"
    drawn = dict.fromkeys([*names, "stochastic"])  # Its plots are the slowest.
    table("Drawing the experiments", header, (_report(course, folder, name) for name in drawn))
    table("In a kit", f"Command, on a solved `optimizers` | s | {peer}", _in_a_kit(course, folder))


def _notebook(course: Course, folder: Path, name: str, work: str) -> Path:
    names = course.scheme(name).points
    sources = solutions(names) if work == "right" else drawn_answers(names, 0, work)
    path = folder / name / work / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(filled_in(course.released_notebook(name), sources))
    return path


def _on(notebook: Path, command: str) -> Cost:
    return timed(*command.split(), notebook, cwd=notebook.parent, repeats=_REPEATS)


def _check(course: Course, folder: Path, name: str, work: str) -> Row:
    path = _notebook(course, folder, name, work)
    return name, work, *beside(_on(path, "grader check"), _on(path, "nbgrader validate").seconds)


def _report(course: Course, folder: Path, name: str) -> Row:
    path = _notebook(course, folder, name, "right")
    peer = _on(path, "jupyter-nbconvert --execute --to html").seconds
    return name, *beside(_on(path, "grader check --report report.html"), peer)


def _in_a_kit(course: Course, folder: Path) -> Iterator[Row]:
    peer = _on(_notebook(course, folder, "optimizers", "right"), "nbgrader validate").seconds
    kit = folder / "kit"
    shutil.unpack_archive(course.root / "kits" / "optimizers.zip", kit)
    sources = solutions(course.scheme("optimizers").points)
    script = kit / "optimizers.py"
    script.write_text("\n".join(["import numpy as np", *sources.values()]), "utf-8")
    with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "cache")):  # Nothing installed yet.
        first = timed("nox", "-s", "check", cwd=kit)
    yield "`nox -s check` the first time, which installs", first.seconds, first.megabytes, "", ""
    for command in _IN_A_KIT:
        yield f"`{command}`", *beside(timed(*command.split(), cwd=kit, repeats=_REPEATS), peer)
    delays = _watch_delays(script, list(sources))
    for which, delay in {"median": statistics.median(delays), "slowest": max(delays)}.items():
        yield f"`--watch`, save to result: {which} exercise", delay, "", peer, peer / delay


def _watch_delays(script: Path, names: list[str]) -> list[float]:
    def await_screen() -> None:
        assert watcher.stdout
        next(line for line in watcher.stdout if "Watching" in line)

    def delay(name: str) -> float:
        time.sleep(0.2)
        head, tail = script.read_text("utf-8").split(f"\ndef {name}(")
        edited = tail.replace("    ### BEGIN SOLUTION", "    pass\n    ### BEGIN SOLUTION", 1)
        start = time.perf_counter()
        script.write_text(f"{head}\ndef {name}({edited}", "utf-8")
        await_screen()
        return time.perf_counter() - start

    command = [str(BIN / "grader"), "check", "--watch"]
    with subprocess.Popen(command, cwd=script.parent, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            await_screen()
            return [statistics.median(delay(name) for _ in range(_REPEATS)) for name in names]
        finally:
            watcher.kill()
