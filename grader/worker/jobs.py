"""A job as bytes: written by the judge, read by the child that runs it."""

from collections.abc import Sequence
from pkgutil import resolve_name

import numpy as np

from grader.worker.messages import Call, Fragment, Program
from grader.worker.wire import pack, unpack


def pack_job(program: Program, calls: Sequence[Call]) -> bytes:
    return pack(
        {
            "functions": program.functions,
            "main": [vars(fragment) for fragment in program.main],
            "modules": [
                [name, [vars(fragment) for fragment in fragments]]
                for name, fragments in program.modules.items()
            ],
            "data": [[name, np.frombuffer(data, np.uint8)] for name, data in program.data.items()],
            "calls": [
                [f"{call.probe.__module__}:{call.probe.__qualname__}", call.arguments]
                for call in calls
            ],
        }
    )


def unpack_job(data: bytes) -> tuple[Program, list[Call]]:
    job = unpack(data)
    program = Program(
        tuple(job["functions"]),
        tuple(Fragment(**fields) for fields in job["main"]),
        {name: tuple(Fragment(**fields) for fields in module) for name, module in job["modules"]},
        {name: data.tobytes() for name, data in job["data"]},
    )
    probes = {name: resolve_name(name) for name in {name for name, _ in job["calls"]}}
    return program, [Call(probes[name], arguments) for name, arguments in job["calls"]]
