"""A job as bytes: written by the judge, read by the session that runs it."""

from collections.abc import Sequence
from importlib import import_module

import numpy as np

from grader.worker.messages import Call, Fragment, Program
from grader.worker.wire import pack, unpack


def pack_job(program: Program, calls: Sequence[Call]) -> bytes:
    files = [("", program.main), *program.modules.items()]
    return pack(
        vars(program)
        | {
            "main": None,
            "modules": [[path, list(map(vars, fragments))] for path, fragments in files],
            "data": [[path, np.frombuffer(data, np.uint8)] for path, data in program.data.items()],
            "calls": [
                [call.probe.__module__, call.probe.__name__, call.arguments] for call in calls
            ],
        }
    )


def unpack_job(data: bytes) -> tuple[Program, list[Call]]:
    job = unpack(data)
    files = {path: tuple(Fragment(**each) for each in module) for path, module in job["modules"]}
    program = Program(
        tuple(job["functions"]),
        files.pop(""),
        files,
        {path: data.tobytes() for path, data in job["data"]},
        tuple(job["libraries"]),
        job["path"],
        job["scratch_seconds"],
    )
    return program, [
        Call(getattr(import_module(module), name), arguments)
        for module, name, arguments in job["calls"]
    ]
