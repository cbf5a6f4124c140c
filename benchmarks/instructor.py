"""What an instructor waits for."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import conventional, nbgrader_alone
from benchmarks.classroom import PURE_WORK, Classroom
from benchmarks.timing import Row, beside, table, timed
from grader.course.folder import Course

USUAL_SIZE = 200
_SAMPLE = 10
_DOWNLOAD, _SHEET = "download.zip", "worksheet.csv"


def run(course: Course, folder: Path, names: Sequence[str], sizes: Sequence[int]) -> None:
    exports: list[Row] = []
    rivals: list[Row] = []

    def mixed_classes() -> Iterator[Row]:
        for name in names:
            classroom = Classroom(course, name)
            # The headline figure rests on no estimate.
            headline = name == "core" and USUAL_SIZE in sizes
            sample = USUAL_SIZE if headline else _SAMPLE
            peer = nbgrader_alone.autograde(classroom, _copy(course, folder), sample)
            for size in sizes:
                root = _with_download(classroom, size, folder)
                first, again = (timed("grader", "grade", name, _DOWNLOAD, cwd=root) for _ in "12")
                exports.append(_export(classroom, root, size))
                if headline and size == USUAL_SIZE:
                    rivals.extend(_rivals(classroom, folder, first.seconds, peer(size)))
                yield name, size, *beside(first, peer(size)), again.seconds

    def pure_classes(size: int) -> Iterator[Row]:
        for classroom in (Classroom(course, name, work) for name in names for work in PURE_WORK):
            peer = nbgrader_alone.autograde(classroom, _copy(course, folder), _SAMPLE)
            root = _with_download(classroom, size, folder)
            ours = timed("grader", "grade", classroom.name, _DOWNLOAD, cwd=root)
            yield classroom.name, classroom.work, *beside(ours, peer(size))

    grading = "`grader grade`, s | MB | nbgrader's executor, s | Times faster"
    header = f"Assignment | Students | {grading} | Unchanged rerun, s"
    table("Grading a class", header, mixed_classes())
    if rivals:
        header = "Way of grading | s a student | Times as long as `grader grade`"
        table(f"The four core exercises, for {USUAL_SIZE} students", header, rivals)
    header = "`grader export`, s | MB | `generate_feedback`, s | Times faster"
    table("Exporting grades and feedback", f"Assignment | Students | {header}", exports)
    size = min(max(sizes), USUAL_SIZE)
    title = f"Grading {size} hand-ins that are all right, all wrong or all blank"
    table(title, f"Assignment | Work | {grading}", pure_classes(size))


def _copy(course: Course, folder: Path) -> Path:
    shutil.rmtree(folder / "copy", ignore_errors=True)
    return shutil.copytree(course.root, folder / "copy")


def _with_download(classroom: Classroom, size: int, folder: Path) -> Path:
    root = _copy(classroom.course, folder)
    classroom.write_moodle_files(size, root / _DOWNLOAD, root / _SHEET)
    return root


def _export(classroom: Classroom, root: Path, size: int) -> Row:
    ours = timed("grader", "export", classroom.name, "--sheet", _SHEET, "--out", "upload", cwd=root)
    # A page takes it little time beside its start-up, hence the larger sample.
    sample = max(count for count in (1, 10, 100) if count <= size)
    peer = nbgrader_alone.generate_feedback(classroom, root, sample)
    return classroom.name, size, *beside(ours, peer(size))


def _rivals(classroom: Classroom, folder: Path, ours: float, executor: float) -> Iterator[Row]:
    root = _copy(classroom.course, folder)
    classroom.submit(USUAL_SIZE, root)
    hooked = timed("nbgrader", "autograde", classroom.name, cwd=root).seconds
    conventional.make_course(folder / "conventional", classroom.name)
    usual = nbgrader_alone.autograde(classroom, folder / "conventional", _SAMPLE)(USUAL_SIZE)
    for way, seconds in {
        "`grader grade`": ours,
        "`nbgrader autograde` in a Descent course": hooked,
        "nbgrader's own executor, on our notebook": executor,
        "nbgrader's own executor, on a conventional notebook": usual,
    }.items():
        yield way, seconds / USUAL_SIZE, seconds / ours
