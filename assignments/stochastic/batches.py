"""`minibatches` may use its generator as it likes, so each case looks at one aspect of an epoch."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np
from numpy.random import Generator

from assignments.stochastic.probes import most_batches
from grader.author import N_, Arguments, Array, Case, Trial, _

Epoch = list[Array]

_SHOWN_SIZES = 10
_COUNT = N_("the batches should hold n indices in all. Yours do not.")
# What to say for each fault that `_faults` finds, in its order.
_FAULTS = {
    "rows": [
        N_("every index should lie between 0 and n − 1. Some of yours do not."),
        N_("each batch should take new rows. Yours overlap: one repeats most of the one before."),
        N_("each row should appear once. Some appear several times in your batches."),
        N_("each row should appear once. Some are missing from your batches."),
        N_("each row should appear once. A whole run of neighbouring rows is missing."),
    ],
    "order": [
        N_("the rows should be shuffled. Yours come in increasing order."),
        N_("a batch should mix rows from everywhere. Yours keep neighbouring rows together."),
        _COUNT,
    ],
    "rng": [
        N_("two generators with the same seed should give the same batches. Yours differ."),
        N_("a second call with the same generator should give new batches. Yours are the same."),
        N_("another seed should give other batches. Yours are the same."),
        _COUNT,
    ],
}


def _case(rng: Generator, aspect: str, n: int, batch_size: int) -> Case:
    return Case(aspect=aspect, n=int(n), batch_size=int(batch_size), seed=int(rng.integers(2**32)))


def _large(rng: Generator, aspect: str, remainder: int = 0) -> Case:
    """With 20 batches of 20 rows, a fair shuffle looks unfair far less than once in 10¹²."""
    count, batch_size = rng.integers([20, 33], [32, 60])
    return _case(rng, aspect, count * batch_size + remainder, batch_size)


def full_batches(rng: Generator) -> Iterator[Case]:
    size = int(rng.integers(4, 10))
    yield from (_case(rng, "sizes", n, size) for n in (3 * size, size))
    yield _case(rng, "sizes", int(rng.integers(4, 10)), 1)
    yield from (_large(rng, "rows") for _draw in range(3))


def last_batch(rng: Generator) -> Iterator[Case]:
    size = int(rng.integers(5, 10))
    yield from (_case(rng, "sizes", n, size) for n in (2 * size + 1, 4 * size - 1, size - 2))
    yield from (_large(rng, "rows", int(rng.integers(5, 16))) for _draw in range(3))


def shuffling(rng: Generator) -> list[Case]:
    return [_large(rng, "order") for _draw in range(4)]


def randomness(rng: Generator) -> list[Case]:
    return [_large(rng, "rng") for _draw in range(3)]


def observe(arguments: Arguments, output: Array) -> Array:
    """The batch sizes, or else a 1 for each fault that the aspect looks for and finds."""
    calls = list(islice(_decoded(output, most_batches(arguments["n"], arguments["batch_size"])), 4))
    if arguments["aspect"] == "sizes":
        (epoch,) = calls
        return np.array([len(batch) for batch in epoch], dtype=float)
    return np.array(_faults(arguments["aspect"], arguments["n"], calls), dtype=float)


def _decoded(output: Array, most: int) -> Iterator[Epoch]:
    while len(output):
        count = int(output[0])
        sizes, indices = output[1 : 1 + count].astype(int), output[1 + count :]
        if not len(sizes) == count <= most or (sizes < 0).any():
            raise ValueError("not the output of `probes.epochs`")
        *epoch, output = np.split(indices, np.cumsum(sizes))
        yield epoch


def _faults(aspect: str, n: int, calls: list[Epoch]) -> list[object]:
    rows = np.concatenate([np.empty(0), *calls[0]])
    if aspect == "rows":
        batches = [set(batch.tolist()) for batch in calls[0]]
        distinct, known = set(rows.tolist()), set(range(n))
        missing = known - distinct
        return [
            not distinct <= known,
            any(len(before & after) > len(before) / 2 for before, after in pairwise(batches)),
            len(distinct) < len(rows),
            len(missing) > 0,
            # Unlike drop_last, this leaves out the same rows in every epoch.
            len(missing) > 1 and max(missing) - min(missing) < len(missing),
        ]
    if aspect == "order":
        neighbours = sum((np.diff(np.sort(batch)) == 1).sum() for batch in calls[0])
        return [(np.diff(rows) > 0).all(), neighbours > len(rows) / 2, len(rows) != n]
    # The order within a batch changes no gradient.
    first, second, again, other = ([np.sort(b).tobytes() for b in epoch] for epoch in calls)
    return [first != again, set(first) == set(second), set(first) == set(other), len(rows) != n]


def explain(trial: Trial, index: tuple[int, ...] | None) -> str:
    arguments = trial.arguments
    if arguments["aspect"] == "sizes":
        fault = _("the batch sizes should be {expected}. Yours are {obtained}.").format(
            expected=_listed(trial.expected), obtained=_listed(trial.obtained)
        )
    else:
        fault = _(_FAULTS[arguments["aspect"]][index[0] if index else -1])
    return _("With n={n} and batch_size={batch_size}, {fault}").format(fault=fault, **arguments)


def _listed(sizes: Array) -> str:
    more = ["..."] * (len(sizes) > _SHOWN_SIZES)
    return f"[{', '.join([*(f'{size:g}' for size in sizes[:_SHOWN_SIZES]), *more])}]"
