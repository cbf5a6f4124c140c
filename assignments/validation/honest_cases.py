"""The seeded inputs of `honest_score`: rows, labels, and what each tree will forecast for them."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from assignments.validation import stopping_cases
from assignments.validation.cases import labels, missing_by
from assignments.validation.honest_findings import Aspect
from grader.author import Array, Case

# How far five trees miss four rows. Brier, log-loss, absolute error and error rate each prefer
# another of the last four.
_DISPUTED = np.array([[24] * 4, [7, 7, 7, 23], [1, 1, 19, 19], [1, 1, 1, 31], [14] * 4]) / 32
# The third tree beats the second only if the first and the last validation row both count.
_EDGES = np.array([[24] * 20, [31, *[8] * 18, 31], [12] * 20, [24] * 20]) / 32
# The third tree beats the second, unless the last fitted row is counted with the tail.
_CLOSE = np.tile([[24], [13], [12], [24]], 20) / 32
_SWAYING = np.array([24, 1, 31, 24]) / 32
_PLOTS = [
    ("v^^v^^^^v^", 3),
    ("v^^v^^v^v^^^v^", 3),
    ("v^--v^", 3),
    ("v^-^^^", 2),
    ("v^vv^", 1),
    ("v^^^^^v^", 2),
    ("v=^^^", 2),
    ("v==v^", 2),
    ("v.^^^", 2),
    ("^^vv^^^^", 3),
    ("^^v^", 2),
    ("vv", 2),
    ("v^", 3),
]


def _study(
    rng: Generator, aspect: Aspect, tail_misses: Array, patience: int, border: Array | float = 0.5
) -> Case:
    """`tail_misses` has a row for each tree, and a column for each validation row.

    `border` is how far the trees miss the last fitted row. By default that row sways nothing.
    """
    trees, n_valid = tail_misses.shape
    n_fit, n_holdout = n_valid + int(rng.integers(5, 8)), 25
    rows = n_fit + n_valid + n_holdout
    # The older rows improve for ever. So does the holdout, and so steeply that flipping its labels
    # overturns any choice in which it has a say.
    older = np.linspace(rng.uniform(0.9, 1, n_fit), rng.uniform(0.3, 0.4, n_fit), trees)
    older[:, -1] = border
    holdout = np.linspace(rng.uniform(0.9, 1, n_holdout), rng.uniform(0, 0.1, n_holdout), trees)
    y = np.concatenate([labels(rng, size) for size in (n_fit, n_valid, n_holdout)])
    dates = rng.integers(10**6) + np.cumsum(rng.integers(1, 9, rows))
    forecasts = missing_by(np.hstack([older, tail_misses, holdout]), y)
    return Case(
        X=np.column_stack([dates, rng.integers(-9, 10, rows)]).astype(float),
        y=y,
        forecasts=forecasts,
        n_train=n_fit + n_valid,
        n_valid=n_valid,
        patience=patience,
        aspect=aspect,
    )


def _plotted(rng: Generator, aspect: Aspect, plot: str, patience: int, n_valid: int = 20) -> Case:
    # Binary fractions keep every sum exact, so that a tie is one in any order of addition.
    levels = stopping_cases.levels(rng, plot, hair=2**-8)
    misses = (levels[:, None] + rng.integers(200, 400, n_valid)) / 1024
    return _study(rng, aspect, misses, patience)


def _clear_cut(rng: Generator, aspect: Aspect, n_valid: int) -> Case:
    """A slip in the stopping rule changes nothing here, so it is not charged a second time."""
    return _plotted(rng, aspect, "v" * rng.integers(10, 15) + "^^--^-", 3, n_valid)


def fitted_rows(rng: Generator) -> list[Case]:
    return [_clear_cut(rng, "fit", n_valid) for n_valid in (8, 10)]


def other_labels(rng: Generator) -> list[Case]:
    return [_clear_cut(rng, "choice", n_valid) for n_valid in (18, 19)]


def kept_trees(rng: Generator) -> Iterator[Case]:
    yield _clear_cut(rng, "trees", 21)
    for order in ([0, 1, 2, 3, 4, 0], [0, 0, 4, 3, 2, 1, 0]):
        yield _study(rng, "trees", np.tile(_DISPUTED[order], 5), 9)
    yield _study(rng, "trees", _EDGES, 9)
    yield _study(rng, "trees", _CLOSE, 9, border=_SWAYING)


def holdout_scores(rng: Generator) -> list[Case]:
    return [_clear_cut(rng, "score", n_valid) for n_valid in (22, 23)]


def stopping_rule(rng: Generator) -> list[Case]:
    return [_plotted(rng, "trees", plot, patience) for plot, patience in _PLOTS]
