"""How the student's functions are called. This runs in the worker."""

import math
import time

import numpy as np

from grader.i18n import N_
from grader.worker.messages import Array, Function
from grader.worker.patience import deadline_in
from grader.worker.returned import as_array, as_number, as_tuple

NEVER = -1.0
"""Stands for None among numbers of steps."""
START = (-1.2, 1.0)
ARRIVAL_DISTANCE = 1e-3
PARITY_STEPS = 1000
_PATIENCE_SECONDS = 0.15  # six times what the longest run takes with a plain answer

_PAIR = N_("the pair (new_p, new_state)")
_NEW_P = N_("new_p first, as an array of the same shape as p")


def step_count(function: Function, eigenvalues: Array, eta: float, factor: float) -> Array:
    count = function(eigenvalues, eta, factor)
    return np.array(NEVER if count is None else as_number(count, N_("a whole number, or None")))


def number_pair(function: Function, hessian: Array) -> Array:
    expected = N_("two numbers: (condition number, largest stable step)")
    return as_array(function(hessian), expected, (2,))


def as_step(returned: object, shape: tuple[int, ...]) -> tuple[Array, object]:
    """An optimiser's new p, as a copy that it may overwrite next time, and its state."""
    new_p, state = as_tuple(returned, 2, _PAIR)
    return as_array(new_p, _NEW_P, shape), state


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
            returned = step(gradients[t, i].copy(), old.copy(), rate, states[i], t + 1, **options)
            new, states[i] = as_step(returned, old.shape)
            moved[t, i] = new - old
            # A NaN is not fed back, so that later steps still tell mistakes apart.
            np.copyto(old, new, where=np.isfinite(new))
    return moved.reshape(g.shape)


def rosenbrock_gradient(x: float, y: float) -> Array:
    valley = y - x * x
    return np.array((-2 * (1 - x) - 400 * x * valley, 200 * valley))


def descent(step: Function, eta: float, steps: int, **options: float) -> Array:
    """The position on Rosenbrock's function after each step.

    Past the steps that parity needs, the run ends on arrival. It also ends if the function is
    slow, as one that keeps every gradient is: a right answer must not run out of time.
    """
    p, state = np.array(START), None
    path: list[float] = []
    x, y = START
    deadline = deadline_in(_PATIENCE_SECONDS)
    arrived = False
    for t in range(1, steps + 1):
        returned = step(rosenbrock_gradient(x, y), p, eta, state, t, **options)
        p, state = as_step(returned, (2,))
        x, y = position = p.tolist()
        path += position
        distance = math.hypot(x - 1, y - 1)
        arrived = arrived or distance < ARRIVAL_DISTANCE
        if not math.isfinite(distance):
            break
        if t >= PARITY_STEPS and (arrived or (t % 100 == 0 and time.process_time() > deadline)):
            break
    return np.reshape(path, (-1, 2))
