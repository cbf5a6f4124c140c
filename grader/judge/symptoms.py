"""Diagnoses that need no catalogue: patterns in the outputs that mean the same in any exercise."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from operator import methodcaller

import numpy as np

from grader.content.wording import shown
from grader.i18n import N_
from grader.judge.comparison import Answer
from grader.judge.evidence import Evidence
from grader.judge.key import Key, Known
from grader.worker.messages import Arguments, Array, Failure

Distortion = Callable[[Array], Array]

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


def _not_finite(evidence: Evidence) -> list[Known]:
    if all(a.values is None or np.isfinite(a.values).all() for a in evidence.wrong):
        return []
    why = N_(
        "Look for a division by zero, an overflow, or the root or logarithm of a negative number."
    )
    return [Known("not_finite", N_("the result contains NaN or infinity"), why)]


def _distortions(expected: Array, obtained: Array) -> Iterator[tuple[Known, Distortion]]:
    """Ways in which right values may have been altered at the very end, fitted to the outputs."""
    why = N_("Every value has the right size and the opposite sign.")
    yield Known("wrong_sign", N_("the sign is reversed"), why), np.negative

    factor = np.median(obtained[expected != 0] / expected[expected != 0])
    if factor != 0 and abs(factor - 1) > 1e-4:
        title = N_("the result is off by a constant factor")
        why = N_("Every value is {name} times the right one: look for a stray or missing constant.")
        yield Known("constant_factor", title, why, subject=f"{factor:.4g}"), lambda x: factor * x

    offset = np.median(obtained - expected)
    title = N_("the result is off by a constant amount")
    why = N_("Every value is the right one plus {name}: look for a stray or missing term.")
    yield Known("constant_offset", title, why, subject=f"{offset:.4g}"), lambda x: x + offset

    low, high = obtained.min(), obtained.max()
    if len(np.unique(obtained)) > 3:
        bounds = [low] * bool(expected.min() < low) + [high] * bool(expected.max() > high)
        limit = " / ".join(shown(float(bound)) for bound in bounds)
        why = N_("Your values are right until they reach {name}. The formula has no such limit.")
        title = N_("the result is clipped")
        yield Known("clipped", title, why, subject=limit), lambda x: x.clip(low, high)

    why = N_("Your values are the right ones to {name} decimals: round only for display.")
    for digits in range(11):
        known = Known("rounded", N_("the result is rounded"), why, subject=str(digits))
        yield known, methodcaller("round", digits)


def _distorted(evidence: Evidence) -> list[Known]:
    samples = evidence.key.seeded
    outputs = [answer.values for answer in evidence.seeded if answer.values is not None]
    if len(outputs) < len(samples):
        return []
    expected = np.concatenate([sample.expected.ravel() for sample in samples])
    obtained = np.concatenate([output.ravel() for output in outputs])
    for known, distort in _distortions(expected, obtained):
        # The first test is a quick way out. The second applies each sample's own tolerance.
        if np.allclose(obtained, distort(expected), rtol=0.1) and all(
            Answer(replace(sample, expected=distort(sample.expected)), output).right
            for sample, output in zip(samples, outputs, strict=True)
        ):
            return [known]
    return []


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


_SYMPTOMS: list[Callable[[Evidence], list[Known]]] = [
    _remembers,
    _one_shape,
    _changed_defaults,
    _not_finite,
    _distorted,
    _ignored_arguments,
    _low_precision,
]


def symptoms(evidence: Evidence) -> list[Known]:
    """What the first pattern that fits says, or nothing."""
    # The others read one array. `patterns` does their job for results with parts.
    tried = [_remembers, _changed_defaults] if evidence.exercise.calling else _SYMPTOMS
    return next(filter(None, (symptom(evidence) for symptom in tried)), [])


def symptom_names(key: Key) -> list[str]:
    arguments = dict.fromkeys(name for sample in key.seeded for name in sample.arguments)
    return [
        *("not_repeatable", "one_shape", "not_finite", "low_precision", "wrong_sign"),
        *("constant_factor", "constant_offset", "clipped", "rounded"),
        *(f"{name}_default" for name in key.defaults),
        *(f"{name}_ignored" for name in arguments),
    ]
