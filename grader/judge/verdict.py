"""From a run of the student's function to an exercise's points and message."""

import hashlib
import math
from dataclasses import replace

import numpy as np

from grader.content.exercise import Check, Exercise, Reading, Trial
from grader.content.scheme import Scheme
from grader.i18n import _
from grader.judge.diagnosis import diagnose
from grader.judge.evidence import Evidence, Run, calls
from grader.judge.failures import describe_failure, describe_stop
from grader.judge.key import Key
from grader.result import CheckResult, ExerciseResult, Status
from grader.worker.messages import Failure, Limits, Outcome


def unstarted(exercise: Exercise, scheme: Scheme, defined: bool) -> ExerciseResult:
    message = _("{name} is not written yet.") if defined else _("No function is called {name}.")
    summary = _("to do") if defined else _("not found")
    return _without_points(exercise, scheme, "todo", summary, message.format(name=exercise.id))


def judge(exercise: Exercise, scheme: Scheme, key: Key, run: Run, limits: Limits) -> ExerciseResult:
    reply = run(calls(exercise, key))
    if reply.stopped:
        stopped = _without_points(exercise, scheme, "error", *describe_stop(reply.stopped, limits))
        names, titles = [f"stopped_{reply.stopped}"], [stopped.summary]
        return replace(stopped, mistakes=names, mistake_titles=titles, output=reply.output)
    if all(isinstance(outcome, Failure) and outcome.kind == "todo" for outcome in reply.outcomes):
        return _unfinished(exercise, scheme, reply.outcomes[0])
    with np.errstate(all="ignore"):
        result = _marked(exercise, scheme, Evidence.of(exercise, key, run, reply))
    return replace(result, output=reply.output)


def _unfinished(exercise: Exercise, scheme: Scheme, outcome: Outcome) -> ExerciseResult:
    """The stub's last line was left in, or the function calls another that is still a stub."""
    assert isinstance(outcome, Failure)
    advice = _("{name} reaches a line that stands for unwritten code.").format(name=exercise.id)
    message = f"{advice}\n{describe_failure(outcome)}".strip()
    return _without_points(exercise, scheme, "todo", _("to do"), message)


def _marked(exercise: Exercise, scheme: Scheme, evidence: Evidence) -> ExerciseResult:
    maximum = scheme.points[exercise.id]
    readings = [_read(check, evidence) for check in exercise.checks]
    checks = _check_results(exercise, maximum, readings)
    if all(check.passed for check in checks):
        return ExerciseResult(exercise.id, "passed", maximum, maximum, checks=checks)
    figure = next(reading.figure for reading in readings if not reading.passed)
    diagnosis = diagnose(exercise, evidence, figure)
    points = sum(check.points for check in checks)
    lines = [diagnosis.text, _where_to_read(exercise)]
    if diagnosis.convention:
        text = _("A convention earns at least {percent:g}% of the points, and never all of them.")
        lines.insert(1, text.format(percent=100 * scheme.convention_share))
        points = max(points, math.ceil(round(100 * maximum * scheme.convention_share, 6)) / 100)
    raised = [failure.name for failure in evidence.failures if failure.kind != "form"]
    return ExerciseResult(
        exercise.id,
        "error" if raised else "failed",
        # Rounding must never lift a failed answer to full marks.
        max(0.0, round(min(points, maximum - 0.01), 2)),
        maximum,
        summary=_("; ").join(diagnosis.titles) or next(iter(raised), _unnamed(checks)),
        message="\n".join(lines),
        mistakes=[known.name for known in diagnosis.mistakes],
        mistake_titles=diagnosis.titles,
        convention=diagnosis.convention,
        behaviour=_behaviour(evidence),
        checks=checks,
    )


def _unnamed(checks: list[CheckResult]) -> str:
    first, *others = (check.title for check in checks if not check.passed)
    return _("wrong values") if others else _("one check fails: {check}").format(check=first)


def _read(check: Check, evidence: Evidence) -> Reading:
    seeded_right = all(answer.sample.check != check.id for answer in evidence.wrong)
    if evidence.exercise.calling and evidence.constant:
        return Reading(False, "")
    if check.headline is None:
        return Reading(seeded_right, "")
    trials = []
    for sample, outcome in zip(evidence.key.published, evidence.published, strict=True):
        if sample.check == check.id:
            # Runs may differ in length, and in nothing else.
            if isinstance(outcome, Failure) or not _same_layout(
                outcome.shape, sample.expected.shape
            ):
                return Reading(False, _("The run did not finish."))
            trials.append(Trial(sample.arguments, sample.expected, outcome))
    reading = check.headline.read(trials, evidence.key.data[check.id])
    if reading.passed and not seeded_right:
        figure = reading.figure + "\n" + _("On other inputs, your values are not the right ones.")
        return Reading(False, figure, reading.curve)
    return reading


def _same_layout(shape: tuple[int, ...], expected: tuple[int, ...]) -> bool:
    return len(shape) == len(expected) and shape[1:] == expected[1:] and 0 not in shape


def _check_results(
    exercise: Exercise, maximum: float, readings: list[Reading]
) -> list[CheckResult]:
    # Rounding the running total, not each share, keeps their sum equal to the maximum.
    weights = np.cumsum([0, *(check.weight for check in exercise.checks)])
    shares = np.diff((maximum * weights / weights[-1]).round(2)).round(2).tolist()
    return [
        CheckResult(
            check.id,
            _(check.title),
            reading.passed,
            share if reading.passed else 0.0,
            share,
            reading.figure,
            reading.curve,
        )
        for check, reading, share in zip(exercise.checks, readings, shares, strict=True)
    ]


def _without_points(
    exercise: Exercise, scheme: Scheme, status: Status, summary: str, message: str
) -> ExerciseResult:
    maximum = scheme.points[exercise.id]
    checks = _check_results(exercise, maximum, [Reading(False, "")] * len(exercise.checks))
    message = f"{message}\n{_where_to_read(exercise)}"
    return ExerciseResult(exercise.id, status, 0.0, maximum, summary, message, checks=checks)


def _where_to_read(exercise: Exercise) -> str:
    text = _('Handout: "{section}".')
    if exercise.hints:
        text += " " + _("For more: grader hint {name}")
    return text.format(section=_(exercise.title), name=exercise.id)


def _behaviour(evidence: Evidence) -> str:
    failures = {failure.name for failure in evidence.failures}
    behaviour = (evidence.trace.round(4).tolist(), sorted(failures))
    return hashlib.sha256(repr(behaviour).encode()).hexdigest()[:12]
