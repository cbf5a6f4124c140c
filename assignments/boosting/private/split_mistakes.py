"""The catalogue of mistakes in `best_split`."""

from dataclasses import replace
from functools import partial

from assignments.boosting.private import gain
from grader.author import N_, Mistake

_rare = partial(Mistake, rare=True)

_SORT = N_("x comes unsorted, and each row's g and h must stay with its x.")
_REPEATS = N_("Rows with the same x cannot be parted: they all count, and on the same side.")
_EVERY_CUT = N_("Every gap between two neighbouring distinct values is a candidate.")
_SIDES = N_(
    "The left sums cover exactly the rows below the threshold, and the right sums the rest."
)
_MIDPOINT = N_("The threshold is the value of x halfway between the two neighbours.")
_WEIGHT = N_("Each side's own sum of Hessians, without λ, must be at least min_child_weight.")
_MONOTONE = N_(
    "The rule compares the two leaf values −G/(H + λ): +1 forbids a fall from left to right, "
    "−1 forbids a rise, and 0 forbids nothing."
)
_BEFORE = N_("When the best cut is forbidden, another may be allowed: filter first, then choose.")
_BEST = N_("Compare all the allowed cuts, and keep the one with the highest gain.")
_NONE = N_("The result is None, alone, exactly when no allowed cut has a gain above 0.")

MISTAKES = [
    # Two slips in the formula at once are for `split_gain` to name.
    *(replace(mistake, rare=not mistake.convention) for mistake in gain.SHARED),
    _rare(
        "count_for_hessian",
        N_("the number of rows stands for H"),
        N_("H is the sum of h over a side, in the gain and in both rules."),
    ),
    Mistake("not_sorted", N_("the rows are cut in the order given, not by x"), _SORT),
    _rare("unsorted_midpoints", N_("the thresholds come from the unsorted x"), _SORT),
    _rare("x_sorted_alone", N_("x is sorted, but g and h are not"), _SORT),
    _rare("h_not_sorted", N_("h is not reordered with x and g"), _SORT),
    _rare("x_not_sorted", N_("g and h are reordered, but x is not"), _SORT),
    _rare("sorted_apart", N_("x, g and h are each sorted on their own"), _SORT),
    Mistake("repeats_parted", N_("cuts are tried between equal values of x"), _REPEATS),
    _rare("repeats_dropped", N_("only the first row of each value of x counts"), _REPEATS),
    _rare("repeats_skipped", N_("a row with a repeated x is not added to the left sums"), _REPEATS),
    Mistake("first_cut_missed", N_("the first cut is never tried"), _EVERY_CUT),
    Mistake("last_cut_missed", N_("the last cut is never tried"), _EVERY_CUT),
    _rare("sums_lag", N_("the left sums miss the row just below the threshold"), _SIDES),
    _rare("sums_lead", N_("the left sums take the row just above the threshold"), _SIDES),
    _rare("right_is_total", N_("the right sums cover all the rows"), _SIDES),
    Mistake("threshold_below", N_("the threshold is the lower neighbour"), _MIDPOINT),
    Mistake("threshold_above", N_("the threshold is the upper neighbour"), _MIDPOINT),
    _rare("threshold_bracket", N_("only the upper neighbour is halved"), _MIDPOINT),
    _rare("threshold_half_gap", N_("the threshold is half the gap"), _MIDPOINT),
    _rare("threshold_floored", N_("the threshold is rounded down, as by //"), _MIDPOINT),
    _rare("threshold_is_index", N_("a position is returned, not a threshold"), _MIDPOINT),
    _rare("threshold_is_count", N_("a position is returned, not a threshold"), _MIDPOINT),
    Mistake("weight_counts_rows", N_("min_child_weight counts rows, not Hessians"), _WEIGHT),
    Mistake("weight_strict", N_("a side that weighs exactly the minimum is refused"), _WEIGHT),
    Mistake("weight_unchecked", N_("the weight of the sides is never checked"), _WEIGHT),
    _rare("weight_includes_lam", N_("λ counts towards a side's weight"), _WEIGHT),
    _rare("weight_left_only", N_("only the left side's weight is checked"), _WEIGHT),
    _rare("weight_right_only", N_("only the right side's weight is checked"), _WEIGHT),
    _rare("weight_either_side", N_("one heavy side is taken to be enough"), _WEIGHT),
    _rare("weight_of_both", N_("the two sides are weighed together"), _WEIGHT),
    _rare("weight_checked_last", N_("the weight is checked after the best cut is chosen"), _BEFORE),
    _rare("stops_at_light_cut", N_("the search stops at the first cut that is too light"), _BEST),
    _rare(
        "zero_weight_replaced",
        N_("min_child_weight = 0 is replaced by 1"),
        N_("Zero is a valid value, which `or` and `if not` take for a missing one."),
    ),
    Mistake("monotone_reversed", N_("the monotone rule is reversed"), _MONOTONE),
    _rare("only_rising", N_("monotone = −1 has no effect"), _MONOTONE),
    _rare("only_falling", N_("monotone = +1 has no effect"), _MONOTONE),
    _rare("sign_ignored", N_("monotone = −1 acts like +1"), _MONOTONE),
    _rare("zero_is_rising", N_("monotone = 0 acts like +1"), _MONOTONE),
    _rare("zero_is_falling", N_("monotone = 0 acts like −1"), _MONOTONE),
    _rare("monotone_on_sums", N_("the monotone rule compares the sums G"), _MONOTONE),
    _rare("monotone_on_sizes", N_("the monotone rule ignores the values' signs"), _MONOTONE),
    _rare("monotone_checked_last", N_("the rule is checked after the best cut is chosen"), _BEFORE),
    _rare("first_cut_returned", N_("the first cut that gains is returned"), _BEST),
    _rare("last_cut_returned", N_("the last cut that gains is returned"), _BEST),
    _rare("lowest_gain", N_("the cut that gains least is returned"), _BEST),
    Mistake("losing_cut_returned", N_("a cut is returned even when it loses"), _NONE),
    Mistake("zero_gain_returned", N_("a cut that gains exactly 0 is returned"), _NONE),
    _rare("small_gain_refused", N_("a very small gain is taken for none"), _NONE),
    Mistake("none_in_pair", N_("when there is no cut, the result is not a plain None"), _NONE),
    _rare(
        "returned_swapped",
        N_("the two results are in the wrong order"),
        N_("The threshold comes first, and the gain second."),
    ),
]
