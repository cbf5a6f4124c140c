"""Inputs for `split_gain` and `best_split`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from assignments.inputs import near
from grader.author import Arguments, Array, Case, Trial, _, wording

# A gain is a difference, which magnifies a tiny guard in its denominators.
_RTOL = 1e-6
_GAPS = [2.4, 1.3, 1.7, 2.8, 0.8]


def _between(rng: Generator, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 2)


def _sums(rng: Generator, left: float, right: float, **options: float) -> Case:
    """G is about `left` and `right`. These pairs are chosen so that no gain is near zero."""
    g_left, h_left, g_right, h_right = near(rng, [left, 0.65, right, 3.4], 3).tolist()
    return Case(_RTOL, g_left=g_left, h_left=h_left, g_right=g_right, h_right=h_right, **options)


def default_gains(rng: Generator) -> list[Case]:
    return [
        _sums(rng, left, right) for left, right in ((-3, 6), (5, -2), (-6, -0.5), (0.02, -0.03))
    ]


def other_lambdas(rng: Generator) -> Iterator[Case]:
    base = _sums(rng, -3, 6, lam=_between(rng, 2.2, 4))
    yield from base.and_varied(lam=_between(rng, 0.2, 0.8))
    yield from (_sums(rng, left, right, lam=0.0) for left, right in ((5, -2), (0.02, -0.03)))


def other_gammas(rng: Generator) -> Iterator[Case]:
    base = _sums(rng, -3, 6, gamma=_between(rng, 0.2, 0.8))
    yield from base.and_varied(gamma=_between(rng, 1.2, 1.8))
    yield _sums(rng, 5, -4, lam=_between(rng, 1.2, 1.8), gamma=_between(rng, 0.2, 0.8))
    yield _sums(rng, -0.04, 0.07, gamma=0.0003)


def negative_gains(rng: Generator) -> list[Case]:
    alike = _sums(rng, 1.5, 8, lam=_between(rng, 3.6, 4.4))
    return [alike, _sums(rng, -1, 1.5, gamma=_between(rng, 6.5, 9))]


def _column(
    rng: Generator,
    g: Sequence[float],
    h: Sequence[float] | None = None,
    ranks: Sequence[int] | None = None,
    **options: Any,
) -> Case:
    """Shuffled rows that, in the order of x, have about the gradients `g` and the Hessians `h`.

    Rows of equal rank share their x and keep their order. Gradients are not rounded, so that no
    two cuts tie by chance. Hessians are exact in binary, so that their sums are too.
    """
    values = (near(rng, -6.1) + np.cumsum(near(rng, np.resize(_GAPS, len(g))))).round(1)
    x = values if ranks is None else values[list(ranks)]
    hessians = (
        (np.resize([37, 51, 43, 54, 40], len(g)) + rng.integers(2, size=len(g))) / 32
        if h is None
        else np.array(h, dtype=float)
    )
    gradients = np.multiply(g, rng.uniform(0.93, 1.07, len(g)))
    # One shuffle for every seed, so that forgetting to sort always costs the same.
    order = np.r_[np.arange(1, len(g), 2)[::-1], np.arange(0, len(g), 2)]
    order = x[order].argsort(kind="stable").argsort()
    return Case(_RTOL, x=x[order], g=gradients[order], h=hessians[order], **options)


def _both_ways(
    rng: Generator, g: Sequence[float], h: Sequence[float] | None = None, **options: Any
) -> list[Case]:
    """The column and its mirror image, so that the left and the right side are each tested."""
    mirrored = options | {name: -options[name] for name in options.keys() & {"monotone"}}
    return [_column(rng, g, h, **options), _column(rng, g[::-1], h and h[::-1], **mirrored)]


def distinct_values(rng: Generator) -> Iterator[Case]:
    yield from _both_ways(rng, [-2, -3, 1, 2, 1.5])
    yield from _both_ways(rng, [4, -1, -0.5, -1])
    yield _column(rng, [-1, 2])
    yield _column(rng, [2, 1.5, -1, -2, -1, 3, 2.5, 2])


def repeated_values(rng: Generator) -> Iterator[Case]:
    """Among equal x, g rises: sorting whole rows or x alone then errs alike, and is named."""
    yield _column(rng, [-2, -3, 2, 1.5, 2.5], ranks=[0, 1, 1, 2, 2])
    yield _column(rng, [2, -2, 3, -2.5, -1.5], ranks=[0, 1, 1, 2, 2])
    yield _column(rng, [-6, 2, 6, -1], ranks=[0, 0, 0, 1])
    yield _column(rng, [1, 1.5, 2, -2, -1], ranks=[0, 0, 0, 1, 1])
    yield _tied(rng)


def _tied(rng: Generator) -> Case:
    """A column that is its own mirror image about 0, so that its two best cuts tie."""
    half = _column(rng, [-2, -1.5, 3]).arguments
    x = (half["x"] - half["x"].min() + 0.5).round(1)
    return Case(_RTOL, x=np.append(x, -x), g=np.tile(half["g"], 2), h=np.tile(half["h"], 2))


def either_tied_cut(arguments: Arguments, found: Array) -> Array:
    """In a column that is its own mirror image, the thresholds t and −t are equally right."""
    if found.shape != (2,) or not _is_symmetric(arguments):
        return found
    # Any other number becomes 0, so that a mistake looks the same whichever cut wins the tie.
    halfway = np.isclose(found[0], np.convolve(np.sort(arguments["x"]), [0.5, 0.5], "valid"))
    return np.array([abs(found[0]) * halfway.any(), found[1]])


def _is_symmetric(arguments: Arguments) -> bool:
    x, g = arguments["x"].tolist(), arguments["g"].tolist()
    return set(zip(x, g, strict=True)) == {(-a, b) for a, b in zip(x, g, strict=True)}


def other_settings(rng: Generator) -> Iterator[Case]:
    base = _column(rng, [-2, -3, 1, 2, 1.5], lam=_between(rng, 2.2, 4))
    yield from base.and_varied(lam=_between(rng, 0.2, 0.8))
    yield _column(rng, [3, 2, -1, -2], lam=0.0)
    yield _column(
        rng,
        (np.sin(np.arange(40) / 6) + np.sin(np.arange(40) ** 2) / 2).tolist(),
        lam=_between(rng, 5, 9),
    )


def child_weights(rng: Generator) -> Iterator[Case]:
    # The first row would be cut off alone, if it were heavy enough.
    g = [6, -0.5, -1, -0.5, -1]
    yield from _both_ways(rng, g, [1 - 1 / 128, 0.5, 1, 1, 1.5])
    yield from _both_ways(rng, g, [1, 0.5, 1, 1, 1.5])
    yield from _both_ways(rng, g, [2.5, 2, 1, 2, 3], min_child_weight=2.5)
    base = _column(rng, g, [0.25, 1.5, 1, 2, 3], min_child_weight=0.0)
    yield from base.and_varied(min_child_weight=_between(rng, 1.8, 2.7))


def monotone_rules(rng: Generator) -> Iterator[Case]:
    # The values fall steeply and then rise a little, and the other way round in the mirror.
    for monotone in (1, -1):
        yield from _both_ways(rng, [-3, -2, 3, 4, 3, -2.5], monotone=monotone)
    yield from _both_ways(rng, [-2, -3, 1, 2], monotone=0)
    # The order of the two values is not that of the sums G, nor that of their sizes.
    yield from _both_ways(rng, [-1.5, -2], [1, 12], monotone=-1)
    yield from _both_ways(rng, [1.5, 2], [1, 12], monotone=-1)


def no_cut(rng: Generator) -> Iterator[Case]:
    yield _column(rng, [2, 2, 2], [1, 1, 1])
    yield _column(rng, [0, 0, 0])
    yield _column(rng, [-2, -1, 3], ranks=[0, 0, 0])
    yield _column(rng, [2])
    yield from _column(rng, [3, -1, -2], [1.5] * 3, min_child_weight=4.0).and_varied(
        min_child_weight=5.0
    )
    # However small, a gain is a gain.
    for size in (0.1, 0.05, 0.02, 1e-4):
        yield _column(rng, [3 * size, 2 * size, -4 * size], [1.25] * 3)


def explain_cut(trial: Trial, index: tuple[int, ...] | None) -> str:
    values = {"arguments": wording.shown_arguments(trial.arguments)}
    if index is None:
        values |= {"expected": _shown_cut(trial.expected), "obtained": _shown_cut(trial.obtained)}
        return _("With {arguments}, the result should be {expected}. Yours is {obtained}.").format(
            **values
        )
    values |= wording.contrast(trial.expected[index], trial.obtained[index])
    if index == (1,):
        text = _(
            "With {arguments}, your threshold is right, but its gain should be {expected}. "
            "Yours is {obtained}."
        )
    elif _is_symmetric(trial.arguments):
        text = _("With {arguments}, the threshold should be {expected} or its opposite.")
    else:
        text = _("With {arguments}, the threshold should be {expected}. Yours is {obtained}.")
    return text.format(**values)


def _shown_cut(found: Array) -> str:
    return f"({found[0]:.6g}, {found[1]:.6g})" if len(found) == 2 else "None"
