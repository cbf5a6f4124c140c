"""Runs one call in this process, and turns whatever it raises into a `Failure`."""

import errno
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.worker.loader import Absent, is_student_file, locate, message_of, root_cause
from grader.worker.messages import Call, Failure, Function, Outcome
from grader.worker.returned import WrongForm


class Flood(Exception):
    """Direct writes took the output to the largest size that the system allows a file."""


def attempt(functions: Sequence[Function], call: Call) -> Outcome:
    """Raises only MemoryError and Flood, since they end the whole run."""
    arguments = {name: _fresh(value) for name, value in call.arguments.items()}
    try:
        with quietly():
            return np.asarray(call.probe(*functions, **arguments), dtype=np.float64)
    except BaseException as error:
        return failure_of(error)


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def failure_of(error: BaseException) -> Failure:
    error = root_cause(error)
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        raise Flood  # If it was a file in the scratch folder, the supervisor says so instead.
    if isinstance(error, WrongForm):
        return Failure("form", error.expected, error.returned)
    if isinstance(error, Absent):
        return Failure("absent")
    place = locate(error) or ("", 0, "")
    if isinstance(error, NotImplementedError):
        return Failure("todo", "", "", *place)
    if isinstance(error, SyntaxError) and is_student_file(error.filename or ""):
        return Failure("syntax", type(error).__name__, str(error.msg), *place)
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return Failure("import", error.name, "", *place)
    return Failure("raised", type(error).__name__, message_of(error), *place)


def _fresh(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    return [_fresh(item) for item in value] if isinstance(value, list) else value
