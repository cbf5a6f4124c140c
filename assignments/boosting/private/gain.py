"""Mistakes in `split_gain`. Most of them can be made inside `best_split` too."""

from typing import Any

import numpy as np

from grader.author import N_, Mistake, Slips, either


def family(
    slips: Slips,
    g_left: Any,
    h_left: Any,
    g_right: Any,
    h_right: Any,
    lam: float = 1.0,
    gamma: float = 0.0,
) -> Any:
    if "zero_lam_replaced" in slips:
        lam = lam or 1.0
    if "hessians_swapped" in slips:
        h_left, h_right = h_right, h_left
    G, H = g_left + g_right, h_left + h_right
    left, right = _score(slips, g_left, h_left, lam), _score(slips, g_right, h_right, lam)
    right = either(
        slips,
        right,
        left_hessian_twice=lambda: _score(slips, g_right, h_left, lam),
        left_gradient_twice=lambda: _score(slips, g_left, h_right, lam),
        left_twice=lambda: left,
        right_subtracted=lambda: -right,
    )
    parent = _score(slips, G, H, lam)
    parent = either(
        slips,
        parent,
        no_parent=lambda: 0,
        parent_added=lambda: -parent,
        parent_two_lams=lambda: _score(slips, G, H, 2 * lam),
        parent_without_lam=lambda: _score(slips, G, H, 0),
        parent_sum_of_squares=lambda: (g_left**2 + g_right**2) / (H + lam),
        parent_difference=lambda: _score(slips, g_left - g_right, H, lam),
        parent_bracket=lambda: (g_left + g_right**2) / (H + lam),
    )
    change = parent - left - right if "reversed" in slips else left + right - parent
    change = either(
        slips,
        change,
        bracket_never_negative=lambda: np.maximum(change, 0),
        bracket_absolute=lambda: abs(change),
    )
    half = 1 if "no_half" in slips else 0.5
    gain = either(
        slips,
        half * change - gamma,
        half_on_children=lambda: (left + right) / 2 - parent - gamma,
        half_on_left=lambda: left / 2 + right - parent - gamma,
        half_on_parent=lambda: left + right - parent / 2 - gamma,
        gamma_halved=lambda: half * (change - gamma),
        gamma_added=lambda: half * change + gamma,
        gamma_twice=lambda: half * change - 2 * gamma,
    )
    return either(
        slips, gain, never_negative=lambda: np.maximum(gain, 0), absolute_value=lambda: abs(gain)
    )


def _score(slips: Slips, G: Any, H: Any, lam: float) -> Any:
    top = either(
        slips, G * G, not_squared=lambda: G, size_not_square=lambda: abs(G), times_two=lambda: 2 * G
    )
    return either(
        slips,
        top / (H + lam),
        lam_outside=lambda: top / H + lam,
        lam_subtracted=lambda: np.divide(top, H - lam),
        lam_multiplies=lambda: np.divide(top, H * lam),
        value_squared=lambda: top / (H + lam) ** 2,
        hessian_squared=lambda: top / (H * H + lam),
    )


_CHANGE = N_("The gain is what the two sides score together, less what the uncut leaf scored.")
_PARENT = N_("The parent is one leaf like any other: its G and H are the totals, and it has one λ.")
_SCORE = N_("A leaf scores the square of its own G, divided by its own H + λ.")
_HALF = N_("The ½ applies to all three scores, and to nothing else.")
_GAMMA = N_("A cut adds one leaf, so γ is taken away once, after the ½.")
_NEGATIVE = N_("A negative gain tells the caller that the cut is not worth making.")

SHARED = [
    Mistake(
        "no_half",
        N_("the ½ is left out"),
        N_(
            "The XGBoost library reports its gains so. We follow its paper, where the gain is "
            "the fall in the loss itself."
        ),
        convention=True,
    ),
    Mistake("no_parent", N_("the parent's score is not subtracted"), _CHANGE),
    Mistake("parent_added", N_("the parent's score is added"), _CHANGE, rare=True),
    Mistake("parent_two_lams", N_("the parent gets λ twice"), _PARENT),
    Mistake("parent_without_lam", N_("the parent gets no λ"), _PARENT),
    Mistake("parent_sum_of_squares", N_("the parent's G² is G_L² + G_R²"), _PARENT),
    Mistake("not_squared", N_("G is not squared"), _SCORE),
    Mistake("value_squared", N_("the whole fraction is squared"), _SCORE, rare=True),
    Mistake("lam_outside", N_("λ is added after the division"), _SCORE),
    Mistake("half_on_children", N_("the ½ misses the parent's score"), _HALF, rare=True),
    Mistake("half_on_left", N_("the ½ applies to the left score only"), _HALF, rare=True),
    Mistake("reversed", N_("the sign is reversed"), _CHANGE),
    Mistake(
        "zero_lam_replaced",
        N_("λ = 0 is replaced by 1"),
        N_("Zero is a valid value, which `or` and `if not` take for a missing one."),
        rare=True,
    ),
]

MISTAKES = [
    *SHARED,
    Mistake("parent_difference", N_("the parent's G is G_L − G_R"), _PARENT),
    Mistake("parent_bracket", N_("only G_R is squared in the parent's score"), _PARENT, rare=True),
    Mistake("right_subtracted", N_("the right score is subtracted"), _CHANGE, rare=True),
    Mistake("size_not_square", N_("|G| stands for G²"), _SCORE),
    Mistake("times_two", N_("G is doubled, not squared"), _SCORE, rare=True),
    Mistake("hessian_squared", N_("H is squared"), _SCORE),
    Mistake("hessians_swapped", N_("each G is divided by the other side's H"), _SCORE),
    Mistake("left_hessian_twice", N_("the right score uses H_L"), _SCORE),
    Mistake("left_gradient_twice", N_("the right score uses G_L"), _SCORE),
    Mistake("left_twice", N_("the left score is counted twice"), _CHANGE, rare=True),
    Mistake("lam_subtracted", N_("λ is subtracted from H"), _SCORE),
    Mistake("lam_multiplies", N_("H is multiplied by λ"), _SCORE, rare=True),
    Mistake("half_on_parent", N_("the ½ applies to the parent's score only"), _HALF, rare=True),
    Mistake("gamma_halved", N_("γ is halved too"), _GAMMA),
    Mistake("gamma_added", N_("γ is added"), _GAMMA),
    Mistake("gamma_twice", N_("γ is taken away twice"), _GAMMA),
    Mistake("never_negative", N_("negative values are replaced by 0"), _NEGATIVE),
    Mistake("bracket_never_negative", N_("a negative bracket is replaced by 0"), _NEGATIVE),
    Mistake("bracket_absolute", N_("the bracket loses its sign"), _NEGATIVE, rare=True),
    Mistake("absolute_value", N_("the gain loses its sign"), _NEGATIVE, rare=True),
]
