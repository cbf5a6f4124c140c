"""How the experiments are drawn."""

from collections.abc import Mapping

import numpy as np

from assignments.stochastic import model
from grader.author import Array, Trial, _
from grader.content.drawing import COLOURS, Axis, Chart, Line

_NEAR_OPTIMUM = 1e-3


def _smoothed(losses: Array) -> Array:
    """The mean over the latest tenth of the epochs so far: raw floors hide one another."""
    return np.array([losses[i - i // 10 : i + 1].mean() for i in range(len(losses))])


def draw_scaling(trials: Mapping[str, Trial]) -> list[Chart]:
    x = Axis(_("epoch"), log=True)
    y = Axis(_("loss above the optimum (smoothed)"), (3e-6, 10), log=True)
    both = [Chart(x, y, title=each) for each in (_("Unscaled columns"), _("Standardised columns"))]
    for trial, colour in zip(trials.values(), COLOURS, strict=True):
        run, lowest = trial.arguments, trial.arguments["lowest"]
        label = (
            _("full batch") if run["batch_size"] == len(run["y"]) else f"B = {run['batch_size']}"
        )
        label = f"{'Adam, ' * run.get('adam', False)}{label}, η = {run['eta']:g}"
        excesses = _smoothed(trial.expected - lowest), _smoothed(trial.obtained - lowest)
        # A run that overshoots has huge scores, where a clipped loss is right but lower.
        tolerance = 0.5 if trial.expected.max() > np.log(2) else 1e-5
        both[run["scaled"]].compare(*excesses, label, colour, atol=tolerance)
    for chart in both:
        chart.level(_NEAR_OPTIMUM, "dotted")
    return both


def draw_batch_errors(trials: Mapping[str, Trial]) -> list[Chart]:
    (trial,) = trials.values()
    sizes, variance = np.array(trial.arguments["sizes"]), trial.arguments["values"].var(0).sum()
    x, y = Axis(_("batch size B"), log=True), Axis(_("squared error of the gradient"), log=True)
    chart = Chart(x, y, [Line("dotted", sizes, variance / sizes, "σ²/B")])
    # Another way to shuffle gives another estimate, some per cent away.
    chart.compare(trial.expected, trial.obtained, x=sizes, rtol=0.2)
    return [chart]


def draw_schedule(trials: Mapping[str, Trial]) -> list[Chart]:
    rates = Chart(Axis(_("epoch")), Axis(_("learning rate")))
    losses = Chart(Axis(_("epoch")), Axis(_("loss above the optimum (smoothed)"), log=True))
    ((name, trial),) = trials.items()
    epochs = np.arange(1, model.EPOCHS + 1)
    for (eta, size, *excess), colour in zip(
        trial.arguments["constants"], COLOURS[1:], strict=False
    ):
        label = f"η = {eta:g}, B = {size:g}"
        rates.lines.append(Line("thin", epochs, np.full(len(epochs), eta), colour=colour))
        losses.lines.append(Line("thin", epochs, _smoothed(np.array(excess)), label, colour))
    rates.compare(trial.expected[0], trial.obtained[0], rtol=1e-5, atol=1e-9)
    losses.compare(_smoothed(trial.expected[1]), _smoothed(trial.obtained[1]), name, atol=1e-7)
    return [rates, losses]
