"""The module that a browser's worker hosts to run students' code."""

import numpy.fft
import numpy.linalg
import numpy.random  # noqa: F401
from _host import post

from grader.worker.jobs import unpack_job
from grader.worker.loader import load
from grader.worker.messages import Reply
from grader.worker.probing import attempt, failure_of
from grader.worker.replies import pack_reply


def answer(job: bytes) -> bytes:
    program, calls = unpack_job(job)
    post("progress", "-1 0")
    try:
        functions = load(program)
    except BaseException as error:
        return pack_reply(Reply([failure_of(error)] * len(calls)))
    return pack_reply(Reply([attempt(functions, call) for call in calls]))
