"""The experiments of `validation`: what the leak buys, and trees against a line."""

from collections.abc import Mapping

import numpy as np

from assignments.validation import matches
from grader.author import N_, Array, Experiment, Trial, _
from grader.content.drawing import COLOURS, Axis, Chart, Line, Mark, parting

_FEATURES = {"poor": N_("Poor features"), "rich": N_("Rich features")}


def _gains(outputs: list[Array]) -> Array:
    """How much lower the score is for watching the holdout: on that holdout, and on fresh rows."""
    scores = np.stack(outputs, axis=1).reshape(-1, 2, 2)
    return np.asarray(scores[:, 0] - scores[:, 1])


def _draw_leak(trials: Mapping[str, Trial]) -> list[Chart]:
    gain = Axis(_("drop in the Brier score"))
    each = Chart(
        Axis(_("draws, sorted by gain")), gain, title=_("Gain from stopping on the holdout")
    )
    running = Chart(Axis(_("number of draws")), gain, title=_("Mean gain"))
    expected = _gains([trial.expected for trial in trials.values()])
    obtained = _gains([trial.obtained for trial in trials.values()])
    draws = np.arange(1.0, len(expected) + 1)
    labels = _("measured on that same holdout"), _("measured on fresh rows")
    for due, found, label, colour in zip(
        expected.T, obtained.T, labels, COLOURS[1::-1], strict=True
    ):
        each.compare(np.sort(due), np.sort(found), label, colour, atol=1e-5)
        running.compare(due.cumsum() / draws, found.cumsum() / draws, colour=colour, atol=1e-5)
    for chart in (each, running):
        chart.level(0, "thin")
    return [each, running]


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


def _draw_blends(features: str, trial: Trial, heights: tuple[float, float]) -> Chart:
    *curve, (w, score) = trial.obtained
    title = _("{features}: w = {w:.2f} scores {score:.4f}")
    chart = Chart(
        Axis(_("weight of the trees in the blend"), (-0.05, 1.05)),
        Axis(_("Brier score on the holdout"), heights),
        title=title.format(features=_(_FEATURES[features]), w=w, score=score),
    )
    weights, scores = np.transpose(curve)
    chart.lines.append(Line("thin", weights, scores, _("score of each blend"), COLOURS[1]))
    for (x, y), name in [(curve[0], _("logistic")), (curve[-1], _("trees"))]:
        chart.marks.append(Mark("dot", x, y, f"{name} {y:.4f}", COLOURS[1]))
    chosen = trial.expected[-1:, 0], trial.obtained[-1:, 0]
    due, found = (np.column_stack([w.repeat(2), heights]) for w in chosen)
    label = _("w chosen on the validation rows")
    chart.compare_paths(due, found, parting(*chosen, atol=0.01), label, COLOURS[0])
    return chart


def _draw_contest(trials: Mapping[str, Trial]) -> list[Chart]:
    scores = np.array([trial.expected[:, 1] for trial in trials.values()])
    heights = scores.min() - 0.005, scores.max() + 0.003  # Both charts have one scale.
    return [_draw_blends(features, trial, heights) for features, trial in trials.items()]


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
