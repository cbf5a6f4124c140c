"""The seeded inputs of `standardize` and `logistic_loss`, and the words for one that fails."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from assignments.inputs import near
from grader.author import Arguments, Array, Case, Trial, _, wording

# A tiny number added to the deviation is charged where it does harm, not in every check.
_SCALING_RTOL = 1e-4
# Room for any usual guard in the logarithm, up to 1e-7.
_LOSS_RTOL = 1e-5
# Clipping at 1e-12 charges 27.6 for a hopeless prediction, and the exact form its whole score.
_LARGE_LOSS = (2.0, 1e5)
_NO_LOSS = 1e-5
_DRIFT = 0.4
"""Sets test rows apart from training rows."""


def _table(rng: Generator, rows: int, columns: int, drift: float = 0) -> Array:
    """Columns with means, spreads and orders of their own, none of them constant."""
    ranks = (np.arange(rows)[:, None] + np.arange(columns) + 1) % rows
    spreads = (1 + drift) * 2.2 * (1 + np.arange(columns))
    return near(rng, ranks**1.5 * spreads + np.resize([-6.9, 3.6, -1.7], columns) + 3 * drift)


def training_columns(rng: Generator) -> Iterator[Case]:
    """The test rows are the training rows, so it does not matter yet whose statistics are used."""
    for train in (_table(rng, 3, 2), _table(rng, 4, 4), _table(rng, 8, 6)):
        yield Case(_SCALING_RTOL, train=train, test=train[::-1].copy())


def other_rows(rng: Generator) -> Iterator[Case]:
    for train, test in (((4, 2), (2, 2)), ((4, 2), (4, 2)), ((8, 6), (5, 6))):
        yield Case(_SCALING_RTOL, train=_table(rng, *train), test=_table(rng, *test, _DRIFT))


def constant_columns(rng: Generator) -> Iterator[Case]:
    for place, columns in ((1, 2), (0, 3)):
        train = _table(rng, 4, columns)
        # Quarters add up exactly, so that every way of spotting a constant column works.
        train[:, place] = rng.integers(22, 31) / 4
        test = _table(rng, 2, columns, _DRIFT)
        test[:, place] = train[0, place] + near(rng, [1.7, -2.4])
        yield Case(train=train, test=test)


def table_shapes(rng: Generator) -> Iterator[Case]:
    yield Case(train=_table(rng, 5, 1), test=_table(rng, 3, 1, _DRIFT))
    yield Case(train=_table(rng, 3, 5), test=_table(rng, 1, 5, _DRIFT))
    # A deviation between 1e-6 and 1e-5: small, but far above what rounding leaves in a constant.
    units = np.array([1e-6, 1e4])
    yield Case(train=_table(rng, 4, 2) * units, test=_table(rng, 2, 2, _DRIFT) * units)


def explain_scaling(trial: Trial, index: tuple[int, ...] | None) -> str:
    if index is None:
        raise ValueError("the probe fixes the shape")
    train, test = trial.arguments["train"], trial.arguments["test"]
    row, column = index
    name, row = ("train", row) if row < len(train) else ("test", row - len(train))
    text = _(
        "With train[:, {column}]={values}, the value {value} in {name}[{row}, {column}] should "
        "become {expected}. Yours becomes {obtained}."
    )
    return text.format(
        values=wording.shown(train[:, column]),
        value=wording.shown(float((train if name == "train" else test)[row, column])),
        name=name,
        row=row,
        column=column,
        **wording.contrast(trial.expected[index], trial.obtained[index]),
    )


def _moderate(rng: Generator, rows: int, columns: int) -> Arguments:
    """Scores of both signs, between about 0.4 and 2.5 in size."""
    w = near(rng, np.resize([0.85, -1.2, 0.6, -0.7], columns))
    A = near(rng, np.resize([0.4, 1.3, 0.7, 0.55, 1.45, 0.85, 1.15], (rows, columns)))
    scores = near(rng, np.resize([2.3, 0.6, -1.4, 1.7, 0.45, -2.2, 0.8], rows))
    A[:, 0] = ((scores - A[:, 1:] @ w[1:]) / w[0]).round(2)
    return {"w": w, "A": A, "y": np.resize([1.0, 0.0, 0.0, 0.0, 1.0], rows)}


def _shapes(rng: Generator) -> list[Arguments]:
    return [_moderate(rng, *shape) for shape in ((3, 2), (4, 4), (7, 1), (2, 5))]


def losses(rng: Generator) -> list[Case]:
    return [Case(_LOSS_RTOL, part="loss", **inputs) for inputs in _shapes(rng)]


def gradients(rng: Generator) -> list[Case]:
    return [Case(part="gradient", **inputs) for inputs in _shapes(rng)]


def _with_scores(rng: Generator, scores: list[float], y: list[int]) -> Arguments:
    w = float(near(rng, 1.4))
    A = np.array(scores)[:, None] * rng.uniform(1, 1.03, (len(y), 1)) / w
    return {"w": np.array([w]), "A": A.round(2), "y": np.array(y, dtype=float)}


def huge_scores(rng: Generator) -> Iterator[Case]:
    size = rng.uniform(2400, 2800)
    yield Case(part="no_loss", **_with_scores(rng, [size, -size], [1, 0]))
    for sign, label in ((1, 0), (-1, 1)):
        inputs = _with_scores(rng, [size, -size, sign * size], [1, 0, label])
        yield Case(part="large_loss", **inputs)
        yield Case(_LOSS_RTOL, part="gradient", **inputs)
        # A probability of 3e-6, which a guard must leave alone.
        yield Case(1e-2, part="loss", **_with_scores(rng, [sign * 12.6], [label]))


def observe_loss(arguments: Arguments, output: Array) -> Array:
    """For huge scores, right losses share only a range: 0 stands for below, 1 inside, 2 above."""
    ranges = {"no_loss": (-_NO_LOSS, _NO_LOSS), "large_loss": _LARGE_LOSS}
    if arguments["part"] not in ranges:
        return output
    return np.where(np.isfinite(output), np.digitize(output, ranges[arguments["part"]]), np.nan)


def explain_loss(trial: Trial, index: tuple[int, ...] | None) -> str:
    if index is None:
        raise ValueError("the probe fixes the shape")
    inputs = dict(trial.arguments)
    part = inputs.pop("part")
    if part == "gradient":
        text = _("With {arguments}, gradient{index} should be {expected}. Yours is {obtained}.")
    elif part == "loss":
        text = _("With {arguments}, the loss should be {expected}. Yours is {obtained}.")
    elif np.isnan(trial.obtained):
        text = _("With {arguments}, the loss should be finite. Yours is NaN or infinite.")
    elif part == "no_loss":
        text = _("With {arguments}, every prediction is right, but your loss is not close to 0.")
    else:
        text = _(
            "With {arguments}, one prediction is sure and wrong, so the loss should be large, "
            "though no larger than the scores. Yours is not."
        )
    values = wording.contrast(trial.expected[index], trial.obtained[index])
    return text.format(arguments=wording.shown_arguments(inputs), index=list(index), **values)
