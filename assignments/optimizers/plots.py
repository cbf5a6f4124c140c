"""Draws runs on Rosenbrock's function: their paths, and their distances to the minimum."""

from collections.abc import Mapping

import numpy as np

from assignments.optimizers.probes import ARRIVAL_DISTANCE, START
from assignments.optimizers.runs import kept_steps
from grader.author import Array, Trial, _
from grader.content.drawing import COLOURS, Axis, Chart, Line, Mark, parting

_HEIGHTS = (0.1, 1, 5, 20, 60, 150, 400, 900)


def valley() -> Chart:
    contours = list(map(_contour, _HEIGHTS))
    places = [Mark("dot", *START, _("start")), Mark("dot", 1, 1, _("minimum"))]
    return Chart(Axis("x", (-2, 2)), Axis("y", (-1, 3.2)), contours, places)


def _contour(height: float) -> Line:
    """Where (1 − x)² + 100(y − x²)² has this height: a circle, bent by a parabola."""
    angle = np.linspace(0, 2 * np.pi, 500)
    x = 1 + height**0.5 * np.cos(angle)
    return Line("ground", x, x**2 + height**0.5 * np.sin(angle) / 10)


def draw_runs(trials: Mapping[str, Trial], log_steps: bool = False) -> list[Chart]:
    last = max(trial.arguments["steps"] for trial in trials.values())
    steps = Axis(_("step"), (10 * log_steps, last), log=log_steps)
    progress = Chart(steps, Axis(_("distance to the minimum"), (1e-6, 10), log=True))
    progress.level(ARRIVAL_DISTANCE)
    ground = valley()
    for (label, trial), colour in zip(trials.items(), COLOURS, strict=False):
        runs, row = (trial.expected, trial.obtained), _parting(trial)
        ground.compare_paths(runs[0][1:] + 1, runs[1][1:] + 1, row, "", colour)
        due, found = (_distance_curve(trial.arguments["steps"], run) for run in runs)
        arrival = trial.obtained[0, 0]
        progress.compare_paths(due, found, row, _with_arrival(_(label), arrival), colour)
        if arrival:
            progress.marks.append(Mark("dot", arrival, ARRIVAL_DISTANCE, colour=colour))
    return [ground, progress]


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
    return parting(trial.expected[1:][:rows], trial.obtained[1:][:rows], atol=1e-5)


def _with_arrival(name: str, arrival: float) -> str:
    text = _("{name}: arrives at step {step:.0f}") if arrival else _("{name}: does not arrive")
    return text.format(name=name, step=arrival)
