"""How the student's functions are called. This runs in the worker."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from grader.author import N_, Array, Function, returned

PART_TYPES = (int, float, bool)
"""What the parts of a split may turn out to hold. Only the first is right."""

_PARTS = N_("three arrays of indices: (train, valid, holdout)")
_TREES_AND_SCORE = N_("two numbers: (number of trees kept, Brier score on the holdout)")


def score(brier: Function, y: Array, p: Array) -> Array:
    return np.array(returned.as_number(brier(y, p)))


def tree_count(early_stopping: Function, losses: Array, patience: int) -> Array:
    return np.array(returned.as_number(early_stopping(losses, patience), N_("a number of trees")))


def weight(blend: Function, p_a: Array, p_b: Array, y: Array) -> Array:
    return np.array(returned.as_number(blend(p_a, p_b, y), N_("one number, the weight w")))


def _unrolled(value: Any, limit: int) -> Any:
    return list(islice(value, limit + 1)) if isinstance(value, Iterator) else value


def parts(time_split: Function, times: Array, n_valid: int, n_holdout: int) -> Array:
    """The place of their type in `PART_TYPES`, the three sizes, then the parts end to end."""
    rows = len(times)
    result = returned.as_tuple(_unrolled(time_split(times, n_valid, n_holdout), 3), 3, _PARTS)
    unrolled = [_unrolled(part, rows) for part in result]
    arrays = [returned.as_array(part, _PARTS) for part in unrolled]
    if any(array.ndim != 1 for array in arrays):
        raise returned.WrongForm(_PARTS, result)
    # NumPy takes an empty list for floats, which is no fault of the student's.
    kinds = {np.asarray(part).dtype.kind for part in unrolled if len(part)}
    held = bool if "b" in kinds else float if "f" in kinds else int
    return np.concatenate([[PART_TYPES.index(held), *map(len, arrays)], *arrays])


def trees_and_score(honest_score: Function, *arguments: Any) -> Array:
    return returned.as_array(honest_score(*arguments), _TREES_AND_SCORE, (2,))
