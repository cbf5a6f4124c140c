"""Tries an author's own functions in this process, and adds what wrong ones give to a key."""

import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from functools import cached_property
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from grader.content.exercise import Exercise
from grader.judge.comparison import NO_VALUE, Answer, matching_rows, trace_tolerances
from grader.judge.evidence import answer_to
from grader.judge.key import Key, Known, Sample
from grader.worker import plain
from grader.worker.messages import Array, Call, Failure, Function, Outcome
from grader.worker.probing import failure_of, quietly


def generator(exercise: str, check: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(f"{exercise}.{check}".encode())])


@contextmanager
def unheard() -> Iterator[None]:
    """Nobody reads what is printed here, so nobody would answer `input` or close a plot."""
    os.environ.setdefault("MPLBACKEND", "Agg")
    keyboard, sys.stdin = sys.stdin, StringIO()
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()), quietly():
            yield
    finally:
        sys.stdin = keyboard


@contextmanager
def answering(exercise: Exercise) -> Iterator[None]:
    """Where a trusted answer runs as a student's would: among the data files, and unheard."""
    with TemporaryDirectory() as folder, chdir(folder), unheard():
        for name, content in exercise.files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        yield


def outcome(call: Call, *functions: Function) -> Outcome:
    """As in a worker, except that Ctrl-C and a time limit get through."""
    is_copied = call.probe is plain.call  # It decodes each argument afresh.
    arguments = call.arguments if is_copied else deepcopy(call.arguments)
    try:
        with quietly():
            return np.asarray(call.probe(*functions, **arguments), np.float64)
    except MemoryError:
        return Failure("raised", "MemoryError")
    except (Exception, SystemExit) as error:
        return failure_of(error)


def answers(exercise: Exercise, function: Function, samples: list[Sample]) -> Iterator[Answer]:
    for sample in samples:
        yield answer_to(exercise, sample, outcome(exercise.call(sample.arguments), function))


@dataclass
class Row:
    """Mistakes that are made together, and what they give for each seeded sample."""

    mistakes: Sequence[Known]
    answers: list[Answer]

    @cached_property
    def trace(self) -> Array:
        with quietly():
            return np.array([answer.trace for answer in self.answers])

    def among(self, traces: Array) -> list[int]:
        tolerances = trace_tolerances([answer.sample for answer in self.answers])
        return matching_rows(traces, self.trace, tolerances)


def with_rows(key: Key, rows: Sequence[Row]) -> Key:
    """A row that only ever raises is left out, since the exception says more."""
    mistakes = list(dict.fromkeys([*key.mistakes, *(_told(m) for r in rows for m in r.mistakes)]))
    rows = [row for row in rows if (row.trace != NO_VALUE).any()]
    # Under a loose tolerance, equal answers have different traces: so keep their results.
    results = [list(map(_result, row.answers)) for row in rows if key.seeded[0].loose]
    numbers = {known: n for n, known in enumerate(mistakes)}
    return replace(
        key,
        mistakes=mistakes,
        combinations=key.combinations + [[numbers[_told(m)] for m in r.mistakes] for r in rows],
        traces=np.reshape([*key.traces, *(row.trace for row in rows)], (-1, len(key.seeded))),
        results=key.results + results,
    )


def _told(mistake: Known) -> Known:
    """Without its code."""
    return Known(*(getattr(mistake, field.name) for field in fields(Known)))


def _result(answer: Answer) -> Array:
    if isinstance(answer.outcome, Failure):
        return plain.outcome_of(["raises", answer.outcome.name])
    return answer.outcome
