"""The seeded inputs of the optimisers' checks, and the words for one that fails."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from assignments.optimizers.probes import NEVER
from grader.content.exercise import Case, Trial
from grader.content.wording import contrast, shown, shown_arguments
from grader.i18n import _
from grader.worker.messages import Array

Cases = Callable[[Generator], Iterable[Case]]

# Two ranges for each setting, apart from each other, from the others' and from the default.
_SETTINGS = {
    "eta": ((0.02, 0.08), (0.11, 0.19)),
    "beta": ((0.55, 0.7), (0.75, 0.85)),
    "alpha": ((0.55, 0.7), (0.75, 0.85)),
    "b1": ((0.55, 0.65), (0.3, 0.45)),
    "b2": ((0.72, 0.85), (0.92, 0.97)),
    "eps": ((0.002, 0.009), (0.21, 0.29)),
    "weight_decay": ((0.11, 0.19), (0.21, 0.29)),
}
# For checks that are about something else, and must not charge again for a slip in a small term.
_ROUGHLY = 2e-3


def _setting(rng: Generator, name: str, which: int = 0) -> float:
    return round(rng.uniform(*_SETTINGS[name][which]), 4)


def _signed(rng: Generator, shape: tuple[int, ...]) -> Array:
    """Readable values of both signs, none near zero."""
    signs = rng.permutation(np.resize([1, -1], int(np.prod(shape)))).reshape(shape)
    return np.asarray(signs * rng.uniform(0.3, 2.5, shape).round(2))


def _run(
    rng: Generator,
    shape: tuple[int, ...],
    steps: int = 3,
    scale: float = 1,
    rtol: float = 1e-9,
    **arguments: Any,
) -> Case:
    # A move is read off as a difference of positions, so p must not dwarf it.
    p = _signed(rng, shape) * min(scale, 1)
    g = _signed(rng, (steps, *shape)) * scale
    return Case(rtol, **{"p": p, "g": g, "eta": _setting(rng, "eta"), **arguments})


def first_steps(rng: Generator) -> list[Case]:
    return [_run(rng, (1,)), _run(rng, (2,), steps=4)]


def settings(*names: str, may_be_zero: Iterable[str] = ()) -> Cases:
    def cases(rng: Generator) -> Iterator[Case]:
        base = _run(rng, (2,), **{name: _setting(rng, name) for name in names})  # type: ignore[arg-type]
        others = {name: _setting(rng, name, 1) for name in ("eta", *names)}
        yield from base.and_varied(g=_signed(rng, (3, 2)), **others)
        for name in may_be_zero:
            yield Case(**{**base.arguments, name: 0.0})

    return cases


def extreme_gradients(rng: Generator) -> Iterator[Case]:
    yield from (_run(rng, (2,), steps=2, scale=scale) for scale in (1e-6, 1e-9, 1e3))
    with_zeros = _run(rng, (2,), steps=4)
    with_zeros.arguments["g"][[0, 2]] = 0
    yield with_zeros


def shapes(rng: Generator) -> list[Case]:
    lone = [_run(rng, shape, steps=2, rtol=_ROUGHLY) for shape in [(5,), (3, 2), (2, 1, 3)]]
    return [*lone, _run(rng, (2, 2), steps=2, rtol=_ROUGHLY, apart=True)]


def changing_rate(rng: Generator) -> list[Case]:
    rates = np.array([0.12, 0.01, 0.08, 0.0]) + _setting(rng, "eta")
    return [_run(rng, (2,), steps=4, rtol=_ROUGHLY, eta=rates / 2)]


def long_run(rng: Generator) -> list[Case]:
    """Gradients that fade, so that a memory of their largest size would show."""
    case = _run(rng, (2,), steps=14)
    case.arguments["g"][2:] /= 64
    return [case]


def roughly_right(rng: Generator) -> list[Case]:
    """Enough to stop a replay of the published run."""
    return [_run(rng, (2,), rtol=_ROUGHLY)]


def explain_move(trial: Trial, index: tuple[int, ...] | None) -> str:
    if index is None:
        raise ValueError("the probe fixes the shape")
    step, entry = index[0], index[1:]
    others = {k: v for k, v in trial.arguments.items() if k not in ("p", "g", "apart")}
    p, gradients = trial.arguments["p"], trial.arguments["g"][(slice(step + 1), *entry)]
    name = "p" if p.size == 1 else f"p{list(entry)}"
    values = {
        "start": f"{name}={shown(float(p[entry]))}, {shown_arguments(others)}",
        "p": name,
        **contrast(trial.expected[index], trial.obtained[index]),
    }
    if step == 0:
        text = _(
            "With {start} and a gradient of {g}, step 1 should move {p} by {expected}. "
            "Yours moved it by {obtained}."
        )
        return text.format(g=shown(float(gradients[0])), **values)
    text = _(
        "With {start} and the gradients {g}, the first wrong step is step {step}. It should move "
        "{p} by {expected}. Yours moved it by {obtained}."
    )
    return text.format(g=shown(gradients), step=step + 1, **values)


def _shrinking(rng: Generator, products: Iterable[float], eta: float | None = None) -> Case:
    """A case in which eta times the eigenvalues is about `products`."""
    eta = eta or _setting(rng, "eta")
    eigenvalues = (np.array(list(products)) / eta).round(3)
    rate = np.abs(1 - eta * eigenvalues).max()
    return Case(eigenvalues=eigenvalues, eta=eta, factor=_factor(rng, rate, 2, 7))


def _factor(rng: Generator, rate: float, least_power: float, most_power: float) -> float:
    factor = round(10 ** rng.uniform(least_power, most_power))
    # Right on a power of the rate, the answer would hang on rounding.
    while 0 < rate < 1 and not 0.05 < -np.log(factor) / np.log(rate) % 1 < 0.95:
        factor = factor + 1 + factor // 300
    return float(factor)


def flat_direction(rng: Generator) -> Iterator[Case]:
    yield _shrinking(rng, [rng.uniform(0.05, 0.2)])
    for size in (2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 8, 8):
        products = [rng.uniform(0.005, 0.1), *rng.uniform(0.2, 0.9, size - 1)]
        yield _shrinking(rng, rng.permutation(products))


def steep_direction(rng: Generator) -> Iterator[Case]:
    for place in range(6):
        products = [rng.uniform(1.85, 1.99), *rng.uniform(0.3, 0.9, 2)]
        yield _shrinking(rng, np.roll(products, place))
    yield _shrinking(rng, rng.uniform([1.2, 1.8], [1.5, 1.9]))


def no_convergence(rng: Generator) -> Iterator[Case]:
    yield _shrinking(rng, [rng.uniform(0.1, 0.9), rng.uniform(2.02, 2.6)])
    # Powers of two make these rates exactly 1, 1 and 0.
    yield from (_shrinking(rng, products, 0.25) for products in ([0.5, 2], [0, 0.5], [1, 1]))
    # Logarithms of these factors are exact multiples of that of the rate, 1/2.
    yield from (Case(eigenvalues=np.array([2.0, 3.0]), eta=0.25, factor=f) for f in (4.0, 16.0))
    # Over 100,000 steps, where a loop may give up. With more, a right one could run out of time.
    flat = round(rng.uniform(2.2e-4, 2.7e-4), 8)
    yield Case(eigenvalues=np.array([flat, 4]), eta=0.25, factor=_factor(rng, 1 - flat / 4, 3, 3.3))


def explain_count(trial: Trial, index: tuple[int, ...] | None) -> str:
    expected, obtained = (
        "None" if count == NEVER else shown(float(count))
        for count in (trial.expected, trial.obtained)
    )
    text = _("With {arguments}, the result should be {expected}. Yours is {obtained}.")
    arguments = shown_arguments(trial.arguments)
    return text.format(arguments=arguments, expected=expected, obtained=obtained)


def diagonal_hessians(rng: Generator) -> Iterator[Case]:
    eigenvalues = rng.uniform([0.2, 2.5, 10], [0.9, 6, 60]).round(2)
    for order in ([0, 2], [2, 0], [1, 2, 0]):
        yield Case(hessian=np.diag(eigenvalues[order]))


def _rotated(rng: Generator, eigenvalues: Array, rtol: float = 1e-9) -> Case:
    rotation = np.linalg.qr(rng.normal(size=(len(eigenvalues),) * 2)).Q
    hessian = rotation * eigenvalues @ rotation.T
    return Case(rtol, hessian=(hessian + hessian.T) / 2)


def full_hessians(rng: Generator) -> list[Case]:
    return [_rotated(rng, np.geomspace(0.3, rng.uniform(5, 40), size)) for size in (2, 3, 6)]


def extreme_hessians(rng: Generator) -> list[Case]:
    spread = rng.uniform([0.001, 1, 50], [0.002, 2, 90])
    return [
        _rotated(rng, spread, rtol=1e-8),
        _rotated(rng, rng.uniform([1e-3, 5e-3], [2e-3, 9e-3])),
        Case(hessian=rng.uniform(1, 9, (1, 1)).round(2)),
    ]
