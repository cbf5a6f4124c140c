"""Mistakes in `blend`."""

from typing import Any

import numpy as np

from assignments.validation.private.brier import log_losses
from grader.author import N_, Array, Mistake, Slips, either

_GRIDS = {
    **{f"grid_{n}": np.linspace(0, 1, n) for n in (10, 11, 20, 21, 50, 51, 100, 101, 201, 1000)},
    "grid_1001": np.linspace(0, 1, 1001),
    **{f"open_grid_{n}": np.arange(n) / n for n in (10, 100, 1000)},
}


def _vertex(slips: Slips, p_a: Array, p_b: Array, y: Array) -> Any:
    gap, miss_a, miss_b = p_a - p_b, p_a - y, p_b - y
    residual = either(slips, -miss_b, residual_of_a=lambda: -miss_a, labels_as_residual=lambda: y)
    above = either(
        slips,
        gap @ residual,
        sign_reversed=lambda: -gap @ residual,
        mean_over_sum=lambda: gap @ residual / len(y),
        sum_over_mean=lambda: gap @ residual * len(y),
        doubled=lambda: 2 * gap @ residual,
        halved=lambda: gap @ residual / 2,
        sums_multiplied=lambda: gap.sum() * residual.sum(),
    )
    below = either(
        slips,
        gap @ gap,
        norm_not_squared=lambda: np.sqrt(gap @ gap),
        gap_not_squared=gap.sum,
        gap_absolute=lambda: np.abs(gap).sum(),
        sum_squared=lambda: gap.sum() ** 2,
        residual_below=lambda: residual @ residual,
        no_denominator=lambda: 1,
    )
    loss_a, loss_b = miss_a @ miss_a, miss_b @ miss_b
    return either(
        slips,
        above / below,
        centred=lambda: np.cov(gap, residual)[0, 1] / np.var(gap, ddof=1),
        ratio_inverted=lambda: below / above,
        ratios_averaged=lambda: np.mean(residual / gap),
        means_matched=lambda: residual.sum() / gap.sum(),
        by_scores=lambda: loss_b / (loss_a + loss_b),
        by_own_score=lambda: loss_a / (loss_a + loss_b),
        better_model=lambda: float(loss_a < loss_b),
        worst_mix=lambda: float(loss_a > loss_b),
        by_log_loss=lambda: _lowest_log_loss(p_a, p_b, y),
    )


def _lowest_log_loss(p_a: Array, p_b: Array, y: Array) -> Any:
    from scipy.optimize import minimize_scalar

    def loss(w: float) -> float:
        return float(log_losses(y, w * p_a + (1 - w) * p_b).mean())

    return minimize_scalar(loss, bounds=(0, 1)).x


def family(slips: Slips, p_a: Array, p_b: Array, y: Array) -> Any:
    same = either(
        slips,
        (p_a == p_b).all(),
        equal_models_unhandled=lambda: False,
        one_equal_row=lambda: (p_a == p_b).any(),
        equal_means=lambda: p_a.sum() == p_b.sum(),
    )
    if same:
        return 0.5
    w = _vertex(slips, p_a, p_b, y)
    for name in slips.intersection(_GRIDS):
        w = _GRIDS[name][np.abs(_GRIDS[name] - w).argmin()]
    w = either(
        slips,
        np.clip(w, 0, 1),
        not_clipped=lambda: w,
        no_floor=lambda: np.minimum(w, 1),
        no_ceiling=lambda: np.maximum(w, 0),
        clipped_at_minus_one=lambda: np.clip(w, -1, 1),
        absolute=lambda: np.minimum(abs(w), 1),
        half_when_outside=lambda: w if 0 <= w <= 1 else 0.5,
        farther_end=lambda: w if 0 <= w <= 1 else float(w < 0),
    )
    return either(
        slips,
        w,
        always_0=lambda: 0,
        always_1=lambda: 1,
        always_half=lambda: 0.5,
        weight_of_b=lambda: 1 - w,
        score_returned=lambda: np.mean((w * p_a + (1 - w) * p_b - y) ** 2),
    )


_DERIVE = N_("Expand the Brier score of the mix as a parabola in w, and find its lowest point.")
_TOGETHER = N_("The best mix depends on where the two models err together, row by row.")
_ENDS = N_("Outside [0, 1] the parabola only rises as you move away, so the nearer end is best.")
_EQUAL = N_("The parabola is flat only when the two models agree on every row. Any w will then do.")
_RESULT = N_("The result is w, the weight of p_a.")
_BY_SCORES = N_("the weight comes from the two separate scores")
_GAP = N_("the gaps in the denominator are not squared")

MISTAKES = [
    Mistake("weight_of_b", N_("this is the weight of p_b"), _RESULT),
    Mistake("score_returned", N_("the score is returned in place of w"), _RESULT),
    *(
        Mistake(
            f"always_{value}",
            N_("w is the same whatever the inputs"),
            N_("Print w before it is clipped, and check the formula and the order of the bounds."),
            rare=True,
        )
        for value in (0, 1, "half")
    ),
    Mistake("residual_of_a", N_("the residual is that of p_a, not of p_b"), _DERIVE),
    Mistake("labels_as_residual", N_("p_b is not subtracted from y"), _DERIVE),
    Mistake("sign_reversed", N_("w has the wrong sign before it is clipped"), _DERIVE),
    Mistake("mean_over_sum", N_("a mean is divided by a sum"), _DERIVE),
    Mistake("sum_over_mean", N_("a sum is divided by a mean"), _DERIVE),
    Mistake("doubled", N_("w is twice too large"), _DERIVE),
    Mistake("halved", N_("w is twice too small"), _DERIVE),
    Mistake("sums_multiplied", N_("a product of sums replaces a sum of products"), _TOGETHER),
    Mistake("norm_not_squared", N_("the norm in the denominator is not squared"), _DERIVE),
    Mistake("gap_not_squared", _GAP, _DERIVE),
    Mistake("gap_absolute", _GAP, _DERIVE, rare=True),
    Mistake("sum_squared", N_("the gaps are summed before they are squared"), _DERIVE),
    Mistake("residual_below", N_("the denominator holds the residuals"), _DERIVE, rare=True),
    Mistake("no_denominator", N_("the denominator is missing"), _DERIVE, rare=True),
    Mistake("centred", N_("the means are removed, as in a fit with an intercept"), _DERIVE),
    Mistake("ratio_inverted", N_("the ratio is upside down"), _DERIVE),
    Mistake("ratios_averaged", N_("each row's own best weight is averaged"), _DERIVE),
    Mistake("means_matched", N_("w only matches the mean label"), _TOGETHER),
    Mistake("by_scores", _BY_SCORES, _TOGETHER, rare=True),
    Mistake("by_own_score", _BY_SCORES, _TOGETHER, rare=True),
    Mistake("better_model", N_("the better model takes all the weight"), _TOGETHER, rare=True),
    Mistake("worst_mix", N_("this w has the highest score"), _DERIVE, rare=True),
    Mistake("by_log_loss", N_("this w has the lowest log-loss"), _DERIVE, rare=True),
    Mistake("not_clipped", N_("w may leave [0, 1]"), _ENDS),
    Mistake("no_floor", N_("w may fall below 0"), _ENDS),
    Mistake("no_ceiling", N_("w may exceed 1"), _ENDS),
    Mistake("clipped_at_minus_one", N_("w is clipped at −1, not at 0"), _ENDS, rare=True),
    Mistake("absolute", N_("a negative w is made positive"), _ENDS),
    Mistake("half_when_outside", N_("a w outside [0, 1] becomes 0.5"), _ENDS),
    Mistake("farther_end", N_("a w outside [0, 1] goes to the wrong end"), _ENDS, rare=True),
    Mistake("equal_models_unhandled", N_("equal models give no valid weight"), _EQUAL),
    Mistake("one_equal_row", N_("one equal row is taken for equal models"), _EQUAL, rare=True),
    Mistake("equal_means", N_("equal means are taken for equal models"), _EQUAL, rare=True),
    *(
        Mistake(
            name,
            N_("w is rounded, or picked from a grid"),
            N_("A parabola's lowest point has a formula, which is both exact and quicker."),
            rare=True,
        )
        for name in _GRIDS
    ),
]
