"""Mistakes in `initial_score`."""

from typing import Any

import numpy as np
from scipy.special import expit

from grader.author import N_, Array, Mistake, Slips, either


def family(slips: Slips, y: Array) -> Any:
    ones, n = y.sum(), len(y)
    share = either(
        slips,
        ones / n,
        smoothed=lambda: (ones + 1) / (n + 2),
        half_smoothed=lambda: (ones + 0.5) / (n + 1),
        n_minus_one=lambda: ones / (n - 1),
        clipped_hundredth=lambda: np.clip(ones / n, 0.01, 0.99),
        clipped_thousandth=lambda: np.clip(ones / n, 0.001, 0.999),
        signed_formula=lambda: (1 + ones / n) / 2,
    )
    odds = share / (1 - share)
    log = either(slips, np.log, base_ten=lambda: np.log10, base_two=lambda: np.log2)
    score = either(
        slips,
        log(odds),
        probability=lambda: share,
        no_logarithm=lambda: odds,
        log_of_mean=lambda: log(share),
        log_of_complement=lambda: -log(1 - share),
        bracket=lambda: log(share) / (1 - share),
        ratio_of_logs=lambda: log(share) / log(1 - share),
        product=lambda: log(share * (1 - share)),
        plus_in_odds=lambda: log(share / (1 + share)),
        sigmoid_for_logit=lambda: expit(share),
        absolute_value=lambda: abs(log(odds)),
        always_zero=lambda: 0.0,
    )
    score = -score if "odds_inverted" in slips else score
    return score / 2 if "halved" in slips else score


_LOG_ODDS = N_("A score is a log-odds: the logarithm of the share of ones over the share of zeros.")
_NATURAL = N_("The sigmoid undoes the natural logarithm, and no other.")
_PLAIN = N_("Both labels occur, so the plain mean of y needs no correction.")
_CLIPPED = N_("the mean is kept at least {name} away from 0 and 1")
_SMOOTHED = N_("{name} is added to each count")

MISTAKES = [
    Mistake("probability", N_("the result is a probability, not a score"), _LOG_ODDS),
    Mistake("no_logarithm", N_("the logarithm is missing"), _LOG_ODDS),
    Mistake("log_of_mean", N_("the logarithm is that of ȳ, not of the odds"), _LOG_ODDS),
    Mistake("log_of_complement", N_("the odds have 1 on top, not ȳ"), _LOG_ODDS, rare=True),
    Mistake("odds_inverted", N_("the odds are upside down, which reverses the sign"), _LOG_ODDS),
    Mistake("bracket", N_("the division comes after the logarithm"), _LOG_ODDS),
    Mistake(
        "ratio_of_logs", N_("two logarithms are divided, not subtracted"), _LOG_ODDS, rare=True
    ),
    Mistake("product", N_("ȳ is multiplied by 1 − ȳ"), _LOG_ODDS),
    Mistake("plus_in_odds", N_("ȳ is divided by 1 + ȳ"), _LOG_ODDS),
    Mistake("sigmoid_for_logit", N_("the sigmoid is used, not its inverse"), _LOG_ODDS, rare=True),
    Mistake("absolute_value", N_("the score is never negative"), _LOG_ODDS, rare=True),
    Mistake(
        "always_zero",
        N_("the score is always 0"),
        N_("That is a probability of ½, which suits balanced labels only."),
        rare=True,
    ),
    Mistake("base_ten", N_("the logarithm is in base 10"), _NATURAL),
    Mistake("base_two", N_("the logarithm is in base 2"), _NATURAL),
    Mistake(
        "halved",
        N_("the score is half the log-odds"),
        N_(
            "Friedman's paper does so, because its probability is σ(2F). Ours is σ(F), as in "
            "scikit-learn and XGBoost."
        ),
        convention=True,
    ),
    Mistake(
        "signed_formula",
        N_("the odds are (1 + ȳ)/(1 − ȳ)"),
        N_("That formula is for labels of −1 and +1. Ours are 0 and 1."),
    ),
    Mistake("smoothed", _SMOOTHED, _PLAIN, subject="1", rare=True),
    Mistake("half_smoothed", _SMOOTHED, _PLAIN, subject="½", rare=True),
    Mistake("n_minus_one", N_("the mean divides by n − 1"), _PLAIN, rare=True),
    Mistake("clipped_hundredth", _CLIPPED, _PLAIN, subject="0.01", rare=True),
    Mistake("clipped_thousandth", _CLIPPED, _PLAIN, subject="0.001", rare=True),
]
