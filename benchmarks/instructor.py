"""What an instructor waits for."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import calls_alone, conventional, nbgrader_alone
from benchmarks.classroom import LONG_RUN_EVERY, Classroom
from benchmarks.timing import Row, beside, table, timed
from grader.course.folder import Course

USUAL_SIZE = 200
_SAMPLE = 10
_BROWSER_SIZE = 40
_DOWNLOAD, _SHEET = "download.zip", "worksheet.csv"


def run(course: Course, folder: Path, names: Sequence[str], sizes: Sequence[int]) -> None:
    header = "Class | Way of grading | Students | s a student | Times faster than conventional"
    table("The four core exercises, with scratch work", header, _rivals(course, folder))
    exports: list[Row] = []

    def classes() -> Iterator[Row]:
        for classroom in (Classroom(course, name) for name in names):
            peer = nbgrader_alone.autograde(classroom, _copy(course, folder), _SAMPLE)
            for size in sizes:
                root = _with_download(classroom, size, folder)
                grade = "grader", "grade", classroom.name, _DOWNLOAD
                first, again = (timed(*grade, cwd=root) for _run in range(2))
                exports.append(_export(classroom, root, size))
                yield classroom.name, size, *beside(first, peer(size)), again.seconds

    header = "`grader grade`, s | MB | nbgrader's executor, s | Times faster | Unchanged rerun, s"
    table("Grading by size of class", f"Assignment | Students | {header}", classes())
    header = "`grader export`, s | MB | `generate_feedback`, s | Times faster"
    table("Exporting grades and feedback", f"Assignment | Students | {header}", exports)


def _rivals(course: Course, folder: Path) -> Iterator[Row]:
    for label, files in (("all answers", "*"), ("unseen answers", "unseen")):
        classroom, peer = Classroom(course, "core", scratch=True, files=files), folder / label
        conventional.make_course(peer, "core")
        # The sample has its share of very long runs.
        usual = nbgrader_alone.autograde(classroom, peer, LONG_RUN_EVERY)
        yield label, "a conventional notebook", USUAL_SIZE, usual(USUAL_SIZE) / USUAL_SIZE, 1
        ways = {"grader grade": USUAL_SIZE}
        if files == "*":
            ways |= {
                "nbgrader autograde": USUAL_SIZE,
                "grader grade --isolation browser": _BROWSER_SIZE,
            }
        for way, size in ways.items():
            if way.startswith("nbgrader"):
                classroom.submit(size, root := _copy(course, folder))
                cost = timed(*way.split(), "core", cwd=root)
            else:
                root = _with_download(classroom, size, folder)
                cost = timed(*way.split(), "core", _DOWNLOAD, cwd=root)
            yield label, f"`{way}`", size, cost.seconds / size, usual(size) / cost.seconds
        floor = calls_alone.processor_seconds(classroom, USUAL_SIZE) / (os.cpu_count() or 1)
        way = "the students' calls alone, shared among the cores"
        yield label, way, USUAL_SIZE, floor / USUAL_SIZE, usual(USUAL_SIZE) / floor


def _copy(course: Course, folder: Path) -> Path:
    shutil.rmtree(folder / "copy", ignore_errors=True)
    return shutil.copytree(course.root, folder / "copy")


def _with_download(classroom: Classroom, size: int, folder: Path) -> Path:
    root = _copy(classroom.course, folder)
    classroom.write_moodle_files(size, root / _DOWNLOAD, root / _SHEET)
    return root


def _export(classroom: Classroom, root: Path, size: int) -> Row:
    # A page takes it little time beside its start-up, hence the larger sample.
    sample = max(count for count in (1, 10, 100) if count <= size)
    peer = nbgrader_alone.generate_feedback(classroom, root, sample)
    # Second, since it gives the students the sheet's ids.
    ours = timed("grader", "export", classroom.name, "--sheet", _SHEET, "--out", "upload", cwd=root)
    return classroom.name, size, *beside(ours, peer(size))
