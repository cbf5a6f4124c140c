"""The probes of the experiments. They run in a worker that may import anything."""

from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np

from assignments.stochastic import model
from assignments.stochastic.probes import epoch, loss_and_gradient, rates, scaled_pair
from grader.author import Array, Function

_BATCHES_DRAWN = 3000


def logistic_run(
    standardize: Function,
    logistic_loss: Function,
    X: Array,
    y: Array,
    *,
    scaled: bool,
    eta: float,
    batch_size: int,
    lowest: float,
    adam: bool = False,
) -> Array:
    """The loss after each epoch. `lowest` is for the plot.

    Batching and Adam are not the student's: a right `minibatches` may shuffle in another way,
    which would change the curve, and `adam` may not be part of the assignment.
    """
    if scaled:
        X = scaled_pair(standardize, X, X.copy())[: len(X)]
    A, rng = model.with_intercept(X), np.random.default_rng(0)
    w = np.zeros(A.shape[1])
    optimizer = _scikit_learns_adam()([w], eta)
    batches = [slice(*ends) for ends in pairwise(range(0, len(y) + batch_size, batch_size))]
    losses = []
    for _epoch in range(model.EPOCHS):
        order = rng.permutation(len(y))
        rows, labels = A[order], y[order]
        for batch in batches:
            gradient = loss_and_gradient(logistic_loss, w.copy(), rows[batch], labels[batch])[1]
            if adam:
                optimizer.update_params([w], [gradient])
            else:
                w -= eta * gradient
        losses.append(loss_and_gradient(logistic_loss, w.copy(), A.copy(), y.copy())[0])
    return np.array(losses)


def _scikit_learns_adam() -> Any:
    """Its file alone, which needs only NumPy: importing the package takes most of a second."""
    if not ((package := find_spec("sklearn")) and package.origin):
        raise ModuleNotFoundError(name="sklearn")
    file = Path(package.origin).with_name("neural_network") / "_stochastic_optimizers.py"
    return run_path(str(file))["AdamOptimizer"]


def batch_errors(minibatches: Function, values: Array, sizes: list[int]) -> Array:
    """For each batch size, the mean squared gap between a batch's mean and that of all rows."""
    rng, errors = np.random.default_rng(0), []
    centred = values - values.mean(axis=0)
    for size in sizes:
        epochs = range(1 + _BATCHES_DRAWN * size // len(values))
        batches = [b for _epoch in epochs for b in epoch(minibatches, len(values), size, rng)]
        means = [centred[batch.astype(int)].mean(axis=0) for batch in batches]
        errors.append(np.square(means).sum() / len(means))
    return np.array(errors)


def scheduled_run(
    schedule: Function, rows: Array, lowest: float, constants: Array, **settings: float
) -> Array:
    """Two rows: the rate at the end of each epoch, and the loss above the optimum.

    `constants` is for the plot.
    """
    every_step = rates(schedule, range(1, model.total_steps(rows) + 1), **settings)
    last_rates = every_step.reshape(model.EPOCHS, -1)[:, -1]
    return np.array([last_rates, model.train(rows, every_step) - lowest])
