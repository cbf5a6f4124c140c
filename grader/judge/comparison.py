"""Compares outcomes with the key's: exactly for a verdict, by trace for a diagnosis."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from grader.content.exercise import Exercise
from grader.judge.key import Sample
from grader.worker.messages import Array, Failure, Outcome

# A value that cancels to nearly zero keeps the rounding error of its larger neighbours.
_FLOOR_SHARE = 1e-2
MALFORMED = (ValueError, TypeError, IndexError, OverflowError)
"""What course content may raise on an array that no honest probe returns."""
NO_VALUE = -1e3
"""The trace of an exception, and of an output without one finite value."""


def observed(exercise: Exercise, sample: Sample, outcome: Outcome) -> Outcome:
    if exercise.observe is None or isinstance(outcome, Failure):
        return outcome
    try:
        return exercise.observe(sample.arguments, outcome)
    except MALFORMED:
        # The reply was forged, which must not pass for a fault of ours.
        return np.empty(0)


def _floor(values: Array) -> float:
    return _FLOOR_SHARE * float(np.abs(values).max(initial=0)) or 1e-6


@dataclass(frozen=True)
class Answer:
    """What the student's function did with one seeded sample."""

    sample: Sample
    outcome: Outcome

    @property
    def values(self) -> Array | None:
        """The outcome, if it can be compared with the expected one value by value."""
        if isinstance(self.outcome, Failure) or self.outcome.shape != self.sample.expected.shape:
            return None
        return self.outcome

    @cached_property
    def content(self) -> bytes | None:
        return None if isinstance(self.outcome, Failure) else self.outcome.tobytes()

    @cached_property
    def errors(self) -> Array:
        """The relative error of each value."""
        expected = self.sample.expected
        if self.values is None:
            return np.full(expected.shape or 1, np.inf)
        errors = np.abs(self.values - expected) / (np.abs(expected) + _floor(expected))
        return np.where(np.isnan(errors), np.inf, errors)

    @cached_property
    def right(self) -> bool:
        if self.values is None:
            return False
        # Most answers in a class are right, and many to the last bit.
        is_exact = self.content == self.sample.expected.tobytes()
        return is_exact or bool((self.errors <= self.sample.rtol).all())

    @cached_property
    def trace(self) -> float:
        """One number that stands for the whole outcome, so that a key can hold thousands.

        It is a weighted mean on a logarithmic scale: outcomes within a relative error r of each
        other have traces within 2r, and other outcomes differ but for a coincidence.
        """
        if isinstance(self.outcome, Failure):
            return NO_VALUE
        return trace_of(self.outcome, self.sample.expected)


def trace_of(values: Array, expected: Array) -> float:
    finite = np.abs(values.ravel()) < 1e150
    if not finite.any():
        return NO_VALUE if values.size else 0.0
    values = np.where(finite, values.ravel(), 0)
    floor = max(_floor(values), _floor(expected))
    scaled = np.where(finite, np.arcsinh(values / floor), math.tau)
    return float(scaled @ _weights(values.size)) + math.log(floor) + values.size


@lru_cache(maxsize=256)
def _weights(size: int) -> Array:
    # No two alike and without a pattern, so that swapped or offsetting values show.
    weights = 0.5 + np.sqrt(np.arange(2, size + 2) * 977.0) % 1
    return np.asarray(weights / weights.sum())


def trace_tolerances(samples: list[Sample]) -> Array:
    rtols = (min(sample.rtol, 2e-5) if sample.parted else sample.rtol for sample in samples)
    return np.array([max(2 * rtol, 1e-8) for rtol in rtols])


def matching_rows(traces: Array, trace: Array, tolerances: Array) -> list[int]:
    """The rows of `traces` that agree with `trace` on every sample."""
    rows = np.flatnonzero(np.abs(traces[:, 0] - trace[0]) <= tolerances[0])
    return [int(row) for row in rows[(np.abs(traces[rows] - trace) <= tolerances).all(axis=1)]]
