"""Mistakes in `brier`."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def log_losses(y: Array, p: Array) -> Array:
    return np.asarray(-np.log(np.where(y == 1, p, 1 - p)))


def family(slips: Slips, y: Array, p: Array) -> Any:
    q = either(
        slips,
        p,
        thresholded=lambda: (p > 0.5) * 1.0,
        thresholded_up=lambda: (p >= 0.5) * 1.0,
        truncated=lambda: np.trunc(p),
        other_class=lambda: 1 - p,
        squashed=lambda: 1 / (1 + np.exp(-p)),
        mean_forecast=lambda: np.full(len(p), p.mean()),
        base_rate=lambda: np.full(len(p), y.mean()),
        all_pairs=lambda: p[:, None],
    )
    errors = either(
        slips,
        q - y,
        errors_added=lambda: q + y,
        all_labels_one=lambda: q - 1,
        centred=lambda: q - y - np.mean(q - y),
    )
    terms = either(
        slips,
        errors**2,
        absolute=lambda: np.abs(errors),
        not_squared=lambda: errors,
        not_squared_reversed=lambda: -errors,
        log_loss=lambda: log_losses(y, q),
        clipped_log_loss=lambda: log_losses(y, q.clip(1e-15, 1 - 1e-15)),
        guarded_log_loss=lambda: log_losses(y, q.clip(1e-12, 1 - 1e-12)),
        doubled=lambda: errors * 2,
        doubled_reversed=lambda: -errors * 2,
        squares_subtracted=lambda: q**2 - y**2,
        squares_subtracted_reversed=lambda: y**2 - q**2,
        positives_only=lambda: y * errors**2,
        mean_squared=lambda: np.full(len(y), errors.mean() ** 2),
        sum_squared=lambda: np.full(len(y), errors.sum() ** 2 / len(y)),
        mean_absolute_squared=lambda: np.full(len(y), np.abs(errors).mean() ** 2),
    )
    total = either(
        slips,
        terms.sum() * len(y) / terms.size,
        first_row_only=lambda: terms[0],
        last_row_only=lambda: terms[-1],
        first_row_skipped=lambda: terms[1:].sum(),
        last_row_skipped=lambda: terms[:-1].sum(),
        root_of_sum=lambda: np.sqrt(terms.sum()),
    )
    score = either(
        slips,
        total / len(y),
        summed=lambda: total,
        n_minus_one=lambda: total / (len(y) - 1),
        divided_twice=lambda: total / len(y) ** 2,
        over_positives=lambda: total / y.sum(),
        median=lambda: np.median(terms),
        class_means=lambda: np.mean([terms[y == label].mean() for label in set(y)]),
    )
    return either(
        slips,
        score,
        root=lambda: np.sqrt(score),
        both_classes=lambda: 2 * score,
        halved=lambda: score / 2,
        one_minus=lambda: 1 - score,
    )


_AS_GIVEN = N_("p already is the probability of label 1: compare it with y as it is.")
_SQUARE = N_("Each row's whole error is squared, so that errors never cancel and big ones weigh.")
_MEAN = N_("The score is the plain mean over all n rows, so that sets of any size compare.")
_NO_MORE = N_("The score is the mean squared error itself: 0 is perfect, and 1 is the worst.")
_THRESHOLDED = N_("the probabilities are turned into 0 or 1")
_LOG_LOSS = N_("this is the log-loss")
_NOT_SQUARED = N_("the errors are not squared")
_DOUBLED = N_("the errors are doubled, not squared")
_SQUARES = N_("the square comes before the subtraction")

MISTAKES = [
    Mistake("thresholded", _THRESHOLDED, _AS_GIVEN),
    Mistake("thresholded_up", _THRESHOLDED, _AS_GIVEN, rare=True),
    Mistake("truncated", _THRESHOLDED, _AS_GIVEN, rare=True),
    Mistake("other_class", N_("p is taken for the probability of label 0"), _AS_GIVEN),
    Mistake("squashed", N_("a sigmoid is applied to p"), _AS_GIVEN, rare=True),
    Mistake("mean_forecast", N_("the mean of p stands for every row"), _AS_GIVEN, rare=True),
    Mistake("base_rate", N_("the mean of y stands for p"), _AS_GIVEN, rare=True),
    Mistake(
        "all_pairs",
        N_("every probability is compared with every label"),
        N_("A column less a row broadcasts to an n × n table: keep both arrays flat."),
    ),
    Mistake("errors_added", N_("p and y are added"), _AS_GIVEN),
    Mistake("all_labels_one", N_("every label is taken to be 1"), _AS_GIVEN, rare=True),
    Mistake("centred", N_("this is the variance of the errors"), _NO_MORE),
    Mistake("absolute", N_("absolute errors replace squared ones"), _SQUARE),
    Mistake("log_loss", _LOG_LOSS, _NO_MORE, rare=True),
    Mistake("clipped_log_loss", _LOG_LOSS, _NO_MORE, rare=True),
    Mistake("guarded_log_loss", _LOG_LOSS, _NO_MORE, rare=True),
    Mistake("not_squared", _NOT_SQUARED, _SQUARE),
    Mistake("not_squared_reversed", _NOT_SQUARED, _SQUARE),
    Mistake("doubled", _DOUBLED, _SQUARE, rare=True),
    Mistake("doubled_reversed", _DOUBLED, _SQUARE, rare=True),
    Mistake("squares_subtracted", _SQUARES, _SQUARE),
    Mistake("squares_subtracted_reversed", _SQUARES, _SQUARE),
    Mistake("positives_only", N_("rows with label 0 are left out"), _MEAN),
    Mistake("mean_squared", N_("the errors are averaged before they are squared"), _SQUARE),
    Mistake("sum_squared", N_("the errors are summed before they are squared"), _SQUARE),
    Mistake("mean_absolute_squared", N_("the mean absolute error is squared"), _SQUARE, rare=True),
    Mistake("first_row_only", N_("only the first row counts"), _MEAN),
    Mistake("last_row_only", N_("only the last row counts"), _MEAN),
    Mistake("first_row_skipped", N_("the first row is skipped"), _MEAN),
    Mistake("last_row_skipped", N_("the last row is skipped"), _MEAN),
    Mistake("root_of_sum", N_("the norm of the errors is not squared"), _NO_MORE, rare=True),
    Mistake("summed", N_("the sum is not divided by n"), _MEAN),
    Mistake("n_minus_one", N_("the sum is divided by n − 1"), _MEAN),
    Mistake("divided_twice", N_("the sum is divided by n twice"), _MEAN),
    Mistake("over_positives", N_("the sum is divided by the number of 1s"), _MEAN),
    Mistake("median", N_("the median replaces the mean"), _MEAN, rare=True),
    Mistake("class_means", N_("each class is averaged apart"), _MEAN, rare=True),
    Mistake("root", N_("a square root is taken"), _NO_MORE),
    Mistake("halved", N_("the score is halved"), _NO_MORE),
    Mistake("one_minus", N_("the score is subtracted from 1"), _NO_MORE),
    Mistake(
        "both_classes",
        N_("the score is doubled, as when both classes are summed"),
        N_(
            "Brier's 1950 paper does so. For two classes, scikit-learn and this course count the "
            "error on label 1 alone, which is half as much."
        ),
        convention=True,
    ),
]
