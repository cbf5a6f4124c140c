"""Mistakes in `rmsprop`."""

from dataclasses import replace
from typing import Any

from assignments.optimizers.private import averages, scaling
from assignments.optimizers.private.sgd import (
    RETURNED_SWAPPED,
    UPDATE_MISTAKES,
    ZERO_GRADIENT_SKIPPED,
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
    alpha: float = 0.99,
    eps: float = 1e-8,
) -> Any:
    if "eta_and_alpha_swapped" in slips:
        eta, alpha = alpha, eta
    own = averages.about("s", slips)
    sample = either(
        slips,
        averages.squared(own, g, alpha),
        p_squared=lambda: p * p,
        step_squared=lambda: (eta * g) ** 2,
    )
    old = averages.start(own, p, sample) if state is None else state
    new = averages.averaged(own, old, sample, alpha, 0.99, eta, t)
    used = either(
        slips,
        new,
        s_stale=lambda: old,
        bias_corrected=lambda: new / (1 - alpha**t),
        eps_stored=lambda: new + eps,
        eps_stored_too=lambda: new + eps,
    )
    top = either(slips, g, no_gradient=lambda: 1, square_on_top=lambda: g * g, s_on_top=lambda: new)
    direction = scaling.scaled(slips, top, used, 0 if "eps_stored" in slips else eps, eta, t)
    new_p = update(slips, p, eta, direction, t)
    kept = (
        used
        if slips & {"eps_stored", "eps_stored_too"}
        else averages.stored(own, old, new, sample, t)
    )
    return (kept, new_p) if "returned_swapped" in slips else (new_p, kept)


_TOP = N_("The numerator is the gradient itself, which gives the step its sign.")
_GRADIENT_SIZE = N_("The average measures the size of the gradient itself.")
_STARTS_AT_ONE = N_(
    "TensorFlow 1 and timm's RMSpropTF do so, which makes the first steps short. torch starts at 0."
)

MISTAKES = [
    *UPDATE_MISTAKES,
    ZERO_GRADIENT_SKIPPED,
    *(
        replace(mistake, why=_STARTS_AT_ONE, convention=True)
        if mistake.id == "s_starts_at_one"
        else mistake
        for mistake in averages.mistakes("s", squares=True)
    ),
    *scaling.MISTAKES,
    Mistake(
        "eps_in_root",
        N_("ε is inside the square root"),
        N_(
            "Keras and optax put it there. torch adds ε after the root, which gives far "
            "longer steps when gradients are tiny."
        ),
        convention=True,
    ),
    Mistake(
        "bias_corrected",
        N_("Adam's bias correction is added"),
        N_("RMSprop has none, which is why its first steps are long."),
    ),
    Mistake(
        "eps_stored_too",
        N_("ε is added to the stored average as well"),
        scaling.PILES_UP,
        rare=True,
    ),
    Mistake(
        "step_squared", N_("g is multiplied by η before it enters s"), _GRADIENT_SIZE, rare=True
    ),
    Mistake("no_gradient", N_("the gradient is missing from the numerator"), _TOP, rare=True),
    Mistake("square_on_top", N_("the numerator is g²"), _TOP, rare=True),
    Mistake("s_on_top", N_("the numerator is the average s"), _TOP, rare=True),
    Mistake(
        "p_squared",
        N_("s averages p², not g²"),
        _GRADIENT_SIZE,
        rare=True,
    ),
    Mistake(
        "eta_and_alpha_swapped",
        N_("η and α are swapped"),
        N_("Some texts call the learning rate α. Here α is the decay of the average."),
        rare=True,
    ),
    RETURNED_SWAPPED,
]
