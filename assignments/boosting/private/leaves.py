"""`newton_leaves`, with a switch for each mistake in `leaf_mistakes`."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from grader.author import Array, Slips, either


def _sized(slips: Slips, kind: str) -> float:
    """The number in a slip such as `guard_0.01`, or 0."""
    sizes = (slip.removeprefix(f"{kind}_") for slip in slips if slip.startswith(f"{kind}_"))
    return max(map(float, sizes), default=0)


def family(slips: Slips, leaf: Array, y: Array, p: Array, lam: float = 0.0) -> Any:
    slips = frozenset(part for slip in slips for part in slip.split("_with_"))
    ids = np.unique(leaf)
    member = _membership(slips, leaf, ids).astype(float)
    margin = _sized(slips, "clip")
    p = either(
        slips,
        p.clip(margin, 1 - margin),
        sigmoid_again=lambda: expit(p),
        p_as_logit=lambda: logit(p),
        p_from_labels=lambda: np.full_like(p, y.mean()),
        p_complemented=lambda: 1 - p,
    )
    lam = either(
        slips,
        lam,
        lam_is_one=lambda: 1,
        lam_is_tenth=lambda: 0.1,
        zero_lam_replaced=lambda: lam or 1,
    )
    r, h = _residuals(slips, y, p), _hessians(slips, y, p)
    if least := _sized(slips, "row_floor"):
        h = np.maximum(h, least)
    R, H = _residual_sums(slips, member, r, y, p), _hessian_sums(slips, member, h, y, p)
    values = _values(slips, member, r, h, R, H, lam)
    rows, ones, guard = member.sum(axis=1), member @ y, _sized(slips, "guard")
    values = either(
        slips,
        -values if "wrong_sign" in slips else values,
        halved=lambda: values / 2,
        doubled=lambda: values * 2,
        rate_applied=lambda: values / 10,
        absolute_value=lambda: np.abs(values),
        never_negative=lambda: values.clip(0),
        truncated=lambda: np.trunc(values),
        tanh_of_value=lambda: np.tanh(values),
        exp_of_value=lambda: np.exp(values),
        times_rows=lambda: values * rows,
        times_share=lambda: values * rows / len(y),
        over_all_rows=lambda: values / len(y),
        sigmoid_of_value=lambda: expit(values),
        score_added=lambda: values + member @ logit(p) / rows,
        p_added=lambda: values + member @ p / rows,
        mean_label=lambda: ones / rows,
        leaf_log_odds=lambda: logit(np.clip(ones / rows, guard, 1 - guard)),
        mean_probability=lambda: member @ p / rows,
        thin_zeroed=lambda: values * (H >= 1),
        pure_zeroed=lambda: values * (ones % rows > 0),
    )
    if least := _sized(slips, "light"):
        values = np.where(H + lam < least, 0, values)
    values = np.where(rows < _sized(slips, "few"), 0, values)
    return _keyed(slips, leaf, ids, values, member)


def _membership(slips: Slips, leaf: Array, ids: Array) -> Any:
    """A row for each leaf, which says which of the data's rows count in its sums."""
    own = leaf == ids[:, None]
    so_far = own.cumsum(axis=1)
    runs = np.cumsum(np.diff(leaf, prepend=-1) != 0)
    return either(
        slips,
        own,
        all_rows=lambda: np.ones_like(own),
        mask_inverted=lambda: ~own,
        sums_not_reset=lambda: leaf <= ids[:, None],
        rank_as_id=lambda: leaf == np.arange(len(ids))[:, None],
        last_row_only=lambda: own & (so_far == so_far[:, -1:]),
        first_row_only=lambda: own & (so_far == 1),
        first_row_lost=lambda: own & (so_far > 1),
        final_row_lost=lambda: own & (np.arange(len(leaf)) < len(leaf) - 1),
        opening_row_lost=lambda: own & (np.arange(len(leaf)) > 0),
        leaf_sorted_alone=lambda: np.sort(leaf) == ids[:, None],
        last_run_only=lambda: runs == (own * runs).max(axis=1, keepdims=True),
    )


def _residuals(slips: Slips, y: Array, p: Array) -> Any:
    return either(
        slips,
        y - p,
        absolute_residuals=lambda: np.abs(y - p),
        squared_residuals=lambda: (y - p) ** 2,
        residual_signs=lambda: np.sign(y - p),
        hard_predictions=lambda: y - (p > 0.5),
        labels_only=lambda: y,
        probabilities_only=lambda: -p,
        label_added=lambda: -p - y,
        signed_labels=lambda: 2 * y - 1 - p,
        labels_flipped=lambda: 1 - y - p,
        gradient_in_p=lambda: (y - p) / (p * (1 - p)),
        residuals_weighted=lambda: (y - p) * p * (1 - p),
        sigmoid_in_gradient=lambda: y - expit(p),
    )


def _hessians(slips: Slips, y: Array, p: Array) -> Any:
    h, r = p * (1 - p), y - p
    return either(
        slips,
        h,
        count_for_hessian=lambda: np.ones_like(p),
        quarter_hessian=lambda: np.full_like(p, 0.25),
        hessian_is_label=lambda: y,
        hessian_label_times_p=lambda: y * p,
        hessian_is_p=lambda: p,
        hessian_is_complement=lambda: 1 - p,
        hessian_p_squared=lambda: p * p,
        hessian_plus=lambda: p * (1 + p),
        hessian_bracket=lambda: 1 - p * p,
        hessian_odds=lambda: p / (1 - p),
        hessian_negated=lambda: -h,
        hessian_doubled=lambda: 2 * h,
        hessian_halved=lambda: h / 2,
        hessians_squared=lambda: h * h,
        hessian_zero=lambda: 0 * h,
        hessian_label_first=lambda: y * (1 - p),
        hessian_label_second=lambda: p * (1 - y),
        hessian_of_residual=lambda: r * (1 - r),
        hessian_of_gradient=lambda: -r * (1 + r),
        hessian_absolute_residual=lambda: np.abs(r),
        hessian_squared_residual=lambda: r * r,
        hessian_friedman=lambda: np.abs(r) * (2 - np.abs(r)),
        sigmoid_in_hessian=lambda: expit(p) * expit(-p),
    )


def _residual_sums(slips: Slips, member: Array, r: Array, y: Array, p: Array) -> Any:
    R = member @ r
    return either(
        slips,
        R,
        gradient_averaged=lambda: R / member.sum(axis=1),
        gradient_over_all_rows=lambda: np.full_like(R, r.sum()),
        gradient_not_reset=R.cumsum,
        gradient_overwritten=lambda: _last(member, r),
        gradient_squared=lambda: R * R,
        gradient_bracket=lambda: member @ y - member @ p / member.sum(axis=1),
        median_residual=lambda: np.array([np.median(r[rows > 0]) for rows in member]),
    )


def _hessian_sums(slips: Slips, member: Array, h: Array, y: Array, p: Array) -> Any:
    H, rows, P, Y = member @ h, member.sum(axis=1), member @ p, member @ y
    return either(
        slips,
        H,
        hessian_averaged=lambda: H / rows,
        hessian_over_all_rows=lambda: np.full_like(H, h.sum()),
        hessian_not_reset=H.cumsum,
        hessian_overwritten=lambda: _last(member, h),
        hessian_of_mean=lambda: P * (1 - P / rows),
        one_hessian_of_mean=lambda: P / rows * (1 - P / rows),
        hessian_of_mean_label=lambda: Y * (1 - Y / rows),
        hessian_of_sum=lambda: P * (1 - P),
        product_of_sums=lambda: P * (rows - P),
        hessian_at_least_one=lambda: np.maximum(H, 1),
        hessian_root=lambda: np.sqrt(H),
        hessian_sum_squared=lambda: H * H,
        total_count=lambda: np.full_like(H, len(p)),
    )


def _last(member: Array, values: Array) -> Any:
    return values[(member * np.arange(len(values))).argmax(axis=1)]


def _values(slips: Slips, member: Array, r: Array, h: Array, R: Array, H: Array, lam: float) -> Any:
    rows = member.sum(axis=1)
    below = either(
        slips,
        H + lam,
        lam_per_row=lambda: H + lam * rows,
        lam_over_rows=lambda: H + lam / rows,
        lam_times_all_rows=lambda: H + lam * len(r),
        lam_over_all_rows=lambda: H + lam / len(r),
        lam_subtracted=lambda: H - lam,
        lam_multiplies=lambda: H * lam,
        lam_scales=lambda: H * (1 + lam),
        lam_doubled=lambda: H + 2 * lam,
        lam_halved=lambda: H + lam / 2,
        lam_squared=lambda: H + lam**2,
        lam_root=lambda: H + lam**0.5,
        lam_as_floor=lambda: np.maximum(H, lam),
        lam_truncated=lambda: H + int(lam),
        lam_in_bracket=lambda: H + lam * (member @ np.where(r > 0, 1 - r, -r)),
        one_added=lambda: H + lam + 1,
        denominator_root=lambda: np.sqrt(H + lam),
        denominator_squared=lambda: (H + lam) ** 2,
    )
    below = below + _sized(slips, "guard")
    if floor := _sized(slips, "floor"):
        below = np.maximum(below, floor)
    if "zero_test" in slips:
        below = np.where(below == 0, np.inf, below)
    return either(
        slips,
        R / below,
        mean_residual=lambda: R / rows,
        leaf_loss=lambda: -R * R / below / 2,
        no_division=lambda: R,
        lam_outside=lambda: R / H + lam,
        lam_outside_negated=lambda: R / H - lam,
        lam_in_numerator=lambda: (R + lam) / H,
        lam_in_gradient=lambda: (R - lam) / H,
        lam_on_both=lambda: (R + lam) / below,
        lam_on_gradient_too=lambda: (R - lam) / below,
        lam_as_l1=lambda: np.sign(R) * (np.abs(R) - lam).clip(0) / H,
        lam_as_discount=lambda: R / H * (1 - lam),
        upside_down=lambda: below / R,
        multiplied=lambda: R * below,
        integer_division=lambda: R // below,
        row_steps_averaged=lambda: member @ (r / (h + lam)) / rows,
        row_steps_summed=lambda: member @ (r / (h + lam)),
        row_steps_shrunk=lambda: member @ (r / h) / (rows + lam),
    )


def _keyed(slips: Slips, leaf: Array, ids: Any, values: Array, member: Array) -> dict[Any, float]:
    keyed = partial(zip, strict=False)
    seen, hashed = list(dict.fromkeys(leaf.tolist())), list(set(leaf.tolist()))
    pairs = either(
        slips,
        keyed(ids, values),
        keys_are_ranks=lambda: enumerate(values),
        keys_count_from_one=lambda: enumerate(values, 1),
        keys_are_rows=lambda: enumerate(np.resize(values, len(leaf))),
        keys_shifted=lambda: keyed(ids - 1, values),
        gaps_filled=lambda: enumerate(np.resize(values, ids[-1] + 1)),
        gaps_filled_short=lambda: enumerate(np.resize(values, ids[-1])),
        inner_gaps_filled=lambda: enumerate(np.resize(values, np.ptp(ids) + 1), ids[0]),
        gaps_filled_from_one=lambda: enumerate(np.resize(values, ids[-1]), 1),
        ids_below_count=lambda: keyed(ids[ids < len(ids)], values),
        highest_id_missed=lambda: keyed(ids[:-1], values),
        lowest_id_missed=lambda: keyed(ids[1:], values[1:]),
        id_zero_missed=lambda: keyed(ids[ids > 0], values),
        lone_row_missed=lambda: keyed(ids[member.sum(axis=1) > 1], values),
        zero_value_missed=lambda: keyed(ids[values != 0], values),
        returns_in_loop=lambda: keyed(ids[:1], values),
        returns_in_row_loop=lambda: keyed(seen[:1], values),
        returns_in_set_loop=lambda: keyed(hashed[:1], values),
        stored_after_loop=lambda: keyed(ids[-1:], values),
        stored_after_row_loop=lambda: keyed(seen[-1:], values),
        stored_after_set_loop=lambda: keyed(hashed[-1:], values),
        nothing_stored=tuple,
        keys_in_row_order=lambda: keyed(seen, values),
        keys_in_set_order=lambda: keyed(hashed, values),
        values_in_row_order=lambda: keyed(ids, values[np.searchsorted(ids, seen)]),
    )
    return dict(pairs)
