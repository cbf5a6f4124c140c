"""`grader grade`: a class's hand-ins, through the engine, into results/ and the gradebook."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import grader
from grader.author import keys
from grader.content import catalog
from grader.course import stored
from grader.course.folder import Course
from grader.course.grading import report
from grader.course.grading.filing import Filed, file_download
from grader.course.grading.publishing import publish
from grader.course.grading.report import Run
from grader.course.grading.workers import Job, grade_all
from grader.course.grading.writing import Finder
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import (
    Submission,
    read_submissions,
)
from grader.errors import UserError
from grader.nbgrader import gradebook, recording, released
from grader.worker.runner import Runner


def grade(course: Course, name: str, submissions: Path | None = None, trust: bool = False) -> None:
    report.show(grade_class(course, name, submissions, trust))


def grade_class(
    course: Course,
    name: str,
    download: Path | None = None,
    trust: bool = False,
    chosen: Callable[[str], bool] = lambda student: True,
    force: bool = False,
) -> Run:
    """Grades those of the `chosen` students whose result is out of date, or all with `force`."""
    assignment = course.assignment(name)
    with Runner(assignment.limits, "none" if trust else "sandbox") as runner, course.locked():
        job = _prepare(course, assignment, runner)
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
            keys.write_keys(course.keys, assignment.scheme.points, course.seed())
            with report.progress(name, len(pending)) as advance:
                grade_all(job, pending, runner, advance)
            results.update(stored.load(course, assignment, pending))
        marks = publish(course, assignment, submissions, results)
    return Run(course, assignment, marks, len(pending), filed)


def _prepare(course: Course, assignment: Assignment, runner: Runner) -> Job:
    """Everything that can refuse a run, before it changes anything."""
    notebook = released.read(course, assignment)
    with gradebook.connect(course) as database:
        recording.require_cells(database, assignment)
    if runner.isolation != "none" and (problem := runner.problem()):
        raise UserError(
            f"Students' code cannot be isolated here: {problem.rstrip('.')}. Grade on Linux, in "
            "WSL or in a Linux container. Or, if you accept that their code can read and change "
            "your files, pass --trust-submissions (for nbgrader, set TRUST_SUBMISSIONS in "
            "nbgrader_config.py)."
        )
    seed = course.seed()
    key_prints = [keys.fingerprint(name, seed) for name in assignment.scheme.points]
    setup = stored.fingerprint(
        key_prints, runner.limits, runner.isolation, _engine_print(), notebook
    )
    finder = Finder(notebook, course.root / "kits" / f"{assignment.name}.zip")
    return Job(course, assignment, notebook, setup, finder)


def _engine_print() -> str:
    """The code and texts that make a result. A version number would miss an edited checkout."""
    engine = Path(grader.__file__).parent
    parts = ("handin", "judge", "worker", "locale", "course/grading", "nbgrader")
    folders = [catalog.FOLDER, *(engine / part for part in parts)]
    files = sorted(f for folder in folders for f in folder.rglob("*") if f.suffix in (".py", ".po"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _is_current(job: Job, submission: Submission, results: dict[str, Stored]) -> bool:
    graded = results.get(submission.student)
    shown = job.course.autograded_notebook(job.assignment.name, submission.student)
    return graded is not None and graded.setup == job.setup and shown.exists()
