"""Mistakes in `steps_to_shrink` and `conditioning`."""

from typing import Any

import numpy as np

from grader.author import N_, Array, Mistake, Slips, either


def steps(slips: Slips, eigenvalues: Array, eta: float, factor: float) -> Any:
    factors = either(
        slips,
        np.abs(1 - eta * eigenvalues),
        no_absolute=lambda: 1 - eta * eigenvalues,
        loss_not_error=lambda: (1 - eta * eigenvalues) ** 2,
        step_as_rate=lambda: eta * eigenvalues,
    )
    rate = either(
        slips,
        factors.max(),
        fastest_direction=factors.min,
        mean_direction=factors.mean,
        largest_eigenvalue=lambda: factors[eigenvalues.argmax()],
        first_eigenvalue=lambda: factors[0],
        absolute_last=lambda: abs((1 - eta * eigenvalues).max()),
    )
    if either(slips, rate >= 1, one_converges=lambda: rate > 1, never_none=lambda: False):
        return either(slips, None, infinity_for_none=lambda: np.inf, zero_for_none=lambda: 0)
    if rate == 0:
        return either(slips, 1, zero_rate_none=lambda: None, zero_rate_zero=lambda: 0)
    exact = -np.log(factor) / np.log(rate)
    if "gives_up" in slips and exact > 100_000:
        return None
    exact = either(
        slips,
        exact,
        mixed_logarithms=lambda: exact / np.log(10),
        linearised=lambda: np.log(factor) / (1 - rate),
    )
    return either(
        slips,
        np.ceil(exact),
        rounded_down=lambda: np.floor(exact),
        rounded_nearest=lambda: np.round(exact),
        strictly_below=lambda: np.floor(exact) + 1,
        not_rounded=lambda: exact,
        factor_inverted=lambda: np.ceil(-exact),
    )


def conditioning(slips: Slips, hessian: Array) -> Any:
    values = either(
        slips,
        np.linalg.eigvalsh(hessian),
        diagonal=lambda: np.diag(hessian),
        entries=hessian.ravel,
        squared=lambda: np.linalg.eigvalsh(hessian) ** 2,
        unsorted=lambda: np.linalg.eigvals(hessian).real,
        largest_first=lambda: np.linalg.eigvals(hessian).real,
    )
    low, high = either(
        slips,
        (values.min(), values.max()),
        unsorted=lambda: (values[0], values[-1]),
        largest_first=lambda: (values[-1], values[0]),
        frobenius=lambda: (values.min(), np.linalg.norm(hessian)),
        ends_swapped=lambda: (values.max(), values.min()),
    )
    number = either(
        slips,
        high / low,
        ratio_inverted=lambda: low / high,
        difference=lambda: high - low,
        root_of_ratio=lambda: np.sqrt(high / low),
    )
    step = either(
        slips,
        2 / high,
        step_halved=lambda: 1 / high,
        step_from_smallest=lambda: 2 / low,
        step_from_ratio=lambda: 2 / number,
        best_step=lambda: 2 / (high + low),
        step_from_trace=lambda: 2 / values.sum(),
    )
    return (step, number) if "returned_swapped" in slips else (number, step)


_FACTOR = N_(
    "A step multiplies the error along each direction by 1 − ηλ, whose size is what counts."
)
_SLOWEST = N_("The slowest direction decides, and it may be the flattest or the steepest one.")
_NONE = N_("At a rate of 1 or more the error never shrinks, and the answer is None.")
_ONE_STEP = N_("At a rate of 0 the error vanishes, but only after one step.")
_ROUND_UP = N_("The answer is the first whole number of steps that reaches the target.")
_ANY_COUNT = N_("Every rate below 1 reaches the target in the end: solve for n, with no cap.")
_SOLVE = N_("Solve rateⁿ ≤ 1/factor for n, with the same logarithm on both sides.")

STEPS_MISTAKES = [
    Mistake("no_absolute", N_("the absolute value is missing"), _FACTOR),
    Mistake(
        "absolute_last", N_("only the largest 1 − ηλ, or the smallest λ, is looked at"), _SLOWEST
    ),
    Mistake("loss_not_error", N_("the rate is squared"), _FACTOR),
    Mistake("step_as_rate", N_("the rate is ηλ, not 1 − ηλ"), _FACTOR),
    Mistake("fastest_direction", N_("the fastest direction is used"), _SLOWEST),
    Mistake("mean_direction", N_("the directions are averaged"), _SLOWEST),
    Mistake("largest_eigenvalue", N_("only the largest eigenvalue is used"), _SLOWEST),
    Mistake("first_eigenvalue", N_("only the first eigenvalue is used"), _SLOWEST),
    Mistake("one_converges", N_("a rate of exactly 1 is taken to converge"), _NONE),
    Mistake("never_none", N_("divergence is not detected"), _NONE),
    Mistake("infinity_for_none", N_("divergence gives infinity or an error, not None"), _NONE),
    Mistake("zero_for_none", N_("divergence gives 0, not None"), _NONE),
    Mistake("zero_rate_none", N_("a rate of 0 gives None"), _ONE_STEP),
    Mistake("zero_rate_zero", N_("a rate of 0 gives 0 steps"), _ONE_STEP),
    Mistake("gives_up", N_("the count gives up on a slow descent"), _ANY_COUNT),
    Mistake("rounded_down", N_("the count is rounded down"), _ROUND_UP),
    Mistake("rounded_nearest", N_("the count is rounded to the nearest"), _ROUND_UP),
    Mistake("strictly_below", N_("one step too many when the target is met exactly"), _ROUND_UP),
    Mistake("not_rounded", N_("the count is not rounded"), _ROUND_UP),
    Mistake("factor_inverted", N_("factor is used in place of 1/factor"), _SOLVE),
    Mistake("mixed_logarithms", N_("two different logarithms are mixed"), _SOLVE),
    Mistake("linearised", N_("the logarithm of the rate is only approximated"), _SOLVE),
]

_EIGENVALUES = N_("The curvatures are the eigenvalues of the Hessian itself.")
_ENDS = N_("Take the largest and the smallest eigenvalue, in whatever order NumPy lists them.")
_RATIO = N_("The condition number is the steepest curvature over the flattest, so at least 1.")
_STABLE = N_("The descent stays stable until 1 − ηλ reaches −1 in the steepest direction.")

CONDITIONING_MISTAKES = [
    Mistake("diagonal", N_("the diagonal is taken for the eigenvalues"), _EIGENVALUES),
    Mistake("entries", N_("the entries are taken for the eigenvalues"), _EIGENVALUES),
    Mistake("squared", N_("the eigenvalues are squared"), _EIGENVALUES),
    Mistake("unsorted", N_("the eigenvalues are taken to be sorted"), _ENDS),
    Mistake("largest_first", N_("the first eigenvalue is taken to be the largest"), _ENDS),
    Mistake("frobenius", N_("the Frobenius norm stands for the largest eigenvalue"), _ENDS),
    Mistake("ends_swapped", N_("the largest and smallest eigenvalues are swapped"), _ENDS),
    Mistake("ratio_inverted", N_("the condition number is upside down"), _RATIO),
    Mistake("difference", N_("a difference replaces the ratio"), _RATIO),
    Mistake("root_of_ratio", N_("the condition number is under a square root"), _RATIO),
    Mistake("step_halved", N_("the step is 1/λmax, half the limit"), _STABLE),
    Mistake("step_from_smallest", N_("the step comes from the smallest eigenvalue"), _STABLE),
    Mistake("step_from_ratio", N_("the step comes from the condition number"), _STABLE),
    Mistake("step_from_trace", N_("the step comes from the sum of the eigenvalues"), _STABLE),
    Mistake("best_step", N_("this is the fastest step, not the largest stable one"), _STABLE),
    Mistake(
        "returned_swapped",
        N_("the two results are in the wrong order"),
        N_("The condition number comes first, and the step second."),
    ),
]
