"""How the student's functions are called. This runs in the worker."""

from collections.abc import Iterator, Mapping
from numbers import Real

import numpy as np

from grader.author import N_, Array, Function, returned

RATE = 0.1
"""The learning rate of every booster here."""
PADDING = -1e9
"""Fills a row of indices up to the length of the longest."""
REPLAYED = 8
"""How many of the first draws are made again, with a generator in the same state."""


def start_score(function: Function, y: Array) -> Array:
    return np.array(returned.as_number(function(y)))


def derivatives(function: Function, y: Array, score: Array) -> Array:
    expected = N_("the pair (g, h), two arrays with one value per row")
    return returned.as_array(function(y, score), expected, (2, len(y)))


def _leaf_dict(function: Function, *arrays: Array, **options: float) -> dict[float, float]:
    expected = N_("a dict from each leaf id, an integer, to one number")
    values = function(*(array.copy() for array in arrays), **options)
    if not isinstance(values, Mapping) or not all(isinstance(key, Real) for key in values):
        raise returned.WrongForm(expected, values)
    try:
        return {float(key): returned.as_number(value) for key, value in values.items()}
    except returned.WrongForm:
        raise returned.WrongForm(expected, values) from None


def leaf_values(function: Function, leaf: Array, y: Array, p: Array, **options: float) -> Array:
    """The values in the order of their ids or, if the keys are not those ids, a column of keys."""
    # Ids of the platform's own size: in a browser, np.bincount refuses 64-bit ones.
    values = _leaf_dict(function, leaf.astype(np.intp), y, p, **options)
    keys = sorted(values)
    if keys != np.unique(leaf).tolist():
        return np.reshape(keys, (-1, 1))
    return np.array([values[key] for key in keys])


def probabilities(score: Array) -> Array:
    """Never exactly 0 or 1, so that a run which has gone astray gives no empty Hessian."""
    return np.asarray(1 / (1 + np.exp(-score.clip(-30, 30))))


def node_values(
    function: Function, leaf: Array, y: Array, score: Array, nodes: int, **options: float
) -> Array:
    """One tree's values by node id."""
    values = _leaf_dict(function, leaf, y, probabilities(score), **options)
    return np.array([values.get(node, 0.0) for node in range(nodes)])


def boost_given_trees(function: Function, leaves: Array, y: Array, start: float) -> Iterator[Array]:
    """Each row's score after each tree, given its leaf in each. The first `len(y)` rows train."""
    score, nodes = np.full(leaves.shape[1], start), int(leaves.max()) + 1
    for leaf in leaves.astype(np.intp):
        table = node_values(function, leaf[: len(y)], y, score[: len(y)], nodes)
        # A leaf without a finite value leaves its rows as they are.
        score = score + RATE * np.where(np.isfinite(table), table, 0.0)[leaf]
        yield score


def gain(
    function: Function,
    g_left: float,
    h_left: float,
    g_right: float,
    h_right: float,
    **options: float,
) -> Array:
    return np.array(returned.as_number(function(g_left, h_left, g_right, h_right, **options)))


def cut(function: Function, x: Array, g: Array, h: Array, **options: float) -> Array:
    """The threshold and the gain, or a lone zero for None."""
    found = function(x, g, h, **options)
    if found is None:
        return np.zeros(1)
    return returned.as_array(found, N_("the pair (threshold, gain), or None alone"), (2,))


def drawn_indices(function: Function, *arguments: object) -> list[Array]:
    """Call a student's `subsample`, and check that both results can serve as indices."""
    expected = N_("the pair (rows, cols), two arrays of integer indices")
    pair = returned.as_tuple(function(*arguments), 2, expected)
    indices = [returned.as_array(side, expected) for side in pair]
    for side, array in zip(pair, indices, strict=True):
        if array.ndim != 1 or (array.size and np.asarray(side).dtype.kind not in "iu"):
            raise returned.WrongForm(expected, pair)
    return indices


def samples(
    function: Function,
    n_rows: int,
    n_cols: int,
    row_share: float,
    col_share: float,
    seed: int,
    draws: int,
) -> Array:
    """Padded indices, by draw and then rows or columns. The replayed draws come last."""
    drawn = []
    for count in (draws, REPLAYED):
        arguments = n_rows, n_cols, row_share, col_share, np.random.default_rng(seed)
        for _draw in range(count):
            drawn += drawn_indices(function, *arguments)
    # Past this length, indices are too many whatever they are.
    width = min(max(map(len, drawn)), n_rows * n_cols + 1)
    table = np.full((len(drawn), width), PADDING)
    for row, indices in zip(table, drawn, strict=True):
        row[: len(indices)] = indices[:width]
    return table.reshape(draws + REPLAYED, 2, width)
