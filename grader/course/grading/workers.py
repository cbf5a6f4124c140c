"""Grades hand-ins on every core, and stores each result as soon as it is known."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen
from threading import Event

import psutil

from grader.content import catalog
from grader.course import stored
from grader.course.folder import Course, write_if_changed
from grader.course.grading import writing
from grader.course.grading.isolation import Isolation, Sandbox
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import Submission
from grader.errors import GraderError, UserError
from grader.handin.reading import read_handin
from grader.i18n import _, speaking
from grader.judge.engine import Engine, withheld
from grader.judge.key import Keys
from grader.lms.members import excess, open_members
from grader.nbgrader import autograded, released
from grader.worker.backend import Backend

Grade = Callable[[Submission], None]
_EACH_AT_LEAST = 5
"""Hand-ins, for a further process to be worth its start."""
_MOST_BROWSERS = 6
"""Each takes half a gigabyte."""


@dataclass(frozen=True)
class Job:
    course: Course
    assignment: Assignment
    notebook: released.Notebook
    finder: writing.Finder
    isolation: Isolation
    marking: str
    """A fingerprint of the keys, the limits and the engine."""
    setup: str
    """`marking`, then where the code runs. A result that has another is out of date."""


def grade_all(
    job: Job, pending: list[Submission], first: Backend, done: Callable[[], None]
) -> None:
    """This process grades with `first`, and helpers like it take the other cores.

    Threads alone would not do: judging is Python, so they would queue for one interpreter.
    """
    queue: SimpleQueue[Submission] = SimpleQueue()
    for submission in pending:
        queue.put(submission)
    stopping = Event()

    def work(grader: AbstractContextManager[Grade]) -> None:
        with grader as grade, suppress(Empty):
            while not stopping.is_set():
                grade(queue.get_nowait())
                done()

    most = min(_usable_cores(), _MOST_BROWSERS) if job.isolation == "browser" else _usable_cores()
    graders: list[AbstractContextManager[Grade]] = [nullcontext(_grader(job, first))]
    graders += (_helper(job) for _core in range(1, min(most, len(pending) // _EACH_AT_LEAST)))
    with ThreadPoolExecutor(len(graders)) as pool:
        try:
            futures = [pool.submit(work, each) for each in graders]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            stopping.set()


def _grader(job: Job, backend: Backend) -> Grade:
    engine = Engine(job.assignment.scheme, backend, Keys(job.course.keys))

    def grade(submission: Submission) -> None:
        with speaking(job.assignment.language):
            graded, notebook = _grade(job, engine, submission)
            if hasattr(backend, "next_student"):  # In a browser, a reset does not forget all.
                backend.next_student()
            _store(job, submission, graded, notebook)

    return grade


@contextmanager
def _helper(job: Job) -> Iterator[Grade]:
    """A process that runs `serve`. It ends when its input does, even if we are killed."""
    collect = f"import gc; gc.set_threshold{gc.get_threshold()}"
    command = [sys.executable, "-P", "-c", f"{collect}; from {__name__} import serve; serve()"]
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    environment = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    with Popen(
        command, stdin=PIPE, stdout=PIPE, env=environment, start_new_session=True
    ) as process:

        def ask(*requests: object) -> None:
            assert process.stdin and process.stdout
            try:
                process.stdin.write(b"".join(map(pickle.dumps, requests)))
                process.stdin.flush()
                error = pickle.load(process.stdout)
            except (EOFError, OSError):
                error = GraderError("A grading process was ended. Run the command again to go on.")
            if error:
                raise error

        ask(catalog.packed(job.assignment.scheme.points), job)
        yield ask


def serve() -> None:
    """Reads a job, then hand-ins, and answers each with None or an error.

    Pickle is safe here: students' code runs in other processes, which have neither pipe.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C here too.
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr

    def answer(error: Exception | None) -> None:
        os.write(answers.fileno(), pickle.dumps(error))

    with suppress(EOFError, BrokenPipeError):
        catalog.use(pickle.load(requests))
        job = pickle.load(requests)
        try:
            with Sandbox(job.assignment, job.isolation) as sandbox:
                grade = _grader(job, sandbox.backend())
                while True:
                    answer(None)
                    grade(pickle.load(requests))
        except (UserError, OSError) as error:
            answer(error)


def _usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _grade(job: Job, engine: Engine, submission: Submission) -> tuple[Stored, released.Notebook]:
    def without_grade(reason: str, setup: str) -> tuple[Stored, released.Notebook]:
        result = withheld(engine.scheme, reason)
        notebook = autograded.notebook(job.notebook, result, writing.Writing())
        return Stored(result, [], setup), notebook

    if submission.problem is not None:
        return without_grade(submission.problem, job.setup)
    try:
        handin = read_handin(submission.folder, list(engine.scheme.points), kit=job.assignment.name)
        with open_members(submission.folder) as members:  # As if it had come in a download.
            if problem := excess(members):
                return without_grade(problem, job.setup)
        result = engine.grade(handin)
        written = job.finder.read(submission.folder)
        notebook = autograded.notebook(job.notebook, result, written)
    except UserError as error:
        return without_grade(str(error), job.setup)
    except Exception as error:  # Our fault, on one hand-in: the class goes on.
        reason = _("The grader itself failed, so there is no grade: {cause}")
        return without_grade(reason.format(cause=repr(error)), "")
    setup = job.setup if result.withheld is None else ""
    return Stored(result, written.unanswered, setup, written.answers), notebook


def _store(job: Job, submission: Submission, graded: Stored, notebook: released.Notebook) -> None:
    path = job.course.autograded_notebook(job.assignment.name, submission.student)
    if graded.result.withheld and path.exists():
        # What had to wait here may have been settled elsewhere, such as with SciPy at hand.
        earlier = stored.load(job.course, job.assignment, [submission]).get(submission.student)
        if earlier and not earlier.result.withheld and earlier.setup.startswith(job.marking):
            return
    write_if_changed(path, released.encode(notebook))
    stored.save(job.course, job.assignment, submission, graded)  # last: it says "finished"
