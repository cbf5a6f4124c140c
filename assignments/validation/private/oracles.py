"""Answers that owe nothing to `reference/`: torch, SciPy, and the definitions spelt out."""

from grader.author import Array


def brier(y: Array, p: Array) -> float:
    import torch

    return torch.nn.functional.mse_loss(torch.tensor(p), torch.tensor(y)).item()


def time_split(times: Array, n_valid: int, n_holdout: int) -> tuple[list[int], ...]:
    rows = sorted(range(len(times)), key=lambda row: times[row])
    holdout = [rows.pop() for _row in range(n_holdout)]
    valid = [rows.pop() for _row in range(n_valid)]
    return rows, valid[::-1], holdout[::-1]


def early_stopping(losses: Array, patience: int) -> int:
    """The first tree that is the best one yet, and still is `patience` trees later."""
    return next(i + 1 for i in range(len(losses)) if losses[: i + patience + 1].argmin() == i)


def blend(p_a: Array, p_b: Array, y: Array) -> float:
    from scipy.optimize import lsq_linear

    return float(lsq_linear((p_a - p_b)[:, None], y - p_b, (0, 1), method="bvls").x[0])
