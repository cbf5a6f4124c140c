"""The judge's handle on a worker."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.worker.imports import ANY, slow_imports
from grader.worker.jobs import pack_job
from grader.worker.messages import Call, Isolation, Limits, Program, Reply
from grader.worker.replies import printable, unpack_reply
from grader.worker.workspace import MAX_BYTES, Workspace, take

SPAWN_VARIABLE = "GRADER_SPAWN"
"""Set it to start workers on Linux as they are started on macOS and Windows."""
# What Python needs to find its shared libraries. Any other variable might hold a secret.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT")
_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_TO_SCRATCH = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


class Runner:
    """A backend that runs programs in a process of this computer. Use one for each thread."""

    def __init__(self, limits: Limits = Limits(), isolation: Isolation = "none") -> None:  # noqa: B008
        self.limits = limits
        self.isolation = isolation
        self._fork = sys.platform == "linux" and not os.environ.get(SPAWN_VARIABLE)
        # A library takes longer to import than ten exercises to run, but makes each fork slower.
        # So the programs that use SciPy, or further libraries, have supervisors of their own.
        self._idle: dict[tuple[bool, tuple[str, ...]], _SupervisorProcess] = {}

    def __enter__(self) -> Self:
        """Starts the worker, which gets ready while the caller goes on."""
        self._idle[False, ()] = self._start(())
        return self

    def __exit__(self, *exception: object) -> None:
        while self._idle:
            self._idle.popitem()[1].close()

    def run(self, program: Program, calls: Sequence[Call], any_import: bool = False) -> Reply:
        """Raises GraderError for a fault of ours, after which the next run starts afresh."""
        if self.isolation != "none" and not self._fork:
            raise GraderError("Student code can be isolated only on Linux.")
        libraries, ahead = program.libraries, slow_imports(program) if self._fork else set()
        program = replace(program, libraries=(ANY,)) if any_import else program
        probes = sorted({call.probe.__module__ for call in calls})
        supervisor = self._idle.pop((bool(ahead), libraries), None) or self._start(libraries)
        try:
            supervisor.workspace.write_job(pack_job(program, calls))
            answer = supervisor.ask({"probes": probes, "ahead": sorted(ahead)})
            reply = self._reply(answer, supervisor.workspace, len(calls))
        except BaseException as error:
            supervisor.close()
            if isinstance(error, OSError):
                raise GraderError(f"The worker's files cannot be used: {error}") from error
            raise
        if reply.stopped:
            supervisor.end_child()
        self._idle[bool(ahead), libraries] = supervisor
        return reply

    def reset(self) -> None:
        for supervisor in self._idle.values():
            supervisor.end_child()

    def problem(self) -> str | None:
        """Why it cannot work on this machine, found by trying it. None if it works."""
        try:
            stopped = self.run(Program((), ()), []).stopped
        except GraderError as error:
            return str(error)
        return f"An empty program did not finish ({stopped})." if stopped else None

    def _start(self, libraries: tuple[str, ...]) -> "_SupervisorProcess":
        return _SupervisorProcess(self.limits, libraries, self.isolation, self._fork)

    def _reply(self, answer: dict[str, Any], workspace: Workspace, calls: int) -> Reply:
        if "fault" in answer:
            raise GraderError(f"The worker could not start: {answer['fault']}")
        if answer["stopped"]:
            reply = Reply([], answer["stopped"], statement=answer["statement"])
        else:
            reply = unpack_reply(take(workspace.reply, MAX_BYTES), calls)
        output = take(workspace.output, self.limits.output_kb * 1024)
        return replace(reply, output=printable(output.decode(errors="ignore")))


def isolation_problem() -> str | None:
    with Runner(isolation="sandbox") as runner:
        return runner.problem()


class _SupervisorProcess:
    def __init__(
        self, limits: Limits, libraries: tuple[str, ...], isolation: Isolation, fork: bool
    ) -> None:
        self._has_child = self._was_asked = False
        self.workspace = Workspace(Path(tempfile.mkdtemp(prefix="grader-")).resolve())
        self.workspace.create()
        settings = {
            "folder": str(self.workspace.root),
            "limits": asdict(limits),
            "libraries": libraries,
            "isolation": isolation,
            "fork": fork,
            "packages": {name: _folder_holding(name) for name in ("grader", "assignments")},
            # The judge's path may start with the student's folder, so the libraries go first.
            "path": [
                _folder_holding("numpy"),
                *(str(Path(entry).absolute()) for entry in sys.path),
            ],
        }
        script = Path(__file__).with_name("start.py")
        with self.workspace.log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-X", "utf8", script, json.dumps(settings)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.workspace.root.parent,
                env={name: os.environ[name] for name in _INHERITED if name in os.environ}
                | dict.fromkeys(_ONE_THREAD, "1")
                | dict.fromkeys(_TO_SCRATCH, str(self.workspace.scratch)),
                # Ctrl-C must not reach it: it has its child to end once the judge is gone.
                start_new_session=True,
            )

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # If it is dead, its log says why.
            os.write(self._process.stdin.fileno(), f"{line}\n".encode())

    def end_child(self) -> None:
        if self._has_child:
            self._has_child = False
            self._send("")

    def ask(self, request: dict[str, Any]) -> Any:
        assert self._process.stdout
        self._has_child = self._was_asked = True
        self._send(json.dumps(request))
        for line in self._process.stdout:
            if line.strip():
                return json.loads(line)
        status = self._process.wait()
        log = self.workspace.log.read_text("utf-8", "replace").strip()
        cause = log.rpartition("\n")[2] or f"exit status {status}"
        raise GraderError(f"The worker stopped: {cause}") from RuntimeError(log)

    def close(self) -> None:
        """It may have a child to end, which it does on finding its pipes closed."""
        assert self._process.stdin and self._process.stdout
        self._process.stdin.close()
        self._process.stdout.close()
        if self._was_asked:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
        self._process.kill()
        self._process.wait()
        self.workspace.remove()


def _folder_holding(package: str) -> str:
    spec = find_spec(package)
    assert spec and spec.origin
    return str(Path(spec.origin).absolute().parent.parent)
