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


@dataclass(frozen=True)
class Program:
    """The statements that some functions need, in running order. Equal programs behave alike."""

    functions: tuple[str, ...]
    main: tuple[Fragment, ...]
    modules: dict[str, tuple[Fragment, ...]] = field(default_factory=dict)
    """The student's other files that it imports, by module name."""
    data: dict[str, bytes] = field(default_factory=dict)
    """The data files that it names, by relative POSIX path. They go in its working folder."""
    libraries: tuple[str, ...] = ()
    """What it may import besides the standard library, NumPy and SciPy."""


@dataclass(frozen=True)
class Call:
    probe: Probe
    arguments: Arguments


@dataclass(frozen=True)
class Failure:
    """Why a call gave no array. Every text comes from the student's process: trust none."""

    kind: Literal["todo", "form", "syntax", "import", "raised"]
    name: str = ""
    """The exception's class; for "form", what was expected; for "import", the refused module."""
    text: str = ""
    """The exception's message; for "form", what was returned."""
    file: str = ""
    line: int = 0
    source: str = ""
    """With `file` and `line`, the innermost line of the student's own code, if there is one."""


Outcome = Array | Failure


@dataclass(frozen=True)
class Reply:
    outcomes: list[Outcome]
    """One for each call, or none at all when `stopped`."""
    stopped: Literal["time", "sleep", "memory", "output", "disk", "crash"] | None = None
    output: str = ""
    defaults: dict[str, float] = field(default_factory=dict)
    """The numeric default values in the signature of the program's first function."""


@dataclass(frozen=True)
class Limits:
    """What one exercise may use."""

    seconds: float = 10
    memory_mb: int = 1024
    output_kb: int = 64


Isolation = Literal["none", "sandbox", "user"]
"""Limits alone; Landlock and seccomp; or, for root without Landlock, an unprivileged user."""
