"""Invented matches between two teams, and the long runs on them. This runs in the worker."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from assignments.validation import probes
from grader.author import Array, Function

Rows = NDArray[np.int64]

N_TRAIN, N_VALID = 4108, 808
WEIGHTS = np.linspace(0, 1, 41)
"""The weights of the trees at which a blend is scored."""

# Few rows and a high learning rate, as on the small problems where the leak does most harm.
_LEAK_FIT, _LEAK_HOLDOUT, _LEAK_FRESH = 400, 80, 2000
_LEAK_TREES, _LEAK_PATIENCE = 50, 30


@dataclass(frozen=True)
class Matches:
    features: dict[str, Array]
    """The "poor" ones hide the rule that decides a match. The "rich" ones make it linear."""
    y: Array


def draw_matches(rng: Generator, count: int) -> Matches:
    a, b = rng.lognormal(0, 0.8, (2, count))
    lan = rng.integers(0, 2, count)
    Z, weights = rng.normal(size=(count, 30)), rng.normal(0, 0.08, 30)
    d = np.tanh(np.log(a / b)) * np.where(Z[:, 0] > -0.5, 1, -1)
    log_odds = 1.1 * d * (0.3 + 1.4 * lan) + Z @ weights
    features = {
        "poor": np.column_stack([a - b, lan, Z[:, :8]]),
        "rich": np.column_stack([d, d * lan, Z]),
    }
    return Matches(features, (rng.logistic(size=count) < log_odds).astype(float))


def leak(honest_score: Function, seed: int, holdouts: int) -> Array:
    """Scores by [draw, stopped on (a tail, the holdout), measured on (the holdout, fresh rows)].

    One model is fitted, then judged with one tail and one holdout after another.
    """
    from sklearn.ensemble import GradientBoostingClassifier

    known = _LEAK_FIT + _LEAK_FRESH
    matches = draw_matches(np.random.default_rng(seed), known + holdouts * 2 * _LEAK_HOLDOUT)
    X, y = matches.features["poor"], matches.y
    model = GradientBoostingClassifier(n_estimators=_LEAK_TREES, learning_rate=0.15, random_state=0)
    model.fit(X[:_LEAK_FIT], y[:_LEAK_FIT])
    forecasts = np.array([p[:, 1] for p in model.staged_predict_proba(X)])

    # The fitted rows never change, so rows go by number and their forecasts are looked up.
    def fit(X: Array, y: Array) -> Function:
        return lambda X: forecasts[:, np.asarray(X, dtype=int)[:, 0]]

    def score(watched: Rows, measured: Rows) -> float:
        train = np.r_[:_LEAK_FIT, watched]
        datasets = ((rows[:, None].astype(float), y[rows]) for rows in (train, measured))
        arguments = fit, *datasets, len(watched), _LEAK_PATIENCE
        return float(probes.trees_and_score(honest_score, *arguments)[1])

    fresh = np.arange(_LEAK_FIT, known)
    return np.array(
        [
            [[score(watched, holdout), score(watched, fresh)] for watched in (tail, holdout)]
            for tail, holdout in np.arange(known, len(y)).reshape(holdouts, 2, -1)
        ]
    )


def contest(blend: Function, features: str, seed: int, n_holdout: int) -> Array:
    """Rows (weight of the trees, holdout score): one for each of `WEIGHTS`, then the chosen one."""
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import mean_squared_error

    matches = draw_matches(np.random.default_rng(seed), N_TRAIN + N_VALID + n_holdout)
    X, y = matches.features[features], matches.y
    valid, holdout = slice(N_TRAIN, N_TRAIN + N_VALID), slice(-n_holdout, None)
    booster = GradientBoostingClassifier(
        learning_rate=0.06,
        n_estimators=150,
        subsample=0.5,
        max_features=0.5,
        min_samples_leaf=80,
        random_state=0,
    )
    trees, line = (
        model.fit(X[:N_TRAIN], y[:N_TRAIN]).predict_proba(X)[:, 1]
        for model in (booster, LogisticRegression(C=0.3))
    )
    chosen = probes.weight(blend, trees[valid].copy(), line[valid].copy(), y[valid].copy())
    # scikit-learn refuses NaN and infinity, so such a weight is scored as NaN without it.
    return np.array(
        [
            (w, mean_squared_error(y[holdout], (w * trees + (1 - w) * line)[holdout]))
            if np.isfinite(w)
            else (w, np.nan)
            for w in (*WEIGHTS, float(chosen))
        ]
    )
