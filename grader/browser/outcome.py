"""From what a browser's worker said to a Reply. The student's code may have said any of it."""

import re
from base64 import b64decode
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from grader.i18n import _
from grader.worker.messages import Failure, Reply
from grader.worker.replies import printable, unpack_reply

Stop = Literal["time", "sleep", "memory", "output", "disk", "crash"]
_NARROW = re.compile(
    r"dtype\('int64'\) to dtype\('int32'\)|out of bounds for int32|too large to convert to C"
)
_LACKING = re.compile(
    r"can't start new thread|Maximum call stack|too much recursion|^FloatingPointError"
)


@dataclass(frozen=True)
class Run:
    """What guest.js reports of a call, with bytes in base64."""

    over: bool = False
    answer: str | None = None
    """Without one, the run was `stopped` by the host, or else it crashed."""
    output: str = ""
    doubt: str = ""
    """The text of the worker's "doubt" event, or of its "fatal" message."""
    progress: str = ""
    """The text of its last "progress" event."""
    steps: int = 0
    """How many of those it has sent."""
    stopped: Stop | None = None

    def statement(self) -> tuple[int | None, float]:
        """The one that was last announced, if any, and the seconds that it may take."""
        match = re.fullmatch(r"([0-9]{1,9}) ([0-9]{1,9}(?:\.[0-9]+)?)", self.progress)
        return (int(match[1]), float(match[2])) if match else (None, 0.0)

    def reply(self, calls: int) -> Reply:
        if self.answer is None:
            found = Reply([], self.stopped or "crash", statement=self.statement()[0])
        else:
            found = unpack_reply(b64decode(self.answer), calls)
        text = printable(b64decode(self.output).decode(errors="ignore"))
        return replace(found, output=text, doubt=_doubt(found, self.doubt))


def _doubt(found: Reply, said: str) -> str:
    """Why ordinary Python might have done better. The engine then gives full marks, or waits."""
    failures = [each.text for each in found.outcomes if isinstance(each, Failure)]
    errors = "\n".join([said, *failures, *found.skipped.values()])
    # A float that does not fit is cast to the nearest integer that does.
    arrays = (each for each in found.outcomes if isinstance(each, np.ndarray))
    clipped = any(((each == 2**31 - 1) | (each == -(2**31))).any() for each in arrays)
    if said == "overflow" or clipped or _NARROW.search(errors):
        return _(
            "This code needs integers of more than 32 bits, which NumPy in a browser does not use "
            "by default. It has to be checked with an installed Python."
        )
    if _LACKING.search(errors):
        return _(
            "This code needs threads, very deep recursion or floating-point exceptions, which "
            "Python in a browser lacks. It has to be checked with an installed Python."
        )
    return ""
