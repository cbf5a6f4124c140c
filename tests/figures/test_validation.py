"""The lesson's figures on validation, and the claims that the experiments' captions make."""

import numpy as np
import pytest
import xgboost
from sklearn.linear_model import LogisticRegression

from assignments.validation import experiments, matches
from grader.judge.key import Keys, restore
from reference.validation import blend, brier, early_stopping, honest_score

FIT = slice(matches.N_TRAIN)
VALID = slice(matches.N_TRAIN, matches.N_TRAIN + matches.N_VALID)
HOLDOUT = slice(VALID.stop, None)
SETTINGS = {
    "max_depth": 3,
    "learning_rate": 0.05,
    "subsample": 0.8,
    "colsample_bytree": 0.8,
    "min_child_weight": 20,
    "n_estimators": 300,
    "eval_metric": "rmse",  # The root of the Brier score, so it stops at the same tree.
    "n_jobs": 1,
}


def lesson_draw(seed):
    return matches.draw_matches(np.random.default_rng(seed), 6062)


def boosted(X, y, patience=None):
    model = xgboost.XGBClassifier(**SETTINGS, early_stopping_rounds=patience)
    return model.fit(X[FIT], y[FIT], eval_set=[(X[VALID], y[VALID])], verbose=False)


def holdout_scores(X, y):
    models = boosted(X, y, patience=30), LogisticRegression(C=0.3).fit(X[FIT], y[FIT])
    return [brier(y[HOLDOUT], model.predict_proba(X[HOLDOUT])[:, 1]) for model in models]


def test_xgboost_wins_on_poor_features_and_the_logistic_model_on_rich_ones():
    draws = [lesson_draw(seed) for seed in range(12)]
    poor, rich = (
        np.array([holdout_scores(draw.features[name], draw.y) for draw in draws])
        for name in ("poor", "rich")
    )
    # The lesson's draws are not stated. A mean of 12 has a standard error of up to 0.002.
    assert poor.mean(axis=0) == pytest.approx([0.2254, 0.2467], abs=0.004)
    assert rich.mean(axis=0) == pytest.approx([0.2134, 0.2102], abs=0.004)
    assert (poor[:, 0] < poor[:, 1]).all()
    assert (rich[:, 1] < rich[:, 0]).sum() >= 11


@pytest.mark.parametrize("patience", [1, 2, 5, 30])
def test_early_stopping_keeps_one_more_than_xgboosts_best_iteration(patience):
    draw = lesson_draw(0)
    X, y = draw.features["poor"], draw.y
    losses = np.array(boosted(X, y).evals_result()["validation_0"]["rmse"])
    assert early_stopping(losses, patience) == boosted(X, y, patience).best_iteration + 1


def test_honest_score_equals_xgboosts_own_early_stopping():
    draw = lesson_draw(1)
    X, y = draw.features["rich"], draw.y

    def fit(X, y):
        model = xgboost.XGBClassifier(**SETTINGS).fit(X, y)
        rounds = range(1, SETTINGS["n_estimators"] + 1)
        return lambda X: np.array(
            [model.predict_proba(X, iteration_range=(0, n))[:, 1] for n in rounds]
        )

    train, holdout = (X[: VALID.stop], y[: VALID.stop]), (X[HOLDOUT], y[HOLDOUT])
    trees, score = honest_score(fit, train, holdout, matches.N_VALID, 30)
    assert trees == boosted(X, y, patience=30).best_iteration + 1
    assert score == pytest.approx(holdout_scores(X, y)[0])


def live(experiment, function):
    return {label: experiment.probe(function, **run) for label, run in experiment.runs().items()}


def shipped(experiment, function):
    key = restore(Keys.public().experiment_path(experiment.id))
    return {label: key[label] for label in key["runs"]}


@pytest.mark.parametrize("outputs", [live, shipped])
def test_the_leak_flatters_the_score_and_leaves_the_model_no_better(outputs):
    scores = np.concatenate(list(outputs(experiments.leak, honest_score).values()))
    apparent, real = (scores[:, 0] - scores[:, 1]).T
    assert apparent.mean() > 8 * apparent.std() / np.sqrt(len(apparent))
    assert (apparent >= 0).mean() > 0.95
    assert abs(real.mean()) < apparent.mean() / 5


@pytest.mark.parametrize("outputs", [live, shipped])
def test_scikit_learns_trees_show_the_same_reversal_and_the_blend_follows_the_winner(outputs):
    runs = outputs(experiments.trees_or_line, blend)
    poor_line, poor_trees = runs["poor"][[0, -2], 1]
    rich_line, rich_trees = runs["rich"][[0, -2], 1]
    assert rich_line < rich_trees < poor_trees < poor_line
    assert runs["rich"][-1, 0] < 0.5 < runs["poor"][-1, 0]
