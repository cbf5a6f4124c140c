"""Seeded validation curves: the inputs of `early_stopping`, and the words for one that fails.

A curve is written as a plot, with a letter for each tree: `v` sets a new record, `.` beats the
record by a hair, `=` ties it, `^` jumps above it, and `-` comes part of the way back down.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from grader.author import Array, Case, Trial, _, wording

Plot = tuple[str, int]
"""The trees that follow the first, and the patience."""

PLAIN: list[Plot] = [("v^^^^", 2), ("vv^^^^^^", 3), ("v^vv^^^^^^", 4)]
PATIENCE: list[Plot] = [
    ("v^vv^^", 1),
    ("v^^vv^^^", 2),
    ("v^^v^^^v^^^^^", 3),
    ("v^^v^^v^v^^^^", 3),
    ("v^--v^^^^", 3),
    ("v^-^^^", 2),
    ("^vv^v^v^v^^", 2),
    ("v^^^^^v^", 2),
    ("v^-^-v^-^--v^", 5),
]
TIES: list[Plot] = [
    ("v=^^^", 2),
    ("v==v^^^", 2),
    ("v^=^v^^^^", 3),
    ("v^=^^v^", 3),
    ("v=v=^^^^", 3),
    ("v.^^^^", 3),
]
ENDS: list[Plot] = [("vv", 2), ("v^", 3), ("v^v", 2), ("v^^", 2), ("v^-^", 30)]
STARTS: list[Plot] = [("^^v^", 2), ("^^vv^^^^", 3), ("^-", 4), ("", 1)]


def levels(rng: Generator, plot: str, hair: float) -> Array:
    """The curve in whole units above its lowest record, but for any `hair`."""
    curve, record = [0.0], 0.0
    for letter in plot:
        match letter:
            case "v":
                record -= rng.integers(2, 5)
            case ".":
                record -= hair
        above = {"^": curve[-1] + rng.integers(5, 8), "-": curve[-1] - 1}
        curve.append(above.get(letter, record))
    return np.array([level - record for level in curve])


def _losses(rng: Generator, plot: str, lowest: float = 0.2, unit: float = 0.01) -> Array:
    return np.round(lowest + unit * levels(rng, plot, hair=1e-8), 10)


def _long(rng: Generator, plot: str) -> Array:
    """The plot after a long fall, in steps so small that the losses stay below 1."""
    return _losses(rng, "v" * rng.integers(9, 99) + plot, unit=0.001)


def _cases(plots: list[Plot]) -> Callable[[Generator], Iterator[Case]]:
    def cases(rng: Generator) -> Iterator[Case]:
        for place, (plot, patience) in enumerate(plots):
            yield Case(losses=_losses(rng, "v" * (place % 3) + plot), patience=patience)
        # A small count could be guessed.
        for plot, patience in plots[:2]:
            yield Case(losses=_long(rng, plot), patience=patience)

    return cases


plain, ties = _cases(PLAIN), _cases(TIES)


def waiting(rng: Generator) -> Iterator[Case]:
    case = Case(losses=_long(rng, "^^v" + "^" * 7 + "v" + "^" * 13 + "v^"), patience=3)
    yield from case.and_varied(patience=10)
    yield Case(losses=_losses(rng, "v" * rng.integers(2, 9) + "^^^", lowest=2000), patience=2)
    yield from _cases(PATIENCE)(rng)


def ends(rng: Generator) -> Iterator[Case]:
    yield from _cases(ENDS)(rng)
    yield from (Case(losses=_losses(rng, plot), patience=wait) for plot, wait in STARTS)


def explain_count(trial: Trial, index: tuple[int, ...] | None) -> str:
    losses = trial.arguments["losses"]
    text = _(
        "With losses={losses} and patience={patience}, the number of trees to keep is "
        "{expected}. Yours is {obtained}."
    )
    return text.format(
        # In full, since the eighth decimal may be the point.
        losses=losses.tolist() if len(losses) < 20 else wording.shown(losses),
        patience=trial.arguments["patience"],
        expected=wording.shown(trial.expected),
        obtained=wording.shown(trial.obtained),
    )
