"""Answers that owe nothing to `reference/`: torch's autograd, and trying every cut."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from grader.author import Array


def initial_score(y: Array) -> float:
    import torch

    return torch.tensor(y).mean().logit().item()


def _log_loss(score: Any, y: Array) -> Any:
    import torch

    loss = torch.nn.functional.binary_cross_entropy_with_logits
    return loss(score, torch.tensor(y), reduction="sum")


def _differentiated(loss: Callable[[Any], Any], at: Array) -> tuple[Array, Array]:
    """The gradient and the Hessian's diagonal, for a loss in which no two entries interact."""
    import torch

    point = torch.tensor(at, requires_grad=True)
    (gradient,) = torch.autograd.grad(loss(point), point, create_graph=True)
    (curvature,) = torch.autograd.grad(gradient.sum(), point)
    return gradient.detach().numpy(), curvature.numpy()


def grad_hess(y: Array, score: Array) -> tuple[Array, Array]:
    return _differentiated(lambda point: _log_loss(point, y), score)


def newton_leaves(leaf: Array, y: Array, p: Array, lam: float = 0.0) -> dict[int, float]:
    """One Newton step from zero on the penalised log-loss, as a function of the leaf values."""
    import torch

    ids, position = np.unique(leaf, return_inverse=True)

    def loss(values: Any) -> Any:
        score = torch.tensor(p).logit() + values[position]
        return _log_loss(score, y) + lam / 2 * values.square().sum()

    gradient, curvature = _differentiated(loss, np.zeros(len(ids)))
    return dict(zip(ids.tolist(), (-gradient / curvature).tolist(), strict=True))


def _lowest(G: float, H: float, lam: float) -> tuple[float, float]:
    """Where a leaf's second-order loss is lowest, and that loss."""
    loss = np.polynomial.Polynomial([0, G, (H + lam) / 2])
    (value,) = loss.deriv().roots()
    return float(value), float(loss(value))


def split_gain(
    g_left: float,
    h_left: float,
    g_right: float,
    h_right: float,
    lam: float = 1.0,
    gamma: float = 0.0,
) -> float:
    before = _lowest(g_left + g_right, h_left + h_right, lam)[1] + gamma
    after = _lowest(g_left, h_left, lam)[1] + _lowest(g_right, h_right, lam)[1] + 2 * gamma
    return before - after


def best_split(
    x: Array, g: Array, h: Array, lam: float = 1.0, min_child_weight: float = 1.0, monotone: int = 0
) -> tuple[float, float] | None:
    cuts = []
    for below, above in pairwise(sorted(set(x))):
        left, right = ((g[rows].sum(), h[rows].sum()) for rows in (x <= below, x >= above))
        rise = _lowest(*right, lam)[0] - _lowest(*left, lam)[0]
        gain = split_gain(*left, *right, lam)
        if gain > 0 and min(left[1], right[1]) >= min_child_weight and monotone * rise >= 0:
            cuts.append(((below + above) / 2, gain))
    return max(cuts, key=lambda cut: cut[1], default=None)
