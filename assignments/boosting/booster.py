"""The experiments' boosters, assembled from the student's functions. This runs in the worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Any, NamedTuple

import numpy as np

from assignments.boosting import probes
from assignments.boosting.headline import START_SCORE, f1
from assignments.boosting.probes import RATE
from grader.author import Array, Function, returned

_PATIENCE = 15


class Parts(NamedTuple):
    """The student's functions."""

    initial_score: Function
    grad_hess: Function
    newton_leaves: Function
    split_gain: Function
    best_split: Function
    subsample: Function


@dataclass(frozen=True)
class Booster:
    """Trains on the first `len(y)` rows of X, and scores all of them."""

    parts: Parts
    X: Array
    y: Array
    depth: int = 3
    lam: float = 1.0
    min_child_weight: float = 0.0
    monotone: int = 0
    row_share: float = 1.0
    col_share: float = 1.0

    def scores(self) -> Iterator[Array]:
        """Every row's score after each tree. Once one is not finite, all are NaN."""
        n, rng = len(self.y), np.random.default_rng(0)
        score = np.full(len(self.X), probes.start_score(self.parts.initial_score, self.y.copy()))
        while np.isfinite(score).all():
            sample = n, self.X.shape[1], self.row_share, self.col_share, rng
            drawn = probes.drawn_indices(self.parts.subsample, *sample)
            rows, columns = (np.sort(indices).astype(int) for indices in drawn)
            g, h = probes.derivatives(self.parts.grad_hess, self.y.copy(), score[:n].copy())
            leaf = self._grow(rows, columns, g, h)
            seen = leaf[rows], self.y[rows], score[rows]
            values = probes.node_values(
                self.parts.newton_leaves, *seen, leaf.max() + 1, lam=self.lam
            )
            score = score + RATE * values[leaf]
            yield score
        yield from repeat(np.full_like(score, np.nan))

    def _grow(self, rows: Any, columns: Any, g: Array, h: Array) -> Any:
        """The leaf of every row. The children of node k are 2k and 2k + 1."""
        leaf = np.ones(len(self.X), dtype=np.intp)
        for node in range(1, 2**self.depth):
            here = rows[leaf[rows] == node]
            cuts = [self._cut(self.X[here, c], g[here], h[here]) for c in columns if len(here) > 1]
            if any(cuts):
                best = max(range(len(cuts)), key=lambda i: cuts[i][:1])
                inside = leaf == node
                leaf[inside] = 2 * node + (self.X[inside, columns[best]] >= cuts[best][1])
        return leaf

    def _cut(self, x: Array, g: Array, h: Array) -> tuple[float, ...]:
        """The gain and the threshold of a column's best cut, or nothing."""
        rules = {"min_child_weight": self.min_child_weight, "monotone": self.monotone}
        found = probes.cut(
            self.parts.best_split, x.copy(), g.copy(), h.copy(), lam=self.lam, **rules
        )
        left = x < found[0]
        if len(found) == 1 or left.all() or not left.any():
            return ()
        sums = (float(values[side].sum()) for side in (left, ~left) for values in (g, h))
        # Rounded, so that the last digit never decides between two columns that cut alike.
        gain = round(float(probes.gain(self.parts.split_gain, *sums, lam=self.lam)), 6)
        return (gain, found[0]) if gain > 0 else ()


def _log_loss(y: Array, score: Array) -> Any:
    return np.logaddexp(0, np.where(y == 1, -score, score)).mean(axis=-1)


def losses(*parts: Function, X: Array, y: Array, seen: int, trees: int, **settings: Any) -> Array:
    """The log-loss after each tree: on the first `seen` rows, which train, and on the others."""
    booster = Booster(Parts(*parts), X, y[:seen], **settings)
    scores = np.array(list(islice(booster.scores(), trees)))
    return np.array([_log_loss(y[rows], scores[:, rows]) for rows in np.s_[:seen, seen:]])


def stopped_losses(early_stopping: Function, *parts: Function, **arguments: Any) -> Array:
    """The two rows of `losses`, and a third that is 1 for each tree that is kept."""
    seen, unseen = losses(*parts, **arguments)
    kept = returned.as_number(early_stopping(unseen.copy(), _PATIENCE))
    return np.array([seen, unseen, np.arange(len(seen)) < kept])


def staircase(
    *parts: Function, x: Array, y: Array, grid: Array, trees: int, monotone: int
) -> Array:
    """The probability along `grid`, from a sum of stumps on the one column x."""
    X = np.append(x, grid)[:, None]
    *_earlier, score = islice(Booster(Parts(*parts), X, y, 1, monotone=monotone).scores(), trees)
    return probes.probabilities(score[len(x) :])


def refitted(
    newton_leaves: Function, X: Array, y: Array, seen: int, trees: int, known: Array, **drawn: Array
) -> Array:
    """Test F1 and training log-loss after each of scikit-learn's trees, fitted to the residuals.

    `known` holds the trees that it grows with right leaf values. They save fitting any, for as
    long as the student's values are theirs.
    """
    score, history = np.full(len(X), START_SCORE), np.full((2, trees), np.nan)
    for count in range(trees):
        nodes = known[count] if count < len(known) else _fitted(X[:seen], y[:seen], score[:seen])
        leaf = _leaves(nodes, X)
        values = probes.node_values(newton_leaves, leaf[:seen], y[:seen], score[:seen], len(nodes))
        score += RATE * values[leaf]
        if not np.isfinite(score).all():
            break
        if len(known) and not np.allclose(values[leaf], nodes[leaf, -1], rtol=1e-3, atol=1e-5):
            known = known[:0]
        history[:, count] = f1(y[seen:], score[seen:]), _log_loss(y[:seen], score[:seen])
    return history


def node_table(model: Any) -> Array:
    """A row for each node of a tree of depth 3: its children, column, threshold and value."""
    tree = model.tree_
    columns = tree.children_left, tree.children_right, tree.feature, tree.threshold
    table = np.column_stack([*columns, tree.value.ravel()])
    return np.pad(table, [(0, 15 - len(table)), (0, 0)])


def _fitted(X: Array, y: Array, score: Array) -> Array:
    from sklearn.tree import DecisionTreeRegressor

    model = DecisionTreeRegressor(max_depth=3, random_state=0)
    return node_table(model.fit(X, y - probes.probabilities(score)))


def _leaves(nodes: Array, X: Array) -> Any:
    leaf = np.zeros(len(X), dtype=np.intp)
    # A node comes before its children, and a leaf has none.
    for node, (left, right, column, threshold, _value) in enumerate(nodes.tolist()):
        if left > 0:
            here = np.flatnonzero(leaf == node)
            leaf[here] = np.where(X[here, int(column)] <= threshold, left, right)
    return leaf
