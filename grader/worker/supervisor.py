"""Keeps a child for student code, ends it at its limits, and starts another.

A fork can read its parent's memory, so this process never opens a job, a reply or a key.
It reads one JSON line from the judge for each run, and answers with one.
A blank line ends the child.
"""

import gc
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from grader.worker import child
from grader.worker.messages import Isolation, Limits
from grader.worker.watch import POLL_SECONDS, Excess, Watch
from grader.worker.workspace import Workspace

# Each child would otherwise load these anew: `np.unique` needs numpy.ma.
_PRELOADED = ("numpy.ma", "numpy.random")


def serve(settings: dict[str, Any]) -> None:
    judge = os.dup(1)
    os.dup2(2, 1)  # A module that prints when imported must not garble our answers.
    workspace = Workspace(Path(settings["folder"]))
    limits = Limits(**settings["limits"])
    libraries = tuple(settings["libraries"])
    supervisor = _Supervisor(workspace, limits, libraries, settings["isolation"], settings["fork"])

    def tell(text: str = "") -> None:
        """A blank line is a heartbeat, which fails as soon as the judge is gone."""
        try:
            os.write(judge, f"{text}\n".encode())
        except OSError:
            raise _JudgeGone from None

    with suppress(_JudgeGone):
        for line in sys.stdin:
            if line.strip():
                tell(json.dumps(supervisor.run(**json.loads(line), beat=tell)))
            else:
                supervisor.end_child()
    supervisor.end_child()
    workspace.remove()
    os._exit(0)  # The judge waits, and NumPy or torch would take long to wind down.


class _JudgeGone(Exception):
    pass


class _Supervisor:
    def __init__(
        self,
        workspace: Workspace,
        limits: Limits,
        libraries: tuple[str, ...],
        isolation: Isolation,
        fork: bool,
    ) -> None:
        self._workspace, self._limits, self._libraries = workspace, limits, libraries
        self._fork = fork
        self._confinement = None
        self._probes: set[str] = set()
        self._child: tuple[multiprocessing.Process, Connection, Watch] | None = None
        if fork:
            from grader.worker.linux.confinement import Confinement

            _preload([*_PRELOADED, *libraries])
            self._confinement = Confinement(workspace, limits, libraries, isolation)

    def run(
        self, probes: list[str], ahead: list[str], beat: Callable[[], object]
    ) -> dict[str, Any]:
        if not self._probes.issuperset(probes):  # A confined child could not import them.
            self._probes.update(probes)
            self.end_child()
        if self._fork and not sys.modules.keys() >= set(ahead) and _preload(ahead):
            self.end_child()
        if not (self._child and self._resume()) and (fault := self._start_child()):
            self._probes.difference_update(probes)
            return {"fault": fault}
        assert self._child
        _process, pipe, watch = self._child
        stopped = _wait(pipe, watch, beat)
        if self._workspace.scratch_is_full():
            stopped = "disk"
        if stopped:
            self.end_child()
        return {"stopped": stopped, "statement": watch.progress()[1]}

    def _resume(self) -> bool:
        """False if what the last run left behind has ended the child since."""
        assert self._child
        _process, pipe, watch = self._child
        with suppress(OSError, psutil.Error):
            if not pipe.poll():
                watch.clock.restart()
                pipe.send_bytes(b".")
                return True
        self.end_child()
        return False

    def _start_child(self) -> str | None:
        if self._fork:
            _preload(self._probes)
            gc.freeze()  # A collection in the child would otherwise copy every page of ours.
        self._workspace.clear()
        ours, theirs = multiprocessing.Pipe()
        confine = self._confinement.enter if self._confinement else None
        context: Any = multiprocessing.get_context("fork" if self._fork else "spawn")
        arguments = self._workspace, self._limits, sorted(self._probes), self._libraries
        process = context.Process(target=child.live, args=(*arguments, confine, theirs))
        process.start()
        theirs.close()
        baseline = json.loads(ours.recv_bytes())
        if "fault" in baseline:
            process.join()
            return str(baseline["fault"])
        watch = Watch(process.pid, self._workspace, self._limits, baseline["memory"], self._fork)
        self._child = process, ours, watch
        return None

    def end_child(self) -> None:
        if not self._child:
            return
        (process, pipe, _watch), self._child = self._child, None
        if not self._confinement:
            with suppress(psutil.Error):
                for descendant in psutil.Process(process.pid).children(recursive=True):
                    descendant.kill()
        process.kill()
        process.join()
        process.close()
        pipe.close()
        if self._confinement:
            self._confinement.end_strays()


def _preload(modules: Iterable[str]) -> bool:
    """Whether any was new. One that fails will do so again in the child, which reports it."""
    before = len(sys.modules)
    for module in modules:
        with suppress(ImportError):
            import_module(module)
    return len(sys.modules) > before


def _wait(pipe: Connection, watch: Watch, beat: Callable[[], object]) -> Excess | None:
    with suppress(psutil.NoSuchProcess, EOFError, OSError):
        while not pipe.poll(POLL_SECONDS):
            beat()
            if excess := watch.excess():
                return excess
        if sys.platform == "win32":
            return None if pipe.recv_bytes(1) == b"." else "crash"
        # `recv_bytes` would wait for the rest of a message that student code began.
        return None if os.read(pipe.fileno(), 64) == b"\0\0\0\1." else "crash"
    return "crash"
