"""Writes what results/NAME/ shows of a class: grades.csv, index.html and a page a student."""

from pathlib import Path

from grader.course.folder import Course, write_if_changed
from grader.course.marks import Mark
from grader.course.pages import table
from grader.course.settings import Assignment
from grader.course.stored import fingerprint

INDEX = "index.html"


def write_results(course: Course, assignment: Assignment, marks: list[Mark]) -> None:
    folder = course.results(assignment.name)
    write_if_changed(folder / table.GRADES, table.as_csv(table.rows(assignment, marks)))
    # Pages are drawn only if what they show has changed: they would be most of a rerun.
    written = sorted((path.name, path.stat().st_mtime_ns) for path in folder.glob("*.json"))
    shown = [vars(mark) | {"assignment": None, "result": mark.withheld} for mark in marks]
    state, stamp = fingerprint(assignment, written, shown).encode(), folder / ".pages"
    if not ((folder / INDEX).exists() and stamp.exists() and stamp.read_bytes() == state):
        stamp.unlink(missing_ok=True)
        _write_pages(folder, assignment, marks)
        stamp.write_bytes(state)


def _write_pages(folder: Path, assignment: Assignment, marks: list[Mark]) -> None:
    from grader.course.pages.feedback import feedback_page
    from grader.course.pages.overview import STUDENTS, class_page

    pages = {folder / STUDENTS / f"{mark.student}.html": mark for mark in marks}
    for stale in set((folder / STUDENTS).glob("*.html")) - pages.keys():
        stale.unlink()
    for path, mark in pages.items():
        write_if_changed(path, feedback_page(mark))
    write_if_changed(folder / INDEX, class_page(assignment, marks))
