"""The seeded inputs of `brier`, `time_split` and `blend`, and the words for one that fails."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from assignments.validation.probes import PART_TYPES
from grader.author import Arguments, Array, Case, Trial, _, wording

# Loose enough for SciPy's bounded search, which stops this far short of an end.
_WEIGHT_TOLERANCE = 2e-5


def labels(rng: Generator, rows: int) -> Array:
    """Both classes, unevenly, in any order."""
    return rng.permutation(np.resize([1.0, 0.0, 0.0], rows))


def missing_by(misses: Array, y: Array) -> Array:
    """The probabilities that lie this far from the labels."""
    return np.asarray(np.abs(y - misses))


def _forecasts(rng: Generator, y: Array, digits: int = 5) -> Case:
    """Far from 0 and 1, so that clipping is charged on certain forecasts alone."""
    return Case(y=y, p=rng.uniform(0.15, 0.85, len(y)).round(digits))


def few_forecasts(rng: Generator) -> list[Case]:
    return [_forecasts(rng, labels(rng, rows)) for rows in (2, 3, 5, 7)]


def many_forecasts(rng: Generator) -> list[Case]:
    case = _forecasts(rng, labels(rng, 40), digits=12)
    others = [_forecasts(rng, labels(rng, rows), digits=12) for rows in (23, 31)]
    return [*case.and_varied(y=labels(rng, 40), p=rng.uniform(0.15, 0.85, 40)), *others]


def extreme_forecasts(rng: Generator) -> Iterator[Case]:
    yield from (_forecasts(rng, y) for y in (np.ones(3), np.zeros(4), np.ones(1)))
    certain = np.array([1, 0, 1, 0, 0.5, round(rng.uniform(0.1, 0.4), 3)])
    yield Case(y=np.array([1.0, 0, 0, 1, 1, 0]), p=certain)


def _dates(rng: Generator, rows: int) -> Array:
    """Distinct, and so far from sorted that a row's rank is not its place in the order."""
    ranks = rng.permutation(rows)
    while (ranks[ranks] == np.arange(rows)).sum() > rows / 2:
        ranks = rng.permutation(rows)
    return 10 + np.cumsum(rng.integers(2, 12, rows), dtype=np.float64)[ranks]


def short_histories(rng: Generator) -> Iterator[Case]:
    for rows, n_valid, n_holdout in [(6, 2, 1), (7, 1, 2), (8, 3, 2)]:
        yield Case(times=_dates(rng, rows), n_valid=n_valid, n_holdout=n_holdout)


def long_histories(rng: Generator) -> Iterator[Case]:
    case = Case(times=_dates(rng, 30) - 100, n_valid=7, n_holdout=4)
    yield from case.and_varied(times=_dates(rng, 30), n_valid=2, n_holdout=17)
    # Timestamps within one second, which neither an integer nor a float32 tells apart.
    yield Case(times=1.7e9 + _dates(rng, 8) / 128, n_valid=2, n_holdout=3)


def empty_parts(rng: Generator) -> Iterator[Case]:
    for n_valid, n_holdout in [(2, 0), (0, 3), (0, 0), (4, 2)]:
        yield Case(times=_dates(rng, 6), n_valid=n_valid, n_holdout=n_holdout)


def _split_apart(output: Array) -> tuple[type, list[Array]]:
    held, *sizes = map(int, output[:4])
    return PART_TYPES[held], np.split(output[4:], np.cumsum(sizes[:2]))


def explain_split(trial: Trial, index: tuple[int, ...] | None) -> str:
    expected, (held, obtained) = _split_apart(trial.expected)[1], _split_apart(trial.obtained)
    text = _(
        "With times={times}, n_valid={n_valid} and n_holdout={n_holdout}, "
        "(train, valid, holdout) should be {expected}. Yours is {obtained}."
    )
    return text.format(
        **trial.arguments | {"times": trial.arguments["times"].tolist()},
        expected=tuple(part.astype(int).tolist() for part in expected),
        obtained=tuple(part.astype(held).tolist() for part in obtained),
    )


def _models(rng: Generator, miss_a: Array, miss_b: Array) -> Case:
    y = labels(rng, len(miss_a))
    p_a, p_b = (missing_by(miss, y).round(3) for miss in (miss_a, miss_b))
    return Case(_WEIGHT_TOLERANCE, p_a=p_a, p_b=p_b, y=y)


def _complementary(rng: Generator, rows: int, a_wins: int) -> tuple[Array, Array]:
    """Each model misses badly where the other is nearly right, so a true mix is best."""
    close, far = rng.uniform(0.02, 0.045, rows), rng.uniform(0.6, 0.9, rows)
    wins = rng.permutation(rows) < a_wins
    return np.where(wins, close, far), np.where(wins, far, close)


def true_mixes(rng: Generator) -> Iterator[Case]:
    for rows, a_wins in [
        (2, 1),
        (3, 1),
        (3, 2),
        (5, 2),
        (5, 3),
        (8, 3),
        (8, 5),
        (20, 13),
        (40, 15),
    ]:
        yield _models(rng, *_complementary(rng, rows, a_wins))


def one_model_wins(rng: Generator) -> Iterator[Case]:
    for rows, lag in [(2, 0.45), (7, 0.1)]:
        better = rng.uniform(0.15, 0.35, rows)
        worse = better + lag * rng.uniform(0.9, 1.1, rows)
        yield from (_models(rng, better, worse), _models(rng, worse, better))
    # An end is easily guessed, so it earns points only beside a true mix.
    yield from (_models(rng, *_complementary(rng, 6, a_wins)) for a_wins in (1, 2, 3, 4))


def agreeing_models(rng: Generator) -> Iterator[Case]:
    same = rng.uniform(0.1, 0.6, 3)
    yield _models(rng, same, same)
    for a_wins in (1, 2):
        miss_a, miss_b = _complementary(rng, 3, a_wins)
        yield _models(rng, np.r_[same[0], miss_a], np.r_[same[0], miss_b])
    # Equal on average, and in no row.
    low, high = rng.integers([2, 44], [14, 60]) / 64
    p_a, y = np.array([high, high, low, low]), np.array([1.0, 1, 1, 0])
    yield Case(_WEIGHT_TOLERANCE, p_a=p_a, p_b=p_a[::-1].copy(), y=y)


def _identical(arguments: Arguments) -> bool:
    return np.array_equal(arguments["p_a"], arguments["p_b"])


def observe_weight(arguments: Arguments, w: Array) -> Array:
    if w.shape == () and 0 <= w <= 1:
        if _identical(arguments):
            return np.array(0.5)
        if w < _WEIGHT_TOLERANCE:  # Next to 0, a relative tolerance allows nothing.
            return np.array(0.0)
    return w


def explain_weight(trial: Trial, index: tuple[int, ...] | None) -> str:
    arguments = wording.shown_arguments(trial.arguments)
    if _identical(trial.arguments):
        text = _("With {arguments}, any w from 0 to 1 is right. Yours is {obtained}.")
        return text.format(arguments=arguments, obtained=wording.shown(trial.obtained))
    text = _("With {arguments}, the best w is {expected}. Yours is {obtained}.")
    return text.format(
        arguments=arguments, **wording.contrast(trial.expected.item(), trial.obtained.item())
    )
