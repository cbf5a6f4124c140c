"""Mistakes in `adam`."""

from typing import Any

import numpy as np

from assignments.optimizers.private import averages, corrections, scaling
from assignments.optimizers.private.sgd import UPDATE_MISTAKES, ZERO_GRADIENT_SKIPPED, update
from grader.author import N_, Array, Mistake, Slips, either


def family(
    slips: Slips, g: Array, p: Array, eta: float, state: Any, t: int, **options: float
) -> Any:
    towards, state = direction(slips, g, p, eta, state, t, **options)
    return update(slips, p, eta, towards, t), state


def direction(
    slips: Slips,
    g: Array,
    p: Array,
    eta: float,
    state: Any,
    t: int,
    b1: float = 0.9,
    b2: float = 0.999,
    eps: float = 1e-8,
) -> Any:
    b1, b2 = either(
        slips,
        (b1, b2),
        betas_swapped=lambda: (b2, b1),
        b1_for_both=lambda: (b1, b1),
        b2_for_both=lambda: (b2, b2),
    )
    of_m, of_v = averages.about("m", slips), averages.about("v", slips)
    square = averages.squared(of_v, g, b2)
    old_m, old_v, peak = state or (averages.start(of_m, p, g), averages.start(of_v, p, square), 0)
    m, v = _moments(slips, g, p, square, old_m, old_v, b1, b2, eta, t)
    v = v + eps if "eps_stored" in slips else v
    peak = np.maximum(peak, v) if "amsgrad" in slips else v
    m_hat, v_hat = corrections.corrected(
        slips, old_m if "stale" in of_m else m, old_v if "stale" in of_v else peak, b1, b2, eps, t
    )
    top, squares = either(
        slips,
        (m_hat, v_hat),
        eta_in_moment=lambda: (m_hat / eta, v_hat),
        g_on_top=lambda: (g, v_hat),
        nadam=lambda: (b1 * m_hat + (1 - b1) * g / (1 - b1**t), v_hat),
        moments_swapped=lambda: (v_hat, m_hat),
        root_of_m=lambda: (m_hat, m_hat),
        root_of_b1=lambda: (m_hat, b1),
        root_of_b2=lambda: (m_hat, b2),
    )
    kept = either(
        slips,
        (averages.stored(of_m, old_m, m, g, t), averages.stored(of_v, old_v, v, square, t)),
        corrected_stored=lambda: (m_hat, v_hat),
        corrected_m_stored=lambda: (m_hat, v),
        corrected_v_stored=lambda: (m, v_hat),
        state_order=lambda: (v, m),
    )
    return scaling.scaled(slips, top, squares, 0 if "eps_stored" in slips else eps, eta, t), (
        *kept,
        peak,
    )


def _moments(
    slips: Slips,
    g: Array,
    p: Array,
    square: Array,
    old_m: Array,
    old_v: Array,
    b1: float,
    b2: float,
    eta: float,
    t: int,
) -> Any:
    m = averages.averaged(averages.about("m", slips), old_m, g, b1, 0.9, eta, t)
    v = averages.averaged(averages.about("v", slips), old_v, square, b2, 0.999, eta, t)
    return either(
        slips,
        (m, v),
        built_on_old_m=lambda: (m, b2 * old_m + (1 - b2) * square),
        built_on_new_m=lambda: (m, b2 * m + (1 - b2) * square),
        one_array=lambda: (b2 * m + (1 - b2) * square,) * 2,
        square_of_m=lambda: (m, b2 * old_v + (1 - b2) * m * m),
        square_of_p=lambda: (m, b2 * old_v + (1 - b2) * p * p),
        square_of_surprise=lambda: (m, b2 * old_v + (1 - b2) * (g - m) ** 2),
        eta_in_moment=lambda: (b1 * old_m + (1 - b1) * eta * g, v),
        square_in_m=lambda: (b1 * old_m + (1 - b1) * square, v),
        b1_averages_v=lambda: (m, b1 * old_v + (1 - b1) * square),
        b1_weights_square=lambda: (m, b2 * old_v + (1 - b1) * square),
        b1_decays_v=lambda: (m, b1 * old_v + (1 - b2) * square),
        b2_averages_m=lambda: (b2 * old_m + (1 - b2) * g, v),
        b2_weights_gradient=lambda: (b1 * old_m + (1 - b2) * g, v),
    )


_BETAS = N_("b1 belongs to m, the average of g, and b2 to v, the average of g².")
_SEPARATE = N_("m and v are two separate averages: v is built from the old v and from g² alone.")
_FRACTION = N_("The step is the corrected m, divided by the root of the corrected v.")
_RAW = N_("The correction then applies again at every later step: store the uncorrected averages.")

MISTAKES = [
    *UPDATE_MISTAKES,
    ZERO_GRADIENT_SKIPPED,
    *averages.mistakes("m", squares=False, more=(averages.PARTLY_LITERAL,)),
    *averages.mistakes("v", squares=True, more=(averages.PARTLY_LITERAL,)),
    *corrections.MISTAKES,
    *scaling.MISTAKES,
    Mistake(
        "eps_in_root",
        N_("ε is inside the square root"),
        N_(
            "√(v̂ + ε) and √v̂ + ε agree for large gradients, so you may still reach the minimum, "
            "but with tiny gradients your steps are far too short."
        ),
    ),
    Mistake(
        "eta_in_moment",
        N_("η is inside the average m"),
        N_("Old learning rates then linger in m: η multiplies the finished step."),
        rare=True,
    ),
    Mistake("betas_swapped", N_("b1 and b2 are swapped"), _BETAS),
    Mistake("b1_for_both", N_("b1 is used in place of b2"), _BETAS),
    Mistake("b2_for_both", N_("b2 is used in place of b1"), _BETAS, rare=True),
    Mistake("b1_averages_v", N_("v is averaged with b1"), _BETAS),
    Mistake("b1_weights_square", N_("g² is weighted by 1 − b1"), _BETAS),
    Mistake("b1_decays_v", N_("the old v is multiplied by b1"), _BETAS, rare=True),
    Mistake("b2_averages_m", N_("m is averaged with b2"), _BETAS, rare=True),
    Mistake("b2_weights_gradient", N_("g is weighted by 1 − b2"), _BETAS, rare=True),
    Mistake("built_on_old_m", N_("v is built on the old m, not the old v"), _SEPARATE, rare=True),
    Mistake("built_on_new_m", N_("v is built on the new m, not the old v"), _SEPARATE, rare=True),
    Mistake("one_array", N_("m and v are one array, updated in place"), _SEPARATE, rare=True),
    Mistake("square_in_m", N_("m averages g², not g"), _BETAS, rare=True),
    Mistake("square_of_m", N_("v averages m², not g²"), _SEPARATE),
    Mistake("square_of_p", N_("v averages p², not g²"), _SEPARATE, rare=True),
    Mistake("square_of_surprise", N_("v averages (g − m)², not g²"), _SEPARATE, rare=True),
    Mistake("g_on_top", N_("the raw gradient is in the numerator, not m"), _FRACTION),
    Mistake("nadam", N_("the numerator looks ahead, as in NAdam"), _FRACTION, rare=True),
    Mistake("amsgrad", N_("the largest v so far is used, as in AMSGrad"), _FRACTION, rare=True),
    Mistake("moments_swapped", N_("m and v are swapped in the step"), _FRACTION, rare=True),
    Mistake("root_of_m", N_("m is under the root, not v"), _FRACTION, rare=True),
    Mistake("root_of_b1", N_("b1 is under the root, not v"), _FRACTION, rare=True),
    Mistake("root_of_b2", N_("b2 is under the root, not v"), _FRACTION, rare=True),
    Mistake("corrected_stored", N_("the bias-corrected averages are stored"), _RAW),
    Mistake("corrected_m_stored", N_("the bias-corrected m is stored"), _RAW, rare=True),
    Mistake("corrected_v_stored", N_("the bias-corrected v is stored"), _RAW, rare=True),
    Mistake(
        "state_order",
        N_("m and v change places in the state"),
        N_("Read them back in the order in which you stored them."),
        rare=True,
    ),
]
