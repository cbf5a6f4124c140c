"""The module that a browser's worker hosts to run students' code. It imports only there."""

import ctypes
import re
import time
from functools import cache
from importlib import import_module

import numpy as np
from _host import post, watched  # type: ignore[import-not-found]

from grader.worker.jobs import unpack_job
from grader.worker.session import Session

# WebAssembly has no floating-point flags, so NumPy never raises these.
_CATCHES = re.compile(r"\bexcept\b.*\b(FloatingPointError|RuntimeWarning)\b")
_overflowed = ctypes.c_int()
_output_kb = 64


def answer(job: bytes) -> bytes:
    program, calls = unpack_job(job)
    reply = _session().run(program, calls)
    if _overflowed.value:
        post("doubt", "overflow")
    elif any(_CATCHES.search(each.source) for each in program.main):
        post("doubt", "FloatingPointError")
    if program.scratch_seconds is None:  # A whole file's values serve its next exercise too.
        _overflowed.value = 0
    return reply


def set_output_kb(size: bytes) -> bytes:
    global _output_kb
    _output_kb = int(size)
    return b""


def set_share(share: bytes) -> bytes:
    """Python here has only the wall clock. This says how much of that time it really runs."""
    factor = float(share)
    time.process_time = lambda: time.monotonic() * factor
    return b""


def allocate(megabytes: bytes) -> bytes:
    """For trying the memory limit."""
    try:
        [np.empty(2**20, np.uint8) for _ in range(int(megabytes))]
    except MemoryError:
        return b"refused"
    return b"granted"


@cache
def _session() -> Session:
    return Session(
        lambda data: post("output", data),
        lambda statement, seconds: post("progress", f"{statement} {seconds}"),
        _output_kb,
    )


def _watch_integers() -> None:
    """NumPy's default integer has 32 bits here, and wraps round in silence.

    So worker.js replaces its arithmetic. The offsets are those of `PyUFuncObject.functions`,
    `PyTypeObject.tp_as_number` and `PyNumberMethods`, in the pinned NumPy and Python.
    """

    def pointer(address: int) -> ctypes.c_uint32:
        return ctypes.c_uint32.from_address(address)

    loops = {
        pointer(pointer(id(ufunc) + 24).value + 4 * index).value: ufunc.__name__
        for ufunc in (np.add, np.subtract, np.multiply, np.power, np.left_shift, np.square)
        for index, types in enumerate(ufunc.types)
        if set(types) <= set("il->")
    }
    watched.update(flag=ctypes.addressof(_overflowed), loops=loops)
    # Single numbers have shortcuts of their own. Send their +, -, *, ** and << the same way.
    general, *integers = (pointer(id(kind) + 48).value for kind in (np.generic, np.long, np.intc))
    for table in integers:
        for slot in (0, 4, 8, 20, 44):
            pointer(table + slot).value = pointer(general + slot).value


_watch_integers()
# Whatever is imported later is compiled again after each reset.
for _name in ("numpy.fft", "numpy.ma", "numpy.random", "numpy.typing", "copy", "random"):
    import_module(_name)
