"""The lesson's figures on boosting, and our answers held against scikit-learn and XGBoost."""

import json
from functools import cache
from itertools import islice

import numpy as np
import pytest
import xgboost
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import f1_score

import reference
from assignments.boosting import booster, probes
from assignments.boosting.experiments import f1_by_trees
from assignments.boosting.headline import START_SCORE, f1, first_above_target
from assignments.boosting.private import oracles
from assignments.regions import regions
from grader.content.catalog import exercise
from grader.content.exercise import Trial
from grader.judge.key import Keys

PARTS = booster.Parts(*(getattr(reference, name) for name in booster.Parts._fields))


leaf_run = cache(lambda: f1_by_trees.runs()["newton"])


def mean_residuals(leaf, y, p):
    return {k: (y - p)[leaf == k].mean() for k in np.unique(leaf)}


@pytest.mark.parametrize(
    ("run", "scores", "losses", "first"),
    [
        ("mean", [0, 0, 0.404, 0.680], [0.5200, 0.4708, 0.3694, 0.2954], 78),
        ("newton", [0, 0.391, 0.684, 0.691], [0.4867, 0.3596, 0.2706, 0.2328], 15),
    ],
)
def test_the_f1_result(run, scores, losses, first):
    arguments = leaf_run()
    newton = f1_by_trees.probe(reference.newton_leaves, **arguments)
    history = arguments["mean"] if run == "mean" else newton
    after = history[:, [0, 9, 49, 199]]
    assert after[0] == pytest.approx(scores, abs=5e-4)
    assert after[1] == pytest.approx(losses, abs=5e-5)
    assert first_above_target(history[0]) == first


def test_the_start_is_the_initial_score():
    assert pytest.approx(reference.initial_score(regions().y_train), rel=1e-14) == START_SCORE


def headline_reading(rule):
    key, headline = Keys.public()["newton_leaves"], exercise("newton_leaves").checks[-1].headline
    (sample,) = key.published
    trial = Trial(sample.arguments, sample.expected, headline.probe(rule, **sample.arguments))
    return headline.read([trial], key.data[sample.check])


def test_the_headline_on_stored_trees_is_the_run_that_fits_its_own():
    reading = headline_reading(reference.newton_leaves)
    arguments = leaf_run() | {"trees": 15, "known": []}
    refitted = f1_by_trees.probe(reference.newton_leaves, **arguments)[0]
    assert reading.passed
    assert reading.figure == "Test F1 passes 0.6 at tree 15 (expected 15)."
    assert reading.curve.obtained == pytest.approx(refitted, abs=1e-4)


def test_wrong_leaf_values_get_trees_of_their_own():
    history = f1_by_trees.probe(mean_residuals, **leaf_run() | {"trees": 30})
    assert history == pytest.approx(leaf_run()["mean"][:, :30])


def test_mean_residuals_fail_the_headline():
    assert not headline_reading(mean_residuals).passed


@pytest.mark.parametrize("rule", [reference.newton_leaves, oracles.newton_leaves])
def test_newton_leaves_are_scikit_learns_for_50_trees(rule):
    X, _X_test, y, _y_test = regions()
    model = GradientBoostingClassifier(n_estimators=50, random_state=0).fit(X, y)
    leaves, start = model.apply(X)[:, :, 0].T.astype(int), reference.initial_score(y)
    *_earlier, score = probes.boost_given_trees(rule, leaves, y, start)
    assert np.abs(score - model.decision_function(X)).max() < 1e-13
    assert f1(y, score) == pytest.approx(f1_score(y, model.predict(X)))


def test_the_booster_gives_xgboosts_margins_after_300_rounds():
    X, _X_test, y, _y_test = regions()
    X = (10 * X).round()  # whole numbers, which float32 holds exactly
    settings = {"max_depth": 3, "min_child_weight": 20, "eta": 0.05, "base_score": 0.5}
    data = xgboost.DMatrix(X, y)
    model = xgboost.train(
        {"objective": "binary:logistic", "tree_method": "exact", "nthread": 1, **settings},
        data,
        300,
    )

    def at_half_rate(*arrays, lam):
        return {k: value / 2 for k, value in reference.newton_leaves(*arrays, lam).items()}

    parts = PARTS._replace(initial_score=lambda y: 0.0, newton_leaves=at_half_rate)
    score = next(islice(booster.Booster(parts, X, y, min_child_weight=20).scores(), 299, None))
    # XGBoost's own sum over the trees is in float32, whose rounding alone comes to 4e-6.
    trees = [tree.predict(data, output_margin=True) for tree in model]
    assert np.abs(score - np.sum(trees, axis=0, dtype=float)).max() < 2e-6


def xgboost_stump(x, g, h, **settings):
    model = xgboost.train(
        {"tree_method": "exact", "max_depth": 1, "nthread": 1, **settings},
        xgboost.DMatrix(x[:, None]),
        1,
        obj=lambda _scores, _data: (g, h),
    )
    return json.loads(model.get_dump(with_stats=True, dump_format="json")[0])


@pytest.mark.parametrize("source", [reference, oracles])
@pytest.mark.parametrize("monotone", [0, 1, -1])
def test_cuts_are_xgboosts_and_gains_are_half_of_its(source, monotone):
    rng, outcomes = np.random.default_rng(0), set()
    for _column in range(40):
        x = rng.integers(0, 12, 40).astype(float)
        g, h = reference.grad_hess(rng.binomial(1, expit(np.sin(x))), rng.normal(size=40))
        lam, weight = rng.uniform([0, 0], [4, 4.5])
        rules = {"min_child_weight": weight, "monotone_constraints": f"({monotone})"}
        stump = xgboost_stump(x, g, h, reg_lambda=lam, **rules)
        found = source.best_split(x, g, h, lam, weight, monotone)
        outcomes.add(found is None)
        assert (found is None) == ("leaf" in stump)
        if found:
            assert found == pytest.approx((stump["split_condition"], stump["gain"] / 2), abs=1e-5)
            left = x < found[0]
            sums = g[left].sum(), h[left].sum(), g[~left].sum(), h[~left].sum()
            assert source.split_gain(*sums, lam) == pytest.approx(stump["gain"] / 2, abs=1e-5)
    assert outcomes == {True, False}
