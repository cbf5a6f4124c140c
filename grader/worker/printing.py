"""Student code's streams: the start of its output is kept, and the rest costs next to nothing."""

import builtins
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

_print = print
_MOST_PROMPTS = 100


class _Head(io.RawIOBase):
    """Unbuffered, so that the text is there even if the process is killed."""

    def __init__(self, room: int) -> None:
        self._room = room

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if self._room > 0:
            self._room -= os.write(1, data[: self._room])
            if self._room <= 0:
                # An f-string formats its arrays before `print` can decline to. Most of that time
                # goes into aligning their digits, which this spares.
                np.set_printoptions(formatter={"float_kind": str})
        return len(data)

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        """Formatting an array takes many times longer than an optimiser's step."""
        if self._room > 0 or (sys.stdout if file is None else file) is not sys.__stdout__:
            _print(*values, file=file, **options)


def redirect_streams(output: Path, max_bytes: int) -> None:
    """Standard input becomes empty; standard output and error go to `output`."""
    with Path(os.devnull).open("rb") as nothing, output.open("ab") as file:
        os.dup2(nothing.fileno(), 0)
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    head = _Head(max_bytes)
    stream = io.TextIOWrapper(head, "utf-8", "replace", write_through=True)  # type: ignore[type-var]
    builtins.print = head.print
    sys.stdout = sys.stderr = sys.__stdout__ = sys.__stderr__ = stream  # type: ignore[misc,assignment]


@contextmanager
def pressing_enter() -> Iterator[None]:
    """For the prompts of top-level code. An endless loop of them still meets the end of input."""
    sys.stdin = io.StringIO("\n" * _MOST_PROMPTS)
    try:
        yield
    finally:
        sys.stdin = io.StringIO()
