"""The experiments of `validation`: what the leak buys, and trees against a line."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from assignments.validation import matches
from grader.author import N_, Array, Experiment, Trial, _, drawing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FEATURES = {"poor": N_("Poor features"), "rich": N_("Rich features")}


def _gains(outputs: list[Array]) -> Array:
    """How much lower the score is for watching the holdout: on that holdout, and on fresh rows."""
    scores = np.stack(outputs, axis=1).reshape(-1, 2, 2)
    return np.asarray(scores[:, 0] - scores[:, 1])


def _draw_leak(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    each, running = drawing.panels(figure, 2)
    expected = _gains([trial.expected for trial in trials.values()])
    obtained = _gains([trial.obtained for trial in trials.values()])
    draws = np.arange(1.0, len(expected) + 1)
    labels = _("measured on that same holdout"), _("measured on fresh rows")
    for column, (label, colour) in enumerate(zip(labels, drawing.COLOURS[1::-1], strict=True)):
        series = expected[:, column], obtained[:, column]
        ranked, means = map(np.sort, series), (gains.cumsum() / draws for gains in series)
        drawing.compare(each, *ranked, label=label, colour=colour, atol=1e-5)
        drawing.compare(running, *means, colour=colour, atol=1e-5)
    for axes in (each, running):
        axes.axhline(0, color=drawing.GUIDE, linewidth=0.8)
    each.set(title=_("Gain from stopping on the holdout"), ylabel=_("drop in the Brier score"))
    each.set_xlabel(_("draws, sorted by gain"))
    running.set(title=_("Mean gain"), xlabel=_("number of draws"))


leak = Experiment(
    "leak",
    N_("What watching the holdout buys"),
    N_(
        "Each draw scores one model twice with your function: stopped on a tail, then stopped on "
        "the holdout itself. On that holdout, the leak looks like a gain. On fresh rows, the gain "
        "averages about zero: the score improved, and the model did not."
    ),
    needs=["honest_score"],
    probe=matches.leak,
    runs=lambda: {f"model {seed}": {"seed": seed, "holdouts": 40} for seed in range(5)},
    draw=_draw_leak,
)


def _draw_blends(axes: "Axes", trial: Trial, heights: Array) -> None:
    curve = trial.obtained[:-1]
    axes.plot(*curve.T, color=drawing.COLOURS[1], label=_("score of each blend"))
    for point, name, side in [(curve[0], _("logistic"), 1), (curve[-1], _("trees"), -1)]:
        axes.plot(*point, "s", color=drawing.COLOURS[1])
        text, align = f"{name}\n{point[1]:.4f}", "left" if side > 0 else "right"
        axes.annotate(text, point, (6 * side, 8), textcoords="offset points", ha=align)
    chosen = trial.expected[-1:, 0], trial.obtained[-1:, 0]
    stems = (np.column_stack([w.repeat(2), heights]) for w in chosen)
    apart = drawing.parting(*chosen, atol=0.01)
    drawing.compare_paths(axes, *stems, parts_at=apart, label=_("w chosen on the validation rows"))
    axes.set(xlim=(-0.05, 1.05), xlabel=_("weight of the trees in the blend"))


def _draw_contest(figure: "Figure", trials: Mapping[str, Trial]) -> None:
    row = drawing.panels(figure, len(trials))
    scores = np.array([trial.expected[:, 1] for trial in trials.values()])
    # Stems of one height give both panels one scale.
    heights = np.array([scores.min() - 0.002, scores.max() + 0.007])
    for axes, (features, trial) in zip(row, trials.items(), strict=True):
        _draw_blends(axes, trial, heights)
        w, score = trial.obtained[-1]
        title = _("{features}: w = {w:.2f} scores {score:.4f}")
        axes.set_title(title.format(features=_(_FEATURES[features]), w=w, score=score))
    row[0].set_ylabel(_("Brier score on the holdout"))


trees_or_line = Experiment(
    "trees_or_line",
    N_("Trees, a logistic model, and their blend"),
    N_(
        "The same invented matches, described in two ways. Lower is better. On poor features the "
        "trees win by far. Rich features help both models, and the logistic one wins. The blend, "
        "chosen without the holdout, gives the winner most of the weight."
    ),
    needs=["blend"],
    probe=matches.contest,
    runs=lambda: {name: {"features": name, "seed": 2, "n_holdout": 10_000} for name in _FEATURES},
    draw=_draw_contest,
)
