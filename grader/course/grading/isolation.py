"""Chooses where a class's code runs, starts it, and refuses to go on unless it is safe."""

import platform
from contextlib import ExitStack
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from grader.content import catalog
from grader.course.settings import Assignment
from grader.errors import UserError
from grader.worker.runner import Runner

if TYPE_CHECKING:
    from grader.browser.backend import BrowserBackend

Isolation = Literal["sandbox", "browser", "none"]


class Sandbox(ExitStack):
    """Unless another is `wanted`, it is Linux's, or where that fails, a browser's."""

    def __init__(self, assignment: Assignment, wanted: Isolation | None) -> None:
        super().__init__()
        self._assignment, self._kind = assignment, wanted
        self._runner: Runner

    def __enter__(self) -> Self:
        """Starts Linux's worker, which gets ready while the caller goes on."""
        if self._kind != "browser":
            runner = Runner(self._assignment.limits, self._kind or "sandbox")
            self._runner = self.enter_context(runner)
        return self

    def kind(self) -> Isolation:
        self._kind = self._kind or ("browser" if self._runner.problem() else "sandbox")
        return self._kind

    def versions(self) -> str:
        if self.kind() == "browser":
            return "Pyodide"  # The engine's fingerprint covers its pins.
        return f"Python {platform.python_version()} NumPy {np.__version__}"

    def backend(self) -> "Runner | BrowserBackend":
        """Ask once, when there is work for it: a browser takes seconds to start."""
        backend: Runner | BrowserBackend
        if self.kind() == "browser":
            from grader.browser import backend as browser

            exercises = map(catalog.exercise, self._assignment.scheme.points)
            backend = self.enter_context(browser.BrowserBackend(self._assignment.limits, exercises))
        else:
            backend = self._runner
        if self.kind() != "none" and (problem := backend.problem()):
            raise UserError(
                f"Students' code cannot be isolated here, so nothing was graded. {problem}\n"
                "Grading also works on Linux or in WSL. Or, if you accept that their code can read "
                "and change your files, pass --trust-submissions (for nbgrader, set "
                "TRUST_SUBMISSIONS in nbgrader_config.py)."
            )
        return backend
