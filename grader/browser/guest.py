"""The module that a browser's worker hosts to run students' code. It imports only there."""

import ctypes
import io
import marshal
import re
import sys
import time
import zipfile
from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.util import MAGIC_NUMBER

import numpy as np
from _host import post, watched  # type: ignore[import-not-found]

from grader.worker.jobs import unpack_job
from grader.worker.messages import Limits
from grader.worker.session import Session

# WebAssembly has no floating-point flags, so NumPy never raises these.
_CATCHES = re.compile(r"\bexcept\b.*\b(FloatingPointError|RuntimeWarning)\b")
_overflowed = ctypes.c_int()


def answer(job: bytes, output_kb: int = Limits.output_kb, share: float = 1) -> bytes:
    """Python here has only the wall clock. `share` says how much of that time it really runs."""
    time.process_time = lambda: time.monotonic() * share
    program, calls = unpack_job(job)
    reply = _session(output_kb).run(program, calls)
    if _overflowed.value:
        post("doubt", "overflow")
    elif any(_CATCHES.search(each.source) for each in program.main):
        post("doubt", "FloatingPointError")
    if program.scratch_seconds is None:  # A whole file's values serve its next exercise too.
        _overflowed.value = 0
    return reply


def allocate(megabytes: bytes) -> bytes:
    """For trying the memory limit."""
    try:
        [np.empty(2**20, np.uint8) for _ in range(int(megabytes))]
    except MemoryError:
        return b"refused"
    return b"granted"


def bytecode(module: bytes) -> bytes:
    """A zip of the .pyc files of this module, and of all that is imported by then."""
    import_module(module.decode())
    specs = (getattr(each, "__spec__", None) for each in [*sys.modules.values()])
    loaders = {spec.origin: spec.loader for spec in specs if spec and spec.origin}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, loader in loaders.items():
            if name := re.search(r"(?:\.zip|site-packages)/(.*\.py)$", path):
                source = loader.get_data(path)
                code = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
                # With no source beside it, Python ignores the last 8 bytes of the header.
                header = MAGIC_NUMBER + bytes(4) + sha256(source).digest()[:8]
                archive.writestr(f"{name[1]}c", header + code)
    return buffer.getvalue()


@cache
def _session(output_kb: int) -> Session:
    return Session(
        lambda data: post("output", data),
        lambda statement, seconds: post("progress", f"{statement} {seconds:f}"),
        output_kb,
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
