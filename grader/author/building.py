"""Builds a key of one of our exercises: draws the inputs, then runs the oracle and the mistakes."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from grader.author.general import general_mistakes
from grader.author.marking import Mistake, marking
from grader.author.stubs import reference_function
from grader.author.trials import Row, answers, generator, outcome, with_rows
from grader.content import catalog
from grader.content.exercise import Case, Exercise
from grader.errors import GraderError, UserError
from grader.judge.comparison import Answer
from grader.judge.failures import describe_failure
from grader.judge.key import PUBLIC_SEED, Key, Keys, Sample
from grader.worker.messages import Array, Call, Failure, Function, Probe


def public_key(name: str) -> Key:
    """It knows the catalogue, and the general mistakes that are neither harmless nor in it."""
    exercise, reference = catalog.exercise(name), reference_function(name)
    published: list[Sample] = []
    data = {}
    for check in exercise.checks:
        if headline := check.headline:
            published += (_sample(name, check.id, c, headline.probe) for c in headline.cases())
            data[check.id] = headline.data()
    parameters = inspect.signature(reference).parameters.values()
    defaults = {p.name: p.default for p in parameters if isinstance(p.default, int | float)}
    key = Key(seeded_samples(exercise, PUBLIC_SEED), published, data, defaults, [], [], np.empty(0))

    if not all(answer.right for answer in _row(name, key, []).answers):
        raise UserError(
            f"With no slip, the family of {name} should be a right answer, and is not. It takes "
            "`slips` first, then the student's arguments."
        )
    singles = [_row(name, key, [mistake]) for mistake in marking(name).mistakes]
    for row in singles:
        if row.among(_traces(key, [])):
            raise UserError(
                f"The mistake {row.mistakes[0].id!r} of {name} passes every case. Check its "
                "spelling in the family, or add a case that shows it."
            )
    mistakes = list(marking(name).mistakes)
    for mistake in general_mistakes(reference):
        if not (row := _row(name, key, [mistake])).among(_traces(key, singles)):
            mistakes.append(mistake)
            singles.append(row)
    return _with_combinations(name, key, mistakes, singles)


def secret_key(name: str, seed: int) -> Key:
    """It knows only conventions, which earn points: the public one diagnoses."""
    public = Keys.public()[name]  # The published runs are the same under every seed.
    seeded = seeded_samples(catalog.exercise(name), seed)
    key = Key(seeded, public.published, public.data, public.defaults, [], [], np.empty(0))
    conventions = [mistake for mistake in marking(name).mistakes if mistake.convention]
    return _with_combinations(name, key, conventions, [_row(name, key, [m]) for m in conventions])


def require_current_public_key(name: str) -> None:
    """Kits hold this key and courses build their own, so a stale one misleads every student."""
    if name in catalog.own():
        return  # Its key is compiled with it.
    try:
        found = answers(
            catalog.exercise(name), reference_function(name), Keys.public()[name].seeded
        )
        is_current = all(answer.right for answer in found)
    except GraderError:
        is_current = False
    if not is_current:
        raise UserError(
            f"The public key of {name} is missing, or its reference no longer passes it. In the "
            f"repository, run `nox -s generate -- {name}`."
        )


def seeded_samples(exercise: Exercise, seed: int) -> list[Sample]:
    samples = []
    for check in exercise.checks:
        if isinstance(cases := check.cases(generator(exercise.id, check.id, seed)), Case):
            raise GraderError(f"{exercise.id}, check {check.id}: return the cases in a list.")
        for case in cases:
            sample = _sample(exercise.id, check.id, case, exercise.probe)
            if exercise.observe:
                sample = replace(sample, expected=exercise.observe(case.arguments, sample.expected))
            samples.append(sample)
    return samples


def trusted_output(functions: Sequence[Function], call: Call, where: str) -> Array:
    if isinstance(output := outcome(call, *functions), Failure):
        raise GraderError(f"{where}: a right answer fails. {describe_failure(output)}")
    return output


def _sample(name: str, check: str, case: Case, probe: Probe) -> Sample:
    oracle, where = marking(name).oracle or reference_function(name), f"{name}, check {check}"
    expected = trusted_output([oracle], Call(probe, case.arguments), where)
    if not np.isfinite(expected).all():
        raise GraderError(f"{where}: the oracle's output is not finite.")
    return Sample(check, case.rtol, case.arguments, expected)


def _with_combinations(name: str, key: Key, mistakes: list[Mistake], singles: list[Row]) -> Key:
    """Each mistake, then those made together whose results are not those of one alone."""
    pairs = combinations([mistake for mistake in mistakes if not mistake.rare], 2)
    # A library often departs from ours in several ways at once.
    triples = combinations([mistake for mistake in mistakes if mistake.convention], 3)
    several, simpler = (_row(name, key, each) for each in (*pairs, *triples)), _traces(key, singles)
    return with_rows(key, singles + [row for row in several if not row.among(simpler)])


def _row(name: str, key: Key, mistakes: Sequence[Mistake]) -> Row:
    function = marking(name).making(mistakes, reference_function(name))
    return Row(mistakes, list(answers(catalog.exercise(name), function, key.seeded)))


def _traces(key: Key, rows: list[Row]) -> Array:
    """Those of a right answer, and of these rows."""
    right = [Answer(sample, sample.expected).trace for sample in key.seeded]
    return np.array([right, *(row.trace for row in rows)])
