"""What every run ends with, since manual marks and deadlines change without any regrading.

The marks go into the gradebook, then into results/NAME/: grades.csv, index.html and a page each.
"""

from collections.abc import Mapping
from pathlib import Path

from grader.author import own
from grader.content.handout import Section
from grader.course import stored
from grader.course.folder import Course, write_if_changed
from grader.course.marking import typed
from grader.course.marks import Mark
from grader.course.pages import table
from grader.course.settings import Assignment
from grader.course.stored import Stored, fingerprint
from grader.course.submissions import EXCHANGE_FILES, Submission, exchange_file, read_submissions
from grader.i18n import speaking
from grader.nbgrader import gradebook, recording, released

INDEX = "index.html"
STUDENTS = "students"


def publish(
    course: Course,
    assignment: Assignment,
    submissions: list[Submission],
    results: Mapping[str, Stored],
) -> list[Mark]:
    name = assignment.name
    for submission in submissions:
        if submission.student in results:
            _copy_exchange_files(course, name, submission)
    with speaking(assignment.language), gradebook.connect(course) as database:
        typed.take_typed(course, assignment, database)
        marks = recording.record(database, assignment, submissions, results)
    rows = table.rows(assignment, marks)
    typed.write_grades(course, assignment, rows, table.as_csv(rows))
    _write_pages(course, assignment, marks)
    return marks


def republish(course: Course, name: str) -> list[Mark]:
    """After something other than a grade has changed."""
    assignment, submissions = course.assignment(name), read_submissions(course, name)
    return publish(course, assignment, submissions, stored.load(course, assignment, submissions))


def student_page(course: Course, mark: Mark) -> Path:
    return course.results(mark.assignment.name) / STUDENTS / f"{mark.student}.html"


def questions_of(course: Course, assignment: Assignment) -> dict[str, Section]:
    """The questions that carry points, as they were released."""
    sections = released.sections(released.read(course, assignment))
    return {each.question: each for each in sections if each.question in assignment.questions}


def _copy_exchange_files(course: Course, name: str, submission: Submission) -> None:
    folder = course.autograded_notebook(name, submission.student).parent
    for file in EXCHANGE_FILES:
        if content := exchange_file(submission.folder, file):
            write_if_changed(folder / file, content)
        else:
            (folder / file).unlink(missing_ok=True)


def _write_pages(course: Course, assignment: Assignment, marks: list[Mark]) -> None:
    """A page is drawn only if what it shows has changed: pages would be most of a rerun."""
    folder, questions = course.results(assignment.name), questions_of(course, assignment)
    common = fingerprint(own.engine_digest(), assignment, questions)
    written = {path.stem: path.stat().st_mtime_ns for path in folder.glob("*.json")}
    states = [fingerprint(common, written.get(m.student), m, m.withheld) for m in marks]
    stamp, pages = folder / ".pages", [student_page(course, mark) for mark in marks]
    drawn = set(stamp.read_text("ascii", "replace").split()) if stamp.exists() else set()
    found = set((folder / STUDENTS).glob("*.html"))
    pending = {
        page: mark
        for page, mark, state in zip(pages, marks, states, strict=True)
        if state not in drawn or page not in found
    }
    if not pending and len(drawn) == len(states) and (folder / INDEX).exists():
        return
    from grader.course.pages.feedback import feedback_page
    from grader.course.pages.overview import class_page

    stamp.unlink(missing_ok=True)
    for stale in found.difference(pages):
        stale.unlink()
    for page, mark in pending.items():
        write_if_changed(page, feedback_page(mark, questions))
    write_if_changed(folder / INDEX, class_page(assignment, marks))
    stamp.write_text("\n".join(states))
