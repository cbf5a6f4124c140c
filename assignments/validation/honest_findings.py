"""Reads the spy's report on `honest_score`, and words it. This runs in the judge.

There are many ways to write each leak. All are reduced to the same finding, so each gets its name.
"""

from enum import IntEnum, auto
from typing import Literal

import numpy as np

from assignments.validation.spy import AS_GIVEN, OTHER_HOLDOUT, OTHER_TAIL, RUNS, run_labels
from grader.author import N_, Arguments, Array, Trial, _, wording

Aspect = Literal["fit", "choice", "trees", "score"]


class Finding(IntEnum):
    """Those about `fit` come first, from the mildest to the gravest."""

    NONE = 0
    ROWS_REPEATED = auto()
    FITTED_TWICE = auto()
    REFITTED = auto()
    SAW_TAIL = auto()
    TOO_FEW = auto()
    SAW_PART_OF_TAIL = auto()
    SAW_HOLDOUT = auto()
    MISLABELLED = auto()
    OUT_OF_TIME = auto()
    NO_ROWS = auto()
    NOT_A_COUNT = auto()
    HOLDOUT_DECIDES = auto()
    TAIL_IGNORED = auto()


_NO_SPLIT = (Finding.OUT_OF_TIME, Finding.NO_ROWS)

_FIT_WORDS = {
    Finding.ROWS_REPEATED: N_("Yours gave it some of them several times."),
    Finding.FITTED_TWICE: N_("Yours called it more than once."),
    Finding.REFITTED: N_("Yours called it again, with validation rows."),
    Finding.SAW_TAIL: N_("Yours gave it every row of train."),
    Finding.TOO_FEW: N_("Yours left some of them out."),
    Finding.SAW_PART_OF_TAIL: N_("Yours also gave it some of the validation rows."),
    Finding.SAW_HOLDOUT: N_("Yours gave it rows of the holdout."),
    Finding.MISLABELLED: N_("Yours gave it labels that are not those of its rows."),
    Finding.OUT_OF_TIME: N_("Yours gave it some of the newest rows, and left older ones out."),
    Finding.NO_ROWS: N_("Yours gave it no rows, or rows that are not in train."),
}
_CHOICE_WORDS = {
    Finding.NOT_A_COUNT: N_("The first of your two results should be a whole number. It is not."),
    Finding.HOLDOUT_DECIDES: N_(
        "With the same train and other holdout labels, the number of trees should not change. "
        "Yours did."
    ),
    Finding.TAIL_IGNORED: N_(
        "With the labels of the last {n_valid} rows of train flipped, the number of trees should "
        "change. Yours did not."
    ),
}


def _one_fit(arguments: Arguments, labels: Array, seen: Array) -> Finding:
    """`seen` holds a date and a label for each row that `fit` got. Their order is free."""
    dates, n_train = arguments["X"][:, 0], arguments["n_train"]
    n_fit = n_train - arguments["n_valid"]
    rows = np.searchsorted(dates, seen[:, 0]).clip(max=len(dates) - 1)
    if (dates[rows] != seen[:, 0]).any():
        return Finding.NO_ROWS
    if rows.max() >= n_train:
        return Finding.SAW_HOLDOUT
    times_seen = np.bincount(rows, minlength=n_train)
    older, tail = times_seen[:n_fit], times_seen[n_fit:]
    if not older.all():
        return Finding.OUT_OF_TIME if tail.any() else Finding.TOO_FEW
    if (labels[rows] != seen[:, 1]).any():
        return Finding.MISLABELLED
    if tail.any():
        return Finding.SAW_TAIL if tail.all() else Finding.SAW_PART_OF_TAIL
    return Finding.ROWS_REPEATED if older.max() > 1 else Finding.NONE


def _all_fits(arguments: Arguments, run: int, report: Array) -> Finding:
    seen = report[report[:, 0] == run]
    labels = run_labels(run, arguments["y"], arguments["n_train"], arguments["n_valid"])
    calls = (seen[seen[:, 1] == call, 2:] for call in sorted(set(seen[:, 1].tolist())))
    findings = [_one_fit(arguments, labels, rows) for rows in calls]
    worst = max(findings, default=Finding.NO_ROWS)
    if worst == Finding.SAW_TAIL and findings[0] == Finding.NONE:
        return Finding.REFITTED
    return max(worst, Finding.FITTED_TWICE) if len(findings) > 1 else worst


def _choice(trees: Array) -> Finding:
    if (trees % 1 != 0).any():
        return Finding.NOT_A_COUNT
    if trees[OTHER_HOLDOUT] != trees[AS_GIVEN]:
        return Finding.HOLDOUT_DECIDES
    return Finding.TAIL_IGNORED if trees[OTHER_TAIL] == trees[AS_GIVEN] else Finding.NONE


def observe(arguments: Arguments, report: Array) -> Array:
    """A finding on the case's aspect and, if nothing taints it, the value that the aspect asks."""
    (trees, scores), aspect = report[: len(RUNS), 2:].T, arguments["aspect"]
    fit = max(_all_fits(arguments, run, report[len(RUNS) :]) for run in RUNS)
    if aspect == "fit" or fit in _NO_SPLIT:
        return np.array([fit, 0.0])
    if (choice := _choice(trees)) or aspect == "choice":
        return np.array([choice, 0.0])
    if fit >= Finding.SAW_TAIL:  # A real model would have forecast otherwise.
        return np.array([fit, 0.0])
    if aspect == "trees":
        return np.array([Finding.NONE, trees[AS_GIVEN]])
    return np.array([Finding.NONE, scores[AS_GIVEN], scores[OTHER_HOLDOUT]])


def explain(trial: Trial, index: tuple[int, ...] | None) -> str:
    finding, arguments = Finding(int(trial.obtained[0])), trial.arguments
    n_train, n_valid = arguments["n_train"], arguments["n_valid"]
    if finding in _CHOICE_WORDS:
        return _(_CHOICE_WORDS[finding]).format(n_valid=n_valid)
    if finding in _FIT_WORDS:
        text = _(
            "With {n_train} rows in train and n_valid={n_valid}, fit should be called once, on "
            "the oldest {n_fit} rows."
        ).format(n_train=n_train, n_valid=n_valid, n_fit=n_train - n_valid)
        return f"{text} {_(_FIT_WORDS[finding])}"
    if arguments["aspect"] == "score":
        text = _(
            "On a holdout of {rows} rows, the kept model's Brier score is {expected}. "
            "Yours is {obtained}."
        )
        values = wording.contrast(trial.expected[index].item(), trial.obtained[index].item())
        return text.format(rows=len(arguments["y"]) - n_train, **values)
    tail = slice(n_train - n_valid, n_train)
    distances = np.linalg.norm((arguments["forecasts"] - arguments["y"])[:, tail], axis=1)
    text = _(
        "With patience={patience} and the validation Brier scores {losses}, the number of trees "
        "to keep is {expected}. Yours is {obtained}."
    )
    return text.format(
        patience=arguments["patience"],
        losses=wording.shown((distances**2 / n_valid).tolist()),
        expected=wording.shown(float(trial.expected[1])),
        obtained=wording.shown(float(trial.obtained[1])),
    )
