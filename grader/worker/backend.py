"""Where a program runs, as the engine sees it: a process, a confined process or a browser."""

from collections.abc import Sequence
from typing import Protocol

from grader.worker.messages import Call, Limits, Program, Reply


class Backend(Protocol):
    limits: Limits

    def run(self, program: Program, calls: Sequence[Call]) -> Reply:
        """Make the calls within the limits. Runs share an interpreter, until one is stopped.

        Raises GraderError for a fault of ours, after which the next run starts afresh.
        """

    def reset(self) -> None:
        """Forget whatever the runs so far have changed."""
