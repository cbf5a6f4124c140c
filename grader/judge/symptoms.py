"""Diagnoses that need no catalogue: how a function behaves from one call to another."""

import re
from itertools import combinations

import numpy as np

from grader.i18n import N_
from grader.judge import patterns
from grader.judge.comparison import Answer
from grader.judge.evidence import Evidence
from grader.judge.key import Key, Known
from grader.worker.messages import Arguments, Failure

_SHAPE_ERROR = re.compile(
    r"broadcast|shape|out of (bounds|range)|to unpack|converted to Python scalars"
    r"|with a sequence|mismatch|truth value|unsupported operand.*'list'|not list"
)


def ignored(name: str) -> Known:
    return Known(
        f"{name}_ignored",
        N_("the argument {name} is ignored"),
        N_("Changing {name} does not change your result: it is unused, or a number stands for it."),
        subject=name,
    )


def _remembers(evidence: Evidence) -> list[Known]:
    if abs(evidence.seeded[0].trace - evidence.repeated.trace) < 1e-12:
        return []
    why = N_(
        "A global variable, a default value that gets modified, or randomness of its own makes "
        "your function depend on more than its arguments."
    )
    return [Known("not_repeatable", N_("the same input gives different results"), why)]


def _shapes(answer: Answer) -> tuple[tuple[int, ...], ...]:
    return tuple(v.shape for v in answer.sample.arguments.values() if isinstance(v, np.ndarray))


def _one_shape(evidence: Evidence) -> list[Known]:
    working = [_shapes(answer) for answer in evidence.seeded if answer.right]
    failures = [a.outcome for a in evidence.wrong if isinstance(a.outcome, Failure)]
    if (
        len(set(working)) == len(working)
        or any(_shapes(answer) in working for answer in evidence.wrong)
        or not any(_SHAPE_ERROR.search(failure.text) for failure in failures)
    ):
        return []
    why = N_(
        "Your function is right on some shapes and fails on others: take sizes from the "
        "arguments, and compute on whole arrays."
    )
    return [Known("one_shape", N_("it only works for some array shapes"), why)]


def _changed_defaults(evidence: Evidence) -> list[Known]:
    changed = [
        name
        for name, value in evidence.key.defaults.items()
        if evidence.defaults.get(name, value) != value
    ]
    if not changed or any(set(changed) <= set(a.sample.arguments) for a in evidence.wrong):
        return []
    title = N_("the default value of {name} was changed")
    why = N_("You are right whenever {name} is given: restore the signature of the stub.")
    return [Known(f"{name}_default", title, why, subject=name) for name in changed]


def _only_difference(first: Arguments, second: Arguments) -> str | None:
    if first.keys() != second.keys():
        return None
    names = (name for name in first if not np.array_equal(first[name], second[name]))
    name = next(names, None)
    return name if next(names, None) is None else None


def _ignored_arguments(evidence: Evidence) -> list[Known]:
    """Twin inputs raise the suspicion, and a run with NaN on every input must confirm it."""
    contents = [answer.content for answer in evidence.seeded]
    if evidence.failures or len(set(contents)) <= 2:
        return []  # Nearly nothing changes the result, so no one argument is to blame.
    suspects = set()
    for first, second in combinations(evidence.seeded, 2):
        if first.sample.check == second.sample.check and first.content == second.content:
            name = _only_difference(first.sample.arguments, second.sample.arguments)
            if name and not Answer(first.sample, second.sample.expected).right:
                suspects.add(name)
    return [
        ignored(name)
        for name in sorted(suspects)
        if [answer.content for answer in evidence.spoiling(name)] == contents
    ]


def _low_precision(evidence: Evidence) -> list[Known]:
    # Rounding shows everywhere, a little. A slip in a small term shows on a few inputs only.
    strict = [answer for answer in evidence.seeded if answer.sample.rtol <= 1e-8]
    errors = [float(answer.errors.max(initial=0)) for answer in strict]
    far_off = any((answer.errors > 2e-3).any() for answer in evidence.wrong)
    if far_off or not errors or not 1e-9 < np.median(errors) < 1e-4:
        return []
    why = N_(
        "Your values are close but lose digits, as with float32, rounding or a small added "
        "constant: keep the plain formula, in float64."
    )
    return [Known("low_precision", N_("precision is lost, or a tiny constant is added"), why)]


def symptoms(evidence: Evidence) -> list[Known]:
    """What the first pattern that fits says, or nothing."""
    if evidence.exercise.calling:  # The others read one array.
        return _remembers(evidence) or _changed_defaults(evidence)
    return (
        _remembers(evidence)
        or _one_shape(evidence)
        or _changed_defaults(evidence)
        or patterns.distortion(evidence.seeded)
        or _ignored_arguments(evidence)
        or _low_precision(evidence)
    )


def symptom_names(key: Key) -> list[str]:
    arguments = dict.fromkeys(name for sample in key.seeded for name in sample.arguments)
    return [
        *("not_repeatable", "one_shape", "not_finite", "low_precision"),
        *(patterns.NAMES if key.seeded[0].parted else patterns.DISTORTIONS),
        *(f"{name}_default" for name in key.defaults),
        *(f"{name}_ignored" for name in arguments),
    ]
