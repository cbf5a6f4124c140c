"""Inputs for `subsample`, and the properties that its draws must have."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from assignments.boosting.probes import PADDING, REPLAYED
from grader.author import N_, Arguments, Array, Case, Trial, _, wording

_FEW_DRAWS = REPLAYED
_MANY_DRAWS = 200
# By Hoeffding's bound, a fair sampler strays this far for any of 200 indices with a chance below
# 1e-10. With shares above 0.4, the chance that two indices never meet is below 1e-10 too.
_STRAY = 0.27
_VARYING = -1
"""Stands for the size of draws whose sizes differ."""

_FAULTS = {
    "range": N_("With {arguments}, {name} holds an index that is not between 0 and n − 1."),
    "repeats": N_("With {arguments}, {name} holds the same index twice."),
    "constant": N_("With {arguments}, {name} is the same on every call, though rng moves on."),
    "foreign": N_("With {arguments}, {name} differs between two generators in the same state."),
    "blocks": N_("With {arguments}, {name} is always one block of neighbouring indices."),
    "missing": N_("With {arguments}, some index never came out in {name} in {draws} calls."),
    "linked": N_(
        "With {arguments}, some pairs of indices never came out together in {name} "
        "in {draws} calls."
    ),
    "uneven": N_("With {arguments}, some indices come out in {name} far more often than others."),
}


def _case(rng: Generator, n: list[int], shares: list[float], draws: int = _FEW_DRAWS) -> Case:
    sizes = {"n_rows": n[0], "n_cols": n[1], "row_share": shares[0], "col_share": shares[1]}
    return Case(**sizes, seed=int(rng.integers(2**31)), draws=draws)


def _about(rng: Generator, n: list[int], fractions: list[float]) -> Case:
    """Shares for which each share·n has about the given fractional part."""
    counts = [rng.integers(n[0] // 2 + 3, n[0] - 3), rng.integers(2, n[1] // 2)]
    return _case(rng, n, ((np.add(counts, fractions)) / n).round(3).tolist())


def sizes(rng: Generator) -> Iterator[Case]:
    for fractions in ([0.75, 0.25], [0.25, 0.75]):
        yield _about(rng, rng.integers([40, 10], [120, 30]).tolist(), fractions)
    # Exact halves, which Python rounds to the even neighbour: down, then up.
    for remainder in (1, 3):
        yield _case(rng, (4 * rng.integers([10, 2], [30, 8]) + remainder).tolist(), [0.5, 0.5])


def extreme_shares(rng: Generator) -> Iterator[Case]:
    for shares in ([1e-5, 1.0], [1.0, 1e-5], [1.0, 1.0]):
        yield _case(rng, rng.integers([40, 5], [120, 30]).tolist(), shares)
    yield _case(rng, [1, 1], [0.3, 0.6])


def _whole_share(n: int, least: float) -> float:
    """The first share from `least` on whose product with n is whole, in floating point too."""
    return next(count / n for count in range(1, n + 1) if count / n * n == count >= least * n)


def fair_draws(rng: Generator) -> Iterator[Case]:
    """Whole counts, so that a slip in the rounding costs nothing here."""
    for shares in ([0.42, 0.46], [0.8, 0.7]):
        n = [int(rng.integers(31, 45)), int(rng.integers(20, 31))]
        yield _case(rng, n, list(map(_whole_share, n, shares)), _MANY_DRAWS)
    yield from (_case(rng, n, [1.0, 1.0]) for n in rng.integers(5, 90, (2, 2)).tolist())


def properties(arguments: Arguments, table: Array) -> Array:
    """For the rows and then the columns: how many are drawn, and the number of a fault, or 0."""
    if table.shape[:-1] != (arguments["draws"] + REPLAYED, 2):
        raise ValueError("not a table of draws")
    found = []
    for side, n in enumerate((arguments["n_rows"], arguments["n_cols"])):
        counts = (table[:, side] != PADDING).sum(axis=1)
        size = counts[0] if (counts == counts[0]).all() else _VARYING
        # A few draws would show a fault only now and then.
        telling = size > 0 and arguments["draws"] == _MANY_DRAWS
        fault = _fault(table[:, side, :size], n) if telling else None
        found.append([size, 0 if fault is None else 1 + list(_FAULTS).index(fault)])
    return np.array(found, dtype=float)


def _fault(indices: Array, n: int) -> str | None:
    if not ((indices >= 0) & (indices < n)).all():
        return "range"
    chosen = np.zeros((len(indices), n))
    np.put_along_axis(chosen, indices.astype(int), 1, axis=1)
    chosen, replayed = chosen[:-REPLAYED], chosen[-REPLAYED:]
    size = indices.shape[1]
    faults = {
        "repeats": (chosen.sum(axis=1) < size).any(),
        "constant": size < n and (chosen == chosen[0]).all(),
        "foreign": (chosen[:REPLAYED] != replayed).any(),
        "blocks": ((chosen > np.roll(chosen, 1, axis=1)).sum(axis=1) == 1).all(),
        "missing": not chosen.any(axis=0).all(),
        "linked": not (chosen.T @ chosen).all(),
        "uneven": np.abs(chosen.mean(axis=0) - size / n).max() > _STRAY,
    }
    return next((name for name, found in faults.items() if found), None)


def explain(trial: Trial, index: tuple[int, ...] | None) -> str:
    if index is None:
        raise ValueError("the properties have a fixed shape")
    given = {k: v for k, v in trial.arguments.items() if k not in ("seed", "draws")}
    expected, obtained = int(trial.expected[index]), int(trial.obtained[index])
    if index[1] == 1:
        text = _(list(_FAULTS.values())[obtained - 1])
    elif obtained == _VARYING:
        text = _("With {arguments}, len({name}) should always be {expected}. Yours varies.")
    else:
        text = _("With {arguments}, len({name}) should be {expected}. Yours is {obtained}.")
    return text.format(
        arguments=wording.shown_arguments(given),
        name=("rows", "cols")[index[0]],
        draws=trial.arguments["draws"],
        expected=expected,
        obtained=obtained,
    )
