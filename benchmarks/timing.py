"""Runs commands as a user does, and prints what they cost as Markdown tables."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread

import psutil

BIN = Path(sys.executable).parent
Row = tuple[object, ...]


class Estimate(float):
    """Scaled up from a sample, and printed with a tilde."""

    def __truediv__(self, other: float) -> "Estimate":
        return Estimate(float(self) / other)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: int
    """The peak of the command's own process: for `grader`, the judge."""


def timed(program: str, *arguments: object, cwd: Path, repeats: int = 1) -> Cost:
    costs = [_once([str(BIN / program), *map(str, arguments)], cwd) for _ in range(repeats)]
    return Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))


def _once(command: list[str], cwd: Path) -> Cost:
    peak, done = 0, Event()

    def sample() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            watched = psutil.Process(process.pid)
            while not done.wait(0.02):
                peak = max(peak, watched.memory_info().rss)

    with TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        Thread(target=sample).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        done.set()
        log.seek(0)
        output = log.read()
    # Status 1 is also how a check says that not everything passed.
    if status and (status != 1 or "Total:" not in output):
        raise SystemExit(f"{' '.join(command)} failed:\n{output}")
    return Cost(seconds, round(peak / 2**20))


def beside(ours: Cost, peer: float) -> Row:
    return ours.seconds, ours.megabytes, peer, peer / ours.seconds


def table(title: str, header: str, rows: Iterable[Row]) -> None:
    """`header` has its columns joined by " | ". Rows are printed as they are measured."""
    print(f"\n### {title}\n\n| {header} |\n|{'---|' * (header.count('|') + 1)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    mark = "~" if isinstance(value, Estimate) else ""
    return f"{mark}{value:.0f}" if value >= 100 else f"{mark}{value:.3g}"
