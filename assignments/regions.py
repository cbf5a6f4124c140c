"""Simulated memory regions, on which both logistic regression and boosting are trained."""

from typing import NamedTuple

import numpy as np

from grader.author import Array

COLUMNS = ("accesses", "idle", "periodic", "to_peak")
_REGIONS = 5000


class Split(NamedTuple):
    X_train: Array
    X_test: Array
    y_train: Array
    y_test: Array


def regions(seed: int = 0) -> Split:
    """The raw `COLUMNS`, and the label 1 for a region that is hot in the next window.

    The lesson's data are those of seed 0, and they depend on the order of the draws.
    """
    from sklearn.model_selection import train_test_split

    rng = np.random.default_rng(seed)
    accesses = rng.poisson(rng.gamma(0.6, 4, _REGIONS))
    idle = rng.exponential(30 / (1 + accesses)).round(1)
    periodic = rng.binomial(1, 0.25, _REGIONS)
    to_peak = rng.integers(0, 12, _REGIONS)
    noise = rng.normal(0, 0.8, _REGIONS)
    heat = 0.9 * np.log1p(accesses) - 0.05 * idle + 3 * periodic * (to_peak < 3) - 1.5 + noise
    X, y = np.column_stack([accesses, idle, periodic, to_peak]), (heat > 0).astype(float)
    return Split(*train_test_split(X, y, test_size=0.3, random_state=0, stratify=y))
