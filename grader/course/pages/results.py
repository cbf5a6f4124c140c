"""Writes what results/NAME/ shows of a class: grades.csv, index.html and a page a student."""

from pathlib import Path

from grader.content.handout import Section
from grader.course.folder import Course, write_if_changed
from grader.course.marking import typed
from grader.course.marks import Mark
from grader.course.pages import table
from grader.course.settings import Assignment
from grader.course.stored import fingerprint
from grader.nbgrader import released

INDEX = "index.html"
STUDENTS = "students"
_LAYOUT = 2
"""Raise it when the pages change, so that those of an earlier version are drawn again."""


def student_page(course: Course, mark: Mark) -> Path:
    return course.results(mark.assignment.name) / STUDENTS / f"{mark.student}.html"


def questions_of(course: Course, assignment: Assignment) -> dict[str, Section]:
    """The questions that carry points, as they were released."""
    sections = released.sections(released.read(course, assignment))
    return {each.question: each for each in sections if each.question in assignment.questions}


def write_results(course: Course, assignment: Assignment, marks: list[Mark]) -> None:
    folder = course.results(assignment.name)
    rows = table.rows(assignment, marks)
    typed.write_grades(course, assignment, rows, table.as_csv(rows))
    # A page is drawn only if what it shows has changed: pages would be most of a rerun.
    questions = questions_of(course, assignment)
    common = fingerprint(_LAYOUT, assignment, questions)
    written = {path.stem: path.stat().st_mtime_ns for path in folder.glob("*.json")}
    states = [
        fingerprint(
            common,
            written.get(mark.student),
            vars(mark) | {"assignment": None, "result": mark.withheld},
        )
        for mark in marks
    ]
    stamp = folder / ".pages"
    drawn = set(stamp.read_text("ascii", "replace").split()) if stamp.exists() else set()
    pending = [
        mark
        for mark, state in zip(marks, states, strict=True)
        if state not in drawn or not student_page(course, mark).exists()
    ]
    if not pending and len(drawn) == len(states) and (folder / INDEX).exists():
        return
    from grader.course.pages.feedback import feedback_page
    from grader.course.pages.overview import class_page

    stamp.unlink(missing_ok=True)
    for stale in set((folder / STUDENTS).glob("*.html")) - {student_page(course, m) for m in marks}:
        stale.unlink()
    for mark in pending:
        write_if_changed(student_page(course, mark), feedback_page(mark, questions))
    write_if_changed(folder / INDEX, class_page(assignment, marks))
    stamp.write_text("\n".join(states))
