"""The lesson's logistic model of the memory regions, and a fast way to train it."""

from functools import cache

import numpy as np

from assignments.regions import regions
from grader.author import Array

EPOCHS = 200
BATCH_SIZE = 32
LAST_EPOCHS = 20
"""The noise floor is measured over these."""


@cache
def features() -> tuple[Array, Array]:
    """The unscaled training columns, without the intercept, and the labels."""
    split = regions()
    accesses, idle, periodic, to_peak = split.X_train.T
    columns = [np.log1p(accesses), idle, periodic, periodic * (to_peak < 3)]
    return np.column_stack(columns), split.y_train


def with_intercept(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


@cache
def signed_rows() -> Array:
    """The standardised rows with their intercept, negated where the label is 0."""
    from sklearn.preprocessing import scale

    X, y = features()
    return with_intercept(scale(X)) * np.where(y == 1, 1.0, -1.0)[:, None]


@cache
def lowest_loss() -> float:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss

    X, y = features()
    best = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(X, y)
    return float(log_loss(y, best.predict_proba(X)))


def total_steps(rows: Array, batch_size: int = BATCH_SIZE) -> int:
    return EPOCHS * -(-len(rows) // batch_size)


def train(rows: Array, rates: Array, batch_size: int = BATCH_SIZE, seed: int = 0) -> Array:
    """The loss after each epoch of mini-batch descent on `signed_rows`, given each step's rate.

    NumPy's cost per call dominates, so all that can be is done once an epoch. With u = w/2, a
    row s has the loss ln(2·cosh(s·u)) − s·u, whose derivative needs a single tanh.
    """
    count, width = rows.shape
    rates = rates.reshape(EPOCHS, -1)
    # Rows of zeros, which pull nowhere, fill the last block.
    padded = np.zeros((rates.shape[1] * batch_size, width))
    blocks = padded.reshape(-1, batch_size, width)
    sizes = np.bincount(np.arange(count) // batch_size)
    pulls = np.empty_like(blocks)
    views = list(zip(blocks, pulls, strict=True))
    rng, u, ones = np.random.default_rng(seed), np.zeros(width), np.ones(batch_size)
    history = np.empty((EPOCHS, width))
    for epoch, shares in enumerate(rates / (4 * sizes)):
        rows.take(rng.permutation(count), axis=0, out=padded[:count], mode="clip")
        np.multiply(blocks, shares[:, None, None], out=pulls)
        for block, pull in views:
            u += (ones - np.tanh(block.dot(u))).dot(pull)
        history[epoch] = u
    return np.array([(np.log(2 * np.cosh(half)) - half).mean() for half in map(rows.dot, history)])
