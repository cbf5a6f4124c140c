"""`best_split`, with a switch for each mistake in `split_mistakes`."""

from typing import Any, NamedTuple

import numpy as np

from assignments.boosting.private import gain
from grader.author import Array, Slips, either


class _Side(NamedTuple):
    """One side of every candidate cut."""

    G: Array
    H: Array
    rows: Array


def family(
    slips: Slips,
    x: Array,
    g: Array,
    h: Array,
    lam: float = 1.0,
    min_child_weight: float = 1.0,
    monotone: int = 0,
) -> Any:
    x, g, h = _ordered(slips, x, g, h)
    distinct = np.flatnonzero(x[1:] != x[:-1])
    cuts = either(
        slips,
        distinct,
        repeats_parted=lambda: np.arange(len(x) - 1),
        first_cut_missed=lambda: distinct[1:],
        last_cut_missed=lambda: distinct[:-1],
    )
    left, right = _sides(slips, x, g, h, cuts)
    gains = gain.family(slips, left.G, left.H, right.G, right.H, lam)
    heavy = _heavy_enough(slips, left, right, lam, min_child_weight)
    ordered = _in_order(slips, left, right, lam, monotone)
    worthwhile = either(
        slips,
        gains > 0,
        losing_cut_returned=lambda: np.isfinite(gains),
        zero_gain_returned=lambda: gains >= 0,
        small_gain_refused=lambda: gains > 1e-6,
    )
    rules = {"weight_checked_last": heavy, "monotone_checked_last": ordered}
    early = [rule for slip, rule in rules.items() if slip not in slips]
    allowed = np.flatnonzero(np.all([worthwhile, *early], axis=0))
    if allowed.size:
        best = _chosen(slips, allowed, gains)
        if heavy[best] and ordered[best]:
            found = _threshold(slips, x, cuts, best), gains[best]
            return found[::-1] if "returned_swapped" in slips else found
    return (None, 0.0) if "none_in_pair" in slips else None


def _ordered(slips: Slips, x: Array, g: Array, h: Array) -> Any:
    order = np.argsort(x, kind="stable")
    first = np.unique(x, return_index=True)[1]
    return either(
        slips,
        (x[order], g[order], h[order]),
        not_sorted=lambda: (x, g, h),
        unsorted_midpoints=lambda: (x, g, h),
        x_sorted_alone=lambda: (x[order], g, h),
        h_not_sorted=lambda: (x[order], g[order], h),
        x_not_sorted=lambda: (x, g[order], h[order]),
        sorted_apart=lambda: (x[order], np.sort(g), np.sort(h)),
        repeats_dropped=lambda: (x[first], g[first], h[first]),
        count_for_hessian=lambda: (x[order], g[order], np.ones(len(x))),
    )


def _sides(slips: Slips, x: Array, g: Array, h: Array, cuts: Any) -> tuple[_Side, _Side]:
    place = np.arange(len(x))
    on_left = place <= cuts[:, None]
    on_left = either(
        slips,
        on_left,
        sums_lag=lambda: place < cuts[:, None],
        sums_lead=lambda: place <= cuts[:, None] + 1,
        repeats_skipped=lambda: on_left & np.isin(place, cuts),
        unsorted_midpoints=lambda: x < ((x[cuts] + x[cuts + 1]) / 2)[:, None],
    )
    on_right = either(slips, ~on_left, right_is_total=lambda: np.ones_like(on_left))
    left, right = (_Side(rows @ g, rows @ h, rows.sum(axis=1)) for rows in (on_left, on_right))
    return left, right


def _heavy_enough(slips: Slips, left: _Side, right: _Side, lam: float, least: float) -> Any:
    if "zero_weight_replaced" in slips:
        least = least or 1.0
    weight = np.minimum(left.H, right.H)
    weight = either(
        slips,
        weight,
        weight_counts_rows=lambda: np.minimum(left.rows, right.rows),
        weight_includes_lam=lambda: weight + lam,
        weight_left_only=lambda: left.H,
        weight_right_only=lambda: right.H,
        weight_either_side=lambda: np.maximum(left.H, right.H),
        weight_of_both=lambda: left.H + right.H,
        weight_unchecked=lambda: weight + np.inf,
    )
    heavy = weight > least if "weight_strict" in slips else weight >= least
    return np.logical_and.accumulate(heavy) if "stops_at_light_cut" in slips else heavy


def _in_order(slips: Slips, left: _Side, right: _Side, lam: float, monotone: int) -> Any:
    sign = either(
        slips,
        monotone,
        monotone_reversed=lambda: -monotone,
        only_rising=lambda: max(monotone, 0),
        only_falling=lambda: min(monotone, 0),
        sign_ignored=lambda: abs(monotone),
        zero_is_rising=lambda: monotone or 1,
        zero_is_falling=lambda: monotone or -1,
    )
    before, after = (-side.G / (side.H + lam) for side in (left, right))
    rise = either(
        slips,
        after - before,
        monotone_on_sums=lambda: left.G - right.G,
        monotone_on_sizes=lambda: np.abs(after) - np.abs(before),
    )
    return ~(sign * rise < 0)


def _chosen(slips: Slips, allowed: Any, gains: Array) -> Any:
    return either(
        slips,
        allowed[gains[allowed].argmax()],
        first_cut_returned=lambda: allowed[0],
        last_cut_returned=lambda: allowed[-1],
        lowest_gain=lambda: allowed[gains[allowed].argmin()],
    )


def _threshold(slips: Slips, x: Array, cuts: Any, best: int) -> Any:
    below, above = x[cuts[best]], x[cuts[best] + 1]
    return either(
        slips,
        (below + above) / 2,
        threshold_below=lambda: below,
        threshold_above=lambda: above,
        threshold_bracket=lambda: below + above / 2,
        threshold_half_gap=lambda: (above - below) / 2,
        threshold_floored=lambda: (below + above) // 2,
        threshold_is_index=lambda: cuts[best],
        threshold_is_count=lambda: cuts[best] + 1,
    )
