"""Mistakes in `standardize`."""

from typing import Any

import numpy as np

from assignments.stochastic.private.mistake_styles import constant, rare, spelled, switches
from grader.author import N_, Array, Mistake, Slips, either


def family(slips: Slips, train: Array, test: Array) -> Any:
    guard = constant(slips, "guard_added", constant(slips, "guard_as_floor", 1e-8))
    slips = switches(slips)
    source = either(
        slips, train, pooled=lambda: np.vstack([train, test]), fitted_on_test=lambda: test
    )
    scaled_train = _scaled(slips, train, source, source, guard)
    scaled_test = either(
        slips,
        _scaled(slips, test, source, source, guard) if "by_row" not in slips else None,
        by_row=lambda: _scaled(slips, test, test, test, guard),
        own_statistics=lambda: _scaled(slips, test, test, test, guard),
        own_mean=lambda: _scaled(slips, test, test, source, guard),
        own_deviation=lambda: _scaled(slips, test, source, test, guard),
        test_untouched=lambda: test,
    )
    pair = train if "train_untouched" in slips else scaled_train, scaled_test
    return pair[::-1] if "returned_swapped" in slips else pair


def _scaled(slips: Slips, x: Array, for_mean: Array, for_spread: Array, guard: float) -> Any:
    axis = either(slips, 0, by_row=lambda: 1, whole_table=lambda: None)
    mean = either(
        slips,
        for_mean.mean(axis, keepdims=True),
        one_mean=for_mean.mean,
        median=lambda: np.median(for_mean, axis, keepdims=True),
        min_max=lambda: for_mean.min(axis, keepdims=True),
        not_centred=lambda: 0,
        mean_added=lambda: -for_mean.mean(axis, keepdims=True),
    )
    deviation = for_spread.std(axis, ddof=int("sample_deviation" in slips), keepdims=True)
    spread = either(
        slips,
        deviation,
        one_deviation=for_spread.std,
        variance=lambda: deviation**2,
        root_twice=lambda: np.sqrt(deviation),
        sum_of_squares=lambda: deviation * np.sqrt(len(for_spread)),
        min_max=lambda: np.ptp(for_spread, axis, keepdims=True),
        by_range=lambda: np.ptp(for_spread, axis, keepdims=True),
        absolute_deviation=lambda: np.abs(for_spread - mean).mean(axis, keepdims=True),
        not_scaled=lambda: 1,
    )
    flat = spread < 1e-4 if "small_spread_unscaled" in slips else spread == 0
    divisor = either(
        slips,
        np.where(flat, 1, spread),
        unguarded=lambda: spread,
        guard_added=lambda: spread + guard,
        guard_as_floor=lambda: np.maximum(spread, guard),
        one_constant_stops_all=lambda: 1 if np.any(flat) else spread,
    )
    z = either(
        slips,
        (x - mean) / divisor,
        no_brackets=lambda: x - mean / divisor,
        scaled_first=lambda: x / divisor - mean,
        multiplied=lambda: (x - mean) * divisor,
    )
    return either(
        slips,
        z,
        constant_zeroed=lambda: np.where(flat, 0, z),
        constant_untouched=lambda: np.where(flat, x, z),
    )


_TRAIN_ONLY = N_(
    "The model learns on the training scale, and must know nothing of the test set: both arrays "
    "use the mean and the deviation of train."
)
_COLUMNS = N_("Each column is one feature, with a mean and a deviation of its own.")
_FORMULA = N_("Subtract the column's mean, then divide the difference by its standard deviation.")
_CONSTANT = N_(
    "A constant column has a deviation of 0, so it is centred and not scaled. Its test values may "
    "differ from the constant, and keep that difference."
)

MISTAKES = [
    Mistake(
        "sample_deviation",
        N_("the variance divides by n − 1"),
        N_("pandas and torch do so by default. scikit-learn's StandardScaler divides by n."),
        convention=True,
    ),
    Mistake("own_statistics", N_("test is scaled with its own statistics"), _TRAIN_ONLY),
    Mistake("own_mean", N_("test is centred on its own mean"), _TRAIN_ONLY),
    Mistake("own_deviation", N_("test is divided by its own deviation"), _TRAIN_ONLY),
    Mistake("pooled", N_("the statistics come from train and test together"), _TRAIN_ONLY),
    Mistake("fitted_on_test", N_("the statistics come from test"), _TRAIN_ONLY),
    Mistake(
        "test_untouched",
        N_("test comes back unscaled"),
        N_("It needs the statistics of train, taken before train itself is scaled."),
    ),
    rare("train_untouched", N_("train comes back unscaled"), _FORMULA),
    rare(
        "returned_swapped",
        N_("the two results are in the wrong order"),
        N_("The scaled train comes first, and the scaled test second."),
    ),
    Mistake("whole_table", N_("one mean and one deviation serve the whole table"), _COLUMNS),
    Mistake("one_mean", N_("one mean serves the whole table"), _COLUMNS),
    Mistake("one_deviation", N_("one deviation serves the whole table"), _COLUMNS),
    Mistake("by_row", N_("the rows are standardised, not the columns"), _COLUMNS),
    Mistake("variance", N_("the divisor is the variance"), _FORMULA),
    Mistake("not_centred", N_("the mean is not subtracted"), _FORMULA),
    Mistake("not_scaled", N_("the columns are centred but not scaled"), _FORMULA),
    Mistake("no_brackets", N_("the brackets are missing, so only the mean is divided"), _FORMULA),
    Mistake("min_max", N_("this is min-max scaling"), _FORMULA),
    rare("by_range", N_("the divisor is the range"), _FORMULA),
    rare("median", N_("the median replaces the mean"), _FORMULA),
    rare("mean_added", N_("the mean is added"), _FORMULA),
    rare("root_twice", N_("the divisor is the root of the deviation"), _FORMULA),
    rare("sum_of_squares", N_("the squares are summed, not averaged"), _FORMULA),
    rare("absolute_deviation", N_("the divisor is the mean absolute deviation"), _FORMULA),
    rare("scaled_first", N_("the mean is subtracted after the division"), _FORMULA),
    rare("multiplied", N_("the deviation multiplies instead of dividing"), _FORMULA),
    Mistake(
        "small_spread_unscaled",
        N_("a column with a small spread is treated as constant"),
        N_(
            "A feature in small units varies too, and must be scaled. A threshold has to be tiny, "
            "and to apply to the deviation: the variance is its square, so it is far smaller."
        ),
    ),
    Mistake("unguarded", N_("a constant column is divided by 0"), _CONSTANT),
    *spelled(
        Mistake("guard_added", N_("a constant column is divided by a tiny number"), _CONSTANT),
        *("1e-5", "1e-6", "1e-7", "1e-9", "1e-10", "1e-12"),
    ),
    *spelled(
        rare("guard_as_floor", N_("a constant column is divided by a tiny number"), _CONSTANT),
        *("1e-6", "1e-15"),
    ),
    Mistake("constant_zeroed", N_("a constant column is set to 0, in test too"), _CONSTANT),
    Mistake("constant_untouched", N_("a constant column is not centred"), _CONSTANT),
    rare("one_constant_stops_all", N_("one constant column stops all scaling"), _CONSTANT),
]
