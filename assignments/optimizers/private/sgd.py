"""Mistakes in the last line of any optimiser, which is all that `sgd` has."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Function, Mistake, Slips, either


def update(slips: Slips, p: Array, eta: float, direction: Array, t: int) -> Any:
    return either(
        slips,
        p - eta * direction,
        uphill=lambda: p + eta * direction,
        no_move=lambda: p,
        eta_missing=lambda: p - direction,
        eta_squared=lambda: p - eta * eta * direction,
        eta_divides=lambda: p - direction / eta,
        eta_over_t=lambda: p - eta / t * direction,
        eta_over_root_t=lambda: p - eta / t**0.5 * direction,
        eta_bracket=lambda: (p - eta) * direction,
        step_returned=lambda: eta * direction,
        move_returned=lambda: -eta * direction,
        reversed_difference=lambda: eta * direction - p,
        step_averaged=lambda: p - eta * direction / direction.size,
        step_times_p=lambda: p - eta * direction * p,
    )


def _first_rate_kept(step: Function) -> Function:
    def wrapped(g: Array, p: Array, eta: float, state: Any, t: int, **options: float) -> Any:
        eta, state = state or (eta, None)
        new_p, state = step(g, p, eta, state, t, **options)
        return new_p, (eta, state)

    return wrapped


def _first_step_skipped(step: Function) -> Function:
    def wrapped(g: Array, p: Array, eta: float, state: Any, t: int, **options: float) -> Any:
        new_p, state = step(g * (t > 1), p, eta, state, t, **options)
        return (p if t == 1 else new_p), state

    return wrapped


def _resting_without_gradient(step: Function) -> Function:
    def wrapped(g: Array, p: Array, eta: float, state: Any, t: int, **options: float) -> Any:
        return step(g, p, eta, state, t, **options) if g.any() else (p, state)

    return wrapped


def _clipping(step: Function) -> Function:
    return lambda g, *arguments, **options: step(np.clip(g, -1, 1), *arguments, **options)


def _g_and_p_swapped(step: Function) -> Function:
    return lambda g, p, *arguments, **options: step(p, g, *arguments, **options)


def family(slips: Slips, g: Array, p: Array, eta: float, state: Any, t: int) -> Any:
    direction = either(
        slips, g, sign_only=lambda: np.sign(g), normalised=lambda: g / (np.linalg.norm(g) or 1)
    )
    return update(slips, p, eta, direction, t), None


_ETA_ONCE = N_("The direction is multiplied by η exactly once.")
_ETA_AS_GIVEN = N_("Schedules are the caller's business: use the η that each call gives you.")
_NEW_POSITION = N_("The caller expects the new position: the old one, less the step.")
_LENGTH = N_("The step should shrink with the gradient, or p never settles at the minimum.")
ZERO_IS_VALID = N_("Zero is a valid value, which `or` and `if not` take for a missing one.")

ZERO_GRADIENT_SKIPPED = Mistake(
    "zero_gradient_skipped",
    N_("nothing is updated when the gradient is zero"),
    N_("Zero is a gradient like any other: what was remembered still acts, and still fades."),
    rare=True,
    wrap=_resting_without_gradient,
)
RETURNED_SWAPPED = Mistake(
    "returned_swapped",
    N_("the state and the new p are returned in the wrong order"),
    N_("The new p comes first, and the state second."),
    rare=True,
)

UPDATE_MISTAKES = [
    Mistake(
        "uphill",
        N_("the sign of the step is reversed, so it goes uphill"),
        N_("The gradient points to where the loss grows: p must move against it."),
    ),
    Mistake(
        "no_move",
        N_("the gradient never reaches p, which does not move"),
        N_("Either g never enters the step, or the old p is returned in place of the new one."),
        rare=True,
    ),
    Mistake("eta_missing", N_("the learning rate is left out"), _ETA_ONCE),
    Mistake("eta_squared", N_("the learning rate is applied twice"), _ETA_ONCE),
    Mistake("eta_divides", N_("the step is divided by the learning rate"), _ETA_ONCE, rare=True),
    Mistake("eta_over_t", N_("the step is divided by t"), _ETA_AS_GIVEN, rare=True),
    Mistake("eta_over_root_t", N_("the step is divided by √t"), _ETA_AS_GIVEN, rare=True),
    Mistake(
        "eta_frozen",
        N_("the first learning rate is kept for every step"),
        _ETA_AS_GIVEN,
        rare=True,
        wrap=_first_rate_kept,
    ),
    Mistake("eta_bracket", N_("a bracket groups p with η"), _NEW_POSITION, rare=True),
    Mistake("step_returned", N_("the step is returned, not the new p"), _NEW_POSITION, rare=True),
    Mistake("move_returned", N_("the move is returned, not the new p"), _NEW_POSITION, rare=True),
    Mistake("reversed_difference", N_("p is subtracted from the step"), _NEW_POSITION, rare=True),
    Mistake("step_times_p", N_("the step is multiplied by p"), _NEW_POSITION, rare=True),
    Mistake(
        "step_averaged",
        N_("the step is divided by the number of parameters"),
        N_("Each entry of p moves by its own gradient, however many entries there are."),
        rare=True,
    ),
    Mistake(
        "first_step_skipped",
        N_("the first call only sets up the state"),
        N_("A state of None stands for zeros: the first gradient counts, and p moves at t = 1."),
        wrap=_first_step_skipped,
    ),
    Mistake(
        "gradient_clipped",
        N_("the gradient is clipped"),
        N_("Clipping is a separate technique: this optimiser takes the gradient as it comes."),
        rare=True,
        wrap=_clipping,
    ),
    Mistake(
        "g_and_p_swapped",
        N_("g and p are swapped"),
        N_("The gradient is the first argument, and the parameters are the second."),
        rare=True,
        wrap=_g_and_p_swapped,
    ),
]

MISTAKES = [
    *UPDATE_MISTAKES,
    Mistake("sign_only", N_("only the sign of the gradient is used"), _LENGTH),
    Mistake("normalised", N_("the gradient is scaled to length 1"), _LENGTH),
]
