"""What every run ends with, since manual marks and deadlines change without any regrading."""

from collections.abc import Mapping

from grader.course import stored
from grader.course.folder import Course, write_if_changed
from grader.course.marking.typed import take_typed
from grader.course.marks import Mark
from grader.course.pages.results import write_results
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import EXCHANGE_FILES, Submission, exchange_file, read_submissions
from grader.i18n import speaking
from grader.nbgrader import gradebook, recording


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
        take_typed(course, assignment, database)
        marks = recording.record(database, assignment, submissions, results)
    write_results(course, assignment, marks)
    return marks


def republish(course: Course, name: str) -> list[Mark]:
    """After something other than a grade has changed."""
    assignment, submissions = course.assignment(name), read_submissions(course, name)
    return publish(course, assignment, submissions, stored.load(course, assignment, submissions))


def _copy_exchange_files(course: Course, name: str, submission: Submission) -> None:
    folder = course.autograded_notebook(name, submission.student).parent
    for file in EXCHANGE_FILES:
        if content := exchange_file(submission.folder, file):
            write_if_changed(folder / file, content)
        else:
            (folder / file).unlink(missing_ok=True)
