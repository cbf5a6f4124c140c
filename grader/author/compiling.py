"""From a course's exercise file to what students get, and to its keys."""

import inspect
import io
import random
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import chain, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from grader.author.building import check_generator, told
from grader.author.exercise_file import Authored, Cases, Slip
from grader.author.keys import sources_digest
from grader.author.mutations import Mutant, Mutator, Runaway, causes, given_otherwise
from grader.author.slips import RANKS
from grader.content.exercise import Check, Exercise
from grader.judge import difference
from grader.judge.comparison import NO_VALUE, matching_rows, trace_tolerances
from grader.judge.key import PUBLIC_SEED, Key, Sample
from grader.judge.parts import PartedAnswer, Table
from grader.worker import plain, wire
from grader.worker.messages import Arguments, Array, Failure, Function, Outcome
from grader.worker.probing import quietly

_CASES_EACH = 4
"""A check is drawn again until it has given this many cases: one could pass by chance."""
_MAX_CASES = 500
_MAX_BYTES = 4 << 20
QUICK, THOROUGH = 100_000, 1_500_000
"""The work that goes to mutants, in turns of a loop. A count, so that a release is repeatable."""
_CALL_TURNS = 40
_STATED = re.compile(r"(?i)\b(?:return|renvo)\w*(?: \w+){0,2} `?\((\w+(?:, \w+)+)\)")
"""As in "Return the pair (loss, gradient)": students know the parts by these names."""


@dataclass
class Compiled:
    exercise: Exercise
    key: Key
    survivors: list[Mutant] = field(default_factory=list)
    """The mutants that pass every check."""
    tried: int = 0
    is_cut_short: bool = False
    stamp: str = ""
    """Changes with all that the mutants depend on: the file, its cases and results, our code."""


def compiled(authored: Authored, effort: int, released: Mapping[str, Exercise]) -> Compiled:
    """With the public key, which names the most. `released` holds earlier results, by stamp."""
    with authored.blamed():
        exercise = _declaration(authored)
    made = Compiled(exercise, key := build_key(authored, exercise, PUBLIC_SEED))
    content = authored.path.read_bytes() + key.to_bytes() + sources_digest().encode()
    made.stamp = sha256(content).hexdigest()
    if made.stamp in released:
        public_key = released[made.stamp].public_key
    else:
        with answering(exercise):
            _add_mutants(authored, made, effort)
        public_key = made.key.to_bytes()
    made.exercise = replace(exercise, public_key=public_key)
    return made


def _declaration(authored: Authored) -> Exercise:
    source = authored.source
    heading = re.match(r"#+ *(.+)\n*", text := source.docstring(source.tree) or "")
    title, text = (heading[1], text[heading.end() :]) if heading else (authored.id, text)
    for each in [*authored.hints, *authored.questions.values()]:
        if re.search(r"[\a\b\f\v\r\t]", each):
            raise Slip(f'Python reads a backslash in {each!r} as an escape. Write r"...".')
    checks = [
        Check(cases.__name__, _title(cases), weight, lambda rng: ())
        for cases, weight in authored.checks.items()
    ]
    parameters = _signature(authored).parameters.values()
    required = [p for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    use = authored.use and authored.shipped(authored.use)
    return Exercise(
        authored.id,
        title.strip(),
        authored.points,
        plain.call,
        checks,
        authored.hints,
        imports=authored.imports,
        text=text.strip() or source.docstring(authored.definition) or "",
        questions=authored.questions,
        stub=source.stub(authored.id, authored.namespace, authored.imports),
        files=authored.files,
        calling={"positional": [p.name for p in required], "use": use},
    )


def _title(cases: Cases) -> str:
    name = cases.__name__.replace("_", " ").strip().capitalize()
    return (inspect.getdoc(cases) or name).partition("\n")[0].rstrip(".")


def _signature(authored: Authored) -> inspect.Signature:
    """What a case must fit."""
    if authored.use is None:
        return inspect.signature(authored.solution)
    parameters = list(inspect.signature(authored.use).parameters.values())
    if not parameters:
        line = authored.use.__code__.co_firstlineno
        raise Slip("The first parameter of use= must take the student's function or class.", line)
    return inspect.Signature(parameters[1:])


@contextmanager
def answering(exercise: Exercise) -> Iterator[None]:
    """Where a trusted answer runs as a student's would: among the data files, and unheard."""
    with TemporaryDirectory() as folder, chdir(folder), _unheard():
        for name, content in exercise.files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        yield


@contextmanager
def _unheard() -> Iterator[None]:
    with ExitStack() as stack, quietly():
        for redirect in (redirect_stdout, redirect_stderr):
            stack.enter_context(redirect(io.StringIO()))
        yield


def outcome(exercise: Exercise, function: Function, arguments: Arguments) -> Outcome:
    try:
        return plain.call(function, arguments, **exercise.calling)
    except (Exception, SystemExit, Runaway) as error:
        return Failure("raised", type(error).__name__)


def build_key(authored: Authored, exercise: Exercise, seed: int) -> Key:
    with chdir(authored.path.parent), _unheard():
        drawn = [(c.__name__, case) for c in authored.checks for case in _cases(authored, c, seed)]
    with answering(exercise):
        samples = [_sample(authored, exercise, check, case) for check, case in drawn]
        with authored.blamed():
            if sum(sample.expected.nbytes for sample in samples) > _MAX_BYTES:
                raise Slip(f"The results take over {_MAX_BYTES >> 20} MB. Use smaller cases.")
        names, fields = _part_names(authored, [PartedAnswer(s, s.expected) for s in samples])
        samples = [replace(sample, names=names, fields=fields) for sample in samples]
        samples = [replace(s, atol=_rounding(authored, exercise, s)) for s in samples]
        _require_agreement(authored, exercise, samples)
        wrong = [m.wrap(authored.solution) for m in authored.mistakes if m.wrap]
        with authored.blamed():
            results = [answers(exercise, function, samples) for function in wrong]
        traces = [[answer.trace for answer in each] for each in results]
    telling = [n for n, trace in enumerate(traces) if set(trace) - {0, NO_VALUE} or 0 in trace]
    defaults = _defaults(authored) if authored.use is None else {}
    return Key(
        samples,
        [],
        {},
        {name: value for name, value in defaults.items() if type(value) in (int, float)},
        [told(mistake) for mistake in authored.mistakes],
        [[n] for n in telling],
        np.reshape([traces[n] for n in telling], (-1, len(samples))),
        [_kept(results[n]) for n in telling],
    )


def _kept(found: list[PartedAnswer]) -> list[Array]:
    """Under a loose tolerance, equal answers have different traces: so keep their results."""
    if not found[0].sample.loose:
        return []
    return [
        plain.outcome_of(["raises", a.outcome.name])
        if isinstance(a.outcome, Failure)
        else a.outcome
        for a in found
    ]


def answers(exercise: Exercise, function: Function, samples: list[Sample]) -> list[PartedAnswer]:
    return [PartedAnswer(s, outcome(exercise, function, s.arguments)) for s in samples]


def _cases(authored: Authored, check: Cases, seed: int) -> list[Arguments]:
    rng = check_generator(authored.id, check.__name__, seed)
    # A check that draws from a library's global generator is repeatable too.
    number = int(rng.integers(2**32))
    random.seed(number)
    np.random.seed(number)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(number)
    cases: dict[bytes, Arguments] = {}
    with authored.blamed(f"In the check {check.__name__}:", check.__code__.co_firstlineno):
        if len(inspect.signature(check).parameters) != 1:
            raise Slip(f"A check takes a random generator: def {check.__name__}(rng).")
        for _draw in range(_CASES_EACH):
            given: Any = check(rng)
            for n, case in enumerate([given] if isinstance(given, Mapping) else given or ()):
                if n >= _MAX_CASES:
                    raise Slip(f"A check may yield at most {_MAX_CASES} cases.")
                encoded = _encoded(authored, case, rng)
                cases[wire.pack(encoded)] = encoded
            if len(cases) >= _CASES_EACH:
                break
        if not cases:
            raise Slip('It gives no case. Write, for instance: yield {"x": rng.normal(size=3)}')
        if sum(map(len, cases)) > _MAX_BYTES:
            raise Slip(f"Its cases take over {_MAX_BYTES >> 20} MB. Use smaller ones.")
    return list(cases.values())


def _encoded(authored: Authored, case: object, rng: np.random.Generator) -> Arguments:
    signature = _signature(authored)
    called = f"{(authored.use or authored.solution).__name__}({', '.join(signature.parameters)})"
    if not (isinstance(case, Mapping) and all(isinstance(name, str) for name in case)):
        raise Slip(f"A check yields a dict of arguments for {called}, not {type(case).__name__}.")
    try:
        signature.bind(**case)
    except TypeError as error:
        raise Slip(f"A case with {', '.join(case)} does not fit {called}: {error}.") from None
    # Each case gets a stream of its own, which says nothing of the secret seed.
    fresh = {name: np.random.default_rng(rng.integers(2**63)) for name in case if case[name] is rng}
    case = {**case, **fresh}
    encoded = {name: plain.encode(value, authored.shipped) for name, value in case.items()}
    for kinds, library in (
        (("tensor", "torch.Generator"), "torch"),
        (("Series", "DataFrame"), "pandas"),
    ):
        if any(node[0] in kinds for node in _tagged(encoded)):
            authored.require_allowed(library)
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
    draft = Sample(check, 0, case, np.empty(0), parted=True)
    given = difference.inputs(PartedAnswer(draft, draft.expected))
    with authored.blamed(f"In the check {check}, with {given}:"):
        try:
            expected = plain.call(authored.solution, case, **exercise.calling)
        except Exception as error:
            if not _is_deliberate(authored, error):
                _locate_in_use(authored, exercise, case, error)
                raise
            if (name := type(error).__name__) not in exercise.stub + exercise.text:
                raise Slip(
                    f"The solution raises {error!r}. If answers must too, say so in its docstring, "
                    f"with the word {name}."
                ) from None
            expected = plain.outcome_of(["raises", name])
        result = plain.result_in(expected)
        if odd := next((node[1] for node in _tagged(result) if node[0] == "object"), None):
            raise Slip(
                f"The result holds an object of the class {odd}, which cannot be compared. "
                "Give @exercise a use= that turns it into numbers or text."
            )
    sizes = {np.finfo(array.dtype).bits for array in _floats([case, result])}
    is_single = min(sizes, default=32 if "torch" in authored.imports else 64) < 64
    rtol = authored.rtol if authored.rtol is not None else 1e-4 if is_single else 1e-6
    return replace(draft, rtol=rtol, expected=expected, loose=bool(authored.rtol or authored.atol))


def _locate_in_use(
    authored: Authored, exercise: Exercise, case: Arguments, error: Exception
) -> None:
    """The copy of `use` that travels has no lines, so let the author's own raise the error."""
    if authored.use:
        authored.use(authored.solution, **{name: plain.decode(tree) for name, tree in case.items()})
    if isinstance(error, FileNotFoundError):
        raise Slip(f"Answers cannot open {error.filename}: list it in data=.") from None


def _is_deliberate(authored: Authored, error: Exception) -> bool:
    """A `raise` of the solution's own is its result: answers must refuse that input too."""
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    is_own = frame.f_code.co_filename == str(authored.path)
    return is_own and authored.source.raises_at(line) and type(error) is not NotImplementedError


def _part_names(authored: Authored, right: list[PartedAnswer]) -> tuple[list[str], list[str]]:
    results = [answer.expected for answer in right]
    lengths = {len(result) for result in results if isinstance(result, tuple)}
    source, names = authored.source, []
    if len(lengths) == 1:
        nodes = [source.node_of(authored.use)[1]] if authored.use else []
        found = map(source.returned_names, [*nodes, authored.definition])
        numbered = [f"#{n + 1}" for n in range(min(lengths))]
        names = next((each for each in found if len(each) in lengths), numbered)
        stated = _STATED.search(source.docstring(authored.definition) or "")
        if stated and not authored.use and len(set(stated[1].split(", "))) == len(names):
            names = stated[1].split(", ")
    items = [
        item for result in results for item in (result if isinstance(result, tuple) else [result])
    ]
    keys = [
        item.names or [] if isinstance(item, Table) else item
        for item in items
        if isinstance(item, dict | Table)
    ]
    shared = [key for key in (keys[0] if keys else ()) if all(key in each for each in keys)]
    is_record = keys and all(len(each) == len(shared) for each in keys)
    # One letter is more likely a node or a symbol than a field's name.
    return names, [key for key in shared if is_record and isinstance(key, str) and len(key) > 1]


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
        for piece in PartedAnswer(sample, outcome(exercise, authored.solution, case)).pieces:
            if piece.comparable and piece.expected.dtype.kind in "fc":
                moved = np.nan_to_num(np.abs(piece.obtained - piece.expected)).max(initial=0)
                # A larger move is a tie or a threshold that was crossed, and no rounding.
                if 30 * moved < ceiling:
                    allowed[piece.part] = max(allowed[piece.part], 30 * float(moved))
    return allowed


def _require_agreement(authored: Authored, exercise: Exercise, samples: list[Sample]) -> None:
    again = "The solution gives another result when it is called again. If it is random, let it "
    again += 'take a generator, and yield one: {"rng": rng}.'
    rivals = [(authored.solution, again)]
    if authored.oracle:
        rivals.append((authored.oracle, "The oracle disagrees with the solution."))
    for function, cause in rivals:
        with authored.blamed():
            found = answers(exercise, function, samples)
        if wrong := next((answer for answer in found if not answer.right), None):
            with authored.blamed(f"In the check {wrong.sample.check}:"):
                if isinstance(wrong.outcome, Failure):
                    plain.call(function, wrong.sample.arguments, **exercise.calling)
                seen = difference.describe([wrong]).replace("Yours is", "It is")
                raise Slip(f"{cause} {seen}")


def _defaults(authored: Authored) -> dict[str, Any]:
    """Those of the cases' arguments. One that `use` passes on may have its default in the class."""
    called = _signature(authored).parameters
    passed_on = inspect.signature(authored.solution).parameters.values()
    parameters = [*(p for p in passed_on if p.name in called), *called.values()]
    return {
        p.name: p.default for p in parameters if isinstance(p.default, int | float | str | None)
    }


def _add_mutants(authored: Authored, made: Compiled, effort: int) -> None:
    key, samples = made.key, made.key.seeded
    mutator = Mutator(authored.source, authored.id, authored.namespace)
    unchanged, turns = mutator.built(), []
    for sample in samples:
        mutator.allow(np.inf)
        outcome(made.exercise, unchanged, sample.arguments)
        turns.append(mutator.turns)

    def tried(mutant: Mutant) -> Iterator[PartedAnswer]:
        for sample, usual in zip(samples, turns, strict=True):
            mutator.allow(1000 + 4 * usual)
            try:
                result = outcome(made.exercise, mutant.function, mutant.given(sample.arguments))
            except Exception:  # The argument cannot be changed in this way.
                result = Failure("raised")
            spent.append(mutator.turns + _CALL_TURNS)
            yield PartedAnswer(sample, result)

    given = given_otherwise([s.arguments for s in samples], _defaults(authored), unchanged)
    spent: list[int] = []
    effects: list[tuple[list[PartedAnswer], list[Mutant]]] = []
    traces, tolerances = key.traces, trace_tolerances(samples)
    for mutant in chain(given, mutator.mutants()):
        if sum(spent) > effort:
            made.is_cut_short = True
            break
        made.tried += 1
        # An exception says more than a mutant could.
        found = list(
            takewhile(lambda a: a.right or not isinstance(a.outcome, Failure), tried(mutant))
        )
        trace = np.array([answer.trace for answer in found])
        if len(found) < len(samples):
            continue
        if not trace.any():
            made.survivors.append(mutant)
        elif not (rows := matching_rows(traces, trace, tolerances)):
            traces = np.vstack([traces, trace])
            effects.append((found, [mutant]))
        elif rows[0] >= len(key.traces):
            effects[rows[0] - len(key.traces)][1].append(mutant)
    named = [(known, found) for found, mutants in effects for known in causes(found, mutants)]
    # Sorted, so that the key does not show in which order the solution does things.
    named.sort(key=lambda each: (RANKS.get(each[0].id, 0), repr(each[0]), each[1][0].content))
    mistakes = list(dict.fromkeys([*key.mistakes, *(known for known, _found in named)]))
    made.key = replace(
        key,
        mistakes=mistakes,
        combinations=key.combinations + [[mistakes.index(known)] for known, _found in named],
        traces=np.vstack([key.traces, *([a.trace for a in found] for _known, found in named)]),
        results=key.results + [_kept(found) for _known, found in named],
    )
