"""`grader grade`: a class's hand-ins, through the engine, into results/ and the gradebook."""

import sys
from collections.abc import Callable
from pathlib import Path

from grader.author import keys, own
from grader.course import stored
from grader.course.folder import Course
from grader.course.grading import report
from grader.course.grading.collect import Filed, file_download
from grader.course.grading.isolation import Isolation, Sandbox
from grader.course.grading.publishing import publish
from grader.course.grading.report import Run
from grader.course.grading.workers import Job, grade_all
from grader.course.grading.writing import Finder
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import Submission, read_submissions
from grader.errors import UserError
from grader.nbgrader import gradebook, recording, released

_NUMPY_ALONE = (
    "Python in the browser has NumPy alone, so answers that need another library wait. Grade them "
    "on Linux, or read them and pass --trust-submissions, which runs only the hand-ins that wait."
)


def grade(course: Course, name: str, submissions: Path | None = None, trust: bool = False) -> None:
    report.show(grade_class(course, name, submissions, trust))


def grade_class(
    course: Course,
    name: str,
    download: Path | None = None,
    trust: bool = False,
    chosen: Callable[[str], bool] = lambda student: True,
    force: bool = False,
    isolation: Isolation | None = None,
) -> Run:
    """Grades those of the `chosen` students whose result is out of date, or all with `force`."""
    with Sandbox(course.assignment(name), "none" if trust else isolation) as sandbox:
        return grade_in(sandbox, course, name, download, chosen, force)


def grade_in(
    sandbox: Sandbox,
    course: Course,
    name: str,
    download: Path | None = None,
    chosen: Callable[[str], bool] = lambda student: True,
    force: bool = False,
) -> Run:
    assignment = course.assignment(name)
    with course.locked():
        job = _prepare(course, assignment, sandbox)
        filed = Filed()
        if download is not None and download.resolve() != course.root / "submitted":
            filed = file_download(course, assignment, download)
        submissions = read_submissions(course, name)
        if not any(chosen(submission.student) for submission in submissions):
            raise UserError(
                f"There is no hand-in to grade in {course.submitted(name, 'STUDENT')}. Name a "
                f"download or a folder: `grader grade {name} SUBMISSIONS`."
            )
        results = stored.load(course, assignment, submissions)
        pending = [
            submission
            for submission in submissions
            if chosen(submission.student) and (force or not _is_current(job, submission, results))
        ]
        if pending:
            backend = sandbox.backend()
            keys.write_keys(course.keys, assignment.scheme.points, course.seed())
            with report.progress(name, len(pending)) as advance:
                grade_all(job, pending, backend, advance)
            results.update(stored.load(course, assignment, pending))
            if job.isolation == "browser" and any(map(_lacks_library, results.values())):
                print(_NUMPY_ALONE, file=sys.stderr)
        marks = publish(course, assignment, submissions, results)
    return Run(course, assignment, marks, len(pending), filed)


def _lacks_library(graded: Stored) -> bool:
    return any(each.missing_library for each in graded.result.exercises)


def _prepare(course: Course, assignment: Assignment, sandbox: Sandbox) -> Job:
    """Refuses a course that is not in order, before anything is changed."""
    notebook = released.read(course, assignment)
    with gradebook.connect(course) as database:
        recording.require_cells(database, assignment)
    seed = course.seed()
    key_prints = [keys.fingerprint(name, seed) for name in assignment.scheme.points]
    marking = stored.fingerprint(key_prints, assignment.limits, own.engine_digest(), notebook)
    finder = Finder(notebook, course.kit(assignment.name))
    setup = f"{marking} {sandbox.kind()} {sandbox.versions()}"
    return Job(course, assignment, notebook, finder, sandbox.kind(), marking, setup)


def _is_current(job: Job, submission: Submission, results: dict[str, Stored]) -> bool:
    graded = results.get(submission.student)
    shown = job.course.autograded_notebook(job.assignment.name, submission.student)
    if graded is None or not shown.exists():
        return False
    # Code that has its grade from a sandbox is not run again without one.
    wanted = job.marking if job.isolation == "none" else job.setup
    return graded.setup.startswith(wanted)
