"""The drawn experiments of `boosting`."""

from collections.abc import Mapping

import numpy as np

from assignments.boosting import booster
from assignments.boosting.headline import TARGET_F1, first_above_target
from assignments.regions import COLUMNS, regions
from grader.author import N_, Arguments, Array, Experiment, Trial, _
from grader.content.drawing import ACROSS, COLOURS, Axis, Chart, Line, Mark

_IDLE = COLUMNS.index("idle")
_FEW_ROWS = 400
_PARTS = booster.Parts._fields


def _data(seen: int | None = None) -> Arguments:
    """The first `seen` training rows, then the test rows."""
    data = regions()
    X, y = data.X_train[:seen], data.y_train[:seen]
    return {"X": np.vstack([X, data.X_test]), "y": np.append(y, data.y_test), "seen": len(y)}


def _small_data() -> Arguments:
    """Few rows, so that trees overfit, and few distinct values, so that a slow search will do."""
    data = _data(_FEW_ROWS)
    data["X"][:, _IDLE] = (data["X"][:, _IDLE] / 3).round().clip(0, 20) * 3
    return data


def _leaf_runs() -> dict[str, Arguments]:
    from sklearn.ensemble import GradientBoostingClassifier

    def mean_residuals(leaf: Array, y: Array, p: Array) -> dict[int, float]:
        return {node: (y - p)[leaf == node].mean() for node in np.unique(leaf)}

    data: Arguments = _data() | {"trees": 200}
    model = GradientBoostingClassifier(n_estimators=data["trees"], random_state=0)
    model.fit(data["X"][: data["seen"]], data["y"][: data["seen"]])
    known = np.array([booster.node_table(tree) for (tree,) in model.estimators_])
    mean = booster.refitted(mean_residuals, **data, known=known[:0])
    return {"newton": data | {"known": known, "mean": mean}}


def _draw_leaves(trials: Mapping[str, Trial]) -> list[Chart]:
    scores = Chart(Axis(_("trees")), Axis(_("test F1")))
    losses = Chart(Axis(_("trees")), Axis(_("training log-loss"), (0.2, 0.6)))
    trial = trials["newton"]
    expected, obtained, mean = trial.expected, trial.obtained, trial.arguments["mean"]
    scores.compare(expected[0], obtained[0], _("Newton leaves"), atol=0.02)
    losses.compare(expected[1], obtained[1], rtol=0.01)
    for chart, series in zip((scores, losses), mean, strict=True):
        counts = np.arange(len(series)) + 1
        chart.lines.append(Line("dashed", counts, series, _("mean residuals"), COLOURS[1]))
    for colour, run in zip(COLOURS, (obtained, mean), strict=False):
        if trees := first_above_target(run[0]):
            note = _("{trees} trees").format(trees=trees)
            scores.marks.append(Mark("dot", trees, TARGET_F1, note, colour))
    scores.level(TARGET_F1)
    return [scores, losses]


f1_by_trees = Experiment(
    "f1_by_trees",
    N_("Newton leaves against mean residuals"),
    N_(
        "Both rules reach about the same F1 in the end, but Newton leaves pass 0.6 with a fifth "
        "of the trees."
    ),
    needs=["newton_leaves"],
    probe=booster.refitted,
    runs=_leaf_runs,
    draw=_draw_leaves,
)

# Each panel varies one setting of deep, barely restrained trees.
_DEEP = {"depth": 4, "lam": 1.0, "min_child_weight": 0.0}
_VARIED = {"depth": (1, 2, 4), "lam": (1.0, 20.0), "min_child_weight": (0.0, 4.0)}


def _setting_label(name: str, value: float) -> str:
    return "deep" if _DEEP[name] == value else f"{name}={value:g}"


def _setting_runs() -> dict[str, Arguments]:
    base = _small_data() | _DEEP | {"trees": 120}
    return {
        _setting_label(name, value): base | {name: value}
        for name, values in _VARIED.items()
        for value in values
    }


def _draw_settings(trials: Mapping[str, Trial]) -> list[Chart]:
    titles, charts = {"depth": _("depth"), "lam": "λ"}, []
    for name, values in _VARIED.items():
        chart = Chart(Axis(_("trees")), Axis(_("log-loss on unseen rows"), (0.13, 0.6)))
        others = iter(COLOURS[1:])
        for value in values:
            trial = trials[_setting_label(name, value)]
            colour = COLOURS[0] if value == _DEEP[name] else next(others)
            label, (seen, unseen) = f"{titles.get(name, name)} = {value:g}", trial.obtained
            chart.compare(trial.expected[1], unseen, label, colour, rtol=0.01)
            chart.lines.append(Line("dotted", np.arange(len(seen)) + 1, seen, colour=colour))
        chart.lines.append(Line("dotted", (), (), _("yours, on training rows")))
        charts.append(chart)
    return charts


tree_settings = Experiment(
    "tree_settings",
    N_("Depth, λ and min_child_weight"),
    N_(
        "Trained on 400 rows, stumps learn slowly. Deep trees (blue) learn fast and "
        "then fit noise, unless λ or min_child_weight restrains their thin leaves."
    ),
    needs=_PARTS,
    probe=booster.losses,
    runs=_setting_runs,
    draw=_draw_settings,
)


def _monotone_runs() -> dict[str, Arguments]:
    data = regions()
    x, y = data.X_train[:150, _IDLE].round().clip(0, 30), data.y_train[:150]
    column = {"x": x, "y": y, "grid": np.linspace(0, 30, 400), "trees": 800}
    return {"free": column | {"monotone": 0}, "falling": column | {"monotone": -1}}


def _draw_monotone(trials: Mapping[str, Trial]) -> list[Chart]:
    chart = Chart(Axis(_("idle time")), Axis(_("probability of being hot")))
    for colour, trial in zip(COLOURS, (trials["falling"], trials["free"]), strict=False):
        label, grid = f"monotone = {trial.arguments['monotone']}", trial.arguments["grid"]
        chart.compare(trial.expected, trial.obtained, label, colour, x=grid, atol=0.005)
    return [chart]


monotone_rule = Experiment(
    "monotone_rule",
    N_("A monotone rule"),
    N_(
        "A sum of stumps on one column. Left free, it follows the accidents of 150 rows up and "
        "down. With monotone = −1, a longer idle time never makes a region hotter."
    ),
    needs=_PARTS,
    probe=booster.staircase,
    runs=_monotone_runs,
    draw=_draw_monotone,
)


def _stopping_runs() -> dict[str, Arguments]:
    return {"sampled": _small_data() | _DEEP | {"trees": 150, "row_share": 0.8, "col_share": 0.8}}


def _draw_stopping(trials: Mapping[str, Trial]) -> list[Chart]:
    chart = Chart(Axis(_("trees")), Axis(_("log-loss")))
    expected, obtained = trials["sampled"].expected, trials["sampled"].obtained
    for row, label in enumerate([_("training rows"), _("validation rows")]):
        # Right samplers draw different rows, so only a wide gap counts as parting.
        chart.compare(expected[row], obtained[row], label, COLOURS[row], atol=0.05)
    kept = obtained[2].sum()
    note = _("trees kept: {trees}").format(trees=f"{kept:.0f}")
    chart.lines.append(Line("dashed", (kept, kept), ACROSS, note))
    return [chart]


stopping_the_booster = Experiment(
    "stopping_the_booster",
    N_("Stopping your booster early"),
    N_(
        "Each tree sees a sample of rows and columns, so the curves depend a little on your draws. "
        "The training loss keeps falling, but early stopping keeps only the trees that help on "
        "the validation rows."
    ),
    needs=["early_stopping", *_PARTS],
    probe=booster.stopped_losses,
    runs=_stopping_runs,
    draw=_draw_stopping,
)
