"""The rule for seeded inputs: the author chooses what a case shows, and the seed only nudges it.

Signs, orders and sizes are written out. If the seed chose them, a wrong answer would pass a check
under one key and fail it under another.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from grader.author import Array

_NUDGE = 0.05


def near(rng: Generator, values: ArrayLike, decimals: int = 2) -> Array:
    """Each value, moved by a few per cent: enough for a replay of other outputs to fail."""
    nudges = rng.uniform(1 - _NUDGE, 1 + _NUDGE, np.shape(values))
    return np.asarray(np.round(np.multiply(values, nudges), decimals))
