"""Builds one key: draws the inputs, then runs the oracle and every mistake on them."""

import inspect
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from itertools import combinations

import numpy as np

from grader.author import own
from grader.author.general import general_mistakes
from grader.author.marking import Mistake, marking
from grader.author.stubs import reference_function
from grader.content import catalog
from grader.content.exercise import Case, Exercise
from grader.errors import GraderError
from grader.judge.comparison import NO_VALUE, Answer, matching_rows, observed, trace_tolerances
from grader.judge.failures import describe_failure
from grader.judge.key import PUBLIC_SEED, Key, Keys, Known, Sample
from grader.worker.messages import Array, Call, Failure, Function, Probe
from grader.worker.probing import attempt


def public_key(name: str) -> Key:
    exercise = catalog.exercise(name)
    headlines = {check.id: check.headline for check in exercise.checks if check.headline}
    published = [
        _sample(exercise, check, case, headline.probe)
        for check, headline in headlines.items()
        for case in headline.cases()
    ]
    data = {
        check: headline.data(*(sample.expected for sample in published if sample.check == check))
        for check, headline in headlines.items()
    }
    parameters = inspect.signature(reference_function(name)).parameters.values()
    defaults = {p.name: p.default for p in parameters if isinstance(p.default, int | float)}
    key = Key(seeded_samples(exercise, PUBLIC_SEED), published, data, defaults, [], [], np.empty(0))
    mistakes = all_mistakes(exercise, key)
    common = [n for n, mistake in enumerate(mistakes) if not mistake.rare]
    return with_mistakes(exercise, key, mistakes, common)


def build_key(name: str, seed: int) -> Key:
    """A course's key. It knows only conventions, which earn points: the public one diagnoses."""
    exercise = catalog.exercise(name)
    if name in catalog.own():
        from grader.author import compiling

        return compiling.build_key(own.sources.authored(name), exercise, seed)
    # The published runs are the same under every seed.
    key = replace(Keys.public()[name], seeded=seeded_samples(exercise, seed))
    conventions = [mistake for mistake in marking(name).mistakes if mistake.convention]
    common = [n for n, mistake in enumerate(conventions) if not mistake.rare]
    return with_mistakes(exercise, key, conventions, common)


def check_generator(exercise: str, check: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(f"{exercise}.{check}".encode())])


def seeded_samples(exercise: Exercise, seed: int) -> list[Sample]:
    samples = []
    for check in exercise.checks:
        if isinstance(cases := check.cases(check_generator(exercise.id, check.id, seed)), Case):
            raise GraderError(f"{exercise.id}, check {check.id}: return the cases in a list.")
        for case in cases:
            sample = _sample(exercise, check.id, case, exercise.probe)
            if exercise.observe:
                sample = replace(sample, expected=exercise.observe(case.arguments, sample.expected))
            samples.append(sample)
    return samples


def trusted_output(functions: Sequence[Function], call: Call, where: str) -> Array:
    outcome = attempt(functions, call)
    if isinstance(outcome, Failure):
        raise GraderError(f"{where}: a right answer fails. {describe_failure(outcome)}")
    return outcome


def _sample(exercise: Exercise, check: str, case: Case, probe: Probe) -> Sample:
    oracle = marking(exercise.id).oracle or reference_function(exercise.id)
    where = f"{exercise.id}, check {check}"
    expected = trusted_output([oracle], Call(probe, case.arguments), where)
    if not np.isfinite(expected).all():
        raise GraderError(f"{where}: the oracle's output is not finite.")
    return Sample(check, case.rtol, case.arguments, expected)


def all_mistakes(exercise: Exercise, key: Key) -> list[Mistake]:
    """The catalogue, then the general mistakes that are neither harmless here nor in it already."""
    mistakes = list(marking(exercise.id).mistakes)
    traces = [right_trace(key), *(_trace(exercise, key, [mistake]) for mistake in mistakes)]
    for mistake in general_mistakes(reference_function(exercise.id)):
        trace = _trace(exercise, key, [mistake])
        if not matching_rows(np.array(traces), trace, trace_tolerances(key.seeded)):
            mistakes.append(mistake)
            traces.append(trace)
    return mistakes


def with_mistakes(
    exercise: Exercise, key: Key, mistakes: Sequence[Mistake], paired: Sequence[int] = ()
) -> Key:
    """Add the trace of each mistake, and of every two of those whose indices are `paired`."""
    tolerances, right = trace_tolerances(key.seeded), right_trace(key)
    singles = [_trace(exercise, key, [mistake]) for mistake in mistakes]
    traces: dict[tuple[int, ...], Array] = {(index,): trace for index, trace in enumerate(singles)}
    simpler = np.array([right, *singles])
    # A library often departs from ours in several ways at once.
    conventions = [index for index, mistake in enumerate(mistakes) if mistake.convention]
    for indices in (*combinations(paired, 2), *combinations(conventions, 3)):
        trace = _trace(exercise, key, [mistakes[index] for index in indices])
        if not matching_rows(simpler, trace, tolerances):
            traces[indices] = trace
    telling = {indices: trace for indices, trace in traces.items() if (trace != NO_VALUE).any()}
    return replace(
        key,
        mistakes=list(map(told, mistakes)),
        combinations=[list(indices) for indices in telling],
        traces=np.reshape(list(telling.values()), (-1, len(key.seeded))),
    )


def told(mistake: Mistake) -> Known:
    """Without its code."""
    return Known(*(getattr(mistake, field.name) for field in fields(Known)))


def answers_of(function: Function, exercise: Exercise, key: Key) -> Iterator[Answer]:
    """To the seeded samples. It runs in this process, so it must be one of ours."""
    for sample in key.seeded:
        outcome = attempt([function], Call(exercise.probe, sample.arguments))
        yield Answer(sample, observed(exercise, sample, outcome))


def right_trace(key: Key) -> Array:
    return np.array([Answer(sample, sample.expected).trace for sample in key.seeded])


def _trace(exercise: Exercise, key: Key, mistakes: Sequence[Mistake]) -> Array:
    function = marking(exercise.id).making(mistakes, reference_function(exercise.id))
    with np.errstate(all="ignore"):
        return np.array([answer.trace for answer in answers_of(function, exercise, key)])
