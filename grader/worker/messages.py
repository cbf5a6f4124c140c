"""What the judge and a worker say to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Arguments = dict[str, Any]
"""Values are None, booleans, numbers, strings, lists of those, or numeric arrays."""
Function = Callable[..., Any]
Probe = Callable[..., Array]
"""`probe(*functions, **arguments)`: a module-level function that calls the student's."""


@dataclass(frozen=True)
class Fragment:
    """A top-level statement of the student's, which need not be valid Python."""

    file: str
    """As the student knows it: `optimizers.py`, or `week4.ipynb, cell 7`."""
    line: int
    source: str
    plain: bool = False
    """Whether it is an import, a definition, or an assignment that calls nothing."""
    needed: bool = field(default=False, compare=False)
    """Whether a graded function may depend on it, so that it runs even when time is short."""


@dataclass(frozen=True)
class Program:
    """One reading of a student's file: statements to run, and the functions to take from them."""

    functions: tuple[str, ...]
    main: tuple[Fragment, ...]
    modules: dict[str, tuple[Fragment, ...]] = field(default_factory=dict)
    """The student's other files that it may import, by path in the hand-in."""
    data: dict[str, bytes] = field(default_factory=dict)
    """The files to lay out around it, by path in the hand-in."""
    libraries: tuple[str, ...] = ()
    """What it may import besides the standard library, NumPy and SciPy. `*` is anything."""
    path: str = "answer.py"
    """Of the main file. Its folder is the working folder."""
    scratch_seconds: float | None = None
    """For a whole file, which runs as `__main__`: the time that its statements share."""


@dataclass(frozen=True)
class Call:
    probe: Probe
    arguments: Arguments


@dataclass(frozen=True)
class Failure:
    """Why a call gave no array. Every text comes from the student's process: trust none."""

    kind: Literal["todo", "form", "syntax", "import", "raised", "absent", "stopped"]
    """With "absent", the program left no function of that name. Only the judge says "stopped"."""
    name: str = ""
    """The exception's class; for "form", what was expected; for "import", the refused module."""
    text: str = ""
    """The exception's message; for "form", what was returned."""
    file: str = ""
    line: int = 0
    source: str = ""
    """With `file` and `line`, the innermost line of the student's own code, if there is one."""
    printed: bool = False


Outcome = Array | Failure


@dataclass(frozen=True)
class Reply:
    outcomes: list[Outcome]
    """One for each call, or none at all when `stopped`."""
    stopped: Literal["time", "sleep", "memory", "output", "disk", "crash"] | None = None
    output: str = ""
    defaults: dict[str, float] = field(default_factory=dict)
    """The numeric default values in the signature of the program's first function."""
    statement: int | None = None
    """The index in `main` of the one that gave the first function, or that was being stopped."""
    skipped: dict[int, str] = field(default_factory=dict)
    """By index in `main`, the errors of the statements that failed. Empty text: out of time."""
    doubt: str = ""
    """From the backend, in the student's language: why ordinary Python might have done better."""


@dataclass(frozen=True)
class Limits:
    """What one exercise may use."""

    seconds: float = 10
    memory_mb: int = 1024
    output_kb: int = 64


Isolation = Literal["none", "sandbox", "user"]
"""Limits alone; Landlock and seccomp; or, for root without Landlock, an unprivileged user."""
