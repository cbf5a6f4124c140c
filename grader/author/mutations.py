"""Small changes to a solution. They show what its checks would miss, and name wrong answers.

A student is told the kind of the change and never its place, so no message gives code away.
"""

import ast
import copy
import re
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key, partial
from itertools import combinations, product
from typing import Any, cast

import numpy as np

from grader.author.edits import called, changes, integer, put
from grader.author.slips import HARMLESS, RANKS, TITLES, VAGUE
from grader.author.source import Source, free_names, unmarked
from grader.i18n import N_
from grader.judge.key import Known
from grader.judge.parts import PartedAnswer, has_digits, wrong_values
from grader.judge.symptoms import ignored
from grader.worker.messages import Arguments, Function
from grader.worker.plain import decode, encode

_UNSAFE = {"open", "os", "shutil", "subprocess", "Path", "pathlib", "input", "islice", "cycle"}
_SECONDS = 2
_EDGES = ("special_case", "boundary", "ties", "no_detach")
"""These show in one case, or in one boolean: where they are wrong is the evidence."""
_SINGLE = ("brackets", "other_sequence", "other_variable")

Edit = tuple[Any, Any, Any]
"""A parent, its child, and what takes the child's place."""


@dataclass(frozen=True)
class Mutant:
    known: Known
    function: Function
    given: Callable[[Arguments], Arguments] = dict
    """Changes a case before the function gets it."""
    line: int = 0
    change: str = ""
    """The changed line: for the author alone, and only where a check ought to notice it."""
    argument: str = ""
    """The real number that `given` passes through a formula."""

    @property
    def is_vague(self) -> bool:
        return RANKS.get(self.known.id, 0) >= VAGUE


class Runaway(BaseException):
    """A mutant loops without end. Its own `except Exception` must not catch this."""


class Mutator:
    """The mutants of one definition and its helpers. Each counts its loops' turns and its calls."""

    def __init__(self, source: Source, name: str, namespace: dict[str, Any]) -> None:
        self._name, self._namespace = name, namespace
        needed = [each for each in source.statements(name) if each in source.definitions.values()]
        self._tree = ast.Module([copy.deepcopy(unmarked(each)) for each in needed], [])
        methods = {getattr(node, "attr", "") for node in ast.walk(self._tree)} - {"open", "input"}
        self._is_safe = _UNSAFE.isdisjoint({*free_names(self._tree), *methods})
        self._places = list(_places(self._tree, None))
        for node in list(ast.walk(self._tree)):
            if isinstance(node, ast.For | ast.While | ast.FunctionDef):
                node.body = [ast.Expr(ast.Call(ast.Name("_turn", ast.Load()), [], [])), *node.body]
        self.turns, self._most, self._deadline = 0, np.inf, np.inf

    def allow(self, turns: float) -> None:
        """Start counting again. The clock only stops what a count cannot: ever longer turns."""
        self.turns, self._most = 0, turns
        self._deadline = time.process_time() + _SECONDS if turns < np.inf else np.inf

    def _turn(self) -> None:
        self.turns += 1
        if self.turns > self._most or time.process_time() > self._deadline:
            raise Runaway

    def built(self) -> Function:
        namespace = self._namespace | {"_turn": self._turn, "_np": np, "_key": cmp_to_key}
        with warnings.catch_warnings(action="ignore"):
            exec(compile(ast.fix_missing_locations(self._tree), "<mutant>", "exec"), namespace)
        return cast(Function, namespace[self._name])

    def mutants(self) -> Iterator[Mutant]:
        before = ast.unparse(self._tree).split("\n")
        singles: list[tuple[str, tuple[Edit, ...]]] = []
        habits: dict[tuple[str, str], dict[ast.AST, Edit]] = {}
        for parent, node, scope in self._places if self._is_safe else ():
            for kind, new in changes(node, parent, scope):
                singles.append((kind, ((parent, node, new),)))
                # A student who makes a slip tends to make it again: in the same words, or, if it
                # has a name, all over a function or the answer.
                was, now = _words(node), _words(new)
                words = repr([sorted(was - now), sorted(now - was)])
                groups = [words, words + called(node) + called(parent)]
                groups += ["", scope.name] * (RANKS[kind.partition(":")[0]] <= VAGUE)
                for group in groups if kind not in _SINGLE else ():
                    habit = habits.setdefault((kind.removesuffix(":"), group), {})
                    habit.setdefault(node, (parent, node, new))
        # Inner nodes first, since a changed node keeps the children that it had.
        several = dict.fromkeys(
            (kind, (*each.values(),)[::-1]) for (kind, _), each in habits.items()
        )
        found = [*((kind, edits) for kind, edits in several if len(edits) > 1), *singles]
        for kind, edits in sorted(found, key=lambda change: RANKS[change[0].partition(":")[0]]):
            is_harmless = kind in HARMLESS or kind.endswith(":") or len(edits) > 1
            kind, _, subject = kind.partition(":")
            for parent, node, new in edits:
                put(parent, node, new)
            try:
                function = self.built()
                after = before if is_harmless else ast.unparse(self._tree).split("\n")
            except Exception:
                continue
            finally:
                for parent, node, new in reversed(edits):
                    put(parent, new, node)
            old, changed = next(
                ((a, b) for a, b in zip(before, after, strict=False) if a != b), ("", "")
            )
            change = f"without {old.strip()}" if changed.strip() == "pass" else changed.strip()
            known = Known(kind, TITLES[kind], "", subject=subject, derived=True)
            yield Mutant(known, function, dict, edits[0][1].lineno, "" if is_harmless else change)


def _words(node: ast.AST) -> Counter[str]:
    return Counter(
        re.findall(r"[\w.]*\d|\w+|[^\w\s()]+", ast.unparse(ast.fix_missing_locations(node)))
    )


def _places(
    parent: ast.AST, function: ast.FunctionDef | None
) -> Iterator[tuple[Any, Any, ast.FunctionDef]]:
    """Each node of a function's body, with its parent and that function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments):
            continue
        scope = node if isinstance(node, ast.FunctionDef) else function
        if scope and isinstance(node, ast.expr | ast.stmt):
            yield parent, node, scope
        # The number in -1 is no count of its own.
        if integer(node) is None:
            yield from _places(node, scope)


def causes(found: list[PartedAnswer], mutants: list[Mutant]) -> list[Known]:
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
    clear = list(dict.fromkeys(each.known for each in sure if not each.is_vague))
    values = wrong_values(wrong)
    if has_digits(values) or len(values) > 7 or (len(values) > 3 and len(wrong) > 5):
        return (clear or kinds * (len(sure) == len(mutants)))[:2]
    pieces = (piece for answer in wrong for piece in answer.pieces if not piece.right)
    is_boolean = all(piece.comparable and piece.expected.dtype.kind == "b" for piece in pieces)
    # With little to go on, slips that have one effect do so by chance, and others would too.
    if len(wrong) > (2 if clear else 4) and len(kinds) < 3 and not is_boolean:
        return clear or kinds
    return [known for known in clear if known.id in _EDGES][:2]


def given_otherwise(
    cases: list[Arguments], defaults: dict[str, Any], solution: Function
) -> Iterator[Mutant]:
    """The solution itself, on other arguments. The first ones ignore an argument."""

    def changing(known: Known, name: str, new: Callable[[Any, Arguments], Any]) -> Mutant:
        def given(case: Arguments) -> Arguments:
            full = defaults | case
            return (
                case | {name: encode(new(decode(full[name]), full), str)} if name in full else case
            )

        return Mutant(replace(known, derived=True), solution, given)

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
            yield replace(mutant, change=f"with the argument {name} ignored")
    for name in plain:
        if all(type(value) in (int, float) and abs(value) < 1e4 for value in values[name]):
            whole = all(isinstance(value, int) for value in values[name])
            for formula, new in (_WHOLE if whole else _REAL).items():
                known = Known(f"{name}_misused", _GIVEN, "", subject=formula.format(name))
                yield replace(changing(known, name, new), argument="" if whole else name)
    for name, (kind, title, new) in product([n for n in names if n not in plain], _ALTERED):
        yield changing(Known(kind, title, "", subject=name), name, new)
    if texts := [name for name in plain if all(isinstance(value, str) for value in values[name])]:
        known = Known("letter_case", TITLES["letter_case"], "", derived=True)
        yield Mutant(known, solution, lambda case: case | {n: case[n].lower() for n in texts})
    for one, other in combinations(names, 2):
        title = N_("two arguments are swapped: {name}")
        known = Known("arguments_swapped", title, "", subject=f"{one}, {other}", derived=True)
        if all(_alike(case.get(one), case.get(other)) for case in cases):
            yield Mutant(known, solution, partial(_swapping, one, other))


def _swapping(one: str, other: str, case: Arguments) -> Arguments:
    return case | {one: case[other], other: case[one]}


def _filled(values: Any, case: Arguments) -> Any:
    return values.fillna(0) if hasattr(values, "fillna") else np.nan_to_num(values)


def _rows(case: Arguments) -> int:
    return next(len(v) for v in case.values() if isinstance(v, np.ndarray) and v.ndim)


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.ndim == other.ndim
    if isinstance(one, list) and isinstance(other, list):
        return bool(one[0] == other[0] != "code")
    is_small = isinstance(one, int | float) and abs(one) < 1e4
    return type(one) is type(other) and (isinstance(one, str) or (is_small and abs(other) < 1e4))


_WHOLE: dict[str, Callable[[Any, Arguments], Any]] = {
    "{} + 1": lambda x, case: x + 1,
    "{} − 1": lambda x, case: x - 1,
}
_REAL: dict[str, Callable[[Any, Arguments], Any]] = {
    "1 − {}": lambda x, case: 1 - x,
    "−{}": lambda x, case: -x,
    "2·{}": lambda x, case: 2 * x,
    "{}/2": lambda x, case: x / 2,
    "{}²": lambda x, case: x * x,
    "√{}": lambda x, case: abs(x) ** 0.5,
    "1/{}": lambda x, case: 1 / x if x else x,
    "n·{}": lambda x, case: x * _rows(case),
    "{}/n": lambda x, case: x / _rows(case),
}
_GIVEN = N_("it is given {name}")
_ALTERED: list[tuple[str, str, Callable[[Any, Arguments], Any]]] = [
    ("last_skipped", N_("the last item of {name} is left out"), lambda x, case: x[:-1]),
    ("first_skipped", N_("the first item of {name} is left out"), lambda x, case: x[1:]),
    ("read_backwards", N_("{name} is read backwards"), lambda x, case: x[::-1]),
    ("read_transposed", N_("the rows and columns of {name} are confused"), lambda x, case: x.T),
    ("nan_as_zero", N_("a missing value in {name} counts as 0"), _filled),
]
