"""The catalogue of mistakes in `newton_leaves`."""

from dataclasses import replace
from functools import partial

from grader.author import N_, Mistake

_rare = partial(Mistake, rare=True)

_TINY_GUARDS = [f"guard_1e-{digits}" for digits in (6, 7, 8, 9, 10, 12, 15)]
_COARSE = "0.0001 0.001 0.01 0.05 0.1"


def _by_size(kind: str, title: str, why: str, sizes: str) -> list[Mistake]:
    return [_rare(f"{kind}_{size}", title, why, subject=size) for size in sizes.split()]


def _guarded(mistake: Mistake, *others: str) -> list[Mistake]:
    """A mistake that divides by zero gives other values with each guard, harmless as that is."""
    ids = (f"{mistake.id}_with_{guard}" for guard in (*_TINY_GUARDS, *others))
    return [mistake, *(replace(mistake, id=name, rare=True) for name in ids)]


_NEWTON = N_(
    "A Newton step divides the leaf's summed gradient by its summed curvature, plus λ. "
    "Without that curvature the steps are far too short, and many more trees are needed."
)
_RATIO = N_("The value is −G divided by H + λ, with no other operation on either.")
_ONE_STEP = N_("The rows of a leaf share one step: sum G and H over them first, then divide once.")
_GRADIENT = N_("G sums the plain differences p − y, with their signs and with labels of 0 or 1.")
HESSIAN = N_("Each row's curvature is p times 1 − p, whatever its label.")
_SUMS = N_("G and H are both sums over the leaf's rows, so that λ weighs less in a fuller leaf.")
_ROW_BY_ROW = N_("Work out p(1 − p) for each row first, and only then sum over the leaf.")
_AS_GIVEN = N_("p already holds each row's current probability: use it as it is.")
_LAMBDA = N_("λ is added once, as it is, to the leaf's H: it shrinks thin leaves the most.")
_BRACKET = N_("λ belongs in the denominator, beside H: check the brackets.")
_OWN_ROWS = N_("A leaf's G and H come from all the rows that fall in it, and from no others.")
_ACCUMULATE = N_(
    "Each row must add to its leaf's sums. Assigning overwrites them, and so does += on an array "
    "that is indexed with repeated ids."
)
_UNSORTED = N_("The rows of a leaf are scattered through the arrays: select them by their id.")
_VALUE = N_(
    "A leaf holds a correction to the score: it has either sign, is not a probability, and "
    "is added to the score by the caller."
)
_EVERY_LEAF = N_("The formula holds for every leaf, however small or pure: λ is what tames them.")
_IDS = N_("The keys are exactly the ids that occur in `leaf`, so that each row can find its value.")
_LOOP = N_("Check the indentation: store each value inside the loop, and return after it.")
_ORDER = N_("The ids and the values are listed in two different orders before they are paired.")
_GUARD = N_(
    "A thin, confident leaf has a very small H, which this distorts. A guard against zero "
    "should be tiny, such as 1e-12."
)

_STEP = [
    Mistake(
        "wrong_sign",
        N_("the sign is reversed"),
        N_("The step goes against the gradient p − y. The residual y − p already has that sign."),
    ),
    Mistake("mean_residual", N_("the value is the mean residual, not a Newton step"), _NEWTON),
    Mistake("no_division", N_("G is not divided by anything"), _RATIO),
    Mistake("upside_down", N_("the fraction is upside down"), _RATIO),
    Mistake("multiplied", N_("G is multiplied by H + λ"), _RATIO),
    _rare("integer_division", N_("the value is rounded down, as by //"), _RATIO),
    _rare("denominator_root", N_("H + λ is under a square root"), _RATIO),
    _rare("denominator_squared", N_("H + λ is squared"), _RATIO),
    Mistake("row_steps_averaged", N_("each row's own Newton step is averaged"), _ONE_STEP),
    Mistake("row_steps_summed", N_("each row's own Newton step is summed"), _ONE_STEP),
    _rare("row_steps_shrunk", N_("each row is divided by its own Hessian first"), _ONE_STEP),
    Mistake(
        "halved",
        N_("the value is halved"),
        N_("The ½ of the gain and the (K − 1)/K of multiclass boosting do not belong here."),
    ),
    Mistake("doubled", N_("the value is doubled"), _RATIO),
    Mistake(
        "rate_applied",
        N_("the value is multiplied by 0.1, as by a learning rate"),
        N_("The booster applies the learning rate itself, so it would count twice."),
    ),
    _rare("absolute_value", N_("the value loses its sign"), _VALUE),
    _rare("never_negative", N_("negative values are replaced by 0"), _VALUE),
    _rare("tanh_of_value", N_("the value goes through tanh"), _VALUE),
    _rare("exp_of_value", N_("the value goes through an exponential"), _VALUE),
    _rare("times_rows", N_("the value is multiplied by the leaf's number of rows"), _RATIO),
    _rare("times_share", N_("the value is weighted by the leaf's share of the rows"), _RATIO),
    _rare("over_all_rows", N_("the value is divided by the total number of rows"), _RATIO),
    _rare("leaf_loss", N_("this is the change in the loss, not the leaf's value"), _RATIO),
    _rare("sigmoid_of_value", N_("the value goes through a sigmoid"), _VALUE),
    _rare("score_added", N_("the leaf's current score is added to the step"), _VALUE),
    _rare("p_added", N_("the leaf's mean probability is added to the step"), _VALUE),
    _rare("mean_label", N_("the value is the leaf's mean label"), _VALUE),
    *_guarded(_rare("leaf_log_odds", N_("the value is the log-odds of the leaf's labels"), _VALUE)),
    _rare("mean_probability", N_("the value is the leaf's mean probability"), _VALUE),
    _rare(
        "truncated",
        N_("the value is cut to a whole number"),
        N_("Only the keys are integers. An array made like `leaf` cannot hold fractions."),
    ),
    *_by_size("few", N_("a leaf with fewer than {name} rows gets 0"), _EVERY_LEAF, "2 3 5 10"),
    *_by_size("light", N_("a leaf with H + λ below {name} gets 0"), _GUARD, "0.0001 0.001 0.01"),
    _rare("pure_zeroed", N_("a leaf whose labels are all alike gets 0"), _EVERY_LEAF),
    _rare("thin_zeroed", N_("a leaf with H below 1 gets 0"), _EVERY_LEAF),
]

_NUMERATOR = [
    Mistake("gradient_averaged", N_("G is a mean, not a sum"), _SUMS),
    Mistake(
        "gradient_squared",
        N_("G is squared"),
        N_("G² belongs to the gain of a split. A leaf's value keeps the sign of −G."),
    ),
    Mistake("absolute_residuals", N_("the residuals lose their signs"), _GRADIENT),
    Mistake("squared_residuals", N_("the residuals are squared"), _GRADIENT),
    _rare("residual_signs", N_("only the signs of the residuals are summed"), _GRADIENT),
    _rare("median_residual", N_("the median residual stands for the sum"), _GRADIENT),
    _rare("hard_predictions", N_("p is rounded to 0 or 1 in the gradient"), _GRADIENT),
    _rare("labels_only", N_("p is missing from the gradient"), _GRADIENT),
    _rare("probabilities_only", N_("y is missing from the gradient"), _GRADIENT),
    _rare("label_added", N_("the gradient is p + y"), _GRADIENT),
    _rare("signed_labels", N_("the labels are turned into −1 and +1"), _GRADIENT),
    _rare("labels_flipped", N_("the labels 0 and 1 are swapped"), _GRADIENT),
    _rare("gradient_in_p", N_("each gradient is divided by p(1 − p)"), _GRADIENT),
    _rare("residuals_weighted", N_("each gradient is multiplied by p(1 − p)"), _GRADIENT),
    _rare("gradient_bracket", N_("the mean of p is set against the sum of y"), _GRADIENT),
    Mistake("sigmoid_again", N_("p goes through a sigmoid, as if it were a score"), _AS_GIVEN),
    _rare("sigmoid_in_gradient", N_("p goes through a sigmoid in G"), _AS_GIVEN),
    _rare("sigmoid_in_hessian", N_("p goes through a sigmoid in H"), _AS_GIVEN),
    _rare("p_as_logit", N_("p is turned into a score"), _AS_GIVEN),
    _rare("p_complemented", N_("1 − p stands for p in the gradient"), _AS_GIVEN),
    _rare("p_from_labels", N_("the mean label stands for p"), _AS_GIVEN),
]

_DENOMINATOR = [
    Mistake("count_for_hessian", N_("the number of rows stands for H"), _NEWTON),
    _rare("total_count", N_("the number of rows in the whole tree stands for H"), _NEWTON),
    Mistake("hessian_averaged", N_("H is a mean, not a sum"), _SUMS),
    Mistake("hessian_of_mean", N_("the Hessian is taken at the leaf's mean p"), _ROW_BY_ROW),
    _rare("one_hessian_of_mean", N_("H is one row's Hessian, at the leaf's mean p"), _ROW_BY_ROW),
    Mistake("hessian_of_sum", N_("p is summed before p(1 − p) is worked out"), _ROW_BY_ROW),
    Mistake("product_of_sums", N_("H is the sum of p times the sum of 1 − p"), _ROW_BY_ROW),
    *_guarded(
        _rare(
            "hessian_of_mean_label", N_("the Hessian is taken at the leaf's mean label"), HESSIAN
        ),
        "zero_test",
    ),
    _rare("quarter_hessian", N_("every row's Hessian is ¼"), HESSIAN),
    _rare("hessian_is_label", N_("the Hessian is y"), HESSIAN),
    _rare("hessian_label_times_p", N_("the Hessian is y·p"), HESSIAN),
    _rare("hessian_at_least_one", N_("H is never below 1"), _GUARD),
    Mistake("hessian_is_p", N_("the Hessian is p alone"), HESSIAN),
    Mistake("hessian_is_complement", N_("the Hessian is 1 − p alone"), HESSIAN),
    Mistake("hessian_p_squared", N_("the Hessian is p²"), HESSIAN),
    Mistake("hessian_plus", N_("the Hessian is p(1 + p)"), HESSIAN),
    _rare("hessian_bracket", N_("the Hessian is 1 − p²"), HESSIAN),
    _rare("hessian_odds", N_("the Hessian is p/(1 − p)"), HESSIAN),
    Mistake("hessian_negated", N_("the Hessian has the wrong sign"), HESSIAN),
    Mistake(
        "hessian_doubled",
        N_("the Hessian is doubled"),
        N_("XGBoost does so for its multiclass loss only. With two classes it is p(1 − p)."),
    ),
    _rare("hessian_halved", N_("the Hessian is halved"), HESSIAN),
    _rare("hessians_squared", N_("each row's Hessian is squared"), HESSIAN),
    _rare("hessian_sum_squared", N_("H is squared"), _RATIO),
    Mistake("hessian_root", N_("H is under a square root"), _RATIO),
    *_guarded(
        Mistake(
            "hessian_zero",
            N_("H is zero or left out"),
            N_("H sums p(1 − p). It vanishes if y stands for p, or if the brackets are missing."),
        ),
        "zero_test",
    ),
    *_guarded(_rare("hessian_label_first", N_("the Hessian is y(1 − p)"), HESSIAN), "zero_test"),
    *_guarded(_rare("hessian_label_second", N_("the Hessian is p(1 − y)"), HESSIAN), "zero_test"),
    Mistake("hessian_of_residual", N_("the residual y − p stands for p in the Hessian"), HESSIAN),
    Mistake("hessian_of_gradient", N_("the gradient p − y stands for p in the Hessian"), HESSIAN),
    _rare("hessian_absolute_residual", N_("the Hessian is the size of the residual"), HESSIAN),
    Mistake("hessian_squared_residual", N_("the Hessian is the squared gradient"), HESSIAN),
    _rare(
        "hessian_friedman",
        N_("the Hessian is |r|(2 − |r|), for the residual r"),
        N_("Friedman's formula is for labels of −1 and +1, whose residuals are twice ours."),
    ),
]

_REGULARISATION = [
    Mistake(
        "lam_per_row",
        N_("λ counts once for each row of the leaf"),
        N_("That happens when λ is inside the sum, or when G and H are means and not sums."),
    ),
    Mistake("lam_outside", N_("λ is added after the division"), _BRACKET),
    _rare("lam_outside_negated", N_("λ is added to G/H, not to H"), _BRACKET),
    _rare("lam_in_numerator", N_("λ is added to −G, not to H"), _BRACKET),
    _rare("lam_in_gradient", N_("λ is added to G, not to H"), _BRACKET),
    _rare("lam_on_both", N_("λ is added to −G as well as to H"), _LAMBDA),
    _rare("lam_on_gradient_too", N_("λ is added to G as well as to H"), _LAMBDA),
    _rare("lam_in_bracket", N_("λ is added to 1 − p, inside each row's Hessian"), _LAMBDA),
    _rare("lam_as_l1", N_("λ shrinks G towards 0, like an L1 penalty"), _LAMBDA),
    _rare("lam_as_discount", N_("the value is multiplied by 1 − λ"), _LAMBDA),
    Mistake("lam_subtracted", N_("λ is subtracted from H"), _LAMBDA),
    *_guarded(Mistake("lam_multiplies", N_("H is multiplied by λ"), _LAMBDA), "zero_test"),
    Mistake("lam_scales", N_("G/H is divided by 1 + λ"), _LAMBDA),
    Mistake("lam_doubled", N_("λ counts twice"), _LAMBDA),
    Mistake("lam_halved", N_("λ is halved"), _LAMBDA),
    Mistake("lam_squared", N_("λ is squared"), _LAMBDA),
    _rare("lam_root", N_("λ is under a square root"), _LAMBDA),
    _rare("lam_truncated", N_("λ is cut to a whole number"), _LAMBDA),
    _rare("lam_over_rows", N_("λ is divided by the leaf's number of rows"), _LAMBDA),
    _rare("lam_over_all_rows", N_("λ is divided by the total number of rows"), _LAMBDA),
    _rare("lam_times_all_rows", N_("λ is multiplied by the total number of rows"), _LAMBDA),
    Mistake("lam_as_floor", N_("λ is a floor under H, not a term added to it"), _LAMBDA),
    Mistake("lam_is_one", N_("λ is always 1, whatever lam is"), _LAMBDA),
    _rare("lam_is_tenth", N_("λ is always 0.1, whatever lam is"), _LAMBDA),
    _rare("one_added", N_("1 is added to H + λ"), _LAMBDA),
    _rare(
        "zero_lam_replaced",
        N_("λ = 0 is replaced by 1"),
        N_("Zero is a valid value, which `or` and `if not` take for a missing one."),
    ),
    *_by_size("guard", N_("{name} is added to the denominator"), _GUARD, f"{_COARSE} 0.5"),
    *_by_size("floor", N_("the denominator is never below {name}"), _GUARD, f"{_COARSE} 1"),
    *_by_size("row_floor", N_("a row's Hessian is never below {name}"), _GUARD, _COARSE),
    *_by_size("clip", N_("p is kept at least {name} away from 0 and 1"), _GUARD, f"{_COARSE} 0.02"),
]

_ROWS = [
    Mistake("all_rows", N_("every leaf sums over all the rows"), _OWN_ROWS),
    Mistake("gradient_over_all_rows", N_("G is summed over all the rows"), _OWN_ROWS),
    Mistake("hessian_over_all_rows", N_("H is summed over all the rows"), _OWN_ROWS),
    _rare("mask_inverted", N_("the sums run over the rows outside the leaf"), _OWN_ROWS),
    _rare("sums_not_reset", N_("the sums carry over from one leaf to the next"), _OWN_ROWS),
    _rare("gradient_not_reset", N_("G carries over from one leaf to the next"), _OWN_ROWS),
    _rare("hessian_not_reset", N_("H carries over from one leaf to the next"), _OWN_ROWS),
    _rare("rank_as_id", N_("rows are selected by the leaf's position, not its id"), _OWN_ROWS),
    _rare("last_row_only", N_("only the last row of each leaf counts"), _ACCUMULATE),
    _rare("gradient_overwritten", N_("only the leaf's last row counts in G"), _ACCUMULATE),
    _rare("hessian_overwritten", N_("only the leaf's last row counts in H"), _ACCUMULATE),
    _rare("first_row_only", N_("only the first row of each leaf counts"), _OWN_ROWS),
    _rare("first_row_lost", N_("the first row of each leaf is left out"), _OWN_ROWS),
    _rare("opening_row_lost", N_("the very first row is left out"), _OWN_ROWS),
    _rare("final_row_lost", N_("the very last row is left out"), _OWN_ROWS),
    _rare("leaf_sorted_alone", N_("the rows are taken to be sorted by leaf"), _UNSORTED),
    _rare("last_run_only", N_("only neighbouring rows are grouped together"), _UNSORTED),
]

_ONE_LEAF = N_("only one leaf is returned")
_FILLED = N_("ids that do not occur get a value too")
_MISMATCHED = N_("the values are paired with the wrong ids")

_KEYS = [
    Mistake("keys_are_ranks", N_("the keys are positions 0, 1, 2…, not leaf ids"), _IDS),
    _rare("keys_count_from_one", N_("the keys are positions 1, 2, 3…, not leaf ids"), _IDS),
    _rare("keys_are_rows", N_("the keys are row numbers, not leaf ids"), _IDS),
    _rare("keys_shifted", N_("the keys are one less than the leaf ids"), _IDS),
    _rare("gaps_filled", _FILLED, _IDS),
    _rare("gaps_filled_short", _FILLED, _IDS),
    _rare("gaps_filled_from_one", _FILLED, _IDS),
    _rare("inner_gaps_filled", _FILLED, _IDS),
    _rare("ids_below_count", N_("the ids are taken to have no gaps"), _IDS),
    _rare("highest_id_missed", N_("the leaf with the highest id is missing"), _IDS),
    _rare("lowest_id_missed", N_("the leaf with the lowest id is missing"), _IDS),
    _rare("id_zero_missed", N_("the leaf with the id 0 is missing"), _IDS),
    _rare("lone_row_missed", N_("leaves with one row are missing"), _IDS),
    _rare("zero_value_missed", N_("leaves whose value is 0 are missing"), _IDS),
    _rare("returns_in_loop", _ONE_LEAF, _LOOP),
    _rare("returns_in_row_loop", _ONE_LEAF, _LOOP),
    _rare("returns_in_set_loop", _ONE_LEAF, _LOOP),
    _rare("stored_after_loop", _ONE_LEAF, _LOOP),
    _rare("stored_after_row_loop", _ONE_LEAF, _LOOP),
    _rare("stored_after_set_loop", _ONE_LEAF, _LOOP),
    _rare("nothing_stored", N_("the dict is empty"), _LOOP),
    _rare("keys_in_row_order", _MISMATCHED, _ORDER),
    _rare("keys_in_set_order", _MISMATCHED, _ORDER),
    _rare("values_in_row_order", _MISMATCHED, _ORDER),
]

MISTAKES = [*_STEP, *_NUMERATOR, *_DENOMINATOR, *_REGULARISATION, *_ROWS, *_KEYS]
