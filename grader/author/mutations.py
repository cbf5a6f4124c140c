"""Small changes to a solution. They show what its checks would miss, and name wrong answers.

A student is told the kind of the change and never its place, so no message gives code away.
"""

import ast
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cmp_to_key, partial
from itertools import chain, combinations, product
from typing import Any

import numpy as np

from grader.author.blame import Endless, at_most
from grader.author.edits import called, changes, places
from grader.author.slips import ALTERED, HARMLESS, RANKS, REAL, TITLES, VAGUE, WHOLE
from grader.author.source import Source, free_names, unmarked
from grader.author.trials import Row, outcome
from grader.content.exercise import Exercise
from grader.i18n import N_
from grader.judge.comparison import Answer
from grader.judge.evidence import answer_to
from grader.judge.key import Key, Known
from grader.judge.parts import has_digits, wrong_values
from grader.judge.symptoms import ignored
from grader.worker.messages import Arguments, Failure
from grader.worker.plain import decode, encode

_UNSAFE = {"open", "os", "shutil", "subprocess", "Path", "pathlib", "input", "islice", "cycle"}
_THOROUGH = 1_500_000
"""The work that goes to mutants, in turns of a loop. A count, so that a release is repeatable."""
_CALL_TURNS = 40
_TURN = ast.parse("_turn()").body
_ANY_PLACE = {"lineno": 1, "end_lineno": 1, "col_offset": 0, "end_col_offset": 0}
_EDGES = ("special_case", "boundary", "ties", "no_detach")
"""These show in one case, or in one boolean: where they are wrong is the evidence."""
_NO_HABIT = ("brackets", "other_sequence", "other_variable")


@dataclass(frozen=True)
class Mutant:
    known: Known
    edits: dict[Any, Any] = field(default_factory=dict)
    """Nodes of the solution, and what takes the place of each."""
    given: Callable[[Arguments], Arguments] = dict
    """Changes a case before the function gets it."""
    is_telling: bool = False
    """A check ought to notice it."""
    argument: str = ""
    """The real number that `given` passes through a formula."""


class Mutator:
    """Runs the mutants of a solution and of its helpers."""

    def __init__(self, source: Source, exercise: Exercise, key: Key, defaults: Arguments) -> None:
        self._namespace, self._exercise, self._key = source.namespace, exercise, key
        needed = [s for s in source.statements(exercise.id) if s in source.definitions.values()]
        self._tree = ast.Module(list(map(unmarked, needed)), [])
        cases = [sample.arguments for sample in key.seeded if sample.parted]
        self._mutants = [*_given_otherwise(cases, defaults), *_rewritten(self._tree)]
        self._seen: dict[tuple[int, bytes], Answer] = {}
        self.tried, self.is_cut_short = 0, False
        self._turns, self._spent, self._most = 0, 0, np.inf
        # A mutant gets a few times the solution's turns. The clock only stops what a count
        # cannot: ever longer turns, or a loop in `use`.
        started, solution, self._allowed = time.monotonic(), self._built({}), []
        for sample in key.seeded:
            self._turns = 0
            outcome(exercise.call(sample.arguments), solution)
            self._allowed.append(1000 + 4 * self._turns)
        self._seconds = 3 + 10 * (time.monotonic() - started)

    def survivors(self, effort: float) -> Iterator[tuple[int, str]]:
        """The telling changes that pass every check, each as its line and its new text."""
        before = ast.unparse(_counting(self._tree, {})).split("\n")
        for mutant in self._mutants:
            if mutant.is_telling and self._answers(mutant, effort, lambda answer: answer.right):
                after = ast.unparse(_counting(self._tree, mutant.edits)).split("\n")
                changed = [pair for pair in zip(before, after, strict=False) if len(set(pair)) > 1]
                if not mutant.edits:
                    yield 0, f"with the argument {mutant.known.subject} ignored"
                for node, (old, new) in zip(mutant.edits, changed, strict=False):
                    is_dropped = new.strip() == "pass"
                    yield node.lineno, f"without {old.strip()}" if is_dropped else new.strip()

    def rows(self) -> list[Row]:
        """What the mutants give, under the slips that those results are evidence of."""
        effects: list[tuple[Row, list[Mutant]]] = []
        traces, declared = self._key.traces, len(self._key.traces)
        for mutant in self._mutants:
            row = Row([], self._answers(mutant, _THOROUGH, _is_no_error))
            if not row.trace.any():
                continue
            if not (same := row.among(traces)):
                traces = np.vstack([traces, row.trace])
                effects.append((row, [mutant]))
            elif same[0] >= declared:
                effects[same[0] - declared][1].append(mutant)
        named = [(known, row) for row, alike in effects for known in _causes(row.answers, alike)]
        # Sorted, so that the key does not show in which order the solution does things.
        named.sort(key=lambda each: (_rank(each[0]), repr(each[0]), each[1].trace.tolist()))
        return [Row([known], row.answers) for known, row in named]

    def _answers(self, mutant: Mutant, effort: float, fits: Callable[[Answer], bool]) -> list[Any]:
        """One for each sample. There are none if the mutant cannot run, or if one does not fit."""
        self.is_cut_short = self._spent > effort
        if self.is_cut_short:
            return []
        self.tried += 1
        found: list[Answer] = []
        with suppress(Exception, Endless), at_most(self._seconds):
            function = self._built(mutant.edits)
            for sample, allowed in zip(self._key.seeded, self._allowed, strict=True):
                self._turns, self._most = 0, allowed
                result = outcome(self._exercise.call(mutant.given(sample.arguments)), function)
                self._spent += self._turns + _CALL_TURNS
                answer = answer_to(self._exercise, sample, result)
                if answer.content:  # Many mutants give the same, which is compared only once.
                    answer = self._seen.setdefault((len(found), answer.content), answer)
                if not fits(answer):
                    break
                found.append(answer)
        return found if len(found) == len(self._allowed) else []

    def _built(self, edits: dict[Any, Any]) -> Any:
        namespace = self._namespace | {"_turn": self._turn, "_np": np, "_key": cmp_to_key}
        exec(compile(_counting(self._tree, edits), "<mutant>", "exec"), namespace)
        return namespace[self._exercise.id]

    def _turn(self) -> None:
        self._turns += 1
        if self._turns > self._most:
            raise TimeoutError


def _counting(tree: Any, edits: dict[Any, Any]) -> Any:
    """A copy that counts its calls and its loops' turns, with these nodes replaced."""
    if isinstance(tree, list):
        return [_counting(item, edits) for item in tree]
    if not isinstance(tree, ast.AST) or not tree._fields:
        return tree
    if tree in edits:  # The new node may hold the old one, or parts of it.
        return _counting(edits[tree], {old: new for old, new in edits.items() if old is not tree})
    if isinstance(tree, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        lines = range(tree.lineno, (tree.end_lineno or 0) + 1)
        if not any(old.lineno in lines for old in edits):
            return tree
    made = type(tree)(**{field: _counting(value, edits) for field, value in ast.iter_fields(tree)})
    if isinstance(made, ast.For | ast.While | ast.FunctionDef):
        made.body = _TURN + made.body
    vars(made).update(_ANY_PLACE)
    return made


def _is_no_error(answer: Answer) -> bool:
    """An exception says more than a mutant could."""
    return answer.right or not isinstance(answer.outcome, Failure)


def _rank(known: Known) -> int:
    return RANKS.get(known.id, 0)


def _causes(found: list[Any], mutants: list[Mutant]) -> list[Known]:
    """Of the mutants that give these results, the one or two that the results are evidence of."""
    wrong = [answer for answer in found if not answer.right]
    if len({answer.content for answer in found}) == 1:
        return []  # Countless slips give a constant.
    # For k = 0.5 alone, k² is k/2, and whatever else changes a constant could be either.
    sure = [
        each
        for each in mutants
        if not each.argument or len({a.sample.arguments.get(each.argument) for a in wrong}) > 1
    ]
    kinds = list(dict.fromkeys(each.known for each in sure))
    clear = [known for known in kinds if _rank(known) < VAGUE]
    values = wrong_values(wrong)
    if has_digits(values) or len(values) > 7 or (len(values) > 3 and len(wrong) > 5):
        return (clear or kinds * (len(sure) == len(mutants)))[:2]
    pieces = (piece for answer in wrong for piece in answer.pieces if not piece.right)
    is_boolean = all(piece.comparable and piece.expected.dtype.kind == "b" for piece in pieces)
    # With little to go on, slips that have one effect do so by chance, and others would too.
    if len(wrong) > (2 if clear else 4) and len(kinds) < 3 and not is_boolean:
        return clear or kinds
    return [known for known in clear if known.id in _EDGES][:2]


def _rewritten(tree: ast.Module) -> list[Mutant]:
    """The solution with a slip in one place or in several, the most telling kinds first."""
    methods = {getattr(node, "attr", "") for node in ast.walk(tree)} - {"open", "input"}
    if _UNSAFE & {*free_names(tree), *methods}:
        return []
    singles = []
    habits: dict[tuple[Known, str], dict[Any, Any]] = {}
    for parent, node, scope in places(tree):
        was = _words(node)
        for change, new in changes(node, parent, scope):
            if not hasattr(new, "lineno"):
                ast.copy_location(new, node)
            ast.fix_missing_locations(new)
            kind, _, subject = change.removesuffix("?").partition(":")
            known = Known(kind, TITLES[kind], "", subject=subject, derived=True)
            is_telling = kind not in HARMLESS and not change.endswith("?")
            singles.append(Mutant(known, {node: new}, is_telling=is_telling))
            if kind not in _NO_HABIT:
                # A student who makes a slip tends to make it again: in the same words, or, if it
                # has a name, all over a function or the answer.
                now = _words(new)
                words = repr([sorted(was - now), sorted(now - was)])
                groups = [words, words + called(node) + called(parent)]
                for group in groups + ["", scope.name] * (RANKS[kind] <= VAGUE):
                    habits.setdefault((known, group), {}).setdefault(node, new)
    distinct = {(known, tuple(edits.items())): edits for (known, _), edits in habits.items()}
    several = (Mutant(known, edits) for (known, _), edits in distinct.items() if len(edits) > 1)
    return sorted(chain(several, singles), key=lambda mutant: _rank(mutant.known))


def _words(node: ast.AST) -> Counter[str]:
    return Counter(re.findall(r"[\w.]*\d|\w+|[^\w\s()]+", ast.unparse(node)))


def _given_otherwise(cases: list[Arguments], defaults: Arguments) -> Iterator[Mutant]:
    """The solution itself, on other arguments."""

    def changing(known: Known, name: str, new: Callable[[Any, Arguments], Any]) -> Mutant:
        def given(case: Arguments) -> Arguments:
            full = defaults | case
            return case | {n: encode(new(decode(full[n]), full), str) for n in full.keys() & {name}}

        return Mutant(replace(known, derived=True), given=given)

    names = list(dict.fromkeys(name for case in [*cases, defaults] for name in case))
    values: dict[str, list[Any]] = {n: [(defaults | case).get(n) for case in cases] for n in names}
    plain = [n for n in names if all(isinstance(v, int | float | str | None) for v in values[n])]
    for name in plain:
        seen = list(dict.fromkeys(values[name]))
        usual = [0, 1, 0.5] if all(isinstance(value, int | float) for value in seen) else []
        # A student who ignores an argument writes its default, a round number or an example's.
        stand_ins = dict.fromkeys([*usual, *seen[: 3 * (len(seen) <= 3)]] * (len(seen) > 1))
        for value in [defaults[name]] if name in defaults else stand_ins:
            mutant = changing(ignored(name), name, partial(lambda fixed, _x, _case: fixed, value))
            yield replace(mutant, is_telling=True)
    for name in plain:
        if all(type(value) in (int, float) and abs(value) < 1e4 for value in values[name]):
            whole = all(isinstance(value, int) for value in values[name])
            for formula, new in (WHOLE if whole else REAL).items():
                title = N_("it is given {name}")
                known = Known(f"{name}_misused", title, "", subject=formula.format(name))
                yield replace(changing(known, name, new), argument="" if whole else name)
    for name, (kind, title, new) in product([n for n in names if n not in plain], ALTERED):
        yield changing(Known(kind, title, "", subject=name), name, new)
    if texts := [name for name in plain if all(isinstance(value, str) for value in values[name])]:
        known = Known("letter_case", TITLES["letter_case"], "", derived=True)
        yield Mutant(known, given=lambda case: case | {n: case[n].lower() for n in texts})
    for one, other in combinations(names, 2):
        title = N_("two arguments are swapped: {name}")
        known = Known("arguments_swapped", title, "", subject=f"{one}, {other}", derived=True)
        if all(_alike(case.get(one), case.get(other)) for case in cases):
            yield Mutant(known, given=partial(_swapping, one, other))


def _swapping(one: str, other: str, case: Arguments) -> Arguments:
    return case | {one: case[other], other: case[one]}


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.ndim == other.ndim
    if isinstance(one, list) and isinstance(other, list):
        return bool(one[0] == other[0] != "code")
    is_small = isinstance(one, int | float) and abs(one) < 1e4
    return type(one) is type(other) and (isinstance(one, str) or (is_small and abs(other) < 1e4))
