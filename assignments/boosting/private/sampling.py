"""Mistakes in `subsample`."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from grader.author import N_, Mistake, Slips, either

_ELSEWHERE = np.random.default_rng(0)


def family(
    slips: Slips, n_rows: int, n_cols: int, row_share: float, col_share: float, rng: Generator
) -> Any:
    shares = either(
        slips,
        (row_share, col_share),
        shares_swapped=lambda: (col_share, row_share),
        row_share_twice=lambda: (row_share, row_share),
        all_columns=lambda: (row_share, 1.0),
        all_rows=lambda: (1.0, col_share),
        share_dropped=lambda: (1 - row_share, 1 - col_share),
    )
    rng = either(
        slips,
        rng,
        own_randomness=lambda: _ELSEWHERE,
        always_the_same=lambda: np.random.default_rng(0),
    )
    k_rows = _count(slips, shares[0] * n_rows)
    k_cols = _count(slips, shares[1] * n_cols)
    k_cols = max(1, k_cols) if "no_minimum_rows" in slips else k_cols
    k_rows = max(1, k_rows) if "no_minimum_columns" in slips else k_rows
    rows = _draw(slips, n_rows, k_rows, rng)
    cols = _draw(slips, n_cols, k_cols, rng)
    if "coin_tossed" in slips:
        rows = np.flatnonzero(rng.random(n_rows) < row_share)
        cols = np.flatnonzero(rng.random(n_cols) < col_share)
    if "rows_with_replacement" in slips:
        rows = rng.integers(n_rows, size=k_rows)
    if "columns_with_replacement" in slips:
        cols = rng.integers(n_cols, size=k_cols)
    if "columns_among_rows" in slips:
        cols = _draw(slips, n_rows, k_cols, rng)
    return (cols, rows) if "returned_swapped" in slips else (rows, cols)


def _count(slips: Slips, exact: float) -> int:
    count: int = either(
        slips,
        round(exact),
        rounded_down=lambda: math.floor(exact),
        rounded_up=lambda: math.ceil(exact),
        halves_up=lambda: math.floor(exact + 0.5),
    )
    if "min_for_max" in slips:
        return min(1, count)
    return max(1, count) if slips.isdisjoint(_NO_MINIMUM) else count


def _draw(slips: Slips, n: int, k: int, rng: Generator) -> Any:
    fair = rng.permutation(n)[:k]
    return either(
        slips,
        fair,
        with_replacement=lambda: rng.integers(n, size=k),
        size_varies=lambda: np.unique(rng.integers(n, size=k)),
        counted_from_one=lambda: fair + 1,
        index_never_drawn=lambda: rng.permutation(max(n - 1, k))[:k],
        block=lambda: rng.integers(n - k + 1) + np.arange(k),
    )


_NO_MINIMUM = ("no_minimum", "no_minimum_rows", "no_minimum_columns")

_ROUND = N_("The count is share·n rounded by Python's round: to the nearest, and halves to even.")
_AT_LEAST_ONE = N_("A tree needs at least one row and one column, however small the share.")
_SHARES = N_("row_share is the part of the rows that is kept, and col_share that of the columns.")
_DISTINCT = N_("Unlike a bootstrap, a subsample holds each index at most once.")
_FAIR = N_("Any k of the indices 0 to n − 1 must be as likely as any other k.")
_VARIES = N_("the number of indices changes from call to call")
_EXACTLY_K = N_(
    "Tossing a coin for each index, or dropping repeats, does not give exactly k of them."
)

MISTAKES = [
    Mistake("rounded_down", N_("the count is rounded down"), _ROUND),
    Mistake("rounded_up", N_("the count is rounded up"), _ROUND, rare=True),
    Mistake("halves_up", N_("halves are always rounded up"), _ROUND, rare=True),
    Mistake("no_minimum", N_("a tiny share draws nothing"), _AT_LEAST_ONE),
    Mistake("no_minimum_rows", N_("a tiny share draws no row"), _AT_LEAST_ONE, rare=True),
    Mistake("no_minimum_columns", N_("a tiny share draws no column"), _AT_LEAST_ONE, rare=True),
    Mistake(
        "min_for_max", N_("1 is a ceiling on the count, not a floor"), _AT_LEAST_ONE, rare=True
    ),
    Mistake("shares_swapped", N_("the two shares are swapped"), _SHARES, rare=True),
    Mistake("row_share_twice", N_("row_share is used for the columns too"), _SHARES, rare=True),
    Mistake("all_columns", N_("all the columns are kept"), _SHARES, rare=True),
    Mistake("all_rows", N_("all the rows are kept"), _SHARES, rare=True),
    Mistake("share_dropped", N_("the share is dropped, not kept"), _SHARES, rare=True),
    Mistake("with_replacement", N_("indices are drawn with replacement"), _DISTINCT),
    Mistake("rows_with_replacement", N_("rows are drawn with replacement"), _DISTINCT, rare=True),
    Mistake(
        "columns_with_replacement", N_("columns are drawn with replacement"), _DISTINCT, rare=True
    ),
    Mistake("coin_tossed", _VARIES, _EXACTLY_K, rare=True),
    Mistake("size_varies", _VARIES, _EXACTLY_K, rare=True),
    Mistake("counted_from_one", N_("some indices are out of range"), _FAIR, rare=True),
    Mistake("columns_among_rows", N_("some column indices are out of range"), _FAIR, rare=True),
    Mistake("index_never_drawn", N_("some index can never be drawn"), _FAIR, rare=True),
    Mistake("block", N_("indices are drawn in blocks, not one by one"), _FAIR, rare=True),
    Mistake(
        "always_the_same",
        N_("every call gives the same indices"),
        N_("Each tree must see a new sample: draw it from rng, and set no seed of your own."),
        rare=True,
    ),
    Mistake(
        "own_randomness",
        N_("the randomness does not come from rng"),
        N_("With `np.random` or a new generator, the caller's seed cannot reproduce a run."),
    ),
    Mistake(
        "returned_swapped",
        N_("the two results are in the wrong order"),
        N_("The rows come first, and the columns second."),
        rare=True,
    ),
]
