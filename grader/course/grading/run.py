"""`grader grade`: a class's hand-ins, through the engine, into results/ and the gradebook."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack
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
from grader.course.grading.workers import Isolation, Job, grade_all, open_backend
from grader.course.grading.writing import Finder
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import (
    Submission,
    read_submissions,
)
from grader.errors import UserError
from grader.nbgrader import gradebook, recording, released


def grade(
    course: Course,
    name: str,
    submissions: Path | None = None,
    trust: bool = False,
    isolation: Isolation | None = None,
) -> None:
    report.show(grade_class(course, name, submissions, trust, isolation=isolation))


def grade_class(
    course: Course,
    name: str,
    download: Path | None = None,
    trust: bool = False,
    chosen: Callable[[str], bool] = lambda student: True,
    force: bool = False,
    isolation: Isolation | None = None,
) -> Run:
    """Grades those of the `chosen` students whose result is out of date, or all with `force`.

    Unless told otherwise, their code runs in Linux's sandbox, or where that fails, in a browser.
    """
    assignment = course.assignment(name)
    isolation = "none" if trust else isolation
    with ExitStack() as stack:
        if isolation != "browser":
            backend = stack.enter_context(open_backend(assignment, isolation or "sandbox"))
        stack.enter_context(course.locked())
        notebook = released.read(course, assignment)
        with gradebook.connect(course) as database:
            recording.require_cells(database, assignment)
        if isolation is None:
            isolation = "browser" if backend.problem() else "sandbox"
        elif isolation == "sandbox":
            _require_safety(backend.problem())
        job = _job(course, assignment, notebook, isolation)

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
            if isolation == "browser":  # It takes seconds to start, so only when it has work.
                backend = stack.enter_context(open_backend(assignment, isolation))
                _require_safety(backend.problem())
            keys.write_keys(course.keys, assignment.scheme.points, course.seed())
            with report.progress(name, len(pending)) as advance:
                grade_all(job, pending, backend, advance)
            results.update(stored.load(course, assignment, pending))
        marks = publish(course, assignment, submissions, results)
    return Run(course, assignment, marks, len(pending), filed)


def _require_safety(problem: str | None) -> None:
    if problem:
        raise UserError(
            f"Students' code cannot be isolated here, so nothing was graded. {problem}\n"
            "Grading also works on Linux or in WSL. Or, if you accept that their code can read and "
            "change your files, pass --trust-submissions (for nbgrader, set TRUST_SUBMISSIONS in "
            "nbgrader_config.py)."
        )


def _job(
    course: Course, assignment: Assignment, notebook: released.Notebook, isolation: Isolation
) -> Job:
    seed = course.seed()
    key_prints = [keys.fingerprint(name, seed) for name in assignment.scheme.points]
    marking = stored.fingerprint(key_prints, assignment.limits, _engine_print(), notebook)
    finder = Finder(notebook, course.root / "kits" / f"{assignment.name}.zip")
    return Job(course, assignment, notebook, finder, isolation, marking)


def _engine_print() -> str:
    """The code and texts that make a result. A version number would miss an edited checkout."""
    engine = Path(grader.__file__).parent
    parts = ("handin", "judge", "worker", "browser", "locale", "course/grading", "nbgrader")
    folders = [catalog.FOLDER, *(engine / part for part in parts)]
    kinds = (".py", ".po", ".js", ".toml")
    files = sorted(file for folder in folders for file in folder.rglob("*") if file.suffix in kinds)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _is_current(job: Job, submission: Submission, results: dict[str, Stored]) -> bool:
    graded = results.get(submission.student)
    shown = job.course.autograded_notebook(job.assignment.name, submission.student)
    if graded is None or not shown.exists():
        return False
    # Code that has its grade from a sandbox is not run again without one.
    wanted = job.marking if job.isolation == "none" else job.setup
    return graded.setup.startswith(wanted)
