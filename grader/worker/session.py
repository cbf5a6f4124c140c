"""Answers jobs in this interpreter. It needs no process or thread, so a browser can host it."""

import builtins
import inspect
import io
import os
import posixpath
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from grader.worker.imports import restricted
from grader.worker.jobs import unpack_job
from grader.worker.loader import Loaded
from grader.worker.messages import Call, Failure, Function, Limits, Outcome, Program, Reply
from grader.worker.printing import Printer
from grader.worker.probing import Flood, attempt, failure_of, quietly
from grader.worker.replies import pack_reply
from grader.worker.scratch_timer import Progress

_MOST_PROMPTS = 100


class Session:
    """Student code gets the current folder, which should be empty. The host holds the limits."""

    def __init__(
        self,
        output: Callable[[bytes], object],
        progress: Progress,
        output_kb: int = Limits.output_kb,
    ) -> None:
        self._printer, self._progress, self._output_kb = Printer(output), progress, output_kb
        self._root = Path.cwd()
        self._program: Program | None = None
        self._loaded: Loaded

    def answer(self, job: bytes) -> bytes:
        """From what `pack_job` wrote to what `unpack_reply` reads."""
        return self.run(*unpack_job(job))

    def run(self, program: Program, calls: Sequence[Call]) -> bytes:
        try:
            with restricted(program.libraries), self._streams(), np.printoptions():
                return pack_reply(self._reply(program, calls))
        except Flood:
            return pack_reply(Reply([], "output"))
        except MemoryError:
            pass  # Leaving the handler frees what the traceback holds.
        return pack_reply(Reply([], "memory"))

    def _reply(self, program: Program, calls: Sequence[Call]) -> Reply:
        try:
            # A whole file runs once for all its exercises.
            file = replace(program, functions=())
            if file != self._program or program.scratch_seconds is None:
                self._program = file
                self._loaded = Loaded(program, self._root, self._progress)
                sys.meta_path.append(self._loaded)
                self._load(program)
            else:
                sys.meta_path.append(self._loaded)
            found = [self._loaded.function(name) for name in program.functions]
        except BaseException as error:
            return Reply([failure_of(error)] * len(calls), skipped=self._loaded.skipped)
        functions = [function for function, _statement in found]
        self._printer.room = self._output_kb * 1024
        return Reply(
            [self._attempt(functions, call) for call in calls],
            defaults=_defaults(functions[0]) if found else {},
            statement=found[0][1] if found else None,
            skipped=self._loaded.skipped,
        )

    def _load(self, program: Program) -> None:
        for name, content in program.data.items():
            with suppress(OSError):  # The student's `open` then fails, and says so.
                (self._root / name).parent.mkdir(parents=True, exist_ok=True)
                (self._root / name).write_bytes(content)
        os.chdir(self._root)
        with suppress(OSError):
            (folder := Path(posixpath.dirname(program.path))).mkdir(parents=True, exist_ok=True)
            os.chdir(folder)
        sys.argv[:] = [posixpath.basename(program.path)]
        # Prompts get an empty line. An endless loop of them still meets the end of input.
        sys.stdin, abrupt_exit = io.StringIO("\n" * _MOST_PROMPTS), os._exit
        os._exit = sys.exit  # type: ignore[assignment]
        try:
            with quietly():
                self._loaded.run()
        finally:
            os._exit = abrupt_exit
            sys.stdin, sys.stdout, sys.stderr = io.StringIO(), *[self._printer.stream] * 2

    def _attempt(self, functions: Sequence[Function], call: Call) -> Outcome:
        prints = self._printer.prints
        outcome = attempt(functions, call)
        if isinstance(outcome, Failure):
            return replace(outcome, printed=self._printer.prints > prints)
        return outcome

    @contextmanager
    def _streams(self) -> Iterator[None]:
        before = sys.stdin, sys.stdout, sys.stderr, builtins.print, sys.modules["__main__"]
        self._printer.room = 0  # What scratch work prints is of no use to anyone.
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), *[self._printer.stream] * 2
        builtins.print = self._printer.print
        try:
            yield
        finally:
            sys.stdin, sys.stdout, sys.stderr, builtins.print, sys.modules["__main__"] = before


def _defaults(function: Function) -> dict[str, float]:
    try:
        return {
            name: parameter.default if type(parameter.default) is int else float(parameter.default)
            for name, parameter in inspect.signature(function).parameters.items()
            if isinstance(parameter.default, int | float)
            and not isinstance(parameter.default, bool)
        }
    except (TypeError, ValueError):  # Not every callable has a signature.
        return {}
