"""The headline check: with the student's leaf values, test F1 passes 0.6 within 20 trees.

The trees are not fitted again. They are those that scikit-learn grows with right leaf values, and
the key holds the leaf in which each row falls. A right answer would grow the very same trees, and
grading needs no scikit-learn. The drawn experiment does fit its own trees.
"""

from collections.abc import Sequence

import numpy as np

from assignments.boosting.probes import RATE, boost_given_trees
from assignments.regions import regions
from grader.author import Arguments, Array, Case, Function, Headline, Reading, Trial, _, wording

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


def f1_until_target(function: Function, leaves: Array, y: Array, y_test: Array) -> Array:
    """Test F1 after each tree, until it passes the target. This runs in the worker."""
    history = []
    for score in boost_given_trees(function, leaves, y, START_SCORE):
        history.append(f1(y_test, score[len(y) :]))
        if history[-1] > TARGET_F1:
            break
    return np.array(history)


def _cases() -> list[Case]:
    from sklearn.ensemble import GradientBoostingClassifier

    data = regions()
    model = GradientBoostingClassifier(n_estimators=_TREES, learning_rate=RATE, random_state=0)
    leaves = model.fit(data.X_train, data.y_train).apply(np.vstack([data.X_train, data.X_test]))
    return [Case(leaves=leaves[:, :, 0].T.astype(np.int8), y=data.y_train, y_test=data.y_test)]


def _read(trials: Sequence[Trial], data: Arguments) -> Reading:
    (trial,) = trials
    expected, obtained = trial.expected, trial.obtained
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


F1_WITHIN_20_TREES = Headline(f1_until_target, _cases, _read)
