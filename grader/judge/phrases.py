"""What a student is told of each pattern in their results: a title, and where to look."""

from grader.i18n import N_

_SCALE = N_("Look at what you divide by, and at whether you take a sum or a mean.")
_APPLIED = N_("A function is missing from your formula, or one too many is applied.")
_ENDS = N_("Look at where your loop or your slice starts and ends.")
_FORM = N_("The stub's docstring says what to return, and in which order.")
_KEPT = N_("Look at the condition that decides what is kept.")
_ORDER = N_("The stub's docstring says in which order they come.")
_CONSTANT = N_("Look for a stray or missing constant.")

# These say all that is wrong with a part.
WHOLE = {
    "wrong_sign": (N_("{part} has the opposite sign"), N_("Its size is right.")),
    "complement": (
        N_("{part} is the complement of the right one"),
        N_("You return 1 − x for x, or true for false: look at which side your test counts."),
    ),
    "times_size": (N_("{part} is {n} times too large, and {size}"), _SCALE),
    "over_size": (N_("{part} is {n} times too small, and {size}"), _SCALE),
    "size_factor": (N_("{part} is {factor} times the right one, and {size}"), _SCALE),
    "log_base": (
        N_("{part} is {factor} times the right one, as with logarithms in another base"),
        N_("The statement says which logarithm to take."),
    ),
    "angle_unit": (
        N_("{part} is {factor} times the right one, as between degrees and radians"),
        _CONSTANT,
    ),
    "squared": (N_("{part} is the square of the right one"), _APPLIED),
    "rooted": (N_("{part} is the square root of the right one"), _APPLIED),
    "exponential": (N_("{part} is the exponential of the right one"), _APPLIED),
    "logarithm": (N_("{part} is the logarithm of the right one"), _APPLIED),
    "absolute": (N_("{part} is the absolute value of the right one"), _APPLIED),
    "inverted": (N_("{part} is the inverse of the right one"), N_("A ratio is upside down.")),
    "rounded": (N_("{part} is rounded to {n} decimals"), N_("Round only for display.")),
    "truncated": (
        N_("{part} is cut to whole numbers"),
        N_("Look for `//`, `int`, or an array of integers that receives fractions."),
    ),
    "transposed": (N_("{part} is transposed"), N_("Its rows should be its columns.")),
    "reshaped": (N_("{part} has the right values in the wrong shape"), _FORM),
    "not_reduced": (N_("{part} still has to be summed or averaged"), _FORM),
    "reduced": (N_("{part} is summed or averaged, where each value is wanted"), _FORM),
    "reversed": (N_("{part} is in reverse order"), _ORDER),
    "first_missing": (N_("{part} lacks its first item"), _ENDS),
    "last_missing": (N_("{part} lacks its last item"), _ENDS),
    "extra_first": (N_("{part} has one item too many, at the start"), _ENDS),
    "extra_last": (N_("{part} has one item too many, at the end"), _ENDS),
    "swapped": (N_("{part} and {other} are swapped"), _FORM),
    "permuted": (N_("the items of the result are in the wrong order"), _FORM),
    "letter_case": (N_("{part} differs only in letter case or in spaces"), _FORM),
    "wrong_index": (
        N_("{part} has the right rows under another index"),
        N_("The stub's docstring says how the rows are labelled."),
    ),
    "wrong_columns": (N_("{part} should have the columns {names}, in that order"), _FORM),
    "wrong_keys": (N_("{part} should have the keys {names}"), _FORM),
    "nothing_returned": (
        N_("{part} is None"),
        N_("Look for `return None`, or a path that ends without `return`. Printing is not enough."),
    ),
    "part_none": (
        N_("{part} is None"),
        N_("It is never computed or returned. A gradient is None if its tensor is cut off."),
    ),
    "argument_modified": (
        N_("the argument {name} does not stay as it was"),
        N_("`x -= ...`, `x[i] = ...` and `x.sort()` change the caller's own object: use a copy."),
    ),
    "not_raised": (
        N_("{name} is not raised where it should be"),
        N_("The stub's docstring says which inputs to refuse, and with which exception."),
    ),
}
# These leave room for a cause.
PARTIAL = {
    "constant_factor": (N_("{part} is {factor} times the right one"), _CONSTANT),
    "constant_offset": (
        N_("{part} is off by {offset}"),
        N_("Look for a stray or missing term, or a count that starts elsewhere."),
    ),
    "clipped": (N_("{part} is clipped at {limit}"), N_("The formula has no such limit.")),
    "wrong_form": (N_("{part} has the wrong form"), _FORM),
    "wrong_shape": (N_("{part} has the wrong shape"), N_("Look at the axis of each operation.")),
    "reordered": (N_("{part} has the right items in another order"), _ORDER),
    "items_missing": (N_("{part} lacks some items"), _KEPT),
    "extra_items": (N_("{part} has items that do not belong in it"), _KEPT),
    "not_finite": (
        N_("{part} contains NaN or infinity"),
        N_(
            "Look for a division by zero, an overflow, or the root or logarithm of a negative "
            "number."
        ),
    ),
    "one_value": (N_("{part} is wrong only where it should be {value}"), _FORM),
    "lagged": (N_("the entries of {part} are one place too early or too late"), _ENDS),
    "proportional": (N_("{part} is right up to a factor that depends on the input"), _SCALE),
    "row_factors": (N_("each row of {part} is right up to a factor"), _SCALE),
    "column_factors": (N_("each column of {part} is right up to a factor"), _SCALE),
    "first_entry": (N_("only the first entry of {part} is wrong"), _ENDS),
    "last_entry": (N_("only the last entry of {part} is wrong"), _ENDS),
    "one_part": (N_("only {part} is wrong"), N_("Look at the code that is there for it alone.")),
    "one_check": (
        N_("it fails only on “{check}”"),
        N_("The other checks pass: look at what is special about these inputs."),
    ),
    "nearly": (
        N_("{part} is close, but not close enough"),
        N_("Look for rounding, float32, or a small constant that is added, missing or misplaced."),
    ),
}
