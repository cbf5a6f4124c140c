"""Draws runs on Rosenbrock's function: their paths, and their distances to the minimum."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from assignments.optimizers.probes import ARRIVAL_DISTANCE, START
from assignments.optimizers.runs import kept_steps
from grader.author import Array, Trial, _, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_X_RANGE, _Y_RANGE = (-1.6, 1.9), (-0.4, 3.2)
_DISTANCE_RANGE = (1e-6, 10)


def draw_runs(figure: "Figure", trials: Mapping[str, Trial], log_steps: bool = False) -> None:
    ground, progress = drawing.panels(figure, 2, height=2.9)
    for (label, trial), colour in zip(trials.items(), drawing.COLOURS, strict=False):
        runs = trial.expected, trial.obtained
        row = _parting(trial)
        paths = (run[1:] + 1 for run in runs)
        drawing.compare_paths(ground, *paths, parts_at=row, colour=colour)
        curves = (_distance_curve(trial.arguments["steps"], run) for run in runs)
        arrival = trial.obtained[0, 0]
        name = _with_arrival(_(label), arrival)
        drawing.compare_paths(progress, *curves, parts_at=row, colour=colour, label=name)
        if arrival:
            progress.plot(arrival, ARRIVAL_DISTANCE, "o", color=colour, mec="white", zorder=4)
    _draw_ground(ground)
    progress.axhline(ARRIVAL_DISTANCE, color=drawing.GUIDE, linewidth=0.8, linestyle="--")
    progress.locator_params(axis="x", nbins=5)
    if log_steps:
        progress.set_xscale("log")
        progress.set_xlim(left=10)
    progress.set(ylim=_DISTANCE_RANGE, yscale="log")
    progress.set(xlabel=_("step"), ylabel=_("distance to the minimum"))


def _distance_curve(steps: int, run: Array) -> Array:
    # A run that lands on the minimum exactly must leave a logarithmic axis by the bottom.
    curve = np.column_stack([kept_steps(steps), np.hypot(*run[1:].T).clip(1e-20)])
    # An arrival may last a single step, which the thinned curve would miss.
    if arrival := run[0, 0]:
        place = np.searchsorted(curve[:, 0], arrival, side="right")
        return np.insert(curve, place, (arrival, ARRIVAL_DISTANCE), axis=0)
    return curve


def _parting(trial: Trial) -> int | None:
    """Sought before arrival only: after it, rounding alone sets two right Adams apart."""
    arrival = trial.expected[0, 0] or np.inf
    rows = np.count_nonzero(kept_steps(trial.arguments["steps"]) <= arrival)
    return drawing.parting(trial.expected[1:][:rows], trial.obtained[1:][:rows], atol=1e-5)


def _with_arrival(name: str, arrival: float) -> str:
    text = _("{name}: arrives at step {step:.0f}") if arrival else _("{name}: does not arrive")
    return text.format(name=name, step=arrival)


def _draw_ground(axes: "Axes") -> None:
    x, y = np.meshgrid(np.linspace(*_X_RANGE, 200), np.linspace(*_Y_RANGE, 200))
    heights = (1 - x) ** 2 + 100 * (y - x**2) ** 2
    axes.contour(x, y, heights, [1, 5, 25, 100, 300], colors="#d0d0d0", linewidths=0.6, zorder=0)
    landmarks = [(START, "s", _("start"), (-26, -16)), ((1, 1), "*", _("minimum"), (6, -12))]
    for point, marker, name, shift in landmarks:
        axes.plot(*point, marker, color="black", zorder=4)
        axes.annotate(name, point, shift, textcoords="offset points")
    axes.grid(False)
    axes.set(xlim=_X_RANGE, ylim=_Y_RANGE, xlabel="x", ylabel="y")
