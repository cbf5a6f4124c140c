"""Mistakes in `momentum` and `nesterov`, which share their velocity."""

from typing import Any

import numpy as np

from assignments.optimizers.private.sgd import (
    RETURNED_SWAPPED,
    UPDATE_MISTAKES,
    ZERO_GRADIENT_SKIPPED,
    ZERO_IS_VALID,
    update,
)
from grader.author import N_, Array, Mistake, Slips, either


def family(
    slips: Slips,
    g: Array,
    p: Array,
    eta: float,
    state: Any,
    t: int,
    beta: float = 0.9,
    look_ahead: bool = False,
) -> Any:
    if "zero_beta_replaced" in slips:
        beta = beta or 0.9
    if "eta_in_velocity" in slips:
        g, eta = eta * g, 1.0
    old = state
    if state is None:
        old = either(
            slips,
            np.zeros_like(p),
            starts_at_one=lambda: np.ones_like(p),
            starts_at_g=lambda: g,
            starts_at_p=lambda: p,
        )
    new = _velocity(slips, old, g, p, eta, beta, t)
    direction = (_look_ahead if look_ahead else _plain)(slips, old, new, g, eta, beta, t)
    new_p = update(slips, p, eta, direction, t)
    kept = either(
        slips,
        new,
        gradient_stored=lambda: g,
        step_stored=lambda: eta * new,
        direction_stored=lambda: direction,
        p_stored=lambda: new_p,
        move_stored=lambda: new_p - p,
        first_gradient_lost=lambda: old if t == 1 else new,
        first_velocity_kept=lambda: new if t == 1 else old,
    )
    return (kept, new_p) if "returned_swapped" in slips else (new_p, kept)


def nesterov(slips: Slips, *arguments: Any, beta: float = 0.9) -> Any:
    return family(slips, *arguments, beta=beta, look_ahead=True)  # type: ignore[misc]


def _velocity(slips: Slips, old: Array, g: Array, p: Array, eta: float, beta: float, t: int) -> Any:
    return either(
        slips,
        beta * old + g,
        moving_average=lambda: beta * old + (1 - beta) * g,
        average_in_velocity=lambda: beta * old + (1 - beta) * g,
        dampened=lambda: g if t == 1 else beta * old + (1 - beta) * g,
        bias_corrected=lambda: beta * old + (1 - beta) * g,
        eta_twice=lambda: beta * old + eta * g,
        no_friction=lambda: old + g,
        beta_on_gradient=lambda: old + beta * g,
        beta_on_both=lambda: beta * (old + g),
        weights_swapped=lambda: (1 - beta) * old + beta * g,
        friction_for_beta=lambda: (1 - beta) * old + g,
        velocity_added=lambda: old + beta * old + g,
        velocity_opposed=lambda: g - beta * old,
        beta_power_t=lambda: beta**t * old + g,
        beta_squared=lambda: beta**2 * old + g,
        beta_times_p=lambda: beta * p + g,
        gradient_squared=lambda: beta * old + g * g,
        eta_and_beta_swapped=lambda: (eta * old + g) * beta / eta,
    )


def _plain(slips: Slips, old: Array, new: Array, g: Array, eta: float, beta: float, t: int) -> Any:
    return either(
        slips,
        new / (1 - beta**t) if "bias_corrected" in slips else new,
        stale_velocity=lambda: old,
        nesterov=lambda: g + beta * new,
        gradient_twice=lambda: g + new,
        eta_on_gradient_only=lambda: g + beta * old / eta,
        sum_corrected=lambda: new / (1 - beta**t),
    )


def _look_ahead(
    slips: Slips, old: Array, new: Array, g: Array, eta: float, beta: float, t: int
) -> Any:
    return either(
        slips,
        ((1 - beta) * g if "moving_average" in slips else g) + beta * new,
        plain_momentum=lambda: new,
        gradient_twice=lambda: g + new,
        eta_on_gradient_only=lambda: g + beta * new / eta,
        look_ahead_only=lambda: beta * new,
        look_ahead_literal=lambda: g + 0.9 * new,
        first_step_plain=lambda: g if t == 1 else g + beta * new,
        look_behind=lambda: g - beta * new,
        look_ahead_swapped=lambda: new + beta * g,
    )


_VELOCITY = N_("The velocity keeps the share β of its old value and gains the whole gradient.")
_FROM_REST = N_("The descent starts at rest: before step 1, the velocity is zero.")
_STATE = N_("The state must carry the new velocity itself, as it was before η multiplied it.")
_NO_CORRECTION = N_("That belongs to Adam: here the velocity is used as it is.")
_AHEAD = N_("Nesterov's direction is the gradient plus the share β of the new velocity.")

_SHARED = [
    *UPDATE_MISTAKES,
    ZERO_GRADIENT_SKIPPED,
    Mistake(
        "eta_in_velocity",
        N_("η is inside the velocity"),
        N_(
            "Keras and Sutskever's paper write it so, and it equals torch's while η is constant. "
            "torch keeps η outside, so that a new learning rate acts at once on the whole step."
        ),
        convention=True,
    ),
    Mistake(
        "moving_average",
        N_("the gradient is weighted by 1 − β"),
        N_(
            "Andrew Ng's courses and Adam's first moment use this moving average. torch adds the "
            "whole gradient, so its steps are 1/(1 − β) times longer."
        ),
        convention=True,
    ),
    Mistake("eta_twice", N_("η is applied in the velocity, and again in the step"), _VELOCITY),
    Mistake("no_friction", N_("β is left out, so the velocity never fades"), _VELOCITY),
    Mistake("beta_on_gradient", N_("β multiplies the gradient, not the velocity"), _VELOCITY),
    Mistake("beta_on_both", N_("β multiplies the gradient as well as the velocity"), _VELOCITY),
    Mistake("weights_swapped", N_("the velocity gets 1 − β and the gradient β"), _VELOCITY),
    Mistake("friction_for_beta", N_("the velocity is multiplied by 1 − β, not β"), _VELOCITY),
    Mistake("velocity_added", N_("the new velocity is added to the old one, as by +="), _VELOCITY),
    Mistake("velocity_opposed", N_("the old velocity enters with the wrong sign"), _VELOCITY),
    Mistake("beta_power_t", N_("β is raised to the power t"), _VELOCITY, rare=True),
    Mistake("beta_squared", N_("β is applied twice"), _VELOCITY, rare=True),
    Mistake("beta_times_p", N_("p stands in for the old velocity"), _VELOCITY, rare=True),
    Mistake("gradient_squared", N_("the gradient is squared"), _VELOCITY, rare=True),
    Mistake("eta_and_beta_swapped", N_("η and β are swapped"), _VELOCITY, rare=True),
    Mistake(
        "zero_beta_replaced",
        N_("β = 0 is replaced by the default"),
        ZERO_IS_VALID,
        rare=True,
    ),
    Mistake("starts_at_one", N_("the velocity starts at 1"), _FROM_REST),
    Mistake("starts_at_g", N_("the velocity starts at g, which then counts twice"), _FROM_REST),
    Mistake("starts_at_p", N_("the velocity starts at p"), _FROM_REST),
    Mistake("gradient_stored", N_("the last gradient is remembered, not the velocity"), _STATE),
    Mistake("step_stored", N_("the state is the step, so η is applied to it again"), _STATE),
    Mistake("move_stored", N_("the state is the change in p, not the velocity"), _STATE, rare=True),
    Mistake("p_stored", N_("the state is p, not the velocity"), _STATE, rare=True),
    Mistake("first_gradient_lost", N_("the first gradient is not stored"), _STATE),
    Mistake("first_velocity_kept", N_("the state never changes after step 1"), _STATE, rare=True),
    RETURNED_SWAPPED,
    Mistake(
        "eta_on_gradient_only",
        N_("η multiplies the gradient but not the velocity"),
        N_("η scales the whole direction: check the brackets."),
    ),
]

MISTAKES = [
    *_SHARED,
    Mistake(
        "dampened",
        N_("the gradient is weighted by 1 − β after the first step"),
        N_("torch does so with dampening=β. By default it adds the whole gradient at every step."),
        convention=True,
    ),
    Mistake(
        "stale_velocity",
        N_("p moves by the old velocity"),
        N_("Each gradient then acts one step late: update the velocity first."),
    ),
    Mistake(
        "nesterov",
        N_("this is Nesterov's momentum"),
        N_("Plain momentum does not look ahead: it moves by the new velocity alone."),
    ),
    Mistake(
        "gradient_twice",
        N_("the gradient is added to the step again"),
        N_("The new velocity already contains it."),
    ),
    Mistake("bias_corrected", N_("the velocity is a bias-corrected average"), _NO_CORRECTION),
    Mistake("sum_corrected", N_("a bias correction is added"), _NO_CORRECTION, rare=True),
]

NESTEROV_MISTAKES = [
    *_SHARED,
    Mistake("average_in_velocity", N_("the velocity weights the gradient by 1 − β"), _VELOCITY),
    Mistake("plain_momentum", N_("this is plain momentum, without the look-ahead"), _AHEAD),
    Mistake("gradient_twice", N_("β is missing from the look-ahead"), _AHEAD),
    Mistake("look_ahead_only", N_("the gradient is missing from the look-ahead"), _AHEAD),
    Mistake("look_ahead_literal", N_("β is hard-coded in the look-ahead"), _AHEAD, rare=True),
    Mistake("first_step_plain", N_("the first step does not look ahead"), _AHEAD, rare=True),
    Mistake("look_behind", N_("the look-ahead has the wrong sign"), _AHEAD),
    Mistake("look_ahead_swapped", N_("β is on the wrong term of the look-ahead"), _AHEAD),
    Mistake("direction_stored", N_("the look-ahead is stored, not the velocity"), _STATE),
]
