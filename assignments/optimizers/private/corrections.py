"""Mistakes in Adam's bias correction."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def corrected(slips: Slips, m: Array, v: Array, b1: float, b2: float, eps: float, t: int) -> Any:
    b1, b2 = either(
        slips,
        (b1, b2),
        corrections_swapped=lambda: (b2, b1),
        b1_corrects_both=lambda: (b1, b1),
        b2_corrects_both=lambda: (b2, b2),
        correction_literals=lambda: (0.9, 0.999),
        b1_correction_literal=lambda: (0.9, b2),
        b2_correction_literal=lambda: (b1, 0.999),
    )
    t1, t2 = either(
        slips,
        (t, t),
        t_frozen=lambda: (1, 1),
        t_frozen_for_m=lambda: (1, t),
        t_frozen_for_v=lambda: (t, 1),
        power_two=lambda: (t, 2),
        power_two_for_both=lambda: (2, 2),
        power_two_t=lambda: (t, 2 * t),
        t_per_tensor=lambda: (2 * t - 1, 2 * t - 1),
        t_per_average=lambda: (2 * t - 1, 2 * t),
        t_per_entry=lambda: (np.arange(1, m.size + 1).reshape(m.shape) + (t - 1) * m.size,) * 2,
        powers_squared=lambda: (2.0 ** min(t - 1, 60),) * 2,
        t_doubled=lambda: (2 * t, 2 * t),
        t_late_for_both=lambda: (max(t - 1, 1), max(t - 1, 1)),
    )
    c1, c2 = _divisor(slips, b1, t1), _divisor(slips, b2, t2)
    return either(
        slips,
        (m / c1, v / c2),
        no_correction=lambda: (m, v),
        eps_in_corrections=lambda: (m / (c1 + eps), v / (c2 + eps)),
        first_step_corrected=lambda: (m / c1, v / c2) if t == 1 else (m, v),
        only_m_corrected=lambda: (m / c1, v),
        only_v_corrected=lambda: (m, v / c2),
        correction_multiplies=lambda: (m * c1, v * c2),
        correction_outside_root=lambda: (m / c1, v / c2**2),
        correction_rooted=lambda: (m / c1, v / np.sqrt(c2)),
        correction_no_bracket=lambda: (m - b1**t, v - b2**t),
        folded_correction=lambda: (m / c1 * np.sqrt(c2), v),
        folded_without_root=lambda: (m / c1 * c2, v),
        folded_inverted=lambda: (m * c1 / np.sqrt(c2), v),
    )


def _divisor(slips: Slips, beta: float, t: int) -> Any:
    return either(
        slips,
        1 - beta**t,
        power_outside=lambda: (1 - beta) ** t,
        times_t=lambda: 1 - beta * t,
        complement_times_t=lambda: (1 - beta) * t,
        power_alone=lambda: beta**t,
        one_plus_power=lambda: 1 + beta**t,
        float32_correction=lambda: float(1 - np.float32(beta) ** t),
    )


_BIAS = N_(
    "Both averages start at zero, so they are too small at first: each must be divided by the "
    "total weight that it has gathered so far."
)
_OWN_BETA = N_("Each average is corrected with the beta that built it, as given in the call.")
_POWER = N_("The power is the step number t, so that the correction fades as the average fills.")
_DIVISOR = N_("After t steps the weights add up to 1 − βᵗ, where the power applies to β alone.")
_UNDER_ROOT = N_("v is corrected first, and the root is taken of the result.")

MISTAKES = [
    Mistake(
        "folded_correction",
        N_("the bias correction is folded into the learning rate, and ε is not rescaled"),
        N_(
            "Keras and a remark in the Adam paper do so. torch adds ε to the corrected root, so "
            "the two differ in early steps with tiny gradients."
        ),
        convention=True,
    ),
    Mistake("no_correction", N_("the bias correction is missing, or never used"), _BIAS),
    Mistake("only_m_corrected", N_("only m is bias-corrected, not v"), _BIAS),
    Mistake("only_v_corrected", N_("only v is bias-corrected, not m"), _BIAS),
    Mistake("correction_multiplies", N_("the bias correction multiplies, not divides"), _BIAS),
    Mistake("folded_inverted", N_("the folded bias correction is upside down"), _BIAS, rare=True),
    Mistake("corrections_swapped", N_("b1 and b2 are swapped in the bias correction"), _OWN_BETA),
    Mistake("b1_corrects_both", N_("v is bias-corrected with b1"), _OWN_BETA),
    Mistake("b2_corrects_both", N_("m is bias-corrected with b2"), _OWN_BETA, rare=True),
    Mistake(
        "correction_literals",
        N_("the bias correction has hard-coded betas"),
        _OWN_BETA,
    ),
    Mistake(
        "b1_correction_literal",
        N_("the correction of m has a hard-coded beta"),
        _OWN_BETA,
        rare=True,
    ),
    Mistake(
        "b2_correction_literal",
        N_("the correction of v has a hard-coded beta"),
        _OWN_BETA,
        rare=True,
    ),
    Mistake("first_step_corrected", N_("only step 1 is bias-corrected"), _BIAS, rare=True),
    Mistake("eps_in_corrections", N_("ε is added to the bias corrections"), _DIVISOR, rare=True),
    Mistake(
        "t_per_average", N_("the step counter advances for m, and again for v"), _POWER, rare=True
    ),
    Mistake("t_per_entry", N_("the step counter advances for each entry of p"), _POWER, rare=True),
    Mistake(
        "powers_squared", N_("the powers of the betas are squared at each step"), _POWER, rare=True
    ),
    Mistake("t_frozen", N_("the bias correction lacks the power t, or t stays at 1"), _POWER),
    Mistake("t_frozen_for_m", N_("the correction of m lacks the power t"), _POWER, rare=True),
    Mistake("t_frozen_for_v", N_("the correction of v lacks the power t"), _POWER, rare=True),
    Mistake("power_two", N_("the correction of v has the power 2, not t"), _POWER, rare=True),
    Mistake(
        "power_two_for_both", N_("both corrections have the power 2, not t"), _POWER, rare=True
    ),
    Mistake("power_two_t", N_("the correction of v has the power 2t"), _POWER, rare=True),
    Mistake("t_per_tensor", N_("the step counter advances twice per step"), _POWER, rare=True),
    Mistake("t_doubled", N_("the step counter is doubled"), _POWER, rare=True),
    Mistake("t_late_for_both", N_("the step counter lags by one after step 1"), _POWER, rare=True),
    Mistake("power_outside", N_("the bias correction is (1 − β)ᵗ"), _DIVISOR),
    Mistake("times_t", N_("β is multiplied by t, not raised to it"), _DIVISOR),
    Mistake("complement_times_t", N_("the bias correction is (1 − β)t"), _DIVISOR, rare=True),
    Mistake("power_alone", N_("the bias correction is βᵗ alone"), _DIVISOR, rare=True),
    Mistake("one_plus_power", N_("the bias correction is 1 + βᵗ"), _DIVISOR, rare=True),
    Mistake(
        "correction_no_bracket",
        N_("the bias correction has lost its brackets"),
        _DIVISOR,
        rare=True,
    ),
    Mistake("correction_outside_root", N_("v is corrected outside the square root"), _UNDER_ROOT),
    Mistake("correction_rooted", N_("the correction of v is rooted twice"), _UNDER_ROOT, rare=True),
    Mistake(
        "folded_without_root",
        N_("the folded correction of v lacks its root"),
        _UNDER_ROOT,
        rare=True,
    ),
    Mistake(
        "float32_correction",
        N_("the bias correction is computed in float32"),
        N_("1 − βᵗ is a small difference, which keeps few of its digits in float32: use float64."),
        rare=True,
    ),
]
