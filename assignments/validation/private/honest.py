"""Mistakes in `honest_score`. Each leak here stands for all the code that leaks in that way."""

from typing import Any

import numpy as np

from assignments.validation.private import stopping
from assignments.validation.private.brier import log_losses
from grader.author import N_, Array, Function, Mistake, Slips, either

Dataset = tuple[Array, Array]
_DECIMALS = (2, 3, 4, 5, 6)


def _fitted(slips: Slips, fit: Function, train: Dataset, holdout: Dataset, cut: int) -> Any:
    X, y = train
    rows = either(
        slips,
        (X[:cut], y[:cut]),
        fit_sees_tail=lambda: train,
        fit_sees_part_of_tail=lambda: (X[: cut + 1], y[: cut + 1]),
        fit_sees_holdout=lambda: holdout,
        fit_too_few=lambda: (X[: cut - 1], y[: cut - 1]),
        split_out_of_time=lambda: (X[-cut:], y[-cut:]),
        fit_mislabelled=lambda: (X[:cut], y),
        fit_without_rows=lambda: (X[:0], y[:0]),
    )
    predict = fit(*rows)
    return either(slips, predict, refitted=lambda: fit(*train), fitted_twice=lambda: fit(*rows))


def _losses(slips: Slips, forecasts: Array, y: Array) -> Any:
    errors = forecasts - y
    return either(
        slips,
        (errors**2).mean(axis=1),
        wrong_axis=lambda: (errors**2).mean(axis=0),
        stops_on_log_loss=lambda: log_losses(y, forecasts).mean(axis=1),
        stops_on_absolute_error=lambda: np.abs(errors).mean(axis=1),
        stops_on_error_rate=lambda: ((forecasts > 0.5) != y).mean(axis=1),
    )


def _score(slips: Slips, forecasts: Array, y: Array, trees: int) -> Any:
    p = either(
        slips,
        forecasts[trees - 1],
        scored_one_late=lambda: forecasts[trees],
        scored_one_late_if_any=lambda: forecasts[min(trees, len(forecasts) - 1)],
        scored_one_early=lambda: forecasts[trees - 2],
        scored_with_all_trees=lambda: forecasts[-1],
        scored_with_one_tree=lambda: forecasts[0],
        best_score_reported=lambda: forecasts[((forecasts - y) ** 2).mean(axis=1).argmin()],
        stages_averaged=lambda: forecasts[:trees].mean(axis=0),
        stages_summed=lambda: forecasts[:trees].sum(axis=0),
        scores_averaged=lambda: forecasts[:trees],
        all_scores_averaged=lambda: forecasts,
    )
    score = either(
        slips,
        np.mean((p - y) ** 2),
        score_summed=lambda: np.sum((p - y) ** 2),
        score_root=lambda: np.sqrt(np.mean((p - y) ** 2)),
        score_not_squared=lambda: np.mean(p - y),
        score_of_mean=lambda: np.mean(p - y) ** 2,
        score_doubled=lambda: 2 * np.mean((p - y) ** 2),
        score_absolute=lambda: np.mean(np.abs(p - y)),
        score_log_loss=lambda: log_losses(y, p).mean(),
        score_thresholded=lambda: np.mean((p > 0.5) != y),
    )
    return next((round(score, n) for n in _DECIMALS if f"score_rounded_{n}" in slips), score)


def family(
    slips: Slips, fit: Function, train: Dataset, holdout: Dataset, n_valid: int, patience: int
) -> Any:
    predict = _fitted(slips, fit, train, holdout, len(train[1]) - n_valid)
    tail = train[0][-n_valid:], train[1][-n_valid:]
    X, y = either(
        slips,
        tail,
        holdout_chooses=lambda: holdout,
        stops_on_train=lambda: train,
        tail_too_long=lambda: (train[0][-n_valid - 1 :], train[1][-n_valid - 1 :]),
        tail_too_short=lambda: (tail[0][1:], tail[1][1:]),
        tail_ignored=lambda: (train[0][:-n_valid], train[1][:-n_valid]),
    )

    def chosen(X: Array, y: Array) -> Any:
        return stopping.family(slips & _RULE, _losses(slips, predict(X), y), patience)

    trees = either(
        slips,
        chosen(X, y),
        holdout_lowers_trees=lambda: min(chosen(X, y), chosen(*holdout)),
        holdout_raises_trees=lambda: max(chosen(X, y), chosen(*holdout)),
    )
    X, y = either(
        slips,
        holdout,
        scored_on_tail=lambda: tail,
        scored_on_train=lambda: train,
        scored_with_tail=lambda: map(np.concatenate, zip(tail, holdout, strict=True)),
    )
    score = _score(slips, predict(X), y, trees)
    return either(
        slips,
        (trees, score),
        not_a_count=lambda: (score, trees),
        trees_from_zero=lambda: (trees - 1, score),
        trees_one_high=lambda: (trees + 1, score),
    )


_RULE = frozenset(mistake.id for mistake in stopping.RULE)
_UNSEEN = N_(
    "A model always looks good on rows that it was fitted on, so they cannot tell when to stop. "
    "Keep the whole tail out of `fit`."
)
_OLDER = N_("`fit` gets all of `train` but its last n_valid rows, unchanged and with their labels.")
_TAIL = N_("The loss on the fitted rows keeps falling. Only the tail shows when to stop.")
_WHOLE_TAIL = N_("The validation rows are exactly the last n_valid rows of `train`.")
_ONE_MODEL = N_("The number of trees was chosen for one model: score that very model.")
_BRIER = N_("The Brier score serves twice: to stop on the tail, and to score on the holdout.")
_ROW = N_("Row i of the predictions is already the whole model with i + 1 trees.")
_UNTOUCHED = N_("Only rows that took no part in fitting or choosing give an honest score.")
_FLATTERS = N_(
    "The choice then fits the holdout's luck, and the score flatters the model although no number "
    "looks wrong. Choose on the tail of `train` alone."
)
_HOLDOUT_DECIDES = N_("the holdout's labels sway the number of trees (a leak)")
_ONE_LATE = N_("the score is that of one tree more")
_AVERAGED = N_("the scores of several numbers of trees are averaged")

MISTAKES = [
    Mistake("holdout_chooses", _HOLDOUT_DECIDES, _FLATTERS),
    Mistake("holdout_lowers_trees", _HOLDOUT_DECIDES, _FLATTERS, rare=True),
    Mistake("holdout_raises_trees", _HOLDOUT_DECIDES, _FLATTERS, rare=True),
    Mistake("fit_sees_holdout", N_("fit sees the holdout (a leak)"), _UNTOUCHED),
    Mistake("fit_sees_tail", N_("fit sees the validation rows (a leak)"), _UNSEEN),
    Mistake("fit_sees_part_of_tail", N_("fit sees some validation rows (a leak)"), _UNSEEN),
    Mistake(
        "split_out_of_time",
        N_("fit gets the newest rows in place of older ones (a leak)"),
        N_("The model must be validated on its future: the last n_valid rows, with no shuffling."),
        rare=True,
    ),
    Mistake(
        "best_score_reported",
        N_("the best of the holdout's scores is reported (a leak)"),
        N_("Taking the lowest is a choice too. Report the score of the trees that you kept."),
    ),
    Mistake("refitted", N_("the model is fitted again, with the validation rows"), _ONE_MODEL),
    Mistake("fitted_twice", N_("the model is fitted more than once"), _ONE_MODEL),
    Mistake("fit_too_few", N_("fit gets too few rows"), _OLDER),
    Mistake("fit_mislabelled", N_("fit gets labels that do not match its rows"), _OLDER),
    Mistake("fit_without_rows", N_("fit does not get the rows of train"), _OLDER, rare=True),
    Mistake("tail_ignored", N_("the number of trees does not follow the validation rows"), _TAIL),
    Mistake("stops_on_train", N_("it stops on the loss over all of train (a leak)"), _TAIL),
    Mistake("tail_too_long", N_("a fitted row is used for validation (a leak)"), _WHOLE_TAIL),
    Mistake("tail_too_short", N_("some validation rows are left out"), _WHOLE_TAIL),
    Mistake("wrong_axis", N_("the losses are averaged over the trees, not the rows"), _ROW),
    Mistake("stops_on_log_loss", N_("it stops on the log-loss"), _BRIER),
    Mistake("stops_on_absolute_error", N_("it stops on the absolute error"), _BRIER),
    Mistake("stops_on_error_rate", N_("it stops on the error rate"), _BRIER),
    *stopping.RULE,
    Mistake("trees_from_zero", N_("the number of trees is one too low"), _ROW),
    Mistake("trees_one_high", N_("the number of trees is one too high"), _ROW),
    Mistake(
        "not_a_count",
        N_("the first result is not a number of trees"),
        N_("The number of trees comes first, and the score second."),
    ),
    Mistake("scored_one_late", _ONE_LATE, _ROW),
    Mistake("scored_one_late_if_any", _ONE_LATE, _ROW, rare=True),
    Mistake("scored_one_early", N_("the score is that of one tree fewer"), _ROW),
    Mistake("scored_with_all_trees", N_("the score is that of all the trees"), _ROW),
    Mistake("scored_with_one_tree", N_("the score is that of the first tree"), _ROW, rare=True),
    Mistake("stages_averaged", N_("rows of predictions are averaged"), _ROW, rare=True),
    Mistake("stages_summed", N_("rows of predictions are added up"), _ROW, rare=True),
    Mistake("scores_averaged", _AVERAGED, _ROW, rare=True),
    Mistake("all_scores_averaged", _AVERAGED, _ROW, rare=True),
    Mistake("scored_on_tail", N_("the validation score is reported (a leak)"), _UNTOUCHED),
    Mistake(
        "scored_on_train", N_("the training score is reported (a leak)"), _UNTOUCHED, rare=True
    ),
    Mistake(
        "scored_with_tail",
        N_("the score includes the validation rows (a leak)"),
        _UNTOUCHED,
        rare=True,
    ),
    Mistake("score_summed", N_("the score is a sum, not a mean"), _BRIER),
    Mistake("score_root", N_("the score is under a square root"), _BRIER),
    Mistake("score_not_squared", N_("the errors are not squared"), _BRIER, rare=True),
    Mistake("score_of_mean", N_("the errors are averaged before they are squared"), _BRIER),
    Mistake("score_doubled", N_("the score is doubled"), _BRIER, rare=True),
    Mistake("score_absolute", N_("the score is the absolute error"), _BRIER),
    Mistake("score_log_loss", N_("the score is the log-loss"), _BRIER),
    Mistake("score_thresholded", N_("the score is the error rate"), _BRIER),
    *(
        Mistake(
            f"score_rounded_{decimals}",
            N_("the score is rounded"),
            N_("Models often differ in the third or fourth decimal: round only for display."),
            rare=True,
        )
        for decimals in _DECIMALS
    ),
]
