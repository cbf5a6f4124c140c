"""From a course's exercise file to what students get, and to its keys."""

import ast
import inspect
import random
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import chdir
from dataclasses import replace
from typing import Any

import numpy as np

from grader.author.blame import Slip, require
from grader.author.exercise_file import Authored, Cases
from grader.author.marking import Marking
from grader.author.mutations import Mutator
from grader.author.naming import field_names, item_names
from grader.author.shipping import shipped
from grader.author.trials import Row, answering, answers, generator, outcome, unheard, with_rows
from grader.content.exercise import Check, Exercise
from grader.judge import difference
from grader.judge.key import PUBLIC_SEED, Key, Sample, restore
from grader.judge.parts import PartedAnswer
from grader.judge.values import read
from grader.worker import plain, wire
from grader.worker.messages import Arguments, Array, Failure, Function

_CASES_EACH = 4
"""A check is drawn again until it has given this many cases: one could pass by chance."""
_MAX_CASES = 500
_MAX_BYTES = 4 << 20
_LIBRARIES = {
    "tensor": "torch",
    "torch.Generator": "torch",
    "Series": "pandas",
    "DataFrame": "pandas",
}


def compiled(authored: Authored) -> Exercise:
    source = authored.source
    heading = re.match(r"#+ *(.+)\n*", text := source.docstring(source.tree) or "")
    title, text = (heading[1], text[heading.end() :]) if heading else (authored.id, text)
    with authored.blamed():
        parameters = authored.signature.parameters.values()
        required = [
            p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL
        ]
        exercise = Exercise(
            authored.id,
            title.strip(),
            authored.points,
            plain.call,
            [
                Check(each.__name__, _title(each), weight)
                for each, weight in authored.checks.items()
            ],
            authored.hints,
            imports=authored.imports,
            text=text.strip() or source.docstring(authored.definition) or "",
            questions=authored.questions,
            stub=source.stub(authored.id, authored.imports),
            files=authored.files,
            calling={"positional": required, "use": shipped(authored, authored.use)},
        )
    return replace(exercise, public_key=build_key(authored, exercise, PUBLIC_SEED).to_bytes())


def with_mutants(authored: Authored, exercise: Exercise) -> Exercise:
    """Its public key then names the slips that small changes to the solution stand for."""
    key = Key.of(restore(authored.path, exercise.public_key))
    with answering(exercise):
        rows = Mutator(authored.source, exercise, key, authored.defaults).rows()
    return replace(exercise, public_key=with_rows(key, rows).to_bytes())


def build_key(authored: Authored, exercise: Exercise, seed: int) -> Key:
    with chdir(authored.path.parent), unheard():
        drawn = [(c.__name__, case) for c in authored.checks for case in _cases(authored, c, seed)]
    with answering(exercise):
        samples = [_sample(authored, exercise, *each) for each in drawn]
        with authored.blamed():
            size = sum(sample.expected.nbytes for sample in samples)
            require(size <= _MAX_BYTES, "The results take over 4 MB. Use smaller cases.")
            samples = _named(authored, exercise.calling["use"], samples)
            samples = [replace(s, atol=_rounding(authored, exercise, s)) for s in samples]
        # The gate and a release try the solution on secret cases anyway.
        if seed == PUBLIC_SEED:
            cause = (
                "The solution gives another result when it is called again. If it is random, let "
                'it take a generator, and yield one: {"rng": rng}.'
            )
            _require_agreement(authored, exercise, samples, authored.solution, cause)
        if authored.oracle:
            cause = "The oracle disagrees with the solution."
            _require_agreement(authored, exercise, samples, authored.oracle, cause)
        rows, made = [], Marking().making
        for mistake in authored.mistakes:
            with authored.blamed():
                found = answers(exercise, made([mistake], authored.solution), samples)
                rows.append(Row([mistake], list(found)))
    defaults = {} if authored.use else authored.defaults
    numbers = {name: value for name, value in defaults.items() if type(value) in (int, float)}
    return with_rows(Key(samples, [], {}, numbers, [], [], np.empty(0)), rows)


def _title(cases: Cases) -> str:
    name = cases.__name__.replace("_", " ").strip().capitalize()
    return (inspect.getdoc(cases) or name).partition("\n")[0].rstrip(".")


def _cases(authored: Authored, check: Cases, seed: int) -> list[Arguments]:
    rng = generator(authored.id, check.__name__, seed)
    # A check that draws from a library's global generator is repeatable too.
    number = int(rng.integers(2**32))
    random.seed(number)
    np.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)
        torch.set_num_threads(1)  # As in a worker: on small cases, more only cost time.
    cases: dict[bytes, Arguments] = {}
    with authored.blamed(f"In the check {check.__name__}:", check.__code__.co_firstlineno):
        if len(inspect.signature(check).parameters) != 1:
            raise Slip(f"A check takes a random generator: def {check.__name__}(rng).")
        for _draw in range(_CASES_EACH):
            given: Any = check(rng)
            for n, case in enumerate([given] if isinstance(given, Mapping) else given or ()):
                require(n < _MAX_CASES, f"A check may yield at most {_MAX_CASES} cases.")
                encoded = _encoded(authored, case, rng)
                cases[wire.pack(encoded)] = encoded
            if len(cases) >= _CASES_EACH:
                break
        require(cases, 'It gives no case. Write, for instance: yield {"x": rng.normal(size=3)}')
        require(sum(map(len, cases)) <= _MAX_BYTES, "Its cases take over 4 MB. Use smaller ones.")
    return list(cases.values())


def _encoded(authored: Authored, case: object, rng: np.random.Generator) -> Arguments:
    signature = authored.signature
    called = f"{(authored.use or authored.solution).__name__}({', '.join(signature.parameters)})"
    if not (isinstance(case, Mapping) and all(isinstance(name, str) for name in case)):
        raise Slip(f"A check yields a dict of arguments for {called}, not {type(case).__name__}.")
    try:
        signature.bind(**case)
    except TypeError as error:
        raise Slip(f"A case with {', '.join(case)} does not fit {called}: {error}.") from None
    # Each case gets a stream of its own, which says nothing of the secret seed.
    fresh = {name: np.random.default_rng(rng.integers(2**63)) for name in case if case[name] is rng}
    encoded = {name: shipped(authored, value) for name, value in {**case, **fresh}.items()}
    for kind, *_content in _tagged(encoded):
        authored.require_allowed(_LIBRARIES.get(kind, "numpy"))
    return encoded


def _nodes(tree: Any) -> Iterator[Any]:
    yield tree
    for item in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(item)


def _tagged(tree: Any) -> Iterator[list[Any]]:
    return (n for n in _nodes(tree) if isinstance(n, list) and n and isinstance(n[0], str))


def _floats(tree: Any) -> list[Array]:
    return [n for n in _nodes(tree) if isinstance(n, np.ndarray) and n.dtype.kind in "fc"]


def _sample(authored: Authored, exercise: Exercise, check: str, case: Arguments) -> Sample:
    with authored.blamed(f"In the check {check}:"):
        given = difference.inputs(case)
    with authored.blamed(f"In the check {check}, with {given}:"):
        try:
            expected = plain.call(authored.solution, case, **exercise.calling)
        except Exception as error:
            expected = _refusal(authored, exercise, case, error)
        result = plain.result_in(expected)
        if odd := next((node[1] for node in _tagged(result) if node[0] == "object"), None):
            raise Slip(
                f"The result holds an object of the class {odd}, which cannot be compared. "
                "Give @exercise a use= that turns it into numbers or text."
            )
    sizes = {np.finfo(array.dtype).bits for array in _floats([case, result])}
    is_single = min(sizes, default=32 if "torch" in authored.imports else 64) < 64
    rtol = authored.rtol if authored.rtol is not None else 1e-4 if is_single else 1e-6
    return Sample(check, rtol, case, expected, True, loose=bool(authored.rtol or authored.atol))


def _refusal(authored: Authored, exercise: Exercise, case: Arguments, error: Exception) -> Array:
    """A `raise` of the solution's own is its result. Any other error is a slip."""
    *_outer, (frame, line) = traceback.walk_tb(error.__traceback__)
    raising = (node for node in ast.walk(authored.source.tree) if isinstance(node, ast.Raise))
    is_own = frame.f_code.co_filename == str(authored.path) and any(
        node.lineno <= line <= (node.end_lineno or 0) for node in raising
    )
    if is_own and not isinstance(error, NotImplementedError):
        name = type(error).__name__
        advice = f"If answers must too, say so in its docstring, with the word {name}."
        require(name in exercise.stub + exercise.text, f"The solution raises {error!r}. {advice}")
        return plain.outcome_of(["raises", name])
    if authored.use:  # The copy that travels has no lines, so let the author's own raise it.
        authored.use(authored.solution, **{name: plain.decode(tree) for name, tree in case.items()})
    if isinstance(error, FileNotFoundError):
        raise Slip(f"Answers cannot open {error.filename}: list it in data=.")
    raise error


def _named(authored: Authored, use: plain.Tree, samples: list[Sample]) -> list[Sample]:
    results = [read(plain.result_in(sample.expected)) for sample in samples]
    # With `use`, the docstring speaks of another result than the one that is compared.
    docstring = "" if use else authored.source.docstring(authored.definition) or ""
    names = item_names(results, docstring, ast.parse(use[2] if use else ""), authored.definition)
    fields = field_names(results)
    return [replace(sample, names=names, fields=fields) for sample in samples]


def _rounding(authored: Authored, exercise: Exercise, sample: Sample) -> dict[str, float]:
    """How far each part moves when the inputs change in their last digit.

    A right answer that computes in another order differs by about as much, which matters where
    large terms cancel.
    """
    right = PartedAnswer(sample, sample.expected)
    allowed = dict.fromkeys((piece.part for piece in right.pieces), authored.atol or 0.0)
    arrays = _floats(sample.arguments)
    if authored.rtol is not None or authored.atol or not arrays:
        return allowed
    scale = max(float(np.abs(a[np.isfinite(a)]).max(initial=1)) for a in arrays)
    ceiling = scale * max(float(np.finfo(array.dtype).eps) for array in arrays) ** 0.5
    rng = np.random.default_rng(0)
    for _trial in range(2):
        case = wire.unpack(wire.pack(sample.arguments))
        for array in _floats(case):
            array *= 1 + np.finfo(array.dtype).eps * rng.integers(-2, 3, array.shape)
        for piece in PartedAnswer(sample, outcome(exercise.call(case), authored.solution)).pieces:
            if piece.comparable and piece.expected.dtype.kind in "fc":
                moved = np.nan_to_num(np.abs(piece.obtained - piece.expected)).max(initial=0)
                # A larger move is a tie or a threshold that was crossed, and no rounding.
                if 30 * moved < ceiling:
                    allowed[piece.part] = max(allowed[piece.part], 30 * float(moved))
    return allowed


def _require_agreement(
    authored: Authored, exercise: Exercise, samples: list[Sample], function: Function, cause: str
) -> None:
    for sample in samples:
        with authored.blamed(f"In the check {sample.check}:"):
            answer = PartedAnswer(sample, outcome(exercise.call(sample.arguments), function))
            if not answer.right:
                if isinstance(answer.outcome, Failure):  # Again, for its line.
                    plain.call(function, sample.arguments, **exercise.calling)
                raise Slip(f"{cause} {difference.describe([answer]).replace('Yours is', 'It is')}")
