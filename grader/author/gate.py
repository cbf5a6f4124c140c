"""The author's gate: what an exercise must satisfy, and what its checks would miss.

It judges trusted functions in this process, which is quick enough for thousands of them.
"""

import inspect
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np

from grader.author import own, stubs
from grader.author.exercise_file import Authored
from grader.author.general import general_mistakes
from grader.author.keys import build_key
from grader.author.marking import marking
from grader.author.mutations import Mutator
from grader.author.source import NUMPY
from grader.author.trials import answering, answers, outcome
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.judge.evidence import calls, in_two_runs
from grader.judge.key import Key, Keys
from grader.judge.parts import PartedAnswer
from grader.judge.verdict import judge
from grader.result import ExerciseResult
from grader.worker import wire
from grader.worker.messages import Call, Function, Limits, Outcome, Reply

SEEDS = tuple(2**100 + n for n in range(3))
_SLOW_SECONDS = 2
_CONSTANT_CALLS = 10**6
"""A constant answer then gives out, since `use` may call it until its result changes."""
_QUICK = 100_000
"""The work that goes to mutants while their author waits, in turns of a loop."""


@dataclass
class Review:
    facts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Each would give a wrong grade or a false diagnosis."""
    advice: list[str] = field(default_factory=list)
    """For the author to weigh."""


def outcomes(name: str, function: Function, key: Key, headlines: bool = False) -> list[Outcome]:
    """Without `headlines`, the long published runs are granted as right."""

    def run(some: Sequence[Call]) -> Reply:
        return Reply([outcome(call, function) for call in some])

    todo = calls(catalog.exercise(name), key)
    if headlines:
        return in_two_runs(todo, key, run, Limits()).outcomes
    granted = [sample.expected for sample in key.published]
    return [*run(todo[: len(todo) - len(granted)]).outcomes, *granted]


def judged(name: str, key: Key, replies: list[Outcome], function: Any = None) -> ExerciseResult:
    """`function` answers any further calls that a diagnosis makes."""
    first = [replies]

    def run(more: Sequence[Call]) -> Reply:
        return Reply(first.pop() if first else [outcome(call, function) for call in more])

    return judge(catalog.exercise(name), Scheme.of([name]), key, run, Limits())


def verdict(name: str, function: Function, key: Key, headlines: bool = False) -> ExerciseResult:
    return judged(name, key, outcomes(name, function, key, headlines), function)


def passes(name: str, function: Function, key: Key) -> bool:
    """On the seeded cases. It stops at the first wrong one."""
    return all(answer.right for answer in answers(catalog.exercise(name), function, key.seeded))


def function_in(source: str, name: str) -> Function:
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(source, namespace)
    function: Function = namespace[name]
    return function


def review(name: str, seeds: Sequence[int] = SEEDS) -> Review:
    """Of one of ours, or of a course's own once it is drafted."""
    authored = own.sources.authored(name) if name in catalog.own() else None
    public, secret = Keys.public()[name], [build_key(name, seed) for seed in seeds]
    found = Review([f"{len(public.seeded)} cases"])
    with answering(catalog.exercise(name)):
        for faults in (
            _solution_and_stub(name, public, secret, found),
            _without_understanding(name, public, secret),
            _mistakes(name, public, secret),
            _shipped_answers(name, public, authored.sent if authored else _in_our_kit()),
        ):
            with authored.blamed() if authored else nullcontext():
                found.faults += faults
        if authored:
            found.advice += _advice(authored, public, found)
    return found


def _solution_and_stub(name: str, public: Key, secret: list[Key], found: Review) -> Iterator[str]:
    """As the notebook has them: with nothing else of the author's file."""
    try:
        solution, stub = (
            function_in(f"{NUMPY}\n{text(name)}", name) for text in (stubs.solution, stubs.stub)
        )
    except Exception as error:
        yield f"The stub or the solution does not run apart from its file: {error!r}"
        return
    started = time.process_time()
    results = [verdict(name, solution, public, headlines=True)]
    seconds = time.process_time() - started
    found.facts.append(f"solved in {seconds:.2f} s")
    if seconds > _SLOW_SECONDS:
        found.advice.append(
            f"The solution takes {seconds:.0f} s, and answers are stopped after "
            f"{Limits().seconds:g} s by default. Use smaller cases."
        )
    results += [verdict(name, solution, key) for key in secret if not passes(name, solution, key)]
    if failed := next((result for result in results if result.status != "passed"), None):
        cause = failed.message.rpartition("\n")[0]
        yield f"Apart from its file, as in the notebook, the solution fails. {cause}"
    if (given := verdict(name, stub, public, headlines=True)).points or given.status != "todo":
        yield f"The stub should count as not written, and gets: {given.summary or 'full marks'}."


def _without_understanding(name: str, public: Key, secret: list[Key]) -> Iterator[str]:
    """A constant, and a table of the public key's results."""
    supplies = (repeat(value, _CONSTANT_CALLS) for value in (None, 0, 1.0))
    constants = (lambda *_a, _supply=supply, **_k: next(_supply) for supply in supplies)
    is_constant = len({sample.expected.tobytes() for sample in public.seeded}) == 1
    if is_constant or any(verdict(name, each, public).points for each in constants):
        yield "An answer that always returns the same thing earns points. Vary the cases."
    known = {wire.pack(sample.arguments) for sample in public.seeded}
    if all(wire.pack(sample.arguments) in known for key in secret for sample in key.seeded):
        yield (
            "The secret cases are those that students see, so a table of results gets full marks. "
            "Draw some of them from rng."
        )


def mistaken(name: str, key: Key) -> dict[str, Function]:
    """The declared mistakes that the key knows, each as a function that makes it."""
    solution, made = stubs.source_of(name).namespace[name], marking(name)
    declared = {each.id: each for each in [*general_mistakes(solution), *made.mistakes]}
    return {k.id: made.making([declared[k.id]], solution) for k in key.mistakes if not k.derived}


def _mistakes(name: str, public: Key, secret: list[Key]) -> Iterator[str]:
    known = {each.id: each for each in public.mistakes if not each.derived}
    for label, function in mistaken(name, public).items():
        result = verdict(name, function, public)
        if result.status == "passed":
            yield f"The mistake {label} passes every check. Add a case that shows it."
        elif result.mistakes != [known[label].name]:
            if result.status == "error":
                cause = result.message.partition("\n")[0]
                yield f"The mistake {label} only raises an error, so it is never named: {cause}"
            else:
                yield f"The mistake {label} has the results of another. Add a case to part them."
        elif any(passes(name, function, key) for key in secret):
            yield f"The mistake {label} passes under some seeds. Add a case that always shows it."


def _shipped_answers(name: str, public: Key, functions: dict[str, Function]) -> Iterator[str]:
    """Those of the functions that students get which would pass for the exercise."""
    parameters = inspect.signature(stubs.source_of(name).namespace[name]).parameters.values()
    required = [None for each in parameters if each.default is each.empty]
    for place, function in functions.items():
        try:
            inspect.signature(function).bind(*required)
        except (TypeError, ValueError):
            continue
        if passes(name, function, public):
            yield f"Students get {place}, which passes every check as it is."


def _in_our_kit() -> dict[str, Function]:
    return {
        f"{module}.{label}": value
        for module in [each for each in sys.modules if each.startswith("assignments.")]
        for label, value in vars(sys.modules[module]).items()
        if ".private" not in module and inspect.isfunction(value) and value.__module__ == module
    }


def _advice(authored: Authored, key: Key, found: Review) -> Iterator[str]:
    if not authored.source.docstring(authored.definition):
        yield f"{authored.id} has no docstring, so its stub will not say what to return."
    for sample in key.seeded:
        pieces = PartedAnswer(sample, sample.expected).pieces
        if any(np.isnan(p.expected).any() for p in pieces if p.comparable and not p.labels):
            yield f"In the check {sample.check}, the solution returns NaN. Answers must too."
            break
    mutator = Mutator(authored.source, catalog.exercise(authored.id), key, authored.defaults)
    if missed := sorted(set(mutator.survivors(_QUICK))):
        lines = (
            f"\n  line {line}: {change}" if line else f"\n  {change}" for line, change in missed
        )
        yield "No check notices these changes. Add a case for any that is wrong." + "".join(lines)
    found.facts.append(
        f"{mutator.tried} small changes tried" + " (it is too slow for more)" * mutator.is_cut_short
    )
