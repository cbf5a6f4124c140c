"""Mistakes in `adamw`: all of Adam's, and those in the weight decay."""

from typing import Any

import numpy as np

from assignments.optimizers.private import adam
from assignments.optimizers.private.sgd import ZERO_IS_VALID, update
from grader.author import N_, Array, Mistake, Slips, either


def family(
    slips: Slips,
    g: Array,
    p: Array,
    eta: float,
    state: Any,
    t: int,
    weight_decay: float = 0.01,
    **options: float,
) -> Any:
    if "zero_decay_replaced" in slips:
        weight_decay = weight_decay or 0.01
    if "adam_defaults" in slips:
        options = {}
    g = either(
        slips,
        g,
        l2_in_gradient=lambda: g + weight_decay * p,
        l2_and_decay=lambda: g + weight_decay * p,
        gradient_decayed=lambda: g * (1 - eta * weight_decay),
    )
    first_eta, state = state or (eta, None)
    towards, state = adam.direction(slips, g, p, eta, state, t, **options)
    if "no_move" in slips:
        return p, (first_eta, state)
    stepped = update(slips, p, eta, towards, t)
    b1, b2 = options.get("b1", 0.9), options.get("b2", 0.999)
    rate = weight_decay * either(
        slips,
        eta,
        decay_without_eta=lambda: 1,
        decay_eta_twice=lambda: eta * eta,
        decay_folded_rate=lambda: eta * np.sqrt(1 - b2**t) / (1 - b1**t),
        decay_corrected_rate=lambda: eta / (1 - b1**t),
        decay_frozen=lambda: first_eta,
        decay_times_t=lambda: eta * t,
        decay_first_step_only=lambda: eta * (t == 1),
        decay_after_first_step=lambda: eta * (t > 1),
    )
    target = stepped if "decay_after" in slips else p
    lost = either(
        slips,
        rate * target,
        no_decay=lambda: 0,
        l2_in_gradient=lambda: 0,
        gradient_decayed=lambda: 0,
        decay_sign=lambda: -rate * target,
        decay_without_p=lambda: rate,
        decay_squared=lambda: rate * target * target,
        decay_l1=lambda: rate * np.sign(target),
        decay_of_gradient=lambda: rate * g,
        decay_doubled=lambda: 2 * rate * target,
        decay_halved=lambda: rate * target / 2,
        decay_twice=lambda: target * (1 - (1 - rate) ** 2),
        decay_divides=lambda: target * rate / (1 + rate),
        decay_bracket=lambda: target * (1 - (1 - eta) * weight_decay),
        decay_as_factor=lambda: target * (1 - rate),
        decay_scaled=lambda: (
            rate * target / (np.sqrt(state[1] / (1 - b2**t)) + options.get("eps", 1e-8))
        ),
    )
    return stepped - lost, (first_eta, state)


_SHRINKS = N_("At every step, each parameter loses the share η·weight_decay of its own value.")
_DECOUPLED = N_(
    "In AdamW the decay bypasses the averages and the division by the root, which would weaken it "
    "where gradients are large."
)

MISTAKES = [
    *adam.MISTAKES,
    Mistake(
        "decay_after",
        N_("the decay is applied after Adam's step, to the updated p"),
        N_(
            "The former AdamW of Hugging Face's transformers did so. torch shrinks the old p, so "
            "that the step itself is not shrunk."
        ),
        convention=True,
    ),
    Mistake(
        "decay_without_eta",
        N_("the decay is not multiplied by η"),
        N_(
            "TensorFlow Addons does so. torch multiplies the decay by the learning rate, so the "
            "same weight_decay acts far more weakly there."
        ),
        convention=True,
    ),
    Mistake(
        "l2_in_gradient", N_("the decay is added to the gradient, as an L2 penalty"), _DECOUPLED
    ),
    Mistake("l2_and_decay", N_("the decay is applied both to p and in the gradient"), _DECOUPLED),
    Mistake("decay_scaled", N_("the decay is divided by the root of v"), _DECOUPLED, rare=True),
    Mistake("gradient_decayed", N_("the gradient is shrunk, not p"), _SHRINKS, rare=True),
    Mistake("no_decay", N_("there is no weight decay: this is plain Adam"), _SHRINKS),
    Mistake("decay_sign", N_("the decay has the wrong sign, and grows the weights"), _SHRINKS),
    Mistake("decay_without_p", N_("the decay is not multiplied by p"), _SHRINKS),
    Mistake("decay_squared", N_("the decay uses p²"), _SHRINKS, rare=True),
    Mistake("decay_l1", N_("the decay uses the sign of p, as an L1 penalty"), _SHRINKS, rare=True),
    Mistake("decay_of_gradient", N_("the decay multiplies g, not p"), _SHRINKS, rare=True),
    Mistake("decay_doubled", N_("the decay is doubled"), _SHRINKS, rare=True),
    Mistake("decay_halved", N_("the decay is halved"), _SHRINKS, rare=True),
    Mistake("decay_twice", N_("p is shrunk twice"), _SHRINKS, rare=True),
    Mistake("decay_divides", N_("p is divided by 1 + η·weight_decay"), _SHRINKS, rare=True),
    Mistake("decay_bracket", N_("a bracket in the decay groups 1 with η"), _SHRINKS, rare=True),
    Mistake("decay_as_factor", N_("p keeps the share that it should lose"), _SHRINKS, rare=True),
    Mistake("decay_eta_twice", N_("the decay is multiplied by η twice"), _SHRINKS, rare=True),
    Mistake("decay_folded_rate", N_("the decay uses the bias-corrected learning rate"), _SHRINKS),
    Mistake("decay_corrected_rate", N_("the decay is bias-corrected like m"), _SHRINKS, rare=True),
    Mistake("decay_frozen", N_("the decay keeps the first learning rate"), _SHRINKS, rare=True),
    Mistake("decay_times_t", N_("the decay grows with t"), _SHRINKS, rare=True),
    Mistake("decay_first_step_only", N_("the decay acts at step 1 only"), _SHRINKS, rare=True),
    Mistake("decay_after_first_step", N_("the decay is skipped at step 1"), _SHRINKS, rare=True),
    Mistake(
        "zero_decay_replaced",
        N_("a decay of 0 is replaced by the default"),
        ZERO_IS_VALID,
        rare=True,
    ),
    Mistake(
        "adam_defaults",
        N_("b1, b2 and eps are all ignored"),
        N_("If you call your own Adam, pass them on: otherwise it uses its defaults."),
        rare=True,
    ),
]
