"""Mistakes in dividing by the root of an average, as RMSprop and Adam do."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def scaled(slips: Slips, top: Array, squares: Array, eps: float, eta: float, t: int) -> Any:
    root = either(
        slips,
        np.sqrt(squares),
        no_root=lambda: squares,
        root_halved=lambda: squares / 2,
        root_squared=lambda: squares**2,
        root_twice=lambda: np.sqrt(np.sqrt(squares)),
        root_of_norm=lambda: np.linalg.norm(squares),
    )
    eps = either(slips, eps, t_for_eps=lambda: t, eta_for_eps=lambda: eta)
    return either(
        slips,
        top / (root + eps),
        eps_in_root=lambda: top / np.sqrt(root**2 + eps),
        eps_squared_in_root=lambda: top / np.sqrt(root**2 + eps**2),
        eps_twice=lambda: top / (np.sqrt(root**2 + eps) + eps),
        no_eps=lambda: top / root,
        eps_as_floor=lambda: top / np.maximum(root, eps),
        eps_as_inner_floor=lambda: top / np.sqrt(np.maximum(root**2, eps)),
        eps_if_zero=lambda: top / np.where(root == 0, eps, root),
        eps_subtracted=lambda: top / (root - eps),
        eps_multiplied=lambda: top / (root * eps),
        eps_after_division=lambda: top / root + eps,
        eps_added_to_step=lambda: top / root + eps / eta,
        eps_added_to_p=lambda: top / root - eps / eta,
        eps_on_top=lambda: (top + eps) / root,
        root_multiplies=lambda: top * (root + eps),
        not_scaled=lambda: top,
        ratio_inverted=lambda: (root + eps) / top,
    )


_ROOT = N_(
    "Dividing by the root of the mean square gives each entry a step of about η, whatever the "
    "size of its gradient."
)
_EPS = N_("ε is added once, to the root, inside the denominator: it is there to avoid 0/0.")
_BRACKETS = N_("Without brackets around the whole denominator, ε no longer prevents 0/0.")
PILES_UP = N_("It then piles up from step to step: add it to the root only.")

MISTAKES = [
    Mistake("eps_stored", N_("ε is added to the stored average"), PILES_UP, rare=True),
    Mistake("no_root", N_("the square root is missing"), _ROOT),
    Mistake("root_halved", N_("the average is halved, as by ** 1/2, not rooted"), _ROOT, rare=True),
    Mistake("root_squared", N_("the average is squared, not rooted"), _ROOT, rare=True),
    Mistake("root_twice", N_("the square root is taken twice"), _ROOT, rare=True),
    Mistake("root_of_norm", N_("a norm replaces the root of each entry"), _ROOT, rare=True),
    Mistake(
        "root_multiplies", N_("the step is multiplied by the root, not divided"), _ROOT, rare=True
    ),
    Mistake("not_scaled", N_("the step is not divided by the root"), _ROOT, rare=True),
    Mistake("ratio_inverted", N_("the fraction is upside down"), _ROOT, rare=True),
    Mistake("no_eps", N_("ε is missing"), _EPS),
    Mistake("t_for_eps", N_("the step counter t is added where ε belongs"), _EPS, rare=True),
    Mistake("eta_for_eps", N_("η is added where ε belongs"), _EPS, rare=True),
    Mistake("eps_squared_in_root", N_("ε² is inside the square root"), _EPS, rare=True),
    Mistake("eps_twice", N_("ε is both inside and outside the square root"), _EPS, rare=True),
    Mistake("eps_as_floor", N_("ε is used as a floor, not added"), _EPS, rare=True),
    Mistake("eps_as_inner_floor", N_("ε is used as a floor under the root"), _EPS, rare=True),
    Mistake("eps_if_zero", N_("ε is used only where the root is zero"), _EPS, rare=True),
    Mistake("eps_subtracted", N_("ε is subtracted"), _EPS, rare=True),
    Mistake("eps_multiplied", N_("ε multiplies the root"), _EPS, rare=True),
    Mistake("eps_on_top", N_("ε is in the numerator"), _EPS, rare=True),
    Mistake("eps_after_division", N_("ε is added after the division"), _BRACKETS),
    Mistake("eps_added_to_step", N_("ε is added to the step, not to the denominator"), _BRACKETS),
    Mistake("eps_added_to_p", N_("ε is added to p, not to the denominator"), _BRACKETS),
]
