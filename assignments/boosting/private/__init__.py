"""Oracles and mistakes for `boosting`. Students never get this package."""

from assignments.boosting.private import (
    derivatives,
    gain,
    leaf_mistakes,
    leaves,
    oracles,
    sampling,
    split_mistakes,
    splits,
    start,
)
from grader.author import Marking

MARKING = {
    "initial_score": Marking(oracles.initial_score, start.family, start.MISTAKES),
    "grad_hess": Marking(oracles.grad_hess, derivatives.family, derivatives.MISTAKES),
    "newton_leaves": Marking(oracles.newton_leaves, leaves.family, leaf_mistakes.MISTAKES),
    "split_gain": Marking(oracles.split_gain, gain.family, gain.MISTAKES),
    "best_split": Marking(oracles.best_split, splits.family, split_mistakes.MISTAKES),
    "subsample": Marking(None, sampling.family, sampling.MISTAKES),
}
