"""Measures a running child against its limits, from outside it."""

import os
import struct
import time
from typing import Literal

import psutil

from grader.worker.messages import Limits
from grader.worker.workspace import PROGRESS, Workspace

POLL_SECONDS = 0.025
MAX_THREADS = 64
_MOST_EXCUSED = 3
"""Seconds of scratch work, which do not count against the function that follows it."""
Excess = Literal["time", "sleep", "memory", "output", "disk", "crash"]


class Clock:
    """Time is CPU time plus time seen asleep. Waiting for a busy machine's CPU is neither."""

    def __init__(self, process: psutil.Process, limits: Limits, sees_sleep: bool) -> None:
        self._process, self._limits, self._sees_sleep = process, limits, sees_sleep
        self.restart()

    def restart(self) -> None:
        """Each run has the whole of the time limit."""
        self._first_cpu, self._sampled_at = self._cpu(), time.monotonic()
        self._asleep = self._sampled_cpu = self._used = self._excused = self._in_statement = 0.0
        self._record: object = None

    def excess(self, record: object, statement: int | None, seconds: float) -> Excess | None:
        """Given the session's last word on its progress. `record` changes with each."""
        cpu = self._cpu() - self._first_cpu
        self._count_sleep(cpu)
        step, self._used = cpu + self._asleep - self._used, cpu + self._asleep
        self._in_statement = self._in_statement + step if record == self._record else 0
        self._record = record
        if statement is not None:
            self._excused = min(self._excused + step, _MOST_EXCUSED)
            if self._in_statement > seconds:
                return "time"
        if self._used - self._excused <= self._limits.seconds:
            return None
        return "sleep" if self._asleep > cpu else "time"

    def _cpu(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _count_sleep(self, cpu: float) -> None:
        now = time.monotonic()
        elapsed = now - self._sampled_at
        if self._sees_sleep:
            # The cap keeps one sample from standing for a long spell in which we did not run.
            self._asleep += 0 if self._is_runnable() else min(elapsed, 3 * POLL_SECONDS)
        elif elapsed < 0.25:
            return
        elif cpu - self._sampled_cpu < 0.02 * elapsed:
            # Windows and macOS call every live process "running": go by its use of the CPU.
            self._asleep += min(elapsed, 0.5)
        self._sampled_at, self._sampled_cpu = now, cpu

    def _is_runnable(self) -> bool:
        if self._process.status() == psutil.STATUS_RUNNING:
            return True
        try:
            threads = [psutil.Process(thread.id) for thread in self._process.threads()]
            return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)
        except psutil.NoSuchProcess:  # A thread has just ended, so it was running.
            return True


class Watch:
    def __init__(
        self, pid: int, workspace: Workspace, limits: Limits, memory: float, sees_sleep: bool
    ) -> None:
        """`memory` is what the child took before any student code."""
        self._process = psutil.Process(pid)
        self._workspace, self._limits, self._memory = workspace, limits, memory
        self.clock = Clock(self._process, limits, sees_sleep)

    def progress(self) -> tuple[bytes, int | None, float]:
        """The top-level statement that is running and its time, if the child is to be believed."""
        with self._workspace.progress.open("rb", 0) as file:
            record = file.read(size := struct.calcsize(PROGRESS))
        statement, seconds, _began = struct.unpack(PROGRESS, record.ljust(size, b"\xff"))
        return record, statement if statement >= 0 else None, seconds

    def excess(self) -> Excess | None:
        flooding = self._trim_output()
        with self._process.oneshot():
            if self._process.status() == psutil.STATUS_ZOMBIE:
                return "crash"  # A process that it started still holds the pipe open.
            memory = self._process.memory_info().rss - self._memory
            threads = self._process.num_threads()
            late = self.clock.excess(*self.progress())
        # The sandbox allows threads, and root is exempt from the kernel's limit on their number.
        if memory > self._limits.memory_mb * 2**20 or threads > MAX_THREADS:
            return "memory"
        if self._workspace.scratch_is_full():
            return "disk"
        return "output" if late and flooding else late

    def _trim_output(self) -> bool:
        """Writes straight to the descriptor bypass the child's own cap."""
        kept = self._limits.output_kb * 1024
        size = self._workspace.output.stat().st_size
        if size > kept:
            os.truncate(self._workspace.output, kept)
        return size >= kept > 0
