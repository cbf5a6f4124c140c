"""Mistakes in `step_decay`."""

import math
from typing import Any

from assignments.stochastic.private import schedule
from assignments.stochastic.private.mistake_styles import rare
from grader.author import N_, Mistake, Slips, either


def family(slips: Slips, t: int, eta0: float, every: int, gamma: float) -> Any:
    drops = either(
        slips,
        t // every,
        smooth=lambda: t / every,
        rounded_up=lambda: math.ceil(t / every),
        rounded_nearest=lambda: round(t / every),
        remainder=lambda: t % every,
        every_missing=lambda: t,
        ratio_inverted=lambda: every // t,
        steps_for_drops=lambda: t // every * every,
        one_drop_more=lambda: t // every + 1,
        one_drop_less=lambda: t // every - 1,
        single_drop=lambda: min(t // every, 1),
        only_at_multiples=lambda: t > 0 and t % every == 0,
        only_at_multiples_and_zero=lambda: t % every == 0,
        only_at_multiples_with_power=lambda: 0 if t % every else t // every,
        compounded=lambda: sum(step // every for step in range(t + 1)),
    )
    gamma = either(slips, gamma, gamma_as_cut=lambda: 1 - gamma, gamma_divides=lambda: 1 / gamma)
    return either(
        slips,
        eta0 * gamma**drops,
        times_for_power=lambda: eta0 * gamma * drops,
        power_swapped=lambda: eta0 * drops**gamma,
        eta0_in_power=lambda: (eta0 * gamma) ** drops,
        power_first=lambda: eta0 * gamma**t // every,
        power_first_true_division=lambda: eta0 * gamma**t / every,
        subtracted=lambda: eta0 - gamma * drops,
        linear=lambda: eta0 * (1 - gamma * drops),
        inverse_time=lambda: eta0 / (1 + gamma * drops),
        exponential=lambda: eta0 * math.exp(-gamma * drops),
        constant=lambda: eta0,
    )


_DROPS = N_("The exponent counts the whole periods that are over: 0 until t reaches `every`.")
_STAYS = N_("The drops add up: there is one per period, and the rate stays down afterwards.")
_GAMMA = N_("Each drop multiplies the rate by γ, so γ alone is raised to the number of drops.")
_BRACKETS = N_("** binds more tightly than a division: the exponent needs its brackets.")
_MOMENTARY = N_("the rate drops only at the multiples of the period, then comes back")

MISTAKES = [
    schedule.COUNTED_FROM_ONE,
    schedule.ETA0_MISSING,
    schedule.reordered("every_and_gamma_swapped", 0, 1, 3, 2),
    Mistake(
        "smooth",
        N_("the exponent is not rounded down, so the decay is smooth"),
        N_(
            "Keras's ExponentialDecay does so by default. torch's StepLR holds the rate between "
            "two drops."
        ),
        convention=True,
    ),
    Mistake("rounded_up", N_("the number of drops is rounded up"), _DROPS),
    Mistake("rounded_nearest", N_("the number of drops is rounded to the nearest"), _DROPS),
    Mistake("remainder", N_("the exponent is the remainder, not the quotient"), _DROPS),
    Mistake("every_missing", N_("the rate drops at every step"), _DROPS),
    Mistake("one_drop_more", N_("there is one drop too many"), _DROPS),
    rare("one_drop_less", N_("there is one drop too few"), _DROPS),
    rare("ratio_inverted", N_("the period is divided by t"), _DROPS),
    rare("steps_for_drops", N_("the exponent counts steps, not periods"), _DROPS),
    Mistake("single_drop", N_("the rate drops only once"), _STAYS),
    rare("only_at_multiples", _MOMENTARY, _STAYS),
    rare("only_at_multiples_and_zero", _MOMENTARY, _STAYS),
    rare("only_at_multiples_with_power", _MOMENTARY, _STAYS),
    rare("compounded", N_("the decay is applied again at each step, and compounds"), _STAYS),
    rare("constant", N_("the rate never changes"), _STAYS),
    Mistake("gamma_as_cut", N_("the rate is multiplied by 1 − γ"), _GAMMA),
    Mistake("gamma_divides", N_("the rate is divided by γ"), _GAMMA),
    Mistake("times_for_power", N_("γ is multiplied by the number of drops"), _GAMMA),
    Mistake("eta0_in_power", N_("η₀ is raised to the power too"), _GAMMA),
    rare("power_swapped", N_("the number of drops is raised to the power γ"), _GAMMA),
    rare("subtracted", N_("γ is subtracted at each drop"), _GAMMA),
    rare("linear", N_("each drop takes off the same amount"), _GAMMA),
    rare("inverse_time", N_("the drops follow an inverse-time decay"), _GAMMA),
    rare("exponential", N_("each drop multiplies the rate by exp(−γ)"), _GAMMA),
    rare("power_first", N_("the rate is always 0, as when // comes last"), _BRACKETS),
    rare("power_first_true_division", N_("the power is taken before t is divided"), _BRACKETS),
]
