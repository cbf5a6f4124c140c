"""Oracles and mistakes for `optimizers`. Students never get this package."""

from assignments.optimizers.private import adam, adamw, momentum, oracles, quadratic, rmsprop, sgd
from grader.author import Marking

MARKING = {
    "steps_to_shrink": Marking(oracles.simulated_steps, quadratic.steps, quadratic.STEPS_MISTAKES),
    "conditioning": Marking(
        oracles.conditioning, quadratic.conditioning, quadratic.CONDITIONING_MISTAKES
    ),
    "sgd": Marking(oracles.from_torch("SGD"), sgd.family, sgd.MISTAKES),
    "momentum": Marking(oracles.momentum, momentum.family, momentum.MISTAKES),
    "nesterov": Marking(oracles.nesterov, momentum.nesterov, momentum.NESTEROV_MISTAKES),
    "rmsprop": Marking(oracles.from_torch("RMSprop"), rmsprop.family, rmsprop.MISTAKES),
    "adam": Marking(oracles.adam_from_torch("Adam"), adam.family, adam.MISTAKES),
    "adamw": Marking(oracles.adam_from_torch("AdamW"), adamw.family, adamw.MISTAKES),
}
