"""Mistakes in `logistic_loss`."""

from typing import Any

import numpy as np

from assignments.stochastic.private.mistake_styles import constant, rare, spelled, switches
from grader.author import N_, Array, Mistake, Slips, either


def family(slips: Slips, w: Array, A: Array, y: Array) -> Any:
    guard = constant(slips, "coarse_clip", 1e-3 if "coarse_clip" in slips else 1e-12)
    slips = switches(slips)
    score = A @ w
    if "score_clipped" in slips:
        score = score.clip(-10, 10)
    p = either(
        slips,
        1 / (1 + np.exp(-score)),
        sigmoid_reversed=lambda: 1 / (1 + np.exp(score)),
        sigmoid_minus=lambda: 1 / (1 - np.exp(-score)),
        sigmoid_unbracketed=lambda: 1 + np.exp(-score),
        sigmoid_overflows=lambda: np.exp(score) / (1 + np.exp(score)),
        sigmoid_missing=lambda: score,
    )
    safe = p if slips & {"unguarded", "saturated_skipped"} else p.clip(guard, 1 - guard)
    if "coarse_clip" in slips:
        p = safe
    return _loss(slips, score, safe, y, len(w)), _gradient(slips, score, p, A, y)


def _loss(slips: Slips, score: Array, p: Array, y: Array, width: int) -> Any:
    hot, cold = -y * np.log(p), -(1 - y) * np.log(1 - p)
    losses = either(
        slips,
        hot + cold,
        saturated_skipped=lambda: np.nan_to_num(hot + cold, posinf=0),
        positives_only=lambda: hot,
        negatives_only=lambda: cold,
        terms_subtracted=lambda: hot - cold,
        labels_swapped=lambda: -(1 - y) * np.log(p) - y * np.log(1 - p),
        one_outside_logarithm=lambda: hot - (1 - y) * (1 - np.log(p)),
        same_logarithm=lambda: -np.log(p),
        signed_labels=lambda: np.logaddexp(0, -y * score),
        e_for_one=lambda: np.logaddexp(1, score) - y * score,
        exponent_reversed=lambda: np.logaddexp(0, -score) - y * score,
        label_term_added=lambda: np.logaddexp(0, score) + y * score,
        label_term_missing=lambda: np.logaddexp(0, score),
        label_term_with_p=lambda: np.logaddexp(0, score) - y * p,
        exponential_twice=lambda: np.logaddexp(0, np.exp(score)) - y * score,
        squared_error=lambda: (p - y) ** 2,
    )
    return either(
        slips,
        losses.mean(),
        loss_summed=losses.sum,
        both_summed=losses.sum,
        loss_negative=lambda: -losses.mean(),
        loss_halved=lambda: losses.mean() / 2,
        loss_over_columns=lambda: losses.sum() / width,
        both_over_columns=lambda: losses.sum() / width,
        base_ten=lambda: losses.mean() / np.log(10),
        base_two=lambda: losses.mean() / np.log(2),
    )


def _gradient(slips: Slips, score: Array, p: Array, A: Array, y: Array) -> Any:
    errors = either(
        slips,
        p - y,
        gradient_reversed=lambda: y - p,
        gradient_from_scores=lambda: score - y,
        gradient_from_classes=lambda: (p > 0.5) - y,
        gradient_without_labels=lambda: p,
        gradient_chain_twice=lambda: (p - y) * p * (1 - p),
        gradient_absolute=lambda: np.abs(p - y),
    )
    total = A.T @ errors
    return either(
        slips,
        total / len(y),
        gradient_summed=lambda: total,
        both_summed=lambda: total,
        gradient_doubled=lambda: 2 * total / len(y),
        gradient_averaged_twice=lambda: total / len(y) ** 2,
        gradient_over_columns=lambda: total / len(total),
        both_over_columns=lambda: total / len(total),
        gradient_from_means=lambda: A.mean(axis=0) * errors.mean(),
    )


_SIGMOID = N_("The sigmoid turns a score into a probability: near 1 when it is high, ½ at 0.")
_TERMS = N_("A row costs −ln p if its label is 1, and −ln(1 − p) if its label is 0.")
_FROM_SCORE = N_("From its score z, a row costs ln(1 + exp(z)) − y·z.")
_LOGADDEXP = N_("logaddexp takes the exponential of both its arguments itself, and 1 is exp(0).")
_MEAN = N_("The loss and its gradient are means over the n rows, whatever the size of the batch.")
_NATURAL = N_("The gradient's formula holds for the natural logarithm.")
_ERRORS = N_("The gradient weights each row of A by its error p − y, and by nothing else.")
_GUARD = N_("A guard should act only where p is about to round to 0 or 1, as 1e-12 does.")
_OVERFLOW = N_("The exponential overflows past about 709: write σ so that this does no harm.")

MISTAKES = [
    Mistake(
        "unguarded",
        N_("the loss is not protected against huge scores"),
        N_("p rounds to exactly 0 or 1, or an exponential overflows, and the logarithm fails."),
    ),
    Mistake("sigmoid_overflows", N_("the sigmoid overflows for a huge score"), _OVERFLOW),
    *spelled(
        rare("coarse_clip", N_("p is clipped too far from 0 and 1"), _GUARD),
        *("1e-2", "1e-4", "1e-5"),
    ),
    rare(
        "saturated_skipped",
        N_("a sure and wrong prediction costs nothing"),
        N_("Such a row should cost the most: keep its loss finite, but do not leave it out."),
    ),
    rare("score_clipped", N_("the scores are clipped too early"), _GUARD),
    Mistake("sigmoid_reversed", N_("the sign inside the sigmoid is reversed"), _SIGMOID),
    rare("sigmoid_minus", N_("the sigmoid subtracts its exponential"), _SIGMOID),
    rare("sigmoid_unbracketed", N_("the sigmoid's brackets are missing"), _SIGMOID),
    rare("sigmoid_missing", N_("the scores are used as probabilities"), _SIGMOID),
    Mistake("loss_negative", N_("the loss has the wrong sign"), _TERMS),
    Mistake("positives_only", N_("the rows with label 0 are missing from the loss"), _TERMS),
    rare("negatives_only", N_("the rows with label 1 are missing from the loss"), _TERMS),
    Mistake("terms_subtracted", N_("the term for label 0 has the wrong sign"), _TERMS),
    Mistake("labels_swapped", N_("the two terms of the loss have swapped labels"), _TERMS),
    rare("one_outside_logarithm", N_("1 − ln p replaces ln(1 − p)"), _TERMS),
    rare("same_logarithm", N_("ln p is used for both labels"), _TERMS),
    Mistake("signed_labels", N_("the loss is the one for labels −1 and 1"), _TERMS),
    Mistake("e_for_one", N_("the loss has ln(e + exp(z)) for ln(1 + exp(z))"), _LOGADDEXP),
    rare("exponential_twice", N_("the loss takes the exponential of z twice"), _LOGADDEXP),
    rare("exponent_reversed", N_("the loss has exp(−z) for exp(z)"), _FROM_SCORE),
    rare("label_term_added", N_("y·z is added to the loss, not subtracted"), _FROM_SCORE),
    rare("label_term_missing", N_("every row is charged as if its label were 0"), _FROM_SCORE),
    rare("label_term_with_p", N_("the loss has y·p for y·z"), _FROM_SCORE),
    Mistake("squared_error", N_("the loss is the squared error"), _TERMS),
    Mistake("base_ten", N_("the logarithm is in base 10"), _NATURAL),
    Mistake("base_two", N_("the logarithm is in base 2"), _NATURAL),
    Mistake("loss_summed", N_("the loss is summed, not averaged"), _MEAN),
    Mistake("gradient_summed", N_("the gradient is summed, not averaged"), _MEAN),
    Mistake("both_summed", N_("the loss and the gradient are summed, not averaged"), _MEAN),
    rare("loss_halved", N_("the loss is halved"), _MEAN),
    rare("loss_over_columns", N_("the loss is divided by the number of columns"), _MEAN),
    Mistake("gradient_over_columns", N_("the gradient is divided by the number of columns"), _MEAN),
    rare("both_over_columns", N_("n is taken to be the number of columns"), _MEAN),
    rare("gradient_averaged_twice", N_("the gradient is divided by n twice"), _MEAN),
    Mistake("gradient_reversed", N_("the gradient has the wrong sign"), _ERRORS),
    Mistake("gradient_from_scores", N_("the gradient uses the scores in place of p"), _ERRORS),
    Mistake("gradient_chain_twice", N_("the gradient has an extra factor p(1 − p)"), _ERRORS),
    rare("gradient_from_classes", N_("the gradient uses p rounded to 0 or 1"), _ERRORS),
    rare("gradient_without_labels", N_("the labels are missing from the gradient"), _ERRORS),
    rare("gradient_absolute", N_("the gradient uses the size of the errors"), _ERRORS),
    rare("gradient_doubled", N_("the gradient is doubled"), _ERRORS),
    rare("gradient_from_means", N_("the errors are averaged before they weight A"), _ERRORS),
]
