"""The headline check: with the student's leaf values, test F1 passes 0.6 within 20 trees.

The trees are not fitted again. They are those that scikit-learn grows with right leaf values, and
the key holds the leaf in which each row falls. A right answer would grow the very same trees, and
grading needs no scikit-learn. The drawn experiment does fit its own trees.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from assignments.boosting.probes import RATE, boost_given_trees
from assignments.regions import regions
from grader.author import Arguments, Array, Case, Headline, Reading, Trial, _, wording

TARGET_F1 = 0.6
START_SCORE = -1.2640021471450091
"""The initial score of the lesson's training labels. Computing it here would ship an answer."""
_TREES = 20


def f1(y: Array, score: Array) -> Array:
    """Along the last axis of `score`. A row is predicted positive when its score exceeds 0."""
    positive = score > 0
    return np.asarray(2 * (positive * y).sum(axis=-1) / (positive.sum(axis=-1) + y.sum()))


def first_above_target(f1_by_tree: Array) -> int | None:
    above = np.flatnonzero(f1_by_tree > TARGET_F1)
    return int(above[0]) + 1 if above.size else None


@cache
def _model() -> Any:
    from sklearn.ensemble import GradientBoostingClassifier

    data = regions()
    model = GradientBoostingClassifier(n_estimators=_TREES, learning_rate=RATE, random_state=0)
    return model.fit(data.X_train, data.y_train)


def _rows(X: Array, y: Array) -> Arguments:
    return {"leaves": _model().apply(X)[:, :, 0].T.astype(np.int8), "y": y}


def _training() -> list[Case]:
    data = regions()
    return [Case(**_rows(data.X_train, data.y_train), start=START_SCORE)]


def _test(*outputs: Array) -> Arguments:
    data = regions()
    return _rows(data.X_test, data.y_test)


def _f1_by_tree(tables: Array, start: float, test: Arguments) -> Array:
    steps = [table[leaf] for table, leaf in zip(tables, test["leaves"], strict=False)]
    return f1(test["y"], start + RATE * np.cumsum(steps, axis=0))


def _read(trials: Sequence[Trial], test: Arguments) -> Reading:
    (trial,) = trials
    expected, obtained = (
        _f1_by_tree(tables, trial.arguments["start"], test)
        for tables in (trial.expected, trial.obtained)
    )
    reached = first_above_target(obtained)
    if reached is None:
        text = _(
            "Test F1 is at most {best:.3f} in {trees} trees "
            "(expected above {target} at tree {expected})."
        )
    else:
        text = _("Test F1 passes {target} at tree {obtained} (expected {expected}).")
    figure = text.format(
        best=obtained.max(),
        trees=_TREES,
        target=TARGET_F1,
        obtained=reached,
        expected=first_above_target(expected),
    )
    return Reading(
        reached is not None,
        wording.decimals(figure),
        wording.curve(_("trees"), _("test F1"), expected, obtained),
    )


F1_WITHIN_20_TREES = Headline(boost_given_trees, _training, _read, _test)
