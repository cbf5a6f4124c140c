"""Mistakes in a moving average. Their ids start with its name: m, v or s."""

from dataclasses import replace
from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def about(name: str, slips: Slips) -> Slips:
    """The slips in one average, without its name."""
    return frozenset(slip[2:] for slip in slips if slip.startswith(f"{name}_"))


def start(slips: Slips, p: Array, sample: Array) -> Any:
    return either(
        slips,
        np.zeros_like(p),
        starts_at_one=lambda: np.ones_like(p),
        starts_at_sample=lambda: sample,
        starts_at_p=lambda: p,
    )


def squared(slips: Slips, g: Array, beta: float) -> Any:
    return either(
        slips,
        g * g,
        not_squared=lambda: g,
        absolute=lambda: np.abs(g),
        doubled=lambda: 2 * g,
        summed=lambda: np.full_like(g, np.sum(g * g)),
        meaned=lambda: np.full_like(g, np.mean(g * g)),
        weight_squared=lambda: (1 - beta) * g * g,
    )


def averaged(
    slips: Slips, old: Array, sample: Array, beta: float, default: float, eta: float, t: int
) -> Any:
    return either(
        slips,
        beta * old + (1 - beta) * sample,
        weights_swapped=lambda: (1 - beta) * old + beta * sample,
        no_weight=lambda: beta * old + sample,
        no_decay=lambda: old + (1 - beta) * sample,
        plain_sum=lambda: old + sample,
        added=lambda: old + beta * old + (1 - beta) * sample,
        no_average=lambda: sample,
        same_weights=lambda: beta * (old + sample),
        complement_weights=lambda: (1 - beta) * (old + sample),
        one_plus=lambda: beta * old + (1 + beta) * sample,
        no_bracket=lambda: beta * old + 1 - beta * sample,
        wide_bracket=lambda: beta * (old + (1 - beta) * sample),
        eta_for_weight=lambda: beta * old + eta * sample,
        weight_literal=lambda: beta * old + (1 - default) * sample,
        decay_literal=lambda: default * old + (1 - beta) * sample,
        literals=lambda: default * old + (1 - default) * sample,
        power_t=lambda: beta**t * old + (1 - beta**t) * sample,
        old_squared=lambda: beta * old * old + (1 - beta) * sample,
    )


def stored(slips: Slips, old: Array, new: Array, sample: Array, t: int) -> Any:
    return either(
        slips,
        new,
        not_stored=lambda: old,
        sample_stored=lambda: sample,
        root_stored=lambda: np.sqrt(new),
        first_kept=lambda: new if t == 1 else old,
    )


_WEIGHTS = N_(
    "At every step, a moving average keeps the large share of its old value that its "
    "hyper-parameter sets, and gives all the rest to the new term."
)
_LITERAL = N_("It is right for the default value only: compute both weights from the argument.")
_FROM_ZERO = N_("The average starts at zero, and the first step updates it like any other.")
_STATE = N_("The next step builds on the state, so it must hold the new average itself.")
_SQUARE = N_("This average measures the size of the gradient: it needs the square of each entry.")

_OF_ANY = [
    Mistake("weights_swapped", N_("the two weights of {name} are swapped"), _WEIGHTS),
    Mistake("no_weight", N_("the new term of {name} has lost its weight"), _WEIGHTS),
    Mistake("no_decay", N_("the old {name} is not decayed"), _WEIGHTS),
    Mistake("plain_sum", N_("{name} is a sum that never forgets, like AdaGrad's"), _WEIGHTS),
    Mistake("added", N_("the new {name} is added to the old one, as by +="), _WEIGHTS),
    Mistake(
        "no_average",
        N_("the latest gradient alone is used in place of {name}"),
        _WEIGHTS,
        rare=True,
    ),
    Mistake(
        "same_weights", N_("both terms of {name} get the old one's weight"), _WEIGHTS, rare=True
    ),
    Mistake(
        "complement_weights",
        N_("both terms of {name} get the new one's weight"),
        _WEIGHTS,
        rare=True,
    ),
    Mistake("one_plus", N_("a weight of {name} has 1 + in place of 1 −"), _WEIGHTS, rare=True),
    Mistake("no_bracket", N_("a weight of {name} has lost its brackets"), _WEIGHTS, rare=True),
    Mistake("wide_bracket", N_("the decay of {name} multiplies both terms"), _WEIGHTS, rare=True),
    Mistake(
        "eta_for_weight",
        N_("η is used as the weight of the new term of {name}"),
        _WEIGHTS,
        rare=True,
    ),
    Mistake("power_t", N_("the weights of {name} are raised to the power t"), _WEIGHTS, rare=True),
    Mistake("weight_literal", N_("the weight of the new term of {name} is hard-coded"), _LITERAL),
    Mistake("decay_literal", N_("the decay of {name} is hard-coded"), _LITERAL, rare=True),
    Mistake("starts_at_one", N_("{name} starts at 1"), _FROM_ZERO),
    Mistake(
        "starts_at_sample", N_("{name} starts from the first gradient, not from 0"), _FROM_ZERO
    ),
    Mistake("starts_at_p", N_("{name} starts at p"), _FROM_ZERO, rare=True),
    Mistake("not_stored", N_("the new {name} is never stored"), _STATE),
    Mistake("sample_stored", N_("the state holds the last term, not {name}"), _STATE, rare=True),
    Mistake("first_kept", N_("the stored {name} never changes after step 1"), _STATE, rare=True),
    Mistake(
        "stale",
        N_("the step uses the old {name}"),
        N_("Update the average first, so that it includes the current gradient."),
    ),
]

_OF_SQUARES = [
    Mistake("not_squared", N_("the gradient is not squared in {name}"), _SQUARE),
    Mistake("absolute", N_("{name} averages |g|, not g²"), _SQUARE),
    Mistake("doubled", N_("{name} averages 2g, not g²: * is typed for **"), _SQUARE, rare=True),
    Mistake("summed", N_("the squares are summed over all entries in {name}"), _SQUARE),
    Mistake(
        "meaned", N_("the squares are averaged over all entries in {name}"), _SQUARE, rare=True
    ),
    Mistake("weight_squared", N_("the weight is squared along with g in {name}"), _WEIGHTS),
    Mistake("old_squared", N_("the old {name} is squared again"), _WEIGHTS, rare=True),
    Mistake("root_stored", N_("the root of {name} is stored in its place"), _STATE),
]

PARTLY_LITERAL = Mistake(
    "literals", N_("the weights of {name} are hard-coded"), _LITERAL, rare=True
)


def mistakes(name: str, squares: bool, more: tuple[Mistake, ...] = ()) -> list[Mistake]:
    templates = [*_OF_ANY, *(_OF_SQUARES if squares else ()), *more]
    return [replace(mistake, id=f"{name}_{mistake.id}", subject=name) for mistake in templates]
