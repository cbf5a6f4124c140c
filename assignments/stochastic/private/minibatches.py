"""Mistakes in `minibatches`. Its checks see properties, so each stands for many ways to err."""

import copy
from itertools import count, cycle
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from assignments.stochastic.private.mistake_styles import rare, spelled, switches
from grader.author import N_, Mistake, Slips, either

# Stands for a global generator, whose state moves on whatever the caller passes.
_OWN_SEEDS = count()


def family(slips: Slips, n: int, batch_size: int, rng: Generator) -> Any:
    slips = switches(slips)
    rng = either(
        slips,
        rng,
        own_generator=lambda: default_rng(next(_OWN_SEEDS)),
        fixed_seed=lambda: default_rng(0),
        generator_not_advanced=lambda: copy.deepcopy(rng),
    )
    order = either(
        slips,
        rng.permutation(n),
        not_shuffled=lambda: np.arange(n),
        shuffled_within=lambda: np.arange(n),
        with_replacement=lambda: rng.integers(n, size=n),
        counted_from_one=lambda: rng.permutation(n) + 1,
        one_row_short=lambda: rng.permutation(n - 1),
        one_row_more=lambda: rng.permutation(n + 1),
    )
    batches = _cut(slips, order, batch_size)
    return either(
        slips,
        batches,
        shuffled_within=lambda: [rng.permutation(batch) for batch in batches],
        sampled=lambda: [
            rng.choice(n, batch_size, replace="distinct" not in slips) for _batch in batches
        ],
        endless=lambda: cycle(batches),
    )


def _cut(slips: Slips, order: Any, size: int) -> Any:
    n = len(order)
    starts = either(
        slips,
        range(0, n, size),
        last_dropped=lambda: range(0, n - size + 1, size),
        last_always_dropped=lambda: range(0, n - size, size),
        empty_batch=lambda: range(0, n + 1, size),
        first_skipped=lambda: range(size, n, size),
        sliding=lambda: range(n // size if "fewer" in slips else -(-n // size)),
        first_only=lambda: range(1),
    )
    width = either(slips, size, batches_short=lambda: size - 1, batches_long=lambda: size + 1)
    batches = [order[start : start + width] for start in starts]
    return either(
        slips,
        batches,
        size_as_count=lambda: np.array_split(order, size),
        evened=lambda: np.array_split(order, -(-n // size)),
        evened_fewer=lambda: np.array_split(order, n // size or int("at_least_one" in slips)),
        last_merged=lambda: np.split(order, range(size, n - size + 1, size)),
        last_filled=lambda: list(np.resize(order, (len(batches), size))),
        short_first=lambda: batches[::-1],
        end_not_moved=lambda: [order[start:size] for start in starts],
    )


_SHUFFLE = N_(
    "Neighbouring rows are often alike, so such batches give biased gradients: shuffle all the "
    "rows before you cut them."
)
_RNG = N_(
    "Draw from the rng that you receive, and from nothing else: a seed then gives the same run "
    "again, and each epoch a new order."
)
_ONCE = N_("An epoch uses each row exactly once: shuffle them once, then take slices in turn.")
_ROWS = N_("The rows are numbered from 0 to n − 1.")
_SIZES = N_("Every batch holds batch_size rows but the last, which takes whatever is left, if any.")

MISTAKES = [
    Mistake(
        "last_dropped",
        N_("the shorter last batch is dropped"),
        N_("torch's DataLoader does so with drop_last=True. By default it keeps those rows."),
        convention=True,
    ),
    Mistake("not_shuffled", N_("the rows are not shuffled"), _SHUFFLE),
    Mistake("shuffled_within", N_("neighbouring rows stay in the same batch"), _SHUFFLE),
    Mistake("own_generator", N_("the randomness does not come from rng"), _RNG),
    Mistake("fixed_seed", N_("the shuffle is the same whatever rng is"), _RNG),
    rare("generator_not_advanced", N_("every epoch gets the same order"), _RNG),
    Mistake("with_replacement", N_("some rows are drawn twice and others never"), _ONCE),
    *spelled(Mistake("sampled", N_("each batch is a fresh sample of the rows"), _ONCE), "distinct"),
    *spelled(
        rare("sliding", N_("the batches overlap, and never reach the last rows"), _ONCE), "fewer"
    ),
    rare("endless", N_("the batches go on after the epoch is over"), _ONCE),
    rare("first_only", N_("only the first batch is returned"), _ONCE),
    rare("end_not_moved", N_("every batch but the first is empty"), _ONCE),
    Mistake("counted_from_one", N_("the indices are shifted out of range"), _ROWS),
    rare("one_row_short", N_("one row is left out"), _ROWS),
    rare("one_row_more", N_("there is one index too many"), _ROWS),
    Mistake("last_always_dropped", N_("the last batch is dropped, even when full"), _SIZES),
    rare("first_skipped", N_("one full batch is skipped"), _SIZES),
    Mistake("empty_batch", N_("an empty batch is added when batch_size divides n"), _SIZES),
    Mistake("size_as_count", N_("batch_size is taken for the number of batches"), _SIZES),
    Mistake("evened", N_("the rows are spread evenly over the batches"), _SIZES),
    *spelled(
        Mistake("evened_fewer", N_("the leftover rows are spread over the full batches"), _SIZES),
        "at_least_one",
    ),
    Mistake("last_merged", N_("the leftover rows join the last full batch"), _SIZES),
    Mistake("last_filled", N_("the last batch is filled up with repeated rows"), _SIZES),
    rare("short_first", N_("the shorter batch comes first"), _SIZES),
    rare("batches_short", N_("each slice stops one row early"), _SIZES),
    rare("batches_long", N_("each slice takes one row too many"), _SIZES),
]
