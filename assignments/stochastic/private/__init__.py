"""Oracles and mistakes for `stochastic`. Students never get this package."""

from assignments.stochastic.private import (
    cosine,
    inverse_time,
    logistic_loss,
    minibatches,
    oracles,
    standardize,
    step_decay,
    warmup_linear,
)
from grader.author import Marking

MARKING = {
    "standardize": Marking(oracles.standardize, standardize.family, standardize.MISTAKES),
    "logistic_loss": Marking(oracles.logistic_loss, logistic_loss.family, logistic_loss.MISTAKES),
    "minibatches": Marking(None, minibatches.family, minibatches.MISTAKES),
    "inverse_time": Marking(oracles.inverse_time, inverse_time.family, inverse_time.MISTAKES),
    "step_decay": Marking(oracles.step_decay, step_decay.family, step_decay.MISTAKES),
    "cosine": Marking(oracles.cosine, cosine.family, cosine.MISTAKES),
    "warmup_linear": Marking(oracles.warmup_linear, warmup_linear.family, warmup_linear.MISTAKES),
}
