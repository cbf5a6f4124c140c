"""How the experiments are drawn."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from assignments.stochastic import model
from grader.author import Array, Trial, _, drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NEAR_OPTIMUM = 1e-3


def _smoothed(losses: Array) -> Array:
    """The mean over the latest tenth of the epochs so far: raw floors hide one another."""
    return np.array([losses[i - i // 10 : i + 1].mean() for i in range(len(losses))])


def draw_scaling(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    both = drawing.panels(figure, 2, height=2.9)
    for trial, colour in zip(trials.values(), drawing.COLOURS, strict=True):
        run, lowest = trial.arguments, trial.arguments["lowest"]
        label = (
            _("full batch") if run["batch_size"] == len(run["y"]) else f"B = {run['batch_size']}"
        )
        label = f"{'Adam, ' * run.get('adam', False)}{label}, η = {run['eta']:g}"
        excesses = _smoothed(trial.expected - lowest), _smoothed(trial.obtained - lowest)
        # A run that overshoots has huge scores, where a clipped loss is right but lower.
        tolerance = 0.5 if trial.expected.max() > np.log(2) else 1e-5
        drawing.compare(both[run["scaled"]], *excesses, label=label, colour=colour, atol=tolerance)
    for axes, title in zip(both, (_("Unscaled columns"), _("Standardised columns")), strict=True):
        axes.axhline(_NEAR_OPTIMUM, color=drawing.GUIDE, linestyle=":", linewidth=1)
        axes.set(title=title, xlabel=_("epoch"), xscale="log", yscale="log", ylim=(3e-6, 10))
    both[0].set_ylabel(_("loss above the optimum (smoothed)"))


def draw_batch_errors(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    (axes,), (trial,) = drawing.panels(figure), trials.values()
    sizes, variance = np.array(trial.arguments["sizes"]), trial.arguments["values"].var(0).sum()
    axes.plot(sizes, variance / sizes, color=drawing.GUIDE, linestyle=":", label="σ²/B")
    # Another way to shuffle gives another estimate, some per cent away.
    drawing.compare(axes, trial.expected, trial.obtained, x=sizes, rtol=0.2)
    axes.set(xscale="log", yscale="log", xlabel=_("batch size B"))
    axes.set(ylabel=_("squared error of the gradient"))
    axes.set_xticks(sizes)


def draw_schedule(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    left, right = drawing.panels(figure, 2)
    ((name, trial),) = trials.items()
    epochs = np.arange(1, model.EPOCHS + 1)
    constants = zip(trial.arguments["constants"], drawing.COLOURS[1:], strict=False)
    for (eta, size, *excess), colour in constants:
        left.plot(epochs, np.full(len(epochs), eta), color=colour, linewidth=0.8)
        label = f"η = {eta:g}, B = {size:g}"
        right.plot(epochs, _smoothed(np.array(excess)), color=colour, linewidth=0.8, label=label)
    rates, excesses = zip(trial.expected, trial.obtained, strict=True)
    drawing.compare(left, *rates, rtol=1e-5, atol=1e-9)
    drawing.compare(right, *map(_smoothed, excesses), label=name, atol=1e-7)
    left.set(xlabel=_("epoch"), ylabel=_("learning rate"))
    right.set(xlabel=_("epoch"), ylabel=_("loss above the optimum (smoothed)"), yscale="log")
