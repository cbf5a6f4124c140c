"""Mistakes in `inverse_time`."""

import math
import sys
from typing import Any

import numpy as np

from assignments.stochastic.private import schedule
from assignments.stochastic.private.mistake_styles import constant, rare, spelled, switches
from assignments.stochastic.private.schedule import STARTS_AT_ZERO, reordered
from grader.author import N_, Mistake, Slips, either


def family(slips: Slips, t: int, eta0: float, tau: float) -> Any:
    least = eta0 * constant(slips, "floored", 0.1)
    power = constant(slips, "other_power", 0.75)
    base = constant(slips, "other_base", 0.9)
    slips = switches(slips)
    if "recursive" in slips and t > 1000:
        raise RecursionError
    if t == 0 and "zero_apart" in slips:
        return eta0
    if t == 0 and not slips.isdisjoint({"zero_at_start", "limit"}):
        return 0.0
    if t == 0 and "zero_refused" in slips:
        raise ValueError("t must be positive")
    early = t <= tau if "inclusive" in slips else t < tau
    if ("held_until_tau" in slips and early) or ("only_at_multiples" in slips and t % tau):
        return eta0
    tau = either(
        slips,
        tau,
        tau_truncated=lambda: int(tau),
        tau_at_least_one=lambda: max(tau, 1),
        tau_plus_one=lambda: tau + 1,
        tau_minus_one=lambda: tau - 1,
        tau_doubled=lambda: 2 * tau,
        tau_halved=lambda: tau / 2,
        tau_squared=lambda: tau**2,
        tau_under_root=lambda: math.sqrt(tau),
        tau_missing=lambda: 1,
        tau_as_rate=lambda: 1 / tau,
        eta0_in_denominator=lambda: tau / eta0,
    )
    rate = _rate(slips, t, eta0, tau, _ratio(slips, t, tau))
    if "overflow" in slips and rate < eta0 / sys.float_info.max:
        raise OverflowError
    return either(
        slips,
        rate,
        other_power=lambda: eta0 * (rate / eta0) ** power,
        other_base=lambda: eta0 * base ** (t / tau),
        times_tau=lambda: rate * tau,
        floored=lambda: max(rate, least),
        cut_at_zero=lambda: max(eta0 * (1 - t / tau), 0),
        zero_after_tau=lambda: rate * early,
    )


def _ratio(slips: Slips, t: int, tau: float) -> Any:
    ratio = either(
        slips,
        t / tau,
        t_squared=lambda: t**2 / tau,
        t_under_root=lambda: math.sqrt(t) / tau,
        t_in_logarithm=lambda: math.log1p(t) / tau,
        ratio_inverted=lambda: tau / t,
        restarts=lambda: t % tau / tau,
        remainder=lambda: t % tau,
        delayed=lambda: max(t / tau - 1, 0),
        tau_added=lambda: t + tau,
        tau_subtracted=lambda: t - tau,
        tau_as_power=lambda: float(t) ** tau,
        tau_as_root=lambda: t ** (1 / tau),
    )
    return either(
        slips,
        ratio,
        staircase=lambda: math.floor(ratio),
        rounded_up=lambda: math.ceil(ratio),
        rounded_nearest=lambda: round(ratio),
        ratio_squared=lambda: ratio**2,
        ratio_under_root=lambda: math.sqrt(ratio),
        ratio_in_logarithm=lambda: math.log1p(ratio),
        stops_at_tau=lambda: min(ratio, 1),
    )


def _rate(slips: Slips, t: int, eta0: float, tau: float, ratio: float) -> Any:
    divisor = either(
        slips,
        1 + ratio,
        minus=lambda: 1 - ratio,
        one_missing=lambda: ratio + 1e-8 * ("guarded" in slips),
        two_for_one=lambda: 2 + ratio,
        eta0_for_one=lambda: eta0 + ratio,
        one_over_tau=lambda: 1 / tau + ratio,
        over_t=lambda: t,
        tau_for_one=lambda: tau + t,
        divided_in_turn=lambda: (1 + t) * tau,
    )
    return either(
        slips,
        eta0 / divisor if divisor else math.inf,
        root=lambda: eta0 / math.sqrt(divisor),
        squared=lambda: eta0 / divisor**2,
        power_t=lambda: eta0 * divisor**-t,
        power_tau=lambda: eta0 * divisor**-tau,
        logarithmic=lambda: eta0 / math.log(math.e - 1 + divisor),
        multiplied=lambda: eta0 * divisor,
        upside_down=lambda: divisor / eta0,
        eta0_divides=lambda: 1 / (eta0 * divisor),
        eta0_twice=lambda: eta0**2 / divisor,
        no_brackets=lambda: eta0 + ratio,
        subtracted=lambda: eta0 - ratio,
        whole_division=lambda: eta0 // divisor,
        constant=lambda: eta0,
        linear=lambda: eta0 * (1 - ratio),
        exponential=lambda: eta0 * math.exp(-ratio),
        halving=lambda: eta0 * 0.5**ratio,
        halved_once=lambda: eta0 / (1 + (t >= tau)),
        geometric=lambda: eta0 * (1 - 1 / tau if "shrinking" in slips else tau / (tau + 1)) ** t,
        compounded=lambda: eta0 / np.prod(1 + _past_ratios(slips, t, tau)),
        applied_to_previous=lambda: eta0 / (1 + max(t - 1, 0) / tau) / divisor,
    )


def _past_ratios(slips: Slips, t: int, tau: float) -> Any:
    steps = np.arange(1, t + 1)
    return steps // tau if "staircase" in slips else steps / tau


_TAU = N_("τ is a number of steps: t is divided by it as it is, so that the rate is half at t = τ.")
_SMOOTH = N_("The rate falls a little at every step, so t/τ keeps its fractional part.")
_LINE = N_("The divisor grows in a straight line with t: 1 at t = 0, 2 at t = τ, 3 at t = 2τ.")
_WHOLE = N_("η₀ is divided, once, by the whole sum of 1 and t/τ.")
_ENDLESS = N_("One formula holds for every t: the rate falls from the first step, and never stops.")
_TOO_FAST = N_(
    "These steps shrink so fast that their sum is finite, so the descent can freeze short of the "
    "minimum. Inverse time falls like 1/t."
)
_FROM_ETA0 = N_("Each rate comes straight from η₀ and t, not from the rate of the step before.")

_COMMON = [
    schedule.COUNTED_FROM_ONE,
    schedule.ZERO_AS_ONE,
    schedule.ETA0_MISSING,
    Mistake("staircase", N_("t/τ is rounded down, as by //, which makes a staircase"), _SMOOTH),
    Mistake(
        "tau_as_rate",
        N_("t is multiplied by τ, as if τ were a decay rate"),
        N_("Some texts multiply t by a decay rate k. Here τ is a number of steps, and k is 1/τ."),
    ),
    Mistake("tau_missing", N_("τ is left out"), _TAU),
    *spelled(Mistake("ratio_inverted", N_("t and τ are swapped"), _TAU), "zero_apart", "limit"),
    Mistake("ratio_squared", N_("t/τ is squared"), _LINE),
    Mistake("ratio_under_root", N_("t/τ is under a square root"), _LINE),
    Mistake("minus", N_("t/τ is subtracted from 1 in the divisor"), _LINE),
    *spelled(
        Mistake("one_missing", N_("the 1 is missing from the divisor"), _LINE),
        "zero_apart",
        "guarded",
    ),
    Mistake("one_over_tau", N_("a bracket divides all of 1 + t by τ"), _WHOLE),
    Mistake("tau_for_one", N_("the divisor is τ + t, so the rate is τ times too small"), _LINE),
    Mistake("no_brackets", N_("the brackets are missing, so t/τ is added to η₀"), _WHOLE),
    Mistake("multiplied", N_("η₀ is multiplied instead of divided, so the rate grows"), _WHOLE),
    Mistake("root", N_("the divisor is under a square root"), _LINE),
    Mistake("squared", N_("the divisor is squared, or applied twice"), _LINE),
    Mistake("linear", N_("the decay is linear"), _WHOLE),
    *spelled(Mistake("exponential", N_("the decay is exponential"), _TOO_FAST), "overflow"),
    *spelled(
        Mistake("halving", N_("the rate is halved again every τ steps"), _TOO_FAST),
        *("overflow", "staircase:overflow"),
    ),
    *spelled(
        Mistake(
            "compounded", N_("the decay is applied again at each step, and compounds"), _FROM_ETA0
        ),
        "recursive",
    ),
]


MISTAKES = [
    *_COMMON,
    rare(
        "constant",
        N_("the rate never changes"),
        N_("A constant step stays on its noise floor: the rate has to fall as t grows."),
    ),
    rare("zero_at_start", N_("the rate is 0 at t = 0"), STARTS_AT_ZERO),
    rare("zero_refused", N_("there is no rate at t = 0"), STARTS_AT_ZERO),
    rare("rounded_up", N_("t/τ is rounded up, which makes a staircase"), _SMOOTH),
    rare("rounded_nearest", N_("t/τ is rounded, which makes a staircase"), _SMOOTH),
    rare("only_at_multiples", N_("the decay applies only when t is a multiple of τ"), _SMOOTH),
    rare(
        "whole_division",
        N_("the rate is rounded down to a whole number, as by //"),
        N_("A learning rate is usually below 1, so this makes it 0: use a true division."),
    ),
    rare("tau_truncated", N_("τ is rounded down to a whole number"), _TAU),
    rare("tau_at_least_one", N_("a τ below 1 is replaced by 1"), _TAU),
    rare("tau_plus_one", N_("τ is one too high"), _TAU),
    rare("tau_minus_one", N_("τ is one too low"), _TAU),
    rare("tau_doubled", N_("t/τ is halved"), _TAU),
    rare("tau_halved", N_("t/τ is doubled"), _TAU),
    rare("tau_squared", N_("t is divided by τ twice"), _TAU),
    rare("tau_under_root", N_("τ is under a square root"), _TAU),
    rare("tau_added", N_("τ is added to t"), _TAU),
    rare("tau_subtracted", N_("τ is subtracted from t"), _TAU),
    rare("tau_as_power", N_("t is raised to the power τ"), _TAU),
    rare("tau_as_root", N_("t is raised to the power 1/τ"), _TAU),
    rare("power_tau", N_("the divisor is raised to the power τ"), _LINE),
    *spelled(rare("power_t", N_("the divisor is raised to the power t"), _LINE), "overflow"),
    *spelled(rare("other_power", N_("the divisor is raised to a power"), _LINE), "0.6", "1.5"),
    *spelled(
        rare("other_base", N_("the decay is exponential"), _TOO_FAST), "0.1", "0.95", "0.96", "0.99"
    ),
    rare("times_tau", N_("the rate is multiplied by τ"), _WHOLE),
    rare("remainder", N_("the remainder of t/τ is taken, not the quotient"), _TAU),
    rare("t_squared", N_("t is squared"), _LINE),
    rare("t_under_root", N_("t is under a square root"), _LINE),
    rare("t_in_logarithm", N_("t is inside a logarithm"), _LINE),
    rare("ratio_in_logarithm", N_("t/τ is inside a logarithm"), _LINE),
    rare("logarithmic", N_("the divisor is a logarithm"), _LINE),
    *spelled(rare("over_t", N_("the divisor is t alone, without τ or the 1"), _LINE), "zero_apart"),
    rare("two_for_one", N_("the divisor starts at 2"), _LINE),
    rare("eta0_for_one", N_("η₀ stands for the 1 in the divisor"), _LINE),
    rare("eta0_in_denominator", N_("η₀ multiplies t/τ in the divisor"), _LINE),
    rare("divided_in_turn", N_("η₀ is divided by 1 + t, and then by τ"), _WHOLE),
    rare("upside_down", N_("the fraction is upside down"), _WHOLE),
    rare("eta0_divides", N_("η₀ is in the divisor, not above it"), _WHOLE),
    rare("eta0_twice", N_("η₀ is applied twice"), _WHOLE),
    rare("subtracted", N_("t/τ is subtracted from η₀"), _WHOLE),
    rare("cut_at_zero", N_("the decay is linear, and reaches 0 at t = τ"), _WHOLE),
    rare("applied_to_previous", N_("the decay is applied to the previous rate"), _FROM_ETA0),
    *spelled(
        rare("geometric", N_("the rate shrinks by the same factor at every step"), _TOO_FAST),
        *("shrinking", "overflow"),
    ),
    rare("restarts", N_("the decay starts again every τ steps"), _ENDLESS),
    rare("delayed", N_("the decay starts only after τ steps"), _ENDLESS),
    *spelled(
        rare("held_until_tau", N_("the rate is held at η₀ until step τ"), _ENDLESS), "inclusive"
    ),
    rare("halved_once", N_("the rate is halved once, at step τ"), _ENDLESS),
    rare("stops_at_tau", N_("the decay stops at step τ, at half of η₀"), _ENDLESS),
    *spelled(rare("zero_after_tau", N_("the rate is 0 after step τ"), _ENDLESS), "inclusive"),
    *spelled(
        rare("floored", N_("the rate stops falling at a fixed share of η₀"), _ENDLESS),
        *("0.05", "0.01", "0.001", "0.0001"),
    ),
    reordered("eta0_and_tau_swapped", 0, 2, 1),
    reordered("t_and_eta0_swapped", 1, 0, 2),
    reordered("t_last", 2, 0, 1),
    reordered("t_second_tau_first", 1, 2, 0),
]
