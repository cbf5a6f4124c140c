"""The marking scheme of `validation`."""

from assignments.validation import cases, honest_cases, honest_findings, probes, spy, stopping_cases
from grader.author import N_, Check, Exercise

brier = Exercise(
    "brier",
    N_("The Brier score"),
    points=12,
    probe=probes.score,
    checks=[
        Check("few", N_("A few forecasts"), 3, cases.few_forecasts),
        Check("many", N_("Many forecasts"), 2, cases.many_forecasts),
        Check("extreme", N_("One class, one row, and certainty"), 1, cases.extreme_forecasts),
    ],
    hints=[
        N_("Each row has an error: its probability less its label. No threshold is involved."),
        N_("Square each error first, and average afterwards."),
    ],
)

time_split = Exercise(
    "time_split",
    N_("Splitting by time"),
    points=18,
    probe=probes.parts,
    explain=cases.explain_split,
    checks=[
        Check("short", N_("Short histories"), 3, cases.short_histories),
        Check("long", N_("Other sizes, and close dates"), 1, cases.long_histories),
        Check("empty", N_("Empty parts"), 2, cases.empty_parts),
    ],
    hints=[
        N_("NumPy can give you the indices that would sort an array. Cut those, not the dates."),
        N_("Two cuts make three parts. Work out where the holdout starts, then step back."),
        N_("Count your cuts from the start: in a slice, -0 means the start, not the end."),
    ],
)

early_stopping = Exercise(
    "early_stopping",
    N_("Early stopping"),
    points=22,
    probe=probes.tree_count,
    explain=stopping_cases.explain_count,
    checks=[
        Check("plain", N_("A loss that falls, then rises"), 3, stopping_cases.plain),
        Check("patience", N_("Exactly as patient as asked"), 4, stopping_cases.waiting),
        Check("ties", N_("Ties, and tiny improvements"), 2, stopping_cases.ties),
        Check("ends", N_("The first tree and the last"), 2, stopping_cases.ends),
    ],
    hints=[
        N_("Walk through the losses, and remember the lowest so far and where it was."),
        N_("Only a strictly lower loss restarts the wait. Stop once the wait reaches patience."),
        N_("However the loop ends, answer with the best tree. Index 0 stands for one tree."),
    ],
)

honest_score = Exercise(
    "honest_score",
    N_("An honest score"),
    points=30,
    probe=spy.watch,
    observe=honest_findings.observe,
    explain=honest_findings.explain,
    checks=[
        Check("fit", N_("One fit, on the older rows alone"), 3, honest_cases.fitted_rows),
        Check("choice", N_("The tail chooses, the holdout does not"), 3, honest_cases.other_labels),
        Check("trees", N_("The number of trees"), 1, honest_cases.kept_trees),
        Check("stopping", N_("Patience and ties"), 1, honest_cases.stopping_rule),
        Check("score", N_("The score on the holdout"), 2, honest_cases.holdout_scores),
    ],
    hints=[
        N_("There are three sets of rows, with one job each: to fit, to choose, to score."),
        N_("Predict on the tail of train: each row of the result gives one validation loss."),
        N_("Use the holdout last, with the one row of predictions that has the trees you kept."),
    ],
)

blend = Exercise(
    "blend",
    N_("Blending"),
    points=18,
    probe=probes.weight,
    observe=cases.observe_weight,
    explain=cases.explain_weight,
    checks=[
        Check("mix", N_("Two models that complete each other"), 3, cases.true_mixes),
        Check("ends", N_("One model is best alone"), 2, cases.one_model_wins),
        Check("agreeing", N_("Models that agree"), 1, cases.agreeing_models),
    ],
    hints=[
        N_("Write the mix as p_b plus w times the gap between the two models."),
        N_("Differentiate the Brier score with respect to w, and solve for a zero derivative."),
        N_("Two cases remain: a solution outside [0, 1], and a gap that is zero everywhere."),
    ],
)
