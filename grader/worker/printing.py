"""Student code's output: the start is kept, and the rest costs next to nothing."""

import io
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

_print = print


class Printer(io.RawIOBase):
    """Unbuffered, so that the text is out even if the process is killed."""

    def __init__(self, output: Callable[[bytes], object]) -> None:
        self._output = output
        self.room = 0
        self.prints = 0
        self.stream = io.TextIOWrapper(self, "utf-8", "replace", write_through=True)  # type: ignore[type-var]

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Code that closes its output must not take it from the next exercise."""

    def write(self, data: Any) -> int:
        if self.room > 0:
            self._output(bytes(data[: self.room]))
            self.room -= len(data)
            if self.room <= 0:
                # An f-string formats its arrays before `print` can decline to. Most of that time
                # goes into aligning their digits, which this spares.
                np.set_printoptions(formatter={"float_kind": str})
        return len(data)

    def print(self, *values: object, file: Any = None, **options: Any) -> None:
        """Formatting an array takes many times longer than an optimiser's step."""
        self.prints += 1
        if self.room > 0 or (sys.stdout if file is None else file) is not self.stream:
            _print(*values, file=file, **options)
