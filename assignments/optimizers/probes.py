"""How the student's functions are called. This runs in the worker."""

import math
from collections.abc import Sequence

import numpy as np

from grader.author import N_, Array, Function, returned

NEVER = -1.0
"""Stands for None among numbers of steps."""
START = (-1.2, 1.0)
ARRIVAL_DISTANCE = 1e-3

_PAIR = N_("the pair (new_p, new_state)")
_NEW_P = N_("new_p first, as an array of the same shape as p")


def step_count(function: Function, eigenvalues: Array, eta: float, factor: float) -> Array:
    count = function(eigenvalues, eta, factor)
    return np.array(
        NEVER if count is None else returned.as_number(count, N_("a whole number, or None"))
    )


def number_pair(function: Function, hessian: Array) -> Array:
    expected = N_("two numbers: (condition number, largest stable step)")
    return returned.as_array(function(hessian), expected, (2,))


def as_step(result: object, shape: tuple[int, ...]) -> tuple[Array, object]:
    """An optimiser's new p, as a copy that it may overwrite next time, and its state."""
    if type(result) is tuple and len(result) == 2:  # The usual case, met at each of many steps.
        new_p, state = result
    else:
        new_p, state = returned.as_tuple(result, 2, _PAIR)
    return returned.as_array(new_p, _NEW_P, shape), state


def moves(
    step: Function, p: Array, g: Array, eta: float | Array, apart: bool = False, **options: float
) -> Array:
    """How far p moves at each step, given a gradient for each.

    With `apart`, the rows of p are separate parameters that take turns, each with its own state.
    """
    parameters, gradients = (p, g) if apart else (p[None], g[:, None])
    rates = eta.tolist() if isinstance(eta, np.ndarray) else [eta] * len(g)
    states: list[object] = [None] * len(parameters)
    moved = np.empty(gradients.shape)
    for t, rate in enumerate(rates):
        for i, old in enumerate(parameters):
            result = step(gradients[t, i].copy(), old.copy(), rate, states[i], t + 1, **options)
            new, states[i] = as_step(result, old.shape)
            moved[t, i] = new - old
            # A NaN is not fed back, so that later steps still tell mistakes apart.
            np.copyto(old, new, where=np.isfinite(new))
    return moved.reshape(g.shape)


def rosenbrock_gradient(x: float, y: float) -> Array:
    valley = y - x * x
    return np.array((-2 * (1 - x) - 400 * x * valley, 200 * valley))


def descent(
    step: Function, eta: float, steps: int, start: Sequence[float] = START, **options: float
) -> Array:
    """The position on Rosenbrock's function after each step, until it arrives or blows up."""
    x, y = start
    p, state = np.array(start), None
    path: list[float] = []
    for t in range(1, steps + 1):
        p, state = as_step(step(rosenbrock_gradient(x, y), p, eta, state, t, **options), (2,))
        x, y = position = p.tolist()
        path += position
        if not ARRIVAL_DISTANCE <= math.hypot(x - 1, y - 1) < math.inf:
            break
    return np.reshape(path, (-1, 2))
