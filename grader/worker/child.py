"""The life of the process that runs one exercise."""

import inspect
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from grader.worker.imports import restrict_imports
from grader.worker.jobs import unpack_job
from grader.worker.loader import load
from grader.worker.messages import Call, Function, Limits, Program, Reply
from grader.worker.printing import pressing_enter, redirect_streams
from grader.worker.probing import Flood, attempt, failure_of, quietly
from grader.worker.replies import pack_reply
from grader.worker.workspace import Workspace

Confine = Callable[[Sequence[int]], None]
"""Confines this process. Its argument is the descriptors to leave open."""


def live(
    workspace: Workspace,
    limits: Limits,
    any_import: bool,
    confine: Confine | None,
    supervisor: Connection,
) -> None:
    """The supervisor reads one message, which leaves before any student code has run.

    So only we can report a fault of ours, and whatever goes wrong later is the student's.
    """
    try:
        program, calls = unpack_job(workspace.job.read_bytes())
        reply_file = workspace.reply.open("wb")
        redirect_streams(workspace.output, limits.output_kb * 1024)
        os.chdir(workspace.scratch)
        sys.argv[:] = [""]
        sys.dont_write_bytecode = True
        memory = psutil.Process().memory_info().rss
        if confine:
            confine([reply_file.fileno(), supervisor.fileno()])
        if not any_import:
            restrict_imports()
    except Exception as error:
        fault = "".join(traceback.format_exception_only(error)).strip()
        supervisor.send_bytes(json.dumps({"fault": fault}).encode())
        return
    supervisor.send_bytes(json.dumps({"cpu": time.process_time(), "memory": memory}).encode())
    pid = os.getpid()
    try:
        reply = _answer(program, calls)
        if os.getpid() == pid:  # Where student code may fork, its copies get here too.
            reply_file.write(reply)
            reply_file.close()
    finally:
        os._exit(0)  # Waits for none of the student's threads or exit handlers.


def _answer(program: Program, calls: Sequence[Call]) -> bytes:
    with suppress(MemoryError):
        try:
            return pack_reply(_run(program, calls))
        except Flood:
            return pack_reply(Reply([], "output"))
    return pack_reply(Reply([], "memory"))


def _run(program: Program, calls: Sequence[Call]) -> Reply:
    try:
        with quietly(), pressing_enter():
            _lay_out(program.data)
            functions = load(program)
    except BaseException as error:
        return Reply([failure_of(error)] * len(calls))
    defaults = _defaults(functions[0]) if functions else {}
    return Reply([attempt(functions, call) for call in calls], defaults=defaults)


def _lay_out(data: Mapping[str, bytes]) -> None:
    for name, content in data.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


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
