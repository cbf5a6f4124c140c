"""Mistakes in `cosine`."""

import math
from collections.abc import Iterator
from typing import Any

from assignments.stochastic.private import schedule
from assignments.stochastic.private.mistake_styles import rare, spelled, switches
from grader.author import N_, Mistake, Slips, either


def family(slips: Slips, t: int, eta0: float, total: int, eta_min: float = 0.0) -> Any:
    slips = switches(slips)
    if "restarts" in slips:
        t %= total
    elif "clamped" in slips:
        t = min(t, total)
    elif "climbs_back" not in slips and (t > total if "strict" in slips else t >= total):
        return either(slips, eta_min, zero_after=lambda: 0.0, eta0_after=lambda: eta0)
    factor = _factor(slips, t, total)
    return either(
        slips,
        eta_min + (eta0 - eta_min) * factor,
        minimum_not_added=lambda: (eta0 - eta_min) * factor,
        minimum_not_subtracted=lambda: eta_min + eta0 * factor,
        minimum_only_after=lambda: eta0 * factor,
        minimum_as_floor=lambda: max(eta0 * factor, eta_min),
        minimum_as_share=lambda: eta0 * (eta_min + (1 - eta_min) * factor),
        minimum_added_twice=lambda: eta_min + (eta0 + eta_min) * factor,
        minimum_halved=lambda: eta_min / 2 + (eta0 - eta_min) * factor,
        starts_from_eta0=lambda: eta0 + (eta0 - eta_min) * factor,
        range_reversed=lambda: eta_min + (eta_min - eta0) * factor,
        range_unbracketed=lambda: eta_min + eta0 - eta_min * factor,
    )


def _factor(slips: Slips, t: int, total: int) -> Any:
    progress = either(
        slips,
        t / total,
        whole_division=lambda: t // total,
        total_minus_one=lambda: t / (total - 1),
        total_plus_one=lambda: t / (total + 1),
        total_missing=lambda: t,
    )
    angle = either(
        slips,
        math.pi * progress,
        pi_missing=lambda: progress,
        full_wave=lambda: math.tau * progress,
        quarter_wave=lambda: math.pi / 2 * progress,
        degrees=lambda: 180 * progress,
        converted=lambda: math.radians(math.pi * progress),
        pi_rounded=lambda: 3.14 * progress,
    )
    wave = either(
        slips,
        math.cos(angle),
        sine=lambda: math.sin(angle),
        rising=lambda: -math.cos(angle),
        total_outside=lambda: math.cos(math.pi * t) / total,
    )
    return either(
        slips,
        (1 + wave) / 2,
        half_missing=lambda: 1 + wave,
        half_on_cosine=lambda: 1 + wave / 2,
        one_missing=lambda: wave / 2,
        bare_cosine=lambda: wave,
        linear=lambda: 1 - progress,
    )


def _any_ending(name: str, title: str, why: str) -> Iterator[Mistake]:
    """A curve that misses ηmin at `total` shows whether the code tests t ≥ T, t > T or caps t."""
    return spelled(Mistake(name, title, why), "strict", "clamped")


_STAYS = N_("Once t has reached `total`, the rate stays at ηmin.")
_RANGE = N_("The cosine scales the gap between η₀ and ηmin, and ηmin is then added back.")
_ANGLE = N_("The angle, in radians, goes steadily from 0 at t = 0 to π at t = `total`.")
_FACTOR = N_("The cosine goes from 1 to −1. Adding 1, then halving it all, brings that to 1 to 0.")

MISTAKES = [
    schedule.COUNTED_FROM_ONE,
    Mistake(
        "climbs_back",
        N_("the rate climbs back after the end"),
        N_("torch's CosineAnnealingLR does so past T_max. Here the rate stays at ηmin."),
        convention=True,
    ),
    Mistake(
        "restarts",
        N_("the schedule starts again at the end"),
        N_("torch's CosineAnnealingWarmRestarts does so. Here the rate stays at ηmin."),
        convention=True,
    ),
    *spelled(
        Mistake(
            "minimum_as_share",
            N_("ηmin is taken as a share of η₀"),
            N_("Keras's CosineDecay reads its alpha so. In torch, and here, ηmin is a rate."),
            convention=True,
        ),
        *("strict", "clamped"),
    ),
    *spelled(Mistake("zero_after", N_("the rate is 0 after the end"), _STAYS), "strict"),
    *spelled(rare("eta0_after", N_("the rate is η₀ again after the end"), _STAYS), "strict"),
    *_any_ending("minimum_not_added", N_("ηmin is not added back"), _RANGE),
    Mistake("minimum_not_subtracted", N_("ηmin is not subtracted from η₀"), _RANGE),
    *spelled(rare("minimum_only_after", N_("ηmin is used only at the end"), _RANGE), "strict"),
    Mistake("minimum_as_floor", N_("ηmin cuts the curve off instead of lifting it"), _RANGE),
    rare("minimum_added_twice", N_("the cosine scales the sum of η₀ and ηmin"), _RANGE),
    *_any_ending("minimum_halved", N_("a bracket halves ηmin too"), _RANGE),
    *_any_ending("starts_from_eta0", N_("η₀ is added back, not ηmin"), _RANGE),
    rare("range_reversed", N_("η₀ is subtracted from ηmin"), _RANGE),
    *_any_ending("range_unbracketed", N_("the brackets around η₀ − ηmin are missing"), _RANGE),
    rare("whole_division", N_("t/total is rounded down, as by //"), _ANGLE),
    *_any_ending("total_minus_one", N_("t is divided by total − 1"), _ANGLE),
    *_any_ending("total_plus_one", N_("t is divided by total + 1"), _ANGLE),
    rare("total_missing", N_("t is not divided by total"), _ANGLE),
    *_any_ending("total_outside", N_("the division by total is outside the cosine"), _ANGLE),
    *_any_ending("pi_missing", N_("π is left out"), _ANGLE),
    *_any_ending("full_wave", N_("the angle goes to 2π"), _ANGLE),
    *_any_ending("quarter_wave", N_("the angle stops at π/2"), _ANGLE),
    *_any_ending("degrees", N_("the angle is in degrees"), _ANGLE),
    *_any_ending("converted", N_("an angle in radians is converted to radians again"), _ANGLE),
    *_any_ending("pi_rounded", N_("π is rounded to 3.14"), _ANGLE),
    *_any_ending("sine", N_("a sine replaces the cosine"), _FACTOR),
    *_any_ending("rising", N_("the curve rises from ηmin to η₀"), _FACTOR),
    Mistake("half_missing", N_("the division by 2 is missing"), _FACTOR),
    *_any_ending("half_on_cosine", N_("only the cosine is halved"), _FACTOR),
    *_any_ending("one_missing", N_("1 is not added to the cosine"), _FACTOR),
    *_any_ending("bare_cosine", N_("the cosine itself is the factor"), _FACTOR),
    rare("linear", N_("the decay is linear"), _FACTOR),
]
