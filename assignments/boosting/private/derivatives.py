"""Mistakes in `grad_hess`."""

import math
from typing import Any

import numpy as np
from scipy.special import expit

from assignments.boosting.private.leaf_mistakes import HESSIAN
from grader.author import N_, Array, Mistake, Slips, either


def family(slips: Slips, y: Array, score: Array) -> Any:
    p = either(
        slips,
        expit(score),
        no_sigmoid=lambda: score,
        sigmoid_mirrored=lambda: expit(-score),
        sigmoid_twice=lambda: expit(expit(score)),
        sigmoid_bracket=lambda: 1 + np.exp(-score),
        sigmoid_minus=lambda: 1 / (1 - np.exp(-score)),
        sigmoid_of_size=lambda: expit(np.abs(score)),
        score_doubled=lambda: expit(2 * score),
        sigmoid_overflows=lambda: np.exp(score) / (1 + np.exp(score)),
        exponential_raises=lambda: np.array([1 / (1 + math.exp(-one)) for one in score]),
        clipped_hundredth=lambda: expit(score).clip(0.01, 0.99),
        clipped_thousandth=lambda: expit(score).clip(0.001, 0.999),
        score_clipped=lambda: expit(score.clip(-10, 10)),
    )
    g = either(
        slips,
        p - y,
        residual=lambda: y - p,
        score_in_gradient=lambda: score - y,
        gradient_in_p=lambda: (p - y) / (p * (1 - p)),
        chain_rule_again=lambda: (p - y) * p * (1 - p),
        gradient_doubled=lambda: 2 * (p - y),
        absolute_gradient=lambda: np.abs(p - y),
        hard_predictions=lambda: (p > 0.5) - y,
        label_missing=lambda: p,
    )
    h = either(
        slips,
        p * (1 - p),
        hessian_is_one=lambda: np.ones_like(p),
        hessian_is_p=lambda: p,
        hessian_is_complement=lambda: 1 - p,
        hessian_p_squared=lambda: p * p,
        hessian_plus=lambda: p * (1 + p),
        hessian_negated=lambda: p * (p - 1),
        hessian_doubled=lambda: 2 * p * (1 - p),
        hessian_zero=lambda: 0 * p,
        hessian_label_first=lambda: y * (1 - p),
        hessian_label_second=lambda: p * (1 - y),
        hessian_of_gradient=lambda: g * (1 - g),
        hessian_squared_residual=lambda: g * g,
        score_in_hessian=lambda: score * (1 - score),
        hessian_overflows=lambda: np.exp(-score) / (1 + np.exp(-score)) ** 2,
    )
    if "averaged" in slips:
        g, h = g / len(y), h / len(y)
    g = g / len(y) if "gradient_averaged" in slips else g
    return (h, g) if "returned_swapped" in slips else (g, h)


_SIGMOID = N_("The probability is the sigmoid of the score: it rises from 0 to 1, with ½ at 0.")
_GRADIENT = N_("With respect to the score, the log-loss has the plain derivative p − y.")
_OVERFLOW = N_(
    "For a very large score the exponential is infinite, and infinity over infinity is NaN. "
    "Keep the exponential in the denominator only."
)
_NO_CLIP = N_("Nothing here divides by p or takes its logarithm, so it needs no such limit.")
_PER_ROW = N_("Each row keeps its own derivatives: they are summed later, leaf by leaf.")
_CLIPPED = N_("p is kept at least {name} away from 0 and 1")

MISTAKES = [
    Mistake(
        "residual",
        N_("g is the residual y − p"),
        N_(
            "Friedman's paper and scikit-learn fit their trees to this negative gradient. "
            "We follow XGBoost, whose g is the gradient itself."
        ),
        convention=True,
    ),
    Mistake("no_sigmoid", N_("the score is used as a probability"), _SIGMOID),
    Mistake("sigmoid_mirrored", N_("the sigmoid's exponent has the wrong sign"), _SIGMOID),
    Mistake("sigmoid_twice", N_("the sigmoid is applied twice"), _SIGMOID, rare=True),
    Mistake("sigmoid_bracket", N_("the sigmoid's division is lost"), _SIGMOID, rare=True),
    Mistake("sigmoid_minus", N_("the sigmoid subtracts its exponential"), _SIGMOID, rare=True),
    Mistake("sigmoid_of_size", N_("the score loses its sign"), _SIGMOID, rare=True),
    Mistake("score_doubled", N_("the score is doubled in the sigmoid"), _SIGMOID, rare=True),
    Mistake("sigmoid_overflows", N_("the sigmoid overflows"), _OVERFLOW),
    Mistake("hessian_overflows", N_("the Hessian overflows"), _OVERFLOW, rare=True),
    Mistake(
        "exponential_raises",
        N_("a very large score stops the computation"),
        N_("`math.exp` raises an error where `np.exp` gives infinity, whose inverse is simply 0."),
        rare=True,
    ),
    Mistake("clipped_hundredth", _CLIPPED, _NO_CLIP, subject="0.01", rare=True),
    Mistake("clipped_thousandth", _CLIPPED, _NO_CLIP, subject="0.001", rare=True),
    Mistake("score_clipped", N_("the score is clipped at ±10"), _NO_CLIP, rare=True),
    Mistake("score_in_gradient", N_("the score stands for p in the gradient"), _GRADIENT),
    Mistake("gradient_in_p", N_("each gradient is divided by p(1 − p)"), _GRADIENT),
    Mistake("chain_rule_again", N_("each gradient is multiplied by p(1 − p)"), _GRADIENT),
    Mistake("gradient_doubled", N_("the gradient is doubled"), _GRADIENT),
    Mistake("absolute_gradient", N_("the gradient loses its sign"), _GRADIENT, rare=True),
    Mistake("hard_predictions", N_("p is rounded to 0 or 1 in the gradient"), _GRADIENT, rare=True),
    Mistake("label_missing", N_("y is missing from the gradient"), _GRADIENT, rare=True),
    Mistake("hessian_is_one", N_("the Hessian is 1, as for a squared error"), HESSIAN),
    Mistake("hessian_is_p", N_("the Hessian is p alone"), HESSIAN),
    Mistake("hessian_is_complement", N_("the Hessian is 1 − p alone"), HESSIAN),
    Mistake("hessian_p_squared", N_("the Hessian is p²"), HESSIAN),
    Mistake("hessian_plus", N_("the Hessian is p(1 + p)"), HESSIAN),
    Mistake("hessian_negated", N_("the Hessian has the wrong sign"), HESSIAN),
    Mistake("hessian_doubled", N_("the Hessian is doubled"), HESSIAN),
    Mistake("hessian_zero", N_("the Hessian is zero, as y(1 − y) or p·1 − p is"), HESSIAN),
    Mistake("hessian_label_first", N_("the Hessian is y(1 − p)"), HESSIAN),
    Mistake("hessian_label_second", N_("the Hessian is p(1 − y)"), HESSIAN),
    Mistake("hessian_of_gradient", N_("g stands for p in the Hessian"), HESSIAN),
    Mistake("hessian_squared_residual", N_("the Hessian is the squared gradient"), HESSIAN),
    Mistake("score_in_hessian", N_("the score stands for p in the Hessian"), HESSIAN),
    Mistake("averaged", N_("g and h are divided by the number of rows"), _PER_ROW),
    Mistake("gradient_averaged", N_("g is divided by the number of rows"), _PER_ROW),
    Mistake(
        "returned_swapped",
        N_("the two results are in the wrong order"),
        N_("The gradient comes first, and the Hessian second."),
    ),
]
