"""Inputs for `initial_score` and `grad_hess`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from assignments.boosting.cases import GUARD
from grader.author import Case, Trial, _, wording


def _labels(rng: Generator, ones: int, zeros: int) -> Case:
    y = rng.permutation(np.repeat([1.0, 0.0], [ones, zeros]))
    # One count is at least twice the other, so the result is at least ½ in size.
    return Case(4 * GUARD * len(y) / min(ones, zeros), y=y)


def _counts(rng: Generator) -> list[list[int]]:
    return [
        rng.integers([1, 4], [3, 7]).tolist(),
        *rng.integers([10, 80], [40, 200], (3, 2)).tolist(),
        # ln 2 has a fifth decimal of nearly 5, which shows any rounding to four.
        [few := int(rng.integers(5, 30)), 2 * few],
    ]


def fewer_ones(rng: Generator) -> list[Case]:
    return [_labels(rng, few, many) for few, many in _counts(rng)]


def more_ones(rng: Generator) -> list[Case]:
    return [_labels(rng, many, few) for few, many in _counts(rng)]


def rare_label(rng: Generator) -> Iterator[Case]:
    for many in rng.integers([300, 1200], [900, 3000]).tolist():
        yield _labels(rng, 1, many)
        yield _labels(rng, many // 2 * 3, 1)
    yield from fewer_ones(rng)[1:]


def explain_start(trial: Trial, index: tuple[int, ...] | None) -> str:
    y = trial.arguments["y"]
    text = _(
        "With {n} labels, of which {ones} equal to 1, the score should be {expected}. "
        "Yours is {obtained}."
    )
    values = wording.contrast(float(trial.expected), float(trial.obtained))
    return text.format(n=len(y), ones=int(y.sum()), **values)


def _rows(rng: Generator, low: float, high: float, rows: int = 4) -> Case:
    """Scores whose size is between `low` and `high`, with every pairing of sign and label."""
    score = rng.uniform(low, high, rows).round(2) * np.resize([1, -1], rows)
    return Case(y=np.resize([1.0, 1.0, 0.0, 0.0], rows), score=score)


def ordinary_scores(rng: Generator) -> list[Case]:
    return [_rows(rng, 0.2, 2.5), _rows(rng, 0.1, 3, rows=7)]


def other_lengths(rng: Generator) -> Iterator[Case]:
    yield from (_rows(rng, 0.2, 2.5, rows) for rows in (1, 2))
    with_zero = _rows(rng, 0.1, 4, rows=30)
    with_zero.arguments["score"][:3] = 0
    yield with_zero


def large_scores(rng: Generator) -> Iterator[Case]:
    yield _rows(rng, 5, 7)
    yield _rows(rng, 8, 10)
    for low, high in ((40, 90), (800, 5000)):
        case = _rows(rng, low, high, rows=5)
        case.arguments["score"][-1] = round(rng.uniform(0.2, 2.5), 2)
        # A value that should be 0 may be off by a hundredth of the tolerance.
        yield Case(100 * GUARD, **case.arguments)


def explain_derivative(trial: Trial, index: tuple[int, ...] | None) -> str:
    if index is None:
        raise ValueError("the probe fixes the shape")
    y, score = trial.arguments["y"], trial.arguments["score"]
    text = _("With y={y} and score={score}, {name} should be {expected}. Yours is {obtained}.")
    values = wording.contrast(trial.expected[index], trial.obtained[index])
    name = f"{'gh'[index[0]]}[{index[1]}]"
    return text.format(y=wording.shown(y), score=wording.shown(score), name=name, **values)
