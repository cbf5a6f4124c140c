"""Oracles and mistakes for `validation`. Students never get this package."""

from assignments.validation.private import blend, brier, honest, oracles, split, stopping
from grader.author import Marking

MARKING = {
    "brier": Marking(oracles.brier, brier.family, brier.MISTAKES),
    "time_split": Marking(oracles.time_split, split.family, split.MISTAKES),
    "early_stopping": Marking(oracles.early_stopping, stopping.family, stopping.MISTAKES),
    "honest_score": Marking(None, honest.family, honest.MISTAKES),
    "blend": Marking(oracles.blend, blend.family, blend.MISTAKES),
}
