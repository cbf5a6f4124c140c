"""Answers that owe nothing to `reference/`: torch, and other ways to compute."""

from typing import Any

import numpy as np

from grader.author import Array


def standardize(train: Array, test: Array) -> tuple[Array, Array]:
    import torch

    spread, mean = (x.numpy() for x in torch.std_mean(torch.tensor(train), dim=0, correction=0))
    spread[spread == 0] = 1
    return (train - mean) / spread, (test - mean) / spread


def logistic_loss(w: Array, A: Array, y: Array) -> tuple[float, Array]:
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits

    weights = torch.tensor(w, requires_grad=True)
    loss = binary_cross_entropy_with_logits(torch.tensor(A) @ weights, torch.tensor(y))
    return loss.item(), torch.autograd.grad(loss, weights)[0].numpy()


def inverse_time(t: int, eta0: float, tau: float) -> float:
    return eta0 * tau / (tau + t)


def _scheduled(name: str, t: int, eta0: float, **options: Any) -> float:
    import torch

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=eta0)
    scheduler = getattr(torch.optim.lr_scheduler, name)(optimizer, **options)
    for _step in range(t):
        scheduler.step()
    return float(scheduler.get_last_lr()[0])


def step_decay(t: int, eta0: float, every: int, gamma: float) -> float:
    return _scheduled("StepLR", t, eta0, step_size=every, gamma=gamma)


def cosine(t: int, eta0: float, total: int, eta_min: float = 0.0) -> float:
    return _scheduled("CosineAnnealingLR", min(t, total), eta0, T_max=total, eta_min=eta_min)


def warmup_linear(t: int, eta0: float, warmup: int, total: int) -> float:
    if t < warmup:
        return float(np.interp(t, [0, warmup], [0, eta0]))
    return float(np.interp(t, [warmup, total], [eta0, 0]))
