"""Inputs for `newton_leaves`."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from assignments.boosting.cases import GUARD
from grader.author import Array, Case, Trial, _, wording

Leaf = tuple[Sequence[int] | Array, Array]
"""The labels and the probabilities of one leaf's rows."""

_ROW_GUARD = 1e-6
"""Room for a guard on each row's Hessian."""
_LISTED_KEYS = 20


def _leaf(rng: Generator, labels: Sequence[int] | Array, about: Sequence[float] | Array) -> Leaf:
    """p strays little, so that a cap or a floor bites in the same checks under every seed."""
    return labels, (about + rng.uniform(-0.03, 0.03, len(labels))).round(2)


def _mixed(rng: Generator, sizes: Iterable[int]) -> list[Leaf]:
    """Leaves with both labels, whose values are below 2 in size and alternate in sign."""
    leaves = []
    for place, rows in enumerate(sizes):
        y, p = np.resize([1, 0, 1, 1, 0], rows), np.resize([0.2, 0.45, 0.35, 0.6, 0.7], rows)
        leaves.append(_leaf(rng, 1 - y, 1 - p) if place % 2 else _leaf(rng, y, p))
    return leaves


def _tree(rng: Generator, leaves: Sequence[Leaf], **options: float) -> Case:
    """The leaves get ids with gaps, as in a real tree, and their rows are shuffled together."""
    # The first two lie on either side of 8, so that a small set of ids is never in order.
    ids = np.r_[rng.integers(4, 7), 7 + np.cumsum(rng.integers(1, 4, len(leaves) - 1))]
    leaf = np.repeat(ids if len(leaves) > 1 else [0], [len(p) for _y, p in leaves])
    y, p = (np.concatenate(column, dtype=float) for column in zip(*leaves, strict=True))
    order = rng.permutation(len(leaf))
    while len(leaves) > 1 and leaf[order[0]] in (ids[0], leaf[order[1]]):
        order = rng.permutation(len(leaf))
    rtol = max(_guard_share(p, options.get("lam", 0)) for _y, p in leaves)
    return Case(rtol, leaf=leaf[order], y=y[order], p=p[order], **options)


def _guard_share(p: Array, lam: float) -> float:
    """How much a tiny guard may change a leaf's value: its share of the denominator."""
    return float((GUARD + _ROW_GUARD * len(p)) / ((0.25 - (p - 0.5) ** 2).sum() + lam))


def small_trees(rng: Generator) -> Iterator[Case]:
    yield _tree(rng, _mixed(rng, [3, 2]))
    yield _tree(rng, _mixed(rng, [4, 7, 5]))
    yield _tree(rng, _mixed(rng, [2, 3]), lam=0.0)


def regularised(rng: Generator) -> Iterator[Case]:
    weak, strong = rng.uniform([0.13, 3.2], [0.24, 3.9]).round(2).tolist()
    yield from _tree(rng, _mixed(rng, [3, 2]), lam=weak).and_varied(lam=strong)
    uneven = [_leaf(rng, [1], [0.4]), *_mixed(rng, [25]), _leaf(rng, [0] * 3, [0.2, 0.3, 0.5])]
    yield from _tree(rng, uneven, lam=weak).and_varied(lam=strong)
    # So large an H + λ hides any guard, and leaves only a loss of precision to show.
    yield _tree(rng, _mixed(rng, [3] * 16), lam=round(rng.uniform(510, 590)))


def odd_leaves(rng: Generator) -> Iterator[Case]:
    yield _tree(rng, [_leaf(rng, [1], [0.4]), _leaf(rng, [0], [0.7]), *_mixed(rng, [3])])
    balanced = [1, 0], np.array([0.5, 0.5])
    yield _tree(rng, [_leaf(rng, [1, 1], [0.3, 0.8]), balanced, _leaf(rng, [0] * 6, [0.16] * 6)])
    yield _tree(rng, _mixed(rng, [6]))
    yield _tree(rng, _mixed(rng, rng.permutation([150, *range(2, 15)])))


def confident_leaves(rng: Generator) -> Iterator[Case]:
    """Confident and wrong, a leaf has a huge value. Confident and right, it has one near ±1."""
    for digits, label, wrong in (
        (3, 1, True),
        (3, 0, False),
        (4, 0, True),
        (5, 1, False),
        (6, 0, False),
        (6, 1, True),
    ):
        doubt = rng.integers([20, 20, 35], [40, 26, 40]) / 10**digits
        p = doubt if label == wrong else 1 - doubt
        # Both values have the same sign: errors that cancel would blur a diagnosis.
        yield _tree(rng, [([label], p[:1]), ([label] * 2, p[1:])])


def one_tree(rng: Generator) -> list[Case]:
    """Enough to stop a replayed run, without charging again for a slip in a small term."""
    return [Case(1e-2, **_tree(rng, _mixed(rng, rng.permutation([2, 3, 5] * 3))).arguments)]


def explain(trial: Trial, index: tuple[int, ...] | None) -> str:
    leaf, y, p = (trial.arguments[name] for name in ("leaf", "y", "p"))
    ids = np.unique(leaf)
    if index is None:
        keys = [wording.shown(key) for key in trial.obtained.ravel().tolist()]
        listed = ", ".join(keys[:_LISTED_KEYS] + ["…"] * (len(keys) > _LISTED_KEYS))
        text = _("With leaf={leaf}, the keys should be {expected}. Yours are [{obtained}].")
        return text.format(leaf=wording.shown(leaf), expected=ids.tolist(), obtained=listed)
    rows = leaf == ids[index]
    text = _(
        "With leaf={leaf} and lam={lam}, leaf {id} holds the rows with y={y} and p={p}. "
        "Its value should be {expected}. Yours is {obtained}."
    )
    return text.format(
        leaf=wording.shown(leaf),
        lam=wording.shown(trial.arguments.get("lam", 0.0)),
        id=ids[index],
        y=wording.shown(y[rows]),
        p=wording.shown(p[rows]),
        **wording.contrast(trial.expected[index], trial.obtained[index]),
    )
