"""Mistakes in `time_split`."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def family(slips: Slips, times: Array, n_valid: int, n_holdout: int) -> Any:
    if "zero_refused" in slips and 0 in (n_valid, n_holdout):
        raise ValueError
    order = either(
        slips,
        np.argsort(times),
        not_sorted=lambda: np.arange(len(times)),
        ranks=lambda: np.argsort(np.argsort(times)),
        newest_first=lambda: np.argsort(-times),
        dates_rounded=lambda: np.argsort(times.astype(int), kind="stable"),
    )
    if "counts_swapped" in slips:
        n_valid, n_holdout = n_holdout, n_valid
    parts = [_as_returned(slips, times, part) for part in _cut(slips, order, n_valid, n_holdout)]
    places = either(
        slips,
        (0, 1, 2),
        holdout_second=lambda: (0, 2, 1),
        holdout_first=lambda: (2, 1, 0),
        valid_first=lambda: (1, 0, 2),
    )
    return [parts[place] for place in places]


def _cut(slips: Slips, order: Any, n_valid: int, n_holdout: int) -> Any:
    n, both = len(order), n_valid + n_holdout
    start, end = either(
        slips,
        (n - both, n - n_holdout),
        cuts_early=lambda: (n - both - 1, n - n_holdout - 1),
        cuts_late=lambda: (n - both + 1, n - n_holdout + 1),
        valid_early=lambda: (n - both - 1, n - n_holdout),
        valid_late=lambda: (n - both + 1, n - n_holdout),
        valid_from_end=lambda: (n - n_valid, n - n_holdout),
        valid_added=lambda: (n - n_holdout + n_valid, n - n_holdout),
        valid_count_as_cut=lambda: (n_valid, n - n_holdout),
        counts_as_cuts=lambda: (n_valid, both),
        minus_zero=lambda: (-both, -n_holdout),
        minus_zero_holdout_cut=lambda: (n - both, -n_holdout),
        minus_zero_valid_cut=lambda: (-both, n - n_holdout),
    )
    train = either(
        slips,
        order[:start],
        train_has_valid=lambda: order[:end],
        train_has_all=lambda: order,
        train_less_valid=lambda: order[: n - n_valid],
        train_one_long=lambda: order[: start + 1],
        train_one_short=lambda: order[: start - 1],
        minus_zero_train=lambda: order[:-both],
        oldest_dropped=lambda: order[1:start],
    )
    valid = either(
        slips,
        order[start:end],
        valid_has_holdout=lambda: order[start:],
        valid_is_newest=lambda: order[n - n_valid :],
        valid_one_long=lambda: order[start : end + 1],
        valid_one_short=lambda: order[start : end - 1],
        valid_first_dropped=lambda: order[start + 1 : end],
        valid_sized_as_holdout=lambda: order[start : start + n_holdout],
        minus_zero_middle=lambda: order[-both:-n_holdout],
        valid_ends_at_count=lambda: order[start:n_valid],
    )
    holdout = either(
        slips,
        order[end:],
        newest_dropped=lambda: order[end:-1],
        holdout_first_dropped=lambda: order[end + 1 :],
        holdout_count_as_cut=lambda: order[n_holdout:],
        holdout_is_oldest=lambda: order[:n_holdout],
        holdout_has_valid=lambda: order[start:],
        minus_zero_holdout=lambda: order[-n_holdout:],
    )
    rest, older = order[:-n_holdout], order[:end]
    return either(
        slips,
        (train, valid, holdout),
        minus_zero_twice=lambda: (rest[:-n_valid], rest[-n_valid:], order[-n_holdout:]),
        minus_zero_valid=lambda: (older[:-n_valid], older[-n_valid:], holdout),
        holdout_older=lambda: (train, order[n - n_valid :], order[start : n - n_valid]),
        oldest_held_out=lambda: (order[both:], order[n_holdout:both], order[:n_holdout]),
    )


def _as_returned(slips: Slips, times: Array, part: Any) -> Any:
    part = either(slips, part, row_order=lambda: np.sort(part), reversed_parts=lambda: part[::-1])
    return either(
        slips,
        part,
        dates_returned=lambda: times[part],
        masks=lambda: np.isin(np.arange(len(times)), part),
        float_indices=lambda: part.astype(float),
        from_one=lambda: part + 1,
    )


_SORT = N_("Cut the list of row indices that runs from the oldest date to the newest.")
_ROLES = N_("A model is judged on its future: train is oldest, valid next, the holdout newest.")
_SIZES = N_("The holdout has exactly n_holdout rows, and valid the n_valid rows just before them.")
_ONCE = N_("Each row belongs to exactly one part. A shared row leaks, and a dropped one is wasted.")
_ZERO = N_("Either count may be 0, and in a slice -0 means the start, not the end.")
_INDICES = N_("Each part holds integer positions in `times`, from 0, to pick rows of X and y with.")
_INSIDE = N_("Each part runs from its oldest row to its newest.")
_ORDER = N_("The parts are returned as (train, valid, holdout).")
_MINUS_ZERO = N_("a count of 0 is sliced from the wrong end")
_AS_POSITION = N_("a count of rows is used as a position")
_WRONG_ORDER = N_("the three parts are in the wrong order")

MISTAKES = [
    Mistake("not_sorted", N_("the rows are cut by position, not by date"), _SORT),
    Mistake("ranks", N_("ranks are taken for indices"), _SORT),
    Mistake("newest_first", N_("the dates are sorted from newest to oldest"), _ROLES),
    Mistake("dates_rounded", N_("close dates are not told apart"), _SORT, rare=True),
    Mistake("counts_swapped", N_("n_valid and n_holdout are swapped"), _SIZES),
    Mistake("cuts_early", N_("both cuts come one row early"), _SIZES),
    Mistake("cuts_late", N_("both cuts come one row late"), _SIZES),
    Mistake("valid_early", N_("valid starts one row early"), _SIZES),
    Mistake("valid_late", N_("valid starts one row late"), _SIZES),
    Mistake("valid_from_end", N_("n_valid is counted from the very end"), _SIZES),
    Mistake("counts_as_cuts", N_("the counts are measured from the oldest row"), _SIZES),
    Mistake("minus_zero", _MINUS_ZERO, _ZERO),
    Mistake("minus_zero_holdout_cut", _MINUS_ZERO, _ZERO, rare=True),
    Mistake("minus_zero_valid_cut", _MINUS_ZERO, _ZERO, rare=True),
    Mistake("minus_zero_holdout", _MINUS_ZERO, _ZERO),
    Mistake("minus_zero_valid", _MINUS_ZERO, _ZERO, rare=True),
    Mistake("minus_zero_twice", _MINUS_ZERO, _ZERO),
    Mistake("minus_zero_train", _MINUS_ZERO, _ZERO),
    Mistake("minus_zero_middle", _MINUS_ZERO, _ZERO),
    Mistake("zero_refused", N_("a count of 0 is not handled"), _ZERO, rare=True),
    Mistake("train_has_valid", N_("train includes the validation rows"), _ONCE),
    Mistake("train_has_all", N_("train includes every row"), _ONCE),
    Mistake("train_less_valid", N_("only n_valid rows are taken out of train"), _ONCE),
    Mistake("train_one_long", N_("train runs one row too far"), _ONCE),
    Mistake("train_one_short", N_("train ends one row early"), _ONCE),
    Mistake("oldest_dropped", N_("the oldest row is dropped"), _ONCE, rare=True),
    Mistake("valid_has_holdout", N_("valid includes the holdout"), _ONCE),
    Mistake("valid_is_newest", N_("valid takes the newest rows, as the holdout does"), _ONCE),
    Mistake("valid_one_long", N_("valid runs one row too far"), _ONCE),
    Mistake("valid_one_short", N_("valid ends one row early"), _ONCE),
    Mistake("valid_first_dropped", N_("the first validation row is dropped"), _ONCE),
    Mistake("valid_ends_at_count", _AS_POSITION, _SIZES, rare=True),
    Mistake("valid_count_as_cut", _AS_POSITION, _SIZES, rare=True),
    Mistake("holdout_count_as_cut", _AS_POSITION, _SIZES, rare=True),
    Mistake("valid_added", N_("n_valid is added, not subtracted"), _SIZES, rare=True),
    Mistake("valid_sized_as_holdout", N_("valid has n_holdout rows"), _SIZES, rare=True),
    Mistake("holdout_is_oldest", N_("the oldest rows are held out"), _ROLES, rare=True),
    Mistake("newest_dropped", N_("the newest row is dropped"), _ONCE),
    Mistake("holdout_first_dropped", N_("the first holdout row is dropped"), _ONCE),
    Mistake("holdout_has_valid", N_("the holdout includes the validation rows"), _ONCE),
    Mistake("holdout_older", N_("the holdout is older than the validation rows"), _ROLES),
    Mistake("oldest_held_out", N_("the oldest rows are held out"), _ROLES),
    Mistake("row_order", N_("each part is in row order, not in date order"), _INSIDE),
    Mistake("reversed_parts", N_("each part runs from newest to oldest"), _INSIDE),
    Mistake("dates_returned", N_("dates are returned in place of indices"), _INDICES),
    Mistake("masks", N_("boolean masks are returned in place of indices"), _INDICES),
    Mistake("float_indices", N_("the indices are floats"), _INDICES, rare=True),
    Mistake("from_one", N_("the indices count from 1"), _INDICES, rare=True),
    Mistake("holdout_second", _WRONG_ORDER, _ORDER),
    Mistake("holdout_first", _WRONG_ORDER, _ORDER),
    Mistake("valid_first", _WRONG_ORDER, _ORDER, rare=True),
]
