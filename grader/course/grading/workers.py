"""Grades hand-ins on every core, and stores each result as soon as it is known."""

import os
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event

import psutil

from grader.course import stored
from grader.course.folder import Course, write_if_changed
from grader.course.grading import writing
from grader.course.grading.contents import contents
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import Submission
from grader.errors import UserError
from grader.handin.files import Files
from grader.handin.reading import read_handin
from grader.i18n import _, speaking
from grader.judge.engine import Engine, withheld
from grader.judge.key import Keys
from grader.lms.download.members import excess, open_members
from grader.nbgrader import autograded, released
from grader.worker.runner import Runner


@dataclass(frozen=True)
class Job:
    course: Course
    assignment: Assignment
    notebook: released.Notebook
    setup: str
    finder: writing.Finder


def grade_all(job: Job, pending: list[Submission], first: Runner, done: Callable[[], None]) -> None:
    """Threads suffice: each mostly waits for its own worker. The others are made like `first`."""
    queue: SimpleQueue[Submission] = SimpleQueue()
    for submission in pending:
        queue.put(submission)
    keys, stopping = Keys(job.course.keys), Event()

    def work(runner: Runner) -> None:
        engine = Engine(job.assignment.scheme, runner, keys)
        with speaking(job.assignment.language), suppress(Empty):
            while not stopping.is_set():
                submission = queue.get_nowait()
                _store(job, submission, *_grade(job, engine, submission))
                done()

    # One more than the cores, so that none idles while a thread reads or writes files.
    threads = min(len(pending), _usable_cores() + 1)
    with ExitStack() as workers, ThreadPoolExecutor(threads) as pool:
        others = (Runner(first.limits, first.isolation) for _thread in range(threads - 1))
        try:
            futures = [
                pool.submit(work, each) for each in (first, *map(workers.enter_context, others))
            ]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            stopping.set()


def _usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _grade(job: Job, engine: Engine, submission: Submission) -> tuple[Stored, released.Notebook]:
    def without_grade(reason: str, setup: str) -> tuple[Stored, released.Notebook]:
        result = withheld(engine.scheme, reason)
        notebook = autograded.build(job.notebook, result, None, writing.Writing())
        return Stored(result, [], setup), notebook

    if submission.problem is not None:
        return without_grade(submission.problem, job.setup)
    try:
        handin = read_handin(submission.folder, list(engine.scheme.points))
        with open_members(submission.folder) as members:  # As if it had come in a download.
            if problem := excess(members):
                return without_grade(problem, job.setup)
        result = engine.grade(handin)
        written = job.finder.find(handin.notebook, submission.folder)
        notebook = autograded.build(job.notebook, result, handin, written)
    except UserError as error:
        return without_grade(_without_code(submission.folder) or str(error), job.setup)
    except Exception as error:  # Our fault, on one hand-in: the class goes on.
        reason = _("The grader itself failed, so there is no grade: {cause}")
        return without_grade(reason.format(cause=repr(error)), "")
    setup = job.setup if result.withheld is None else ""
    return Stored(result, written.unanswered, setup), notebook


def _without_code(folder: Path) -> str | None:
    """What was handed in instead. The reader names only the folder, which is ours."""
    with suppress(UserError):
        files = Files(folder)
        if not (files.code or files.damage):
            text = _("No Python file and no notebook was handed in. Files received: {names}.")
            names = [name for name, _data in islice(contents(folder), 5)]
            return text.format(names=", ".join(names) or 0)
    return None


def _store(job: Job, submission: Submission, graded: Stored, notebook: released.Notebook) -> None:
    path = job.course.autograded_notebook(job.assignment.name, submission.student)
    write_if_changed(path, released.encode(notebook))
    stored.save(job.course, job.assignment, submission, graded)  # last: it says "finished"
