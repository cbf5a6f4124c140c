"""The author's gate: what an exercise must satisfy, and what its checks would miss.

It judges trusted functions in this process, which is quick enough for thousands of them.
"""

import inspect
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.author import own, stubs
from grader.author.building import build_key
from grader.author.compiling import answering
from grader.author.general import general_mistakes
from grader.author.marking import marking
from grader.author.mutations import Mutant, Mutator
from grader.author.source import NUMPY
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.judge.evidence import answer_to, calls
from grader.judge.key import Key, Keys
from grader.judge.parts import PartedAnswer
from grader.judge.verdict import judge
from grader.result import ExerciseResult
from grader.worker import wire
from grader.worker.messages import Call, Failure, Function, Limits, Outcome, Reply
from grader.worker.probing import attempt

SEEDS = tuple(2**100 + n for n in range(3))
_SLOW_SECONDS = 2


@dataclass
class Review:
    facts: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Each would give a wrong grade or a false diagnosis."""
    advice: list[str] = field(default_factory=list)
    """For the author to weigh."""


def outcomes(name: str, function: Function, key: Key, headlines: bool = False) -> list[Outcome]:
    """Without `headlines`, the long published runs are granted as right."""
    todo = calls(catalog.exercise(name), key)
    granted = [] if headlines else [sample.expected for sample in key.published]
    return [*(attempt([function], call) for call in todo[: len(todo) - len(granted)]), *granted]


def judged(name: str, key: Key, replies: list[Outcome], function: Any = None) -> ExerciseResult:
    """`function` answers any further calls that a diagnosis makes."""
    first = [replies]

    def run(more: Sequence[Call]) -> Reply:
        return Reply(first.pop() if first else [attempt([function], call) for call in more])

    return judge(catalog.exercise(name), Scheme.of([name]), key, run, Limits())


def verdict(name: str, function: Function, key: Key, headlines: bool = False) -> ExerciseResult:
    return judged(name, key, outcomes(name, function, key, headlines), function)


def passes(name: str, function: Function, key: Key) -> bool:
    """On the seeded cases. It stops at the first wrong one."""
    exercise = catalog.exercise(name)
    return all(
        answer_to(exercise, sample, attempt([function], exercise.call(sample.arguments))).right
        for sample in key.seeded
    )


def function_in(source: str, name: str) -> Function:
    namespace: dict[str, Any] = {"__name__": __name__}
    exec(source, namespace)
    function: Function = namespace[name]
    return function


def review(name: str, seeds: Sequence[int] = SEEDS) -> Review:
    """Of one of ours, or of a course's own once it is drafted."""
    exercise, public = catalog.exercise(name), Keys.public()[name]
    secret = [build_key(name, seed) for seed in seeds]
    found = Review([f"{len(public.seeded)} cases"])
    with answering(exercise):
        found.faults += _solution_and_stub(name, public, secret, found)
        found.faults += _without_understanding(name, public, secret)
        found.faults += _mistakes(name, public, secret)
        for place in _shipped_answers(name, public):
            cause = f"Students get {place}, which passes every check as it is."
            # A course's author cannot take a function out of our kit.
            is_ours = name in catalog.own() and place.startswith("assignments")
            (found.advice if is_ours else found.faults).append(cause)
        if name in catalog.own():
            found.advice += _advice(name, public)
            made = own.sources.compiled[name]
            more = " (it is slow, so a release tries more)" * made.is_cut_short
            found.facts.append(f"{made.tried} small changes tried{more}")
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
    results += [verdict(name, solution, key) for key in secret]
    if failed := next((result for result in results if result.status != "passed"), None):
        cause = failed.message.rpartition("\n")[0]
        yield f"Apart from its file, as in the notebook, the solution fails. {cause}"
    if (given := verdict(name, stub, public, headlines=True)).points or given.status != "todo":
        yield f"The stub should count as not written, and gets: {given.summary or 'full marks'}."


def _without_understanding(name: str, public: Key, secret: list[Key]) -> Iterator[str]:
    """A constant, and a table of the public key's results."""
    constants = (lambda *_a, c=c, **_k: c for c in (None, 0, 1.0))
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
    if name in catalog.own():
        authored = own.sources.authored(name)
        return {m.id: m.wrap(authored.solution) for m in authored.mistakes if m.wrap}
    reference = stubs.reference_function(name)
    declared = {m.id: m for m in [*general_mistakes(reference), *marking(name).mistakes]}
    return {k.id: marking(name).making([declared[k.id]], reference) for k in key.mistakes}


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


def _shipped_answers(name: str, key: Key) -> Iterator[str]:
    """The functions in a student's kit that would pass for the exercise."""
    functions: dict[str, Function] = {
        f"{module}.{label}": value
        for module in [each for each in sys.modules if each.startswith("assignments.")]
        for label, value in vars(sys.modules[module]).items()
        if ".private" not in module and inspect.isfunction(value) and value.__module__ == module
    }
    if name in catalog.own():
        authored = own.sources.authored(name)
        solution, functions = authored.solution, functions | authored.sent
    else:
        solution = stubs.reference_function(name)
    parameters = inspect.signature(solution).parameters.values()
    required = [None for each in parameters if each.default is each.empty]
    for place, function in functions.items():
        try:
            inspect.signature(function).bind(*required)
        except TypeError:
            continue
        if passes(name, function, key):
            yield place


def survivors(name: str) -> list[Mutant]:
    """The small changes to the solution that pass every check, and that one ought to notice."""
    if name in catalog.own():
        return [mutant for mutant in own.sources.compiled[name].survivors if mutant.change]
    reference, key = stubs.reference_function(name), Keys.public()[name]
    mutator = Mutator(stubs.reference_source(reference.__module__), name, reference.__globals__)
    found = []
    for mutant in mutator.mutants():
        mutator.allow(10**6)
        found += [mutant] if mutant.change and passes(name, mutant.function, key) else []
    return found


def _advice(name: str, key: Key) -> Iterator[str]:
    authored = own.sources.authored(name)
    if not authored.source.docstring(authored.definition):
        yield f"{name} has no docstring, so its stub will not say what to return."
    for answer in (PartedAnswer(sample, sample.expected) for sample in key.seeded):
        arrays = [p.expected for p in answer.pieces if p.comparable and not p.labels]
        if not isinstance(answer.outcome, Failure) and any(np.isnan(a).any() for a in arrays):
            yield f"In the check {answer.sample.check}, the solution returns NaN. Answers must too."
            break
    if missed := sorted({(mutant.line, mutant.change) for mutant in survivors(name)}):
        lines = (f"  line {line}: {change}" if line else f"  {change}" for line, change in missed)
        yield "\n".join(
            ["No check notices these changes. Add a case for any that is wrong.", *lines]
        )
