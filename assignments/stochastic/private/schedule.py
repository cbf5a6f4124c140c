"""What can go wrong in any schedule."""

from collections.abc import Callable

from grader.author import N_, Function, Mistake

STARTS_AT_ZERO = N_("Steps are counted from 0, and the formula holds at t = 0 as it stands.")
_ORDER = N_("The arguments are passed by position: keep them in the order of the stub.")


def reordered(name: str, *order: int) -> Mistake:
    """The student's signature lists the required parameters in another order."""

    def wrap(function: Function) -> Function:
        return lambda *given, **options: function(*(given[i] for i in order), **options)

    title = N_("the arguments are taken in another order, or mixed up in the formula")
    return Mistake(name, title, _ORDER, rare=True, wrap=wrap)


def _counting(change: Callable[[int], int]) -> Callable[[Function], Function]:
    def wrap(function: Function) -> Function:
        return lambda t, *settings, **options: function(change(t), *settings, **options)

    return wrap


def _without_eta0(function: Function) -> Function:
    return lambda t, eta0, *settings, **options: function(t, 1.0, *settings, **options)


COUNTED_FROM_ONE = Mistake(
    "counted_from_one",
    N_("t is one too low, except at t = 0"),
    STARTS_AT_ZERO,
    wrap=_counting(lambda t: max(t - 1, 0)),
)
ZERO_AS_ONE = Mistake(
    "zero_as_one", N_("t = 0 is treated as t = 1"), STARTS_AT_ZERO, wrap=_counting(lambda t: t or 1)
)
ETA0_MISSING = Mistake(
    "eta0_missing",
    N_("η₀ is left out"),
    N_("This is only the factor, as torch's LambdaLR wants it. Return the learning rate itself."),
    wrap=_without_eta0,
)
