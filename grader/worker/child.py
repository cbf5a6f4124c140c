"""The life of the process that runs student code: it confines itself, then answers jobs."""

import json
import os
import struct
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from grader.worker.imports import library_specs
from grader.worker.jobs import unpack_job
from grader.worker.messages import Limits
from grader.worker.session import Session
from grader.worker.workspace import PROGRESS, Workspace

Confine = Callable[[Sequence[int]], None]
"""Confines this process. Its argument is the descriptors to leave open."""


def live(
    workspace: Workspace,
    limits: Limits,
    probes: list[str],
    libraries: tuple[str, ...],
    confine: Confine | None,
    supervisor: Connection,
) -> None:
    """The supervisor reads one message, which leaves before any student code has run.

    So only we can report a fault of ours, and whatever goes wrong later is the student's.
    After that, a byte from the supervisor announces a job, and one from us its reply.
    """
    try:
        for module in probes:
            import_module(module)
        library_specs(libraries)
        job = workspace.job.open("rb", 0)
        reply, progress = workspace.reply.open("ab", 0), workspace.progress.open("r+b", 0)
        program, calls = unpack_job(job.readall())
        with Path(os.devnull).open("rb") as nothing, workspace.output.open("ab") as output:
            for descriptor, file in enumerate((nothing, output, output)):
                os.dup2(file.fileno(), descriptor)
        os.chdir(workspace.scratch)
        sys.dont_write_bytecode = True
        memory = psutil.Process().memory_info().rss
        if confine:
            confine([each.fileno() for each in (job, reply, progress, supervisor)])
    except Exception as error:
        fault = "".join(traceback.format_exception_only(error)).strip()
        supervisor.send_bytes(json.dumps({"fault": fault}).encode())
        return

    pid, leave = os.getpid(), os._exit

    def tell(statement: int, seconds: float) -> None:
        if statement < 0 and workspace.scratch_is_full():
            leave(0)  # While the statement that filled it is still the one on record.
        progress.seek(0)
        progress.write(struct.pack(PROGRESS, statement, seconds, time.process_time()))

    supervisor.send_bytes(json.dumps({"memory": memory}).encode())
    try:
        session = Session(partial(os.write, 1), tell, limits.output_kb)
        while True:
            answer = memoryview(session.run(program, calls))
            if os.getpid() != pid:  # Where student code may fork, its copies get here too.
                break
            while answer:
                answer = answer[reply.write(answer) :]
            supervisor.send_bytes(b".")
            supervisor.recv_bytes()
            job.seek(0)
            program, calls = unpack_job(job.readall())
    finally:
        leave(0)  # Waits for none of the student's threads or exit handlers.
