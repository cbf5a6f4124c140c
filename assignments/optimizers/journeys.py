"""The experiments' long runs on Rosenbrock's function. This runs in the worker."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignments.optimizers.headlines import arrival_step
from assignments.optimizers.probes import START, as_step, rosenbrock_gradient
from grader.worker.messages import Array, Function

_OPENING = 300
# Odd, so that a bounce from one side of the valley to the other still shows.
_STRIDE = 13


def full_path(step: Function, eta: float, steps: int, noise: float = 0, **options: float) -> Array:
    """The position after each step. Once a run has blown up, the rest is NaN."""
    errors = noise * np.random.default_rng(0).normal(size=(steps, 2))
    p, state, path = np.array(START), None, np.full((steps, 2), np.nan)
    x, y = START
    for t, error in enumerate(errors, 1):
        returned = step(rosenbrock_gradient(x, y) + error, p, eta, state, t, **options)
        p, state = as_step(returned, (2,))
        x, y = p.tolist()
        if not math.isfinite(x + y):
            break
        path[t - 1] = p
    return path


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
