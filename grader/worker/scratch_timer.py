"""Shares a little time among a file's top-level statements, and interrupts those that overrun."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

Progress = Callable[[int, float], object]
"""Tells the host which statement begins (-1: none), and after how long to end it by force."""

SHARE = 0.75
"""Of the time that is left, so that quick statements still run after slow ones."""
_LEAST, _OVERDRAFT, _GRACE = 0.01, 0.1, 0.15
_OURS = str(Path(__file__).parent)


class OutOfTime(BaseException):
    """Not an Exception, which the student's loop might catch."""


class ScratchTimer:
    def __init__(self, seconds: float, progress: Progress) -> None:
        self._left, self._progress = seconds, progress
        self._started = self._allowance = self._next_look = 0.0
        # Tracing works everywhere, but slows Python's own loops several times.
        self._has_alarm = sys.platform in ("linux", "darwin") and hasattr(signal, "setitimer")
        if self._has_alarm:
            signal.signal(signal.SIGPROF, self._interrupt)
        self.statement: int | None = None
        """The one being timed."""

    @property
    def is_spent(self) -> bool:
        return self._left < -_OVERDRAFT

    def switch(self, statement: int | None) -> int | None:
        """Time this statement from now on, or none. Returns the one that was being timed."""
        before, now = self.statement, time.process_time()
        if before is not None:
            self._left -= now - self._started
        self._started, self._allowance = now, max(_LEAST, SHARE * self._left)
        self._arm(statement, self._allowance)
        return before

    def excusing(self, load: Callable[[], object]) -> object:
        """The time that a library takes to load is no scratch work."""
        if (statement := self.statement) is None:
            return load()
        self._arm(None, 0)
        began, modules = time.process_time(), len(sys.modules)
        try:
            return load()
        finally:
            now = time.process_time()
            self._started += now - began if len(sys.modules) > modules else 0
            remaining = self._started + self._allowance - now
            self._arm(statement, max(_LEAST, remaining))
            if remaining <= 0:  # A loop of imports would otherwise put off the alarm for ever.
                raise OutOfTime

    def _arm(self, statement: int | None, seconds: float) -> None:
        self.statement = None
        self._progress(-1 if statement is None else statement, seconds + _GRACE)
        if self._has_alarm:  # It goes on ringing, for a loop with a bare `except`.
            signal.setitimer(signal.ITIMER_PROF, 0 if statement is None else seconds, 0.002)
        else:
            self._next_look = 0.0
            sys.settrace(None if statement is None else self._trace)
        self.statement = statement

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        while frame and not frame.f_code.co_filename.startswith(_OURS):
            if frame.f_code.co_name == "<module>" and self.statement is not None:
                raise OutOfTime
            frame = frame.f_back

    def _trace(self, frame: FrameType, _event: str, _argument: object) -> Any:
        if time.monotonic() >= self._next_look:  # The processor's clock is slower to read.
            remaining = self._started + self._allowance - time.process_time()
            self._next_look = time.monotonic() + remaining
            if remaining <= 0:
                self._interrupt(0, frame)
        return self._trace
