"""The experiments' long runs on Rosenbrock's function. This runs in the worker."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignments.optimizers.headlines import arrival_step
from assignments.optimizers.probes import START, as_step, rosenbrock_gradient
from grader.author import Array, Function

_OPENING = 300
# Odd, so that a bounce from one side of the valley to the other still shows.
_STRIDE = 13


def full_path(step: Function, eta: float, steps: int, noise: float = 0, **options: float) -> Array:
    """The position after each step. Once a run has blown up, the rest is NaN."""
    errors = noise * np.random.default_rng(0).normal(size=(steps, 2)) if noise else None
    p, state = np.array(START), None
    x, y = START
    path: list[float] = []
    for t in range(1, steps + 1):
        gradient = rosenbrock_gradient(x, y)
        if errors is not None:
            gradient += errors[t - 1]
        p, state = as_step(step(gradient, p, eta, state, t, **options), (2,))
        x, y = position = p.tolist()
        if not math.isfinite(x + y):
            break
        path += position
    return np.append(path, np.full(2 * steps - len(path), np.nan)).reshape(-1, 2)


def kept_steps(steps: int) -> NDArray[np.int64]:
    """The steps that are drawn: the start, each of the first, then a sample."""
    return np.append(np.arange(_OPENING), np.arange(_OPENING, steps + 1, _STRIDE))


def journey(*optimizers: Function, which: int = 0, **run: Any) -> Array:
    """A row (first step of arrival or 0, 0), then the offset from the minimum at `kept_steps`.

    Offsets, unlike positions, keep their digits in the float32 of the expected curves.
    """
    path = full_path(optimizers[which], **run)
    drawn = np.vstack([START, path])[kept_steps(len(path))]
    return np.vstack([(arrival_step(path) or 0, 0), drawn - 1])
