"""How the experiments are drawn."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from assignments.stochastic import model
from grader.content.drawing import COLOURS, GUIDE, compare, legend, panels
from grader.content.exercise import Trial
from grader.i18n import _
from grader.worker.messages import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NEAR_OPTIMUM = 1e-3


def _smoothed(losses: Array) -> Array:
    """The mean over the latest tenth of the epochs so far: raw floors hide one another."""
    return np.array([losses[i - i // 10 : i + 1].mean() for i in range(len(losses))])


def draw_scaling(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    both = panels(figure, 2, height=4.2)
    lowest = model.lowest_loss()
    for trial, colour in zip(trials.values(), COLOURS, strict=True):
        run = trial.arguments
        label = (
            _("full batch") if run["batch_size"] == len(run["y"]) else f"B = {run['batch_size']}"
        )
        label = f"{'Adam, ' * run.get('adam', False)}{label}, η = {run['eta']:g}"
        excesses = _smoothed(trial.expected - lowest), _smoothed(trial.obtained - lowest)
        # A run that overshoots has huge scores, where a clipped loss is right but lower.
        tolerance = 0.5 if trial.expected.max() > np.log(2) else 1e-5
        compare(both[run["scaled"]], *excesses, label=label, colour=colour, atol=tolerance)
    for axes, title in zip(both, (_("Unscaled columns"), _("Standardised columns")), strict=True):
        axes.axhline(_NEAR_OPTIMUM, color=GUIDE, linestyle=":", linewidth=1)
        axes.set(title=title, xlabel=_("epoch"), xscale="log", yscale="log", ylim=(3e-6, 10))
    both[0].set_ylabel(_("loss above the optimum (smoothed)"))
    legend(figure, columns=4)


def draw_batch_errors(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    (axes,), (trial,) = panels(figure), trials.values()
    sizes, variance = np.array(trial.arguments["sizes"]), trial.arguments["values"].var(0).sum()
    axes.plot(sizes, variance / sizes, color=GUIDE, linestyle=":", label="σ²/B")
    # Another way to shuffle gives another estimate, some per cent away.
    compare(axes, trial.expected, trial.obtained, x=sizes, rtol=0.2)
    axes.set(xscale="log", yscale="log", xlabel=_("batch size B"))
    axes.set(ylabel=_("squared error of the gradient"))
    axes.set_xticks(sizes, map(str, sizes))
    legend(figure)


def draw_schedule(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    left, right = panels(figure, 2, height=3.9)
    others = iter(COLOURS[1:])
    epochs = np.arange(1, model.EPOCHS + 1)
    for name, trial in trials.items():
        run = trial.arguments
        if "constant" in run:
            colour = next(others)
            label = f"η = {run['constant']:g}, B = {run['batch_size']}"
            left.plot(epochs, trial.expected[0], color=colour, linewidth=0.8)
            right.plot(
                epochs, _smoothed(trial.expected[1]), color=colour, linewidth=0.8, label=label
            )
        else:
            compare(left, trial.expected[0], trial.obtained[0], label=name, rtol=1e-5, atol=1e-9)
            compare(right, _smoothed(trial.expected[1]), _smoothed(trial.obtained[1]), atol=1e-7)
    left.set(xlabel=_("epoch"), ylabel=_("learning rate"))
    right.set(xlabel=_("epoch"), ylabel=_("loss above the optimum (smoothed)"), yscale="log")
    legend(figure, columns=4)
