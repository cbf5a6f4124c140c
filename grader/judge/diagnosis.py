"""Says what is wrong with an answer that failed. It names a mistake only when it is sure."""

from dataclasses import dataclass, replace
from itertools import compress
from textwrap import indent

import numpy as np

from grader.content.exercise import Exercise, Trial
from grader.content.wording import contrast, shown, shown_arguments
from grader.i18n import N_, _
from grader.judge import difference, patterns
from grader.judge.comparison import MALFORMED, Answer, matching_rows, trace_tolerances
from grader.judge.evidence import Evidence
from grader.judge.failures import describe_failure, failure_names, name_failure
from grader.judge.key import Key, Known
from grader.judge.parts import PartedAnswer, has_digits, wrong_values
from grader.judge.symptoms import symptom_names, symptoms
from grader.worker.messages import Array, Failure

_VISIBLE_ERROR = 1e-3


@dataclass(frozen=True)
class Diagnosis:
    mistakes: list[Known]
    seen: str
    convention: bool = False

    @property
    def titles(self) -> list[str]:
        return [_(known.title).replace("{name}", known.subject) for known in self.mistakes]

    @property
    def text(self) -> str:
        lines = [self.seen]
        for known, title in zip(self.mistakes, self.titles, strict=True):
            line = _("Mistake: {title}. {why}")
            if known.convention:
                line = _("Another convention: {title}. {why}")
            why = _(known.why).replace("{name}", known.subject)
            lines.append(line.format(title=title, why=why))
        return "\n".join(lines)


def mistake_names(key: Key) -> list[str]:
    """Every name that a result may give to a mistake, under this key."""
    names = [*(each.name for each in key.mistakes), *symptom_names(key), *failure_names()]
    return list(dict.fromkeys(names))


def diagnose(exercise: Exercise, evidence: Evidence, figure: str) -> Diagnosis:
    """`figure` is that of a failed headline check, for an answer that fails nowhere else."""
    failure = next(iter(evidence.failures), None)
    if not evidence.wrong:
        if failure:
            return Diagnosis(name_failure(failure), describe_failure(failure))
        return Diagnosis([], figure)
    known, whole = _catalogued(evidence)
    if exercise.calling:
        return _by_parts(exercise, evidence, known)
    if failure:
        cause = known or _failure_symptoms(evidence) or name_failure(failure)
        return Diagnosis(cause, describe_failure(failure))
    seen = _describe(exercise, min(evidence.wrong, key=_effort_to_read))
    return Diagnosis(known or symptoms(evidence), seen, whole and all(k.convention for k in known))


def _by_parts(exercise: Exercise, evidence: Evidence, known: list[Known]) -> Diagnosis:
    """The author's own words go first, then what is seen, then what a mutation suggests."""
    answers = [answer for answer in evidence.seeded if isinstance(answer, PartedAnswer)]
    declared = [each for each in known if not each.derived]
    failed = [a for a in answers if isinstance(a.outcome, Failure) and not a.right]
    if failed:
        failure = evidence.failures[0]
        seen = describe_failure(failure)
        if failure.kind == "raised":
            given = difference.inputs(failed[0].sample.arguments)
            seen += "\n" + _("The input was: {arguments}").format(arguments=given)
        cause = _failure_symptoms(evidence) or name_failure(failure)
        is_whole = False
    else:
        seen = difference.describe(answers)
        cause, is_whole = patterns.patterns(answers)
        if not is_whole and not declared and (guess := _guess(evidence.key, answers, known)):
            cause = [each for each in cause if each.id in patterns.KEPT_BESIDE_A_CAUSE] + guess
            is_whole = True
        cause = symptoms(evidence) or cause
    if not is_whole:
        cause = cause + patterns.whereabouts(exercise, answers, parts=not cause)
    cause = declared or cause
    if use := exercise.calling["use"]:
        seen += "\n" + _("Your code is called like this:") + "\n" + indent(use[2], "    ")
    return Diagnosis(cause, seen, bool(declared) and all(each.convention for each in declared))


def _guess(key: Key, answers: list[PartedAnswer], fitting: list[Known]) -> list[Known]:
    """Equal results do not prove equal code: so it says "as if", and names each slip that fits."""
    why = N_("On every case, your results are those of a right answer with this one slip.")
    if not fitting and not key.seeded[0].loose:
        # One slip in two styles of code may give other values on an edge, such as a tie.
        why = N_("On several cases, your results are those of a right answer with this one slip.")
        is_wrong = np.array([not answer.right for answer in answers])
        same = np.abs(key.traces - [a.trace for a in answers]) <= trace_tolerances(key.seeded)
        counts = (same & is_wrong).sum(1) * same[:, ~is_wrong].all(1)
        for row in np.flatnonzero(counts >= counts.max(initial=max(3, (is_wrong.sum() + 1) // 2))):
            known = key.mistakes[key.combinations[row][0]]
            # A few cases may share a value or an order, which fits several changes of an argument.
            if known.subject:
                return []
            if has_digits(wrong_values(list(compress(answers, same[row])))):
                fitting = list(dict.fromkeys([*fitting, known]))
    if not 0 < len(fitting) < 3:
        return []
    slips = Diagnosis(fitting, "").titles
    text = _("it acts as if {one}") if len(slips) == 1 else _("it acts as if {one}, or {other}")
    title = text.format(one=slips[0], other=slips[-1])
    return [Known(fitting[0].id, title, why)]


def _failure_symptoms(evidence: Evidence) -> list[Known]:
    # An exception says more than a pattern in the remaining values, unless this explains it.
    return [known for known in symptoms(evidence) if known.id in ("one_shape", "not_repeatable")]


def _catalogued(evidence: Evidence) -> tuple[list[Known], bool]:
    """The mistakes that the simplest explanations share, and whether they explain everything."""
    key = evidence.key
    rows = matching_rows(key.traces, evidence.trace, trace_tolerances(key.seeded))
    if not rows and key.seeded[0].loose:
        rows = [row for row, results in enumerate(key.results) if _gives(evidence, results)]
        rows = [row for row in rows if not key.mistakes[key.combinations[row][0]].derived] or rows
    if not rows:
        return [], False
    fitting = [key.mistakes[key.combinations[row][0]] for row in rows]
    if all(known.derived for known in fitting):
        return list(dict.fromkeys(fitting)), False
    fewest = len(key.combinations[rows[0]])
    rivals = [set(key.combinations[row]) for row in rows if len(key.combinations[row]) == fewest]
    shared = [key.mistakes[index] for index in sorted(set.intersection(*rivals))]
    whole = len(rivals) == 1
    # A convention that is named alone would be taken for the whole story.
    return [] if not whole and all(known.convention for known in shared) else shared, whole


def _gives(evidence: Evidence, results: list[Array]) -> bool:
    return all(
        PartedAnswer(replace(answer.sample, expected=result), answer.outcome).right
        for answer, result in zip(evidence.seeded, results, strict=True)
    )


def _effort_to_read(answer: Answer) -> tuple[bool, int]:
    """Prefers a difference that is plain to see, then the smallest input."""
    first_error = answer.errors[answer.errors > answer.sample.rtol][:1]
    size = sum(np.size(value) for value in answer.sample.arguments.values())
    return bool((first_error < _VISIBLE_ERROR).all()), size


def _describe(exercise: Exercise, answer: Answer) -> str:
    assert not isinstance(answer.outcome, Failure)
    trial = Trial(answer.sample.arguments, answer.sample.expected, answer.outcome)
    index = None
    if answer.values is not None:
        index = tuple(np.argwhere(answer.errors > answer.sample.rtol)[0].tolist())
    try:
        return (exercise.explain or explain_values)(trial, index)
    except MALFORMED:
        # Values that no honest probe returns must not turn a failure into a withheld grade.
        return explain_values(trial, index)


def explain_values(trial: Trial, index: tuple[int, ...] | None) -> str:
    arguments = shown_arguments(trial.arguments)
    if index is None:
        values = {"expected": shown(trial.expected), "obtained": shown(trial.obtained)}
    else:
        values = contrast(trial.expected[index], trial.obtained[index])
    if index and trial.expected.size > 1:
        text = _("With {arguments}, entry {index} should be {expected}. Yours is {obtained}.")
        return text.format(arguments=arguments, index=list(index), **values)
    text = _("With {arguments}, the result should be {expected}. Yours is {obtained}.")
    return text.format(arguments=arguments, **values)
