"""Answers that owe nothing to `reference/`: torch's own optimisers, and plain simulation."""

from typing import Any

import numpy as np

from grader.author import Array, Function


def simulated_steps(eigenvalues: Array, eta: float, factor: float) -> int | None:
    counts = []
    for curvature in eigenvalues.tolist():
        error, steps = 1.0, 0
        while (size := abs(error)) > 1 / factor:
            error, steps = error - eta * curvature * error, steps + 1
            if abs(error) >= size:
                return None
        counts.append(steps)
    return max(counts)


def conditioning(hessian: Array) -> tuple[float, float]:
    return float(np.linalg.cond(hessian)), float(2 / np.linalg.norm(hessian, 2))


def from_torch(name: str) -> Function:
    """`torch.optim.<name>` behind the student's signature. The optimiser is the state."""

    def step(g: Array, p: Array, eta: float, state: Any, t: int, **options: Any) -> Any:
        import torch

        optimizer = state or getattr(torch.optim, name)([torch.tensor(p)], lr=eta, **options)
        (group,) = optimizer.param_groups
        (parameter,) = group["params"]
        group["lr"], parameter.grad = eta, torch.tensor(g)
        optimizer.step()
        return parameter.numpy().copy(), optimizer

    return step


def momentum(*arguments: Any, beta: float = 0.9) -> Any:
    return from_torch("SGD")(*arguments, momentum=beta)


def nesterov(*arguments: Any, beta: float = 0.9) -> Any:
    # torch refuses Nesterov without momentum, where it is the plain step anyway.
    return from_torch("SGD")(*arguments, momentum=beta, nesterov=beta > 0)


def adam_from_torch(name: str) -> Function:
    def step(*arguments: Any, b1: float = 0.9, b2: float = 0.999, **options: float) -> Any:
        return from_torch(name)(*arguments, betas=(b1, b2), **options)

    return step
