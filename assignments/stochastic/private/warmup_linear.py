"""Mistakes in `warmup_linear`."""

import math
from typing import Any

from assignments.stochastic.private import schedule
from assignments.stochastic.private.mistake_styles import rare, spelled, switches
from grader.author import N_, Mistake, Slips, either


def family(slips: Slips, t: int, eta0: float, warmup: int, total: int) -> Any:
    slips = switches(slips)
    if warmup == 0 and ("divides_by_warmup" in slips or (t == 0 and "peak_in_rise" in slips)):
        raise ZeroDivisionError
    if t == 0 and "zero_at_start" in slips:
        return 0.0
    if warmup == 0 and "constant_without_warmup" in slips:
        return eta0
    if warmup == 0 and "zero_without_warmup" in slips:
        return 0.0
    if t < warmup:
        return _rise(slips, t, eta0, warmup, total)
    rate = _fall(slips, t, eta0, warmup, total)
    if "floored" in slips:
        return max(rate, 0.0)
    if t < total or (t == total and "strict" in slips):
        return rate
    return either(
        slips,
        0.0,
        goes_negative=lambda: rate,
        rebounds=lambda: abs(rate),
        eta0_after=lambda: eta0 * (t > total),
    )


def _rise(slips: Slips, t: int, eta0: float, warmup: int, total: int) -> Any:
    return either(
        slips,
        eta0 * t / warmup,
        rise_one_ahead=lambda: eta0 * (t + 1) / warmup,
        rise_one_short=lambda: eta0 * t / (warmup - 1),
        rise_one_long=lambda: eta0 * t / (warmup + 1),
        rise_over_total=lambda: eta0 * t / total,
        rise_rounded=lambda: eta0 * (t // warmup),
        rise_flat=lambda: eta0,
        rise_reversed=lambda: eta0 * (1 - t / warmup),
        rise_undivided=lambda: eta0 * t,
        rise_without_eta0=lambda: t / warmup,
    )


def _fall(slips: Slips, t: int, eta0: float, warmup: int, total: int) -> Any:
    progress = (t - warmup) / (total - warmup)
    return either(
        slips,
        eta0 * (1 - progress),
        fall_from_zero=lambda: eta0 * (1 - t / total),
        fall_lasts_total=lambda: eta0 * (1 - (t - warmup) / total),
        fall_not_shifted=lambda: eta0 * (1 - t / (total - warmup)),
        fall_over_warmup=lambda: eta0 * (total - t) / warmup,
        fall_reversed=lambda: eta0 * progress,
        fall_negative=lambda: eta0 * (progress - 1),
        fall_missing=lambda: eta0,
        fall_without_eta0=lambda: 1 - progress,
        fall_subtracted=lambda: eta0 - progress,
        fall_unbracketed=lambda: eta0 * (total - t) / total - warmup,
        fall_cosine=lambda: eta0 * (1 + math.cos(math.pi * progress)) / 2,
    )


_RISE = N_("The rise is a straight line from 0 at t = 0 to η₀ at t = `warmup`.")
_FALL = N_("The fall is a straight line from η₀ at t = `warmup` to 0 at t = `total`.")
_AFTER = N_("From t = `total` on, the rate is 0. A negative rate would climb the loss.")
_NO_WARMUP = N_("Without a warm-up no step belongs to the rise, and the rate starts at η₀.")
_ALL_FALL = N_("Without a warm-up the fall remains: from η₀ at t = 0 to 0 at t = `total`.")
_BY_ZERO = N_("a warm-up of 0 steps causes a division by zero")

MISTAKES = [
    schedule.ETA0_MISSING,
    schedule.ZERO_AS_ONE,
    schedule.reordered("warmup_and_total_swapped", 0, 1, 3, 2),
    Mistake("peak_in_rise", _BY_ZERO, _NO_WARMUP),
    Mistake("divides_by_warmup", _BY_ZERO, _NO_WARMUP),
    Mistake("zero_at_start", N_("the rate starts at 0 even without a warm-up"), _NO_WARMUP),
    Mistake("constant_without_warmup", N_("without a warm-up, the rate never falls"), _ALL_FALL),
    rare("zero_without_warmup", N_("without a warm-up, the rate is always 0"), _ALL_FALL),
    Mistake("goes_negative", N_("the fall goes on below 0 after the end"), _AFTER),
    rare("rebounds", N_("the rate climbs back after the end"), _AFTER),
    rare("eta0_after", N_("the rate is η₀ again after the end"), _AFTER),
    Mistake("rise_one_ahead", N_("the rise is one step ahead"), _RISE),
    rare("rise_one_short", N_("the rise is divided by warmup − 1"), _RISE),
    rare("rise_one_long", N_("the rise is divided by warmup + 1"), _RISE),
    Mistake("rise_over_total", N_("the rise is divided by total"), _RISE),
    Mistake("rise_rounded", N_("the rate stays at 0 during the warm-up, as with //"), _RISE),
    Mistake("rise_flat", N_("the rate is already η₀ during the warm-up"), _RISE),
    rare("rise_reversed", N_("the rate falls during the warm-up"), _RISE),
    rare("rise_undivided", N_("the rise is not divided by warmup"), _RISE),
    Mistake("rise_without_eta0", N_("η₀ is missing from the rise"), _RISE),
    Mistake("fall_from_zero", N_("the fall is measured from t = 0, not from the peak"), _FALL),
    *spelled(
        Mistake("fall_lasts_total", N_("the fall is spread over total steps"), _FALL),
        *("strict", "floored"),
    ),
    *spelled(
        Mistake("fall_not_shifted", N_("the warm-up is not subtracted from t in the fall"), _FALL),
        *("strict", "floored"),
    ),
    *spelled(
        Mistake("fall_reversed", N_("the rate rises again after the warm-up"), _FALL),
        *("strict", "floored"),
    ),
    *spelled(
        Mistake("fall_missing", N_("the rate stays at η₀ after the warm-up"), _FALL),
        *("strict", "floored"),
    ),
    *spelled(
        rare("fall_subtracted", N_("the progress is subtracted from η₀ itself"), _FALL),
        *("strict", "floored"),
    ),
    rare("fall_over_warmup", N_("the fall is divided by warmup"), _FALL),
    rare("fall_negative", N_("the fall has the wrong sign"), _FALL),
    Mistake("fall_without_eta0", N_("η₀ is missing from the fall"), _FALL),
    *spelled(
        rare("fall_unbracketed", N_("the brackets around total − warmup are missing"), _FALL),
        "strict",
    ),
    rare("fall_cosine", N_("the fall follows a cosine"), _FALL),
]
