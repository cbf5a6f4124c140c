"""The probe of `honest_score`: a `fit` that notes what it is given. This runs in the worker."""

from typing import Any

import numpy as np

from assignments.validation.probes import trees_and_score
from grader.author import Array, Function

RUNS = AS_GIVEN, OTHER_HOLDOUT, OTHER_TAIL = range(3)
"""The function is called with the labels as given, then with some of them flipped."""


def run_labels(run: int, y: Array, n_train: int, n_valid: int) -> Array:
    flipped = {
        AS_GIVEN: slice(0),
        OTHER_HOLDOUT: slice(n_train, None),
        OTHER_TAIL: slice(n_train - n_valid, n_train),
    }[run]
    labels = y.copy()
    labels[flipped] = 1 - y[flipped]
    return labels


class Spy:
    """A model that knows each row by its date, the first feature, and looks its forecasts up."""

    def __init__(self, dates: Array, forecasts: Array) -> None:
        self.dates, self.forecasts = dates, forecasts
        self.fits: list[Array] = []

    def fit(self, X: Any, y: Any) -> Function:
        dates, labels = np.array(X, dtype=float)[:, 0], np.array(y, dtype=float).ravel()
        if len(labels) != len(dates):
            labels = np.full(len(dates), -1.0)
        self.fits.append(np.column_stack([dates, labels]))
        return self.predict

    def predict(self, X: Any) -> Array:
        rows = np.searchsorted(self.dates, np.asarray(X, dtype=float)[:, 0])
        return self.forecasts.take(rows, axis=1, mode="clip")


def watch(
    honest_score: Function,
    X: Array,
    y: Array,
    forecasts: Array,
    n_train: int,
    n_valid: int,
    patience: int,
    aspect: str,
) -> Array:
    """A row (run, 0, trees, score) for each run, then (run, call, date, label) for all `fit` saw.

    `X` and `y` hold `train`, then `holdout`. `aspect` is for the judge.
    """
    results, seen = [], []
    for run in RUNS:
        spy, labels = Spy(X[:, 0], forecasts), run_labels(run, y, n_train, n_valid)
        train = X[:n_train].copy(), labels[:n_train].copy()
        holdout = X[n_train:].copy(), labels[n_train:].copy()
        result = trees_and_score(honest_score, spy.fit, train, holdout, n_valid, patience)
        results.append([run, 0, *result])
        for call, rows in enumerate(spy.fits, 1):
            seen.append(np.column_stack([np.full((len(rows), 2), [run, call]), rows]))
    return np.vstack([results, *seen])
