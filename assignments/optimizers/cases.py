"""The seeded inputs of the optimisers' checks, and the words for one that fails."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from assignments.inputs import near
from assignments.optimizers.probes import NEVER
from grader.author import Array, Case, Trial, _, wording

Cases = Callable[[Generator], Iterable[Case]]

# Two values for each setting, apart from each other, from the others' and from the default.
_SETTINGS = {
    "eta": (0.056, 0.17),
    "beta": (0.64, 0.8),
    "alpha": (0.64, 0.8),
    "b1": (0.64, 0.37),
    "b2": (0.79, 0.93),
    "eps": (0.0065, 0.27),
    "weight_decay": (0.14, 0.23),
}
# On both sides of 0, 1 and 2. Read in rows of one or two, each entry's gradient changes sign, and
# once falls so sharply that an average of its squares falls too.
_GRADIENTS = [1.75, -0.72, 0.36, -2.3, -1.3, 0.84, 0.6, 1.45, -2.2, -0.42, 1.2]
_OTHER_GRADIENTS = [-1.45, 2.25, -0.33, 0.7, 1.8, -1.2]
_POSITIONS = [1.4, -0.65, -2.3, 0.8, 1.7, -1.25, 0.4]
# For checks that are about something else, and must not charge again for a slip in a small term.
_ROUGHLY = 2e-3


def _setting(rng: Generator, name: str, which: int = 0) -> float:
    return float(near(rng, _SETTINGS[name][which], 4))


def _filled(rng: Generator, values: list[float], shape: tuple[int, ...]) -> Array:
    return near(rng, np.resize(values, shape))


def _run(
    rng: Generator,
    shape: tuple[int, ...],
    steps: int = 3,
    scale: float = 1,
    rtol: float = 1e-9,
    **arguments: Any,
) -> Case:
    # A move is read off as a difference of positions, so p must not dwarf it.
    p = _filled(rng, _POSITIONS, shape) * min(scale, 1)
    g = _filled(rng, _GRADIENTS, (steps, *shape)) * scale
    return Case(rtol, **{"p": p, "g": g, "eta": _setting(rng, "eta"), **arguments})


def first_steps(rng: Generator) -> list[Case]:
    """Two runs have one shape, so that a state which outlives its run shows here too."""
    return [_run(rng, (1,)), _run(rng, (2,), steps=4), _run(rng, (2,), steps=2)]


def settings(*names: str, may_be_zero: Iterable[str] = ()) -> Cases:
    def cases(rng: Generator) -> Iterator[Case]:
        base = _run(rng, (2,), **{name: _setting(rng, name) for name in names})  # type: ignore[arg-type]
        others = {name: _setting(rng, name, 1) for name in ("eta", *names)}
        yield from base.and_varied(g=_filled(rng, _OTHER_GRADIENTS, (3, 2)), **others)
        for name in may_be_zero:
            yield Case(**{**base.arguments, name: 0.0})

    return cases


def extreme_gradients(rng: Generator) -> Iterator[Case]:
    yield from (_run(rng, (2,), steps=2, scale=scale) for scale in (1e-6, 1e-9, 1e3))
    with_zeros = _run(rng, (2,), steps=4)
    with_zeros.arguments["g"][[0, 2]] = 0
    yield with_zeros


def shapes(rng: Generator) -> list[Case]:
    lone = [_run(rng, shape, steps=2, rtol=_ROUGHLY) for shape in [(3, 2), (2, 1, 3)]]
    small_steps = _run(rng, (5,), steps=2, rtol=_ROUGHLY, eta=float(near(rng, 0.007, 5)))
    return [small_steps, *lone, _run(rng, (2, 2), steps=2, rtol=_ROUGHLY, apart=True)]


def changing_rate(rng: Generator) -> list[Case]:
    rates = near(rng, [0.088, 0.033, 0.068, 0.0012, 0.0021], 5)
    return [_run(rng, (2,), steps=5, rtol=_ROUGHLY, eta=rates)]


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
        "start": f"{name}={wording.shown(float(p[entry]))}, {wording.shown_arguments(others)}",
        "p": name,
        **wording.contrast(trial.expected[index], trial.obtained[index]),
    }
    if step == 0:
        text = _(
            "With {start} and a gradient of {g}, step 1 should move {p} by {expected}. "
            "Yours moved it by {obtained}."
        )
        return text.format(g=wording.shown(float(gradients[0])), **values)
    text = _(
        "With {start} and the gradients {g}, the first wrong step is step {step}. It should move "
        "{p} by {expected}. Yours moved it by {obtained}."
    )
    return text.format(g=wording.shown(gradients), step=step + 1, **values)


def _shrinking(
    rng: Generator, products: Iterable[float], eta: float | None = None, part: float = 0.25
) -> Case:
    """A case in which eta times the eigenvalues is about `products`."""
    eta = eta or _setting(rng, "eta")
    eigenvalues = (np.array(list(products)) / eta).round(3)
    return Case(eigenvalues=eigenvalues, eta=eta, factor=_factor(rng, eta * eigenvalues, 7, part))


def _factor(rng: Generator, products: Array, most_power: float, part: float) -> float:
    """A factor that takes whole steps and about `part` of one, so that rounding is no gamble."""
    rate = np.abs(1 - products).max()
    factor = round(10 ** rng.uniform(3, most_power))
    while 0 < rate < 1 and abs(-np.log(factor) / np.log(rate) % 1 - part) > 0.15:
        factor = factor + 1 + factor // 300
    return float(factor)


def flat_direction(rng: Generator) -> Iterator[Case]:
    yield _shrinking(rng, near(rng, [0.13], 3))
    for place, size in enumerate((2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 8, 8)):
        products = near(rng, [0.006 * (1 + place), *np.linspace(0.85, 0.25, size - 1)], 4)
        yield _shrinking(rng, np.roll(products, place), part=0.75 if place % 3 else 0.25)


def steep_direction(rng: Generator) -> Iterator[Case]:
    for place in range(6):
        products = [2 - near(rng, 0.015 + place / 40, 4), *near(rng, [0.4, 0.8])]
        yield _shrinking(rng, np.roll(products, place), part=0.75 if place % 2 else 0.25)
    yield _shrinking(rng, rng.uniform([1.2, 1.8], [1.5, 1.9]))


def no_convergence(rng: Generator) -> Iterator[Case]:
    yield _shrinking(rng, near(rng, [0.6, 2.3]))
    # Powers of two make these rates exactly 1, 1 and 0.
    yield from (_shrinking(rng, products, 0.25) for products in ([0.5, 2], [0, 0.5], [1, 1]))
    # Logarithms of these factors are exact multiples of that of the rate, 1/2.
    yield from (Case(eigenvalues=np.array([2.0, 3.0]), eta=0.25, factor=f) for f in (4.0, 16.0))
    # Over 100,000 steps, where a loop may give up. With more, a right one could run out of time.
    flat = round(rng.uniform(2.2e-4, 2.7e-4), 8)
    eigenvalues = np.array([flat, 4])
    yield Case(eigenvalues=eigenvalues, eta=0.25, factor=_factor(rng, eigenvalues / 4, 3.3, 0.75))


def explain_count(trial: Trial, index: tuple[int, ...] | None) -> str:
    expected, obtained = (
        "None" if count == NEVER else wording.shown(float(count))
        for count in (trial.expected, trial.obtained)
    )
    text = _("With {arguments}, the result should be {expected}. Yours is {obtained}.")
    arguments = wording.shown_arguments(trial.arguments)
    return text.format(arguments=arguments, expected=expected, obtained=obtained)


def diagonal_hessians(rng: Generator) -> Iterator[Case]:
    eigenvalues = near(rng, [0.37, 3.4, 29], 3)
    for order in ([0, 2], [2, 0], [1, 2, 0], [1, 0], [2, 1]):
        yield Case(hessian=np.diag(eigenvalues[order]))


def _rotated(rng: Generator, eigenvalues: list[float], rtol: float = 1e-9) -> Case:
    size = len(eigenvalues)
    axes = np.linalg.qr(near(rng, np.sin(np.arange(size**2) ** 2 + 2).reshape(size, size))).Q
    hessian = axes * near(rng, eigenvalues, 6) @ axes.T
    return Case(rtol, hessian=(hessian + hessian.T) / 2)


def _with_middle_axis(case: Case, eigenvalue: float) -> Case:
    """`eigvals` lists an uncoupled eigenvalue first or last, so it never seems to sort these."""
    hessian = np.pad(case.arguments["hessian"], (1, 0))
    hessian[0, 0] = eigenvalue
    return Case(case.rtol, hessian=hessian)


def full_hessians(rng: Generator) -> Iterator[Case]:
    yield from (_rotated(rng, np.geomspace(0.3, 21, size).tolist()) for size in (2, 3, 6))
    yield _with_middle_axis(_rotated(rng, [0.6, 17]), 4.0)


def extreme_hessians(rng: Generator) -> list[Case]:
    return [
        _rotated(rng, [0.0015, 1.4, 70], rtol=1e-8),
        _rotated(rng, [0.0014, 0.0073]),
        _with_middle_axis(_rotated(rng, [0.0016, 0.0068]), 0.003),
        Case(hessian=near(rng, [[6.5]])),
    ]
