"""A student's check of their own files, with the public key."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.errors import GraderError, UserError
from grader.handin.reading import HandIn, read_handin
from grader.i18n import _, locale_language, speaking
from grader.judge.engine import Engine, Memory
from grader.result import Result
from grader.student.environment import provide
from grader.student.hints import IN_A_KIT, hinting_by
from grader.student.task import Task, kit_task, task_in
from grader.worker.runner import Runner


@cache
def lasting_runner() -> Runner:
    """One worker for the life of a kernel or a test run."""
    runner = Runner().__enter__()
    atexit.register(runner.__exit__)
    return runner


def checked(scheme: Scheme, runner: Runner, memory: Memory, handin: HandIn) -> Result:
    """A kit installs a library when an answer first needs it."""
    result = Engine(scheme, runner, memory=memory).grade(handin)
    missing = {each.missing_library for each in result.exercises} - {""}
    if missing and provide(*sorted(missing)):
        runner.__exit__()  # Its workers know what was installed when they started.
        result = Engine(scheme, runner, memory=memory).grade(handin)
    if not result.exercises and result.withheld:
        raise GraderError(result.withheld)
    return result


@dataclass(frozen=True)
class Checked:
    task: Task
    handin: HandIn
    result: Result


class Checker:
    """Checks one path, as often as asked. It runs again only the exercises whose code changed."""

    def __init__(
        self, runner: Runner, path: Path, only: Sequence[str] = (), language: str | None = None
    ) -> None:
        self._runner, self._path, self._only, self._language = runner, path, only, language
        self._memory: Memory = {}

    def language(self) -> str:
        """As far as it is known before any file is read: a notebook may name its own."""
        return self._language_for(kit_task(self._path))

    def read(self) -> tuple[Task, HandIn, str]:
        with speaking(self.language()):
            if str(self._path) in catalog.exercises() and not self._path.exists():
                text = _("{name} is an exercise, not a file. To check it alone, write -e {name}.")
                raise UserError(text.format(name=self._path))
            kit = kit_task(self._path)
            wanted = (kit.scheme.points if kit else catalog.exercises()).keys() | self._only
            handin = read_handin(self._path, wanted, True, kit.name if kit else "")
            task = (kit or task_in(handin)).only(self._only)
        language = self._language_for(task)
        # Read them again, for this task alone and in its language.
        if not kit and (handin.notes or language != self.language() or len(handin.scripts) > 1):
            with speaking(language):
                handin = read_handin(self._path, task.scheme.points, True, task.name)
        return task, handin, language

    def grade(self, task: Task, handin: HandIn) -> Result:
        result = checked(task.scheme, self._runner, self._memory, handin)
        if not (kit_task(self._path) or "NOX_CURRENT_SESSION" in os.environ):
            return result
        return replace(result, exercises=[hinting_by(IN_A_KIT, e) for e in result.exercises])

    def check(self) -> Checked:
        task, handin, language = self.read()
        with speaking(language):
            return Checked(task, handin, self.grade(task, handin))

    def _language_for(self, task: Task | None) -> str:
        return self._language or (task and task.language) or locale_language()
