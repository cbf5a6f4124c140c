"""The kinds of slip that a change to a solution can stand for, in a student's words."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.i18n import N_
from grader.worker.messages import Arguments

# From the most telling to the vaguest: of several with one effect, the first are named.
TITLES = {
    "special_case": N_("a special case is not handled"),
    "boundary": N_("a comparison goes the other way when both sides are equal"),
    "ties": N_("ties are settled in another way"),
    "no_stop": N_("a loop goes on where it should stop"),
    "one_turn": N_("a loop ends too early"),
    "no_reset": N_("a value is not set back when it should be"),
    "not_stored": N_("the object's state is not updated"),
    "sum_for_mean": N_("a sum is taken in place of a mean"),
    "mean_for_sum": N_("a mean is taken in place of a sum"),
    "other_average": N_("the mean and the median are confused"),
    "other_extreme": N_("the largest and the smallest are confused"),
    "value_for_index": N_("a value is taken in place of its position"),
    "other_spread": N_("the variance and the standard deviation are confused"),
    "degrees_of_freedom": N_("a divisor is off by one, such as n for n − 1"),
    "other_logarithm": N_("a logarithm is in another base"),
    "other_rounding": N_("a number is rounded in another way"),
    "other_norm": N_("a length is measured with another norm"),
    "any_for_all": N_("“any” and “all”, or “or” and “and”, are confused"),
    "other_weights": N_("two weights are swapped"),
    "other_axis": N_("an operation runs along the wrong axis"),
    "no_axis": N_("an operation takes the whole array, in place of each row or column"),
    "other_order": N_("something is sorted or taken in the opposite order"),
    "other_key": N_("things are compared by another key"),
    "complement": N_("a value is confused with its complement, 1 − x"),
    "not_sorted": N_("something is not sorted"),
    "other_count": N_("all items are counted in place of the distinct ones, or the reverse"),
    "angle_unit": N_("degrees and radians are confused"),
    "letter_case": N_("capitals and small letters are not treated as the statement says"),
    "not_normalised": N_("a division by a total, a count or a length is missing"),
    "not_centred": N_("a mean is not subtracted"),
    "no_wrap": N_("a value does not wrap around"),
    "no_logarithm": N_("a logarithm or an exponential is missing"),
    "zero_for_infinity": N_("0 is used where an infinite value is needed"),
    "reshape_for_transpose": N_("an array is reshaped, where it must be transposed"),
    "no_running": N_("a running sum, product or maximum is missing"),
    "no_detach": N_("a gradient flows where it should be stopped"),
    "no_root": N_("a square root is missing"),
    "no_absolute": N_("an absolute value is missing"),
    "no_bound": N_("a maximum, a minimum or a bound is not applied"),
    "no_transpose": N_("a transpose is missing"),
    "not_copied": N_("something is shared or changed in place, where a copy is needed"),
    "not_in_place": N_("a new object is made, where the old one must be changed"),
    "missing_values": N_("missing values are not handled as the statement says"),
    "other_join": N_("a join keeps other rows"),
    "elementwise": N_("a product is elementwise, in place of a matrix product"),
    "whole_division": N_("`/` and `//` are confused"),
    "not_accumulated": N_("a running value is overwritten, where it should build up"),
    "no_condition": N_("a condition or a filter is missing"),
    "argument_left_out": N_("{name} is left out of one step"),
    "other_size": N_("a size is taken from the wrong axis, or from the wrong array"),
    "other_sequence": N_("two steps are applied in the wrong order"),
    "off_by_one": N_("a count, an index or a bound is off by one"),
    "brackets": N_("brackets are missing or misplaced"),
    "term_sign": N_("one term has the wrong sign"),
    "no_power": N_("a power is missing"),
    "other_power": N_("something is raised to another power"),
    "no_division": N_("a division is missing"),
    "no_factor": N_("a factor is missing"),
    "no_term": N_("a term is missing"),
    "times_for_over": N_("a multiplication and a division are confused"),
    "operands_swapped": N_("two operands are in the wrong order"),
    "reversed_test": N_("a test is reversed"),
    "other_start": N_("something starts from the wrong value"),
    "other_constant": N_("a constant has another value"),
    "other_function": N_("a function is confused with a similar one"),
    "other_option": N_("a library function is called with another option"),
    "no_step": N_("a step is missing"),
    "other_variable": N_("one variable is used in place of another"),
}
RANKS = {name: rank for rank, name in enumerate(TITLES)}
VAGUE = RANKS["argument_left_out"]
HARMLESS = {
    *("brackets", "no_axis", "no_step", "not_copied", "not_in_place", "other_option", "ties"),
    *("other_sequence", "other_size", "other_start", "other_variable", "other_function"),
    *("other_rounding", "other_power", "operands_swapped", "reshape_for_transpose", "other_key"),
}
"""A right answer often survives these, so they are no sign of a weak check."""

REWRITES = {
    "term_sign": "a + b -> a - b; a - b -> a + b; a - b ~> b - a",
    "no_term": "a - b -> -b; log1p(a) -> _np.log(a)",
    "complement": "1 - a ~> a",
    "times_for_over": "a * b -> a / b; a / b -> a * b",
    "whole_division": "a / b -> a // b; a // b -> a / b",
    "other_rounding": "a // b -> -(-a // b); -(-a // b) -> a // b",
    "operands_swapped": "a / b -> b / a; a @ b -> b @ a",
    "other_weights": "a * x + b * y ~> b * x + a * y; x * a + y * b ~> x * b + y * a",
    "elementwise": "a @ b -> a * b",
    "brackets": "a / (b + c) -> a / b + c; a / (b - c) -> a / b - c; a / (b * c) -> a / b * c; "
    "a * (b + c) -> a * b + c; a * (b - c) -> a * b - c; a - (b + c) -> a - b + c; "
    "(a + b) / c -> a + b / c; (a - b) / c -> a - b / c; (a + b) * c -> a + b * c; "
    "(a - b) * c -> a - b * c; a * b + c -> a * (b + c); a * b + c -> (a + c) * b; "
    "a / b + c -> a / (b + c); (a - b) ** c -> a**c - b**c; (a + b) ** c -> a**c + b**c",
    "degrees_of_freedom": "a / (b - 1) -> a / b",
    "no_power": "a ** b ~> abs(a)",
    "other_power": "a ** b -> a * b; a / b -> a / b**2; a / b -> a / b**0.5; "
    "sum(a**2) -> this**0.5; mean(a**2) -> this**0.5",
    "no_root": "norm(a) -> this**2; hypot(a, b) -> this**2",
    "any_for_all": "a & b -> a | b; a | b -> a & b; a and b -> a or b; a or b -> a and b",
    "reversed_test": "not a -> a; ~a -> a",
    "special_case": "a if c else b -> a; a if c else b -> b; where(c, a, b) -> a; "
    "where(c, a, b) -> b; a or 1 -> a",
    "no_bound": "clip(x, a, b) ~> x.clip(a, None); clip(x, a, b) ~> x.clip(None, b); "
    "min(a, b, c) -> min(a, b); min(a, b, c) -> min(a, c); min(a, b, c) -> min(b, c); "
    "max(a, b, c) -> max(a, b); max(a, b, c) -> max(a, c); max(a, b, c) -> max(b, c)",
    "no_transpose": "a.T -> a",
    "reshape_for_transpose": "a.T -> a.reshape(this.shape); "
    "transpose(a, i, j) -> a.reshape(this.shape)",
    "other_order": "a[::-1] -> a; shift(a) ~> a.shift(-1); shift(a, n) ~> a.shift(-n); "
    "argsort(a) ~> (-a).argsort()",
    "ties": "argmax(a) -> len(a) - 1 - _np.argmax(a[::-1]); "
    "argmin(a) -> len(a) - 1 - _np.argmin(a[::-1])",
    "mean_for_sum": "sum(a) ~> _np.mean(list(a))",
    "zero_for_infinity": "a.inf ~> 0.0; float('inf') ~> 0.0; float('-inf') ~> 0.0; 1e9 ~> 0.0",
    "missing_values": "dropna(a) -> a.fillna(0)",
    "angle_unit": "sin(a) ~> _np.sin(_np.degrees(a)); cos(a) ~> _np.cos(_np.degrees(a))",
    "other_size": "a.shape[i] -> a.shape[0]; a.shape[i] -> a.shape[1]; a.shape[i] -> a.shape[-1]; "
    "a.shape[i] -> a.shape[-2]; a.shape[i] -> a.size; len(a) -> a.size; len(a) -> a.shape[-1]",
    "off_by_one": "range(b) -> range(1, b); range(b) ~> range(1, b + 1); "
    "range(a, b) ~> range(a - 1, b - 1); range(a, b) ~> range(a + 1, b + 1); "
    "arange(b) ~> this + 1; arange(a, b) ~> this - 1; a[:b] ~> a[1 : b + 1]; "
    "enumerate(a) ~> enumerate(a, 1)",
}
"""A letter stands for any expression, and `this` for the whole. `f(a)` also fits `np.f(a)` and
`a.f()`. After `~>`, the change may well be harmless."""
SWAPS = {
    "sum_for_mean": "mean>sum nanmean>nansum",
    "mean_for_sum": "sum>mean nansum>nanmean",
    "other_average": "mean>median median>mean nanmean>nanmedian nanmedian>nanmean",
    "other_extreme": "max>min min>max argmax>argmin argmin>argmax maximum>minimum minimum>maximum "
    "idxmax>idxmin idxmin>idxmax nlargest>nsmallest nsmallest>nlargest cummax>cummin cummin>cummax",
    "value_for_index": "argmax>max argmin>min argsort>sort idxmax>max idxmin>min",
    "other_spread": "std>var var>std nanstd>nanvar nanvar>nanstd",
    "other_logarithm": "log>log2 log>log10 log2>log log2>log10 log10>log log10>log2",
    "other_rounding": "floor>ceil ceil>floor ceil>round floor>round round>floor floor>trunc "
    "round>int int>round",
    "boundary": "bisect_left>bisect_right bisect_right>bisect_left",
    "any_for_all": "any>all all>any",
    "other_norm": "square>abs abs>square",
    "other_count": "nunique>count nunique>size count>nunique size>nunique set>list",
    "other_function": "sin>cos cos>sin cumprod>cumsum prod>sum softmax>log_softmax "
    "log_softmax>softmax ffill>bfill first>last last>first triu>tril tril>triu popleft>pop",
    "missing_values": "nanmean>mean nansum>sum nanstd>std nanmedian>median nanmax>max nanmin>min "
    "count>size size>count",
    "other_start": "zeros>ones ones>zeros zeros_like>ones_like ones_like>zeros_like",
}
LEFT_OUT = {
    "no_running": "cumsum cumprod cummax cummin accumulate",
    "no_reset": "reset clear zero_ zero_grad",
    "no_detach": "detach",
    "no_root": "sqrt",
    "no_absolute": "abs fabs absolute",
    "no_power": "square pow power",
    "no_bound": "clip clamp clamp_min maximum minimum max min",
    "no_transpose": "transpose swapaxes t",
    "no_logarithm": "log log2 log10 exp",
    "angle_unit": "radians degrees deg2rad rad2deg",
    "letter_case": "lower upper casefold",
    "other_count": "unique drop_duplicates",
    "not_sorted": "sort sorted sort_values sort_index",
    "not_copied": "copy clone deepcopy",
    "missing_values": "dropna fillna nan_to_num ffill",
    "other_order": "reversed flip",
}
"""What it means to skip a call. For any other call, a step is missing."""
OPTIONS: dict[str, tuple[str, list[Any]]] = {
    "axis": ("other_axis", [0, 1, -1, -2]),
    "dim": ("other_axis", [0, 1, -1, -2]),
    "ddof": ("degrees_of_freedom", [0, 1]),
    "correction": ("degrees_of_freedom", [0, 1]),
    "unbiased": ("degrees_of_freedom", [False, True]),
    "ascending": ("other_order", [False, True]),
    "descending": ("other_order", [False, True]),
    "reverse": ("other_order", [False, True]),
    "how": ("other_join", ["inner", "left", "outer"]),
    "side": ("boundary", ["left", "right"]),
    "key": ("other_key", []),
    "keep": ("ties", ["first", "last"]),
    "method": ("ties", ["average", "min", "max", "first", "dense"]),
    "ord": ("other_norm", [1, 2, float("inf")]),
}
UNSTATED = {
    **dict.fromkeys(["std", "var", "nanstd", "nanvar", "cov"], "ddof correction"),
    **dict.fromkeys(["sorted", "sort"], "reverse descending"),
    **dict.fromkeys(["sort_values", "rank"], "ascending method"),
    **{"norm": "ord", "merge": "how", "searchsorted": "side"},
}
"""The options worth trying on a call that leaves them at their default."""


def _filled(values: Any, case: Arguments) -> Any:
    return values.fillna(0) if hasattr(values, "fillna") else np.nan_to_num(values)


def _rows(case: Arguments) -> int:
    return next(len(v) for v in case.values() if isinstance(v, np.ndarray) and v.ndim)


Misreading = Callable[[Any, Arguments], Any]
"""What an answer may use in place of an argument, given that and the whole case."""
WHOLE: dict[str, Misreading] = {
    "{} + 1": lambda x, case: x + 1,
    "{} − 1": lambda x, case: x - 1,
}
REAL: dict[str, Misreading] = {
    "1 − {}": lambda x, case: 1 - x,
    "−{}": lambda x, case: -x,
    "2·{}": lambda x, case: 2 * x,
    "{}/2": lambda x, case: x / 2,
    "{}²": lambda x, case: x * x,
    "√{}": lambda x, case: abs(x) ** 0.5,
    "1/{}": lambda x, case: 1 / x if x else x,
    "n·{}": lambda x, case: x * _rows(case),
    "{}/n": lambda x, case: x / _rows(case),
}
ALTERED: list[tuple[str, str, Misreading]] = [
    ("last_skipped", N_("the last item of {name} is left out"), lambda x, case: x[:-1]),
    ("first_skipped", N_("the first item of {name} is left out"), lambda x, case: x[1:]),
    ("read_backwards", N_("{name} is read backwards"), lambda x, case: x[::-1]),
    ("read_transposed", N_("the rows and columns of {name} are confused"), lambda x, case: x.T),
    ("nan_as_zero", N_("a missing value in {name} counts as 0"), _filled),
]
