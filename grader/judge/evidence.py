"""Everything that one run of a student's function showed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grader.content.exercise import Exercise
from grader.judge.comparison import Answer, observed
from grader.judge.failures import stop_as_failure
from grader.judge.key import Key, Sample
from grader.judge.parts import PartedAnswer
from grader.worker.messages import Array, Call, Failure, Limits, Outcome, Reply
from grader.worker.wire import pack

Run = Callable[[Sequence[Call]], Reply]
"""Runs the student's function in a worker."""


def answer_to(exercise: Exercise, sample: Sample, outcome: Outcome) -> Answer:
    if sample.parted:
        return PartedAnswer(sample, outcome)
    return Answer(sample, observed(exercise, sample, outcome))


def calls(exercise: Exercise, key: Key) -> list[Call]:
    """The seeded samples, the first of them again, then the published ones."""
    probes = {check.id: check.headline.probe for check in exercise.checks if check.headline}
    return [
        *(exercise.call(sample.arguments) for sample in [*key.seeded, key.seeded[0]]),
        *(Call(probes[sample.check], sample.arguments) for sample in key.published),
    ]


def in_two_runs(todo: Sequence[Call], key: Key, run: Run, limits: Limits) -> Reply:
    """The published calls are long, so they go apart: too slow, they cost only their checks."""
    count = len(key.seeded) + 1
    reply, long = run(todo[:count]), todo[count:]
    if reply.stopped or not long:
        return reply
    if all(isinstance(outcome, Failure) for outcome in reply.outcomes):
        return replace(reply, outcomes=reply.outcomes + reply.outcomes[:1] * len(long))
    names = [(call.probe, pack(call.arguments)) for call in long]
    distinct = dict(zip(names, long, strict=True))  # Two checks may read the same run.
    second = run(list(distinct.values()))
    stop = [stop_as_failure(second.stopped, limits)] * len(distinct) if second.stopped else []
    outcomes = dict(zip(distinct, stop or second.outcomes, strict=True))
    return replace(
        reply,
        outcomes=[*reply.outcomes, *(outcomes[name] for name in names)],
        output=reply.output or second.output,
        doubt=reply.doubt or second.doubt,
    )


@dataclass(frozen=True)
class Evidence:
    exercise: Exercise
    key: Key
    run: Run
    seeded: list[Answer]
    repeated: Answer
    published: list[Outcome]
    defaults: dict[str, float]

    @classmethod
    def of(cls, exercise: Exercise, key: Key, run: Run, reply: Reply) -> "Evidence":
        """Read the reply to `calls(exercise, key)`."""
        *seeded, repeated = (
            answer_to(exercise, sample, outcome)
            for sample, outcome in zip([*key.seeded, key.seeded[0]], reply.outcomes, strict=False)
        )
        published = reply.outcomes[len(seeded) + 1 :]
        return cls(exercise, key, run, seeded, repeated, published, reply.defaults)

    def spoiling(self, name: str) -> list[Answer]:
        """The answers to the seeded samples when this argument is NaN. It costs another run."""
        spoilt = []
        for sample in self.key.seeded:
            given = self.key.defaults | sample.arguments
            change = {name: np.full(np.shape(given[name]), np.nan)[()]} if name in given else {}
            spoilt.append(Call(self.exercise.probe, sample.arguments | change))
        pairs = zip(self.key.seeded, self.run(spoilt).outcomes, strict=False)
        return [answer_to(self.exercise, sample, out) for sample, out in pairs]

    @cached_property
    def wrong(self) -> list[Answer]:
        return [answer for answer in self.seeded if not answer.right]

    @cached_property
    def constant(self) -> bool:
        """A wrong answer that ignores its inputs. It is right on some cases by chance alone."""
        results = {getattr(a.outcome, "name", a.content) for a in self.seeded}
        return len(results) == 1 and bool(self.wrong)

    @cached_property
    def failures(self) -> list[Failure]:
        outcomes = [*(answer.outcome for answer in self.wrong), *self.published]
        return [outcome for outcome in outcomes if isinstance(outcome, Failure)]

    @cached_property
    def trace(self) -> Array:
        return np.array([answer.trace for answer in self.seeded])
