"""Small changes to a solution. They show what its checks would miss, and name wrong answers.

A student is told the kind of the change and never its place, so no message gives code away.
"""

import ast
import copy
import re
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from grader.author.source import Source, free_names, unmarked
from grader.i18n import N_
from grader.judge.key import Known
from grader.judge.symptoms import ignored
from grader.worker.messages import Arguments, Function

# From the most telling to the vaguest: of two changes with one effect, the first is named.
_TITLES = {
    "special_case": N_("a special case is not handled"),
    "boundary": N_("a comparison goes the other way when both sides are equal"),
    "no_stop": N_("a loop goes on where it should stop"),
    "one_turn": N_("a loop ends after its first turn"),
    "no_reset": N_("a value is not set back when it should be"),
    "sum_for_mean": N_("a sum is taken in place of a mean"),
    "mean_for_sum": N_("a mean is taken in place of a sum"),
    "other_average": N_("the mean and the median are confused"),
    "other_extreme": N_("the largest and the smallest are confused"),
    "value_for_index": N_("a value is taken in place of its position"),
    "other_spread": N_("the variance and the standard deviation are confused"),
    "degrees_of_freedom": N_("a variance is divided by n in place of n − 1, or the reverse"),
    "other_logarithm": N_("a logarithm is in another base"),
    "other_rounding": N_("a number is rounded in another way"),
    "other_norm": N_("a length is measured with another norm"),
    "any_for_all": N_("“any” and “all”, or “or” and “and”, are confused"),
    "other_axis": N_("an operation runs along the wrong axis"),
    "no_axis": N_("an operation takes the whole array, in place of each row or column"),
    "other_order": N_("something is sorted in the opposite order"),
    "not_sorted": N_("something is not sorted"),
    "other_count": N_("all items are counted in place of the distinct ones, or the reverse"),
    "other_triangle": N_("the upper and the lower triangle are confused"),
    "zero_for_infinity": N_("0 is used where an infinite value is needed"),
    "reshape_for_transpose": N_("an array is reshaped, where it must be transposed"),
    "no_running": N_("a running sum, product or maximum is missing"),
    "no_detach": N_("a gradient flows where it should be stopped"),
    "no_root": N_("a square root is missing"),
    "no_absolute": N_("an absolute value is missing"),
    "no_bound": N_("a value is not kept within its bounds"),
    "no_transpose": N_("a transpose is missing"),
    "not_copied": N_("something is shared or changed in place, where a copy is needed"),
    "missing_values": N_("missing values are not handled as the statement says"),
    "other_join": N_("a join keeps other rows"),
    "elementwise": N_("a product is elementwise, in place of a matrix product"),
    "whole_division": N_("`/` and `//` are confused"),
    "not_accumulated": N_("a running value is overwritten, where it should build up"),
    "argument_left_out": N_("{name} is left out of one step"),
    "other_size": N_("a size is taken from the wrong axis, or from the wrong array"),
    "no_condition": N_("a condition is missing"),
    "other_sequence": N_("two operations are applied in the wrong order"),
    "off_by_one": N_("a count, an index or a bound is off by one"),
    "brackets": N_("brackets are missing or misplaced"),
    "no_candidate": N_("a minimum or a maximum leaves one candidate out"),
    "term_sign": N_("one term has the wrong sign"),
    "no_power": N_("a power is missing"),
    "no_division": N_("a division is missing"),
    "no_factor": N_("a factor is missing"),
    "no_term": N_("a term is missing"),
    "times_for_over": N_("a multiplication and a division are confused"),
    "operands_swapped": N_("two operands are in the wrong order"),
    "reversed_test": N_("a test is reversed"),
    "other_start": N_("something starts from the wrong value"),
    "term_doubled": N_("a term counts twice"),
    "other_constant": N_("a constant has another value"),
    "other_option": N_("a library function is called with another option"),
    "no_step": N_("a step is missing"),
    "other_variable": N_("one variable is used in place of another"),
}
_WHY = N_("On every case, your results are those of a right answer with this one slip.")
_GIVEN = N_("your results are the right ones for {name}")
_WHY_GIVEN = N_("Look at where that argument enters your code.")
_SWAPPED = N_("two arguments are swapped: {name}")
_CASE = N_("capitals are taken for small letters")
_RANKS = {name: rank for rank, name in enumerate(_TITLES)}
# A right answer often survives these, so they are no sign of a weak check.
_HARMLESS = {
    *("brackets", "no_axis", "no_step", "not_copied", "other_option", "other_rounding"),
    *("other_sequence", "other_size", "other_start", "other_variable", "reshape_for_transpose"),
}
# A student who makes one of these slips tends to make it everywhere.
_HABITS = [name for name in _RANKS if _RANKS[name] <= _RANKS["argument_left_out"]]

_FUNCTIONS = {
    "sum_for_mean": "mean>sum nanmean>nansum",
    "mean_for_sum": "sum>mean nansum>nanmean",
    "other_average": "mean>median median>mean",
    "other_extreme": "max>min min>max argmax>argmin argmin>argmax maximum>minimum minimum>maximum "
    "idxmax>idxmin idxmin>idxmax nlargest>nsmallest nsmallest>nlargest cummax>cummin cummin>cummax",
    "value_for_index": "argmax>max argmin>min argsort>sort idxmax>max idxmin>min",
    "other_spread": "std>var var>std",
    "other_logarithm": "log>log2 log>log10 log2>log log10>log",
    "other_rounding": "floor>ceil ceil>floor ceil>round floor>round round>floor "
    "round>int int>round",
    "any_for_all": "any>all all>any",
    "other_count": "nunique>count nunique>size count>nunique size>nunique",
    "other_triangle": "triu>tril tril>triu",
    "missing_values": "nanmean>mean nansum>sum nanstd>std count>size size>count",
    "other_start": "zeros>ones ones>zeros zeros_like>ones_like ones_like>zeros_like",
}
_LEFT_OUT = {
    "no_running": "cumsum cumprod cummax cummin accumulate",
    "no_detach": "detach",
    "no_root": "sqrt",
    "no_absolute": "abs fabs absolute",
    "no_power": "square pow power",
    "no_bound": "clip clamp clamp_min maximum minimum max min",
    "not_sorted": "sort sorted sort_values sort_index",
    "not_copied": "copy clone deepcopy",
    "missing_values": "dropna fillna nan_to_num ffill",
    "other_order": "reversed flip",
    "no_step": "exp log log2 tanh relu sigmoid lower strip unique shift round "
    "reset_index drop_duplicates",
}
_OPTIONS: dict[str, tuple[str, list[Any]]] = {
    "axis": ("other_axis", [0, 1, -1, -2]),
    "dim": ("other_axis", [0, 1, -1, -2]),
    "ddof": ("degrees_of_freedom", [0, 1]),
    "correction": ("degrees_of_freedom", [0, 1]),
    "unbiased": ("degrees_of_freedom", [False, True]),
    "ascending": ("other_order", [False, True]),
    "descending": ("other_order", [False, True]),
    "reverse": ("other_order", [False, True]),
    "how": ("other_join", ["inner", "left", "outer"]),
    "side": ("boundary", ["left", "right"]),
    "ord": ("other_norm", [1, 2, np.inf]),
}
_UNSTATED = {"std": "ddof correction", "var": "ddof correction", "norm": "ord", "merge": "how"}
_OPERATORS: dict[type, list[tuple[str, Any]]] = {
    ast.Add: [("term_sign", ast.Sub)],
    ast.Sub: [("term_sign", ast.Add)],
    ast.Mult: [("times_for_over", ast.Div)],
    ast.Div: [("times_for_over", ast.Mult), ("whole_division", ast.FloorDiv)],
    ast.FloorDiv: [("whole_division", ast.Div)],
    ast.MatMult: [("elementwise", ast.Mult)],
    ast.BitAnd: [("any_for_all", ast.BitOr)],
    ast.BitOr: [("any_for_all", ast.BitAnd)],
    ast.And: [("any_for_all", ast.Or)],
    ast.Or: [("any_for_all", ast.And)],
    ast.Lt: [("boundary", ast.LtE), ("reversed_test", ast.Gt)],
    ast.LtE: [("boundary", ast.Lt), ("reversed_test", ast.GtE)],
    ast.Gt: [("boundary", ast.GtE), ("reversed_test", ast.Lt)],
    ast.GtE: [("boundary", ast.Gt), ("reversed_test", ast.LtE)],
    ast.Eq: [("reversed_test", ast.NotEq)],
    ast.NotEq: [("reversed_test", ast.Eq)],
    ast.Is: [("reversed_test", ast.IsNot)],
}
_OPERANDS: dict[type, str] = {
    ast.Add: "no_term",
    ast.Sub: "no_term",
    ast.Mult: "no_factor",
    ast.Div: "no_division",
    ast.Pow: "no_power",
    ast.BitAnd: "no_condition",
    ast.BitOr: "no_condition",
}
_OFFSETS = ("triu", "tril", "enumerate", "shift", "roll")
_SIDE_EFFECTS = {"open", "os", "shutil", "subprocess", "Path", "pathlib", "input"}
_FRACTION = re.compile(r"\de-|\.\d\d|tol|eps")
_SECONDS = 2

Change = tuple[str, Any]
"""A kind of slip, and the node to put in. `:NAME` adds an argument; a bare `:` means harmless."""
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
        return _RANKS[self.known.id] >= _RANKS["argument_left_out"]


class Runaway(BaseException):
    """A mutant loops without end. Its own `except Exception` must not catch this."""


class Mutator:
    """The mutants of one definition and its helpers. Each counts its loops' turns and its calls."""

    def __init__(self, source: Source, name: str, namespace: dict[str, Any]) -> None:
        self._name, self._namespace = name, namespace
        needed = [each for each in source.statements(name) if each in source.definitions.values()]
        self._tree = ast.Module([copy.deepcopy(unmarked(each)) for each in needed], [])
        self._is_safe = _SIDE_EFFECTS.isdisjoint(free_names(self._tree))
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
        namespace = self._namespace | {"_turn": self._turn}
        with warnings.catch_warnings(action="ignore"):
            exec(compile(ast.fix_missing_locations(self._tree), "<mutant>", "exec"), namespace)
        function: Function = namespace[self._name]
        return function

    def mutants(self) -> Iterator[Mutant]:
        before = ast.unparse(self._tree).split("\n")
        singles: list[tuple[str, list[Edit]]] = []
        habits: dict[tuple[str, str], dict[ast.AST, Edit]] = {}
        for parent, node, scope in self._places if self._is_safe else ():
            for kind, new in _changes(node, parent, scope):
                singles.append((kind, [(parent, node, new)]))
                if kind.partition(":")[0] in _HABITS:
                    for called in ("", getattr(getattr(node, "func", None), "attr", "")):
                        habits.setdefault((kind, called), {}).setdefault(node, (parent, node, new))
        # Inner nodes first, since a changed node keeps the children that it had.
        several = [(kind, [*edits.values()][::-1]) for (kind, _called), edits in habits.items()]
        changes = [*((kind, edits) for kind, edits in several if len(edits) > 1), *singles]
        for kind, edits in sorted(changes, key=lambda change: _RANKS[change[0].partition(":")[0]]):
            is_harmless = kind in _HARMLESS or kind.endswith(":") or len(edits) > 1
            kind, _, subject = kind.partition(":")
            for parent, node, new in edits:
                _put(parent, node, new)
            try:
                function = self.built()
                after = before if is_harmless else ast.unparse(self._tree).split("\n")
            except Exception:
                continue
            finally:
                for parent, node, new in reversed(edits):
                    _put(parent, new, node)
            old, changed = next(
                ((a, b) for a, b in zip(before, after, strict=False) if a != b), ("", "")
            )
            change = f"without {old.strip()}" if changed.strip() == "pass" else changed.strip()
            known = Known(kind, _TITLES[kind], _WHY, subject=subject, derived=True)
            yield Mutant(known, function, dict, edits[0][1].lineno, "" if is_harmless else change)


def _places(
    parent: ast.AST, function: ast.FunctionDef | None
) -> Iterator[tuple[Any, Any, ast.FunctionDef]]:
    """Each node of a function's body, with its parent and that function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments):
            continue
        if function and isinstance(node, ast.expr | ast.stmt):
            yield parent, node, function
        # The number in -1 or in x.shape[1] is no count of its own.
        if _integer(node) is None and not _is_size(node):
            yield from _places(node, node if isinstance(node, ast.FunctionDef) else function)


def _integer(node: ast.AST) -> int | None:
    match node:
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
        case ast.Constant(int(value)) if not isinstance(value, bool):
            return value
    return None


def _is_size(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and getattr(node.value, "attr", "") == "shape"


def _literal(value: Any) -> ast.expr:
    return ast.parse(repr(value), mode="eval").body


def _put(parent: ast.AST, old: ast.AST, new: ast.AST) -> None:
    for field, value in ast.iter_fields(parent):
        if value is old:
            setattr(parent, field, new)
        elif isinstance(value, list):
            value[:] = [new if item is old else item for item in value]


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _beside(node: ast.expr) -> Iterator[Change]:
    for operator in (ast.Add, ast.Sub):
        yield "off_by_one", ast.BinOp(node, operator(), ast.Constant(1))


def _changes(node: Any, parent: Any, scope: ast.FunctionDef) -> Iterator[Change]:
    parameters = [each.arg for each in scope.args.args + scope.args.kwonlyargs]
    if (number := _integer(node)) is not None:
        yield from _in_integer(number, parent)
    elif re.fullmatch(r"-?(\w+\.inf|float\('-?inf'\)|1000000000\.0)", _short(node)):
        yield "zero_for_infinity:", ast.Constant(0.0)
    match node:
        case ast.Call():
            yield from _in_call(node)
        case ast.BinOp(left, op, right):
            yield from _regrouped(node)
            if isinstance(op, ast.Add) and _integer(right) is None:
                yield "term_doubled", _with(node, right=ast.BinOp(right, ast.Mult(), _literal(2)))
            for kind, other in _OPERATORS.get(type(op), []):
                yield kind, _with(node, op=other())
            is_symmetric = isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr)
            for kept, lost in [(left, right), (right, left)][: 1 + is_symmetric]:
                if kind := _OPERANDS.get(type(op), ""):
                    if isinstance(op, ast.Pow) and ast.unparse(lost) == "0.5":
                        kind = "no_root"
                    elif _integer(lost) == 1 and kind == "no_term":
                        kind = "off_by_one"
                    elif getattr(lost, "id", None) in parameters:
                        kind = f"argument_left_out:{lost.id}"  # type: ignore[attr-defined]
                    yield kind, kept
            if isinstance(op, ast.Sub):
                yield "no_term", ast.UnaryOp(ast.USub(), right)
            if isinstance(op, ast.Sub | ast.Div | ast.MatMult):
                kind = "term_sign" if isinstance(op, ast.Sub) else "operands_swapped"
                yield (
                    kind + ":" * (not isinstance(op, ast.Div)),
                    _with(node, left=right, right=left),
                )
        case ast.Compare(ops=ops):
            for n, test in enumerate(ops):
                for kind, other in _OPERATORS.get(type(test), []):
                    # No case can be asked to land exactly on 1e-8.
                    kind += ":" * (kind == "boundary" and bool(_FRACTION.search(ast.unparse(node))))
                    yield kind, _with(node, ops=[*ops[:n], other(), *ops[n + 1 :]])
        case ast.BoolOp(op, values):
            yield from ((kind, _with(node, op=other())) for kind, other in _OPERATORS[type(op)])
            yield from (("no_condition", value) for value in values)
        case ast.UnaryOp(op, operand) if not isinstance(operand, ast.Constant):
            yield "term_sign" if isinstance(op, ast.USub) else "reversed_test", operand
        case ast.Attribute(value, "T", ast.Load()):
            yield "no_transpose", value
            yield "reshape_for_transpose", _reshaped(node, value)
        case ast.Subscript(value, index) if _is_size(node):
            if (axis := _integer(index)) is not None:
                others = (n for n in (0, 1, -1, -2) if n != axis)
                yield from (("other_size", _with(node, slice=_literal(n))) for n in others)
                for name in parameters:
                    array = _with(value, value=ast.Name(name, ast.Load()))
                    yield "other_size", _with(node, value=array)
                yield from _beside(node)
        case ast.Subscript(value, ast.Slice(None, None, step), ast.Load()) if step:
            yield from [("other_order", value)] * (_integer(step) == -1)
        case ast.Constant(str(text)):  # pandas names its aggregates.
            for kind, new in _other_functions(text):
                yield kind, ast.Constant(new)
        case ast.Constant(float(value)) if abs(value) > 1e-3:
            yield "other_constant", ast.Constant(2 * value)
        case ast.Name(name, ast.Load()) if isinstance(parent, ast.Slice):
            yield from _beside(node)
        case ast.Name(name, ast.Load()) if isinstance(parent, ast.BinOp):
            if not isinstance(parent.op, ast.Pow | ast.LShift):
                if re.search(rf"\b{name}\b[\w, ]* = (len\(|\w+\.(shape|size))", ast.unparse(scope)):
                    yield from _beside(node)
                stored = (n for n in ast.walk(scope) if isinstance(getattr(n, "ctx", 0), ast.Store))
                names = dict.fromkeys([*parameters, *(getattr(n, "id", name) for n in stored)])
                yield from (("other_variable", _with(node, id=n)) for n in names if n != name)
        case ast.For(body=body) | ast.While(body=body):
            yield "one_turn", _with(node, body=[*body, ast.Break()])
        case ast.IfExp(_, body, orelse):
            yield from (("special_case", branch) for branch in (body, orelse))
        case ast.If(_, body, orelse):
            is_guard = not orelse and isinstance(body[-1], ast.Return | ast.Raise | ast.Continue)
            kind = "no_stop" if isinstance(body[-1], ast.Break) else "no_step"
            yield "special_case" if is_guard else kind, _with(node, test=ast.Constant(False))
            if not (is_guard or orelse):
                yield "no_condition", _with(node, test=ast.Constant(True))
        case ast.AugAssign(target, op, value):
            for kind, other in _OPERATORS.get(type(op), []):
                yield kind, _with(node, op=other())
            if isinstance(op, ast.Add) and not isinstance(value, ast.Constant):
                yield "not_accumulated", ast.Assign([target], value, lineno=node.lineno)
            yield _OPERANDS.get(type(op), "no_step"), ast.Pass()
        case ast.Assign([ast.Name()], ast.Constant()) if parent is not scope:
            yield "no_reset", ast.Pass()
        case ast.Assign([target], value) if ast.unparse(target) in ast.unparse(value):
            yield "no_step", ast.Pass()
        case ast.Assign([ast.Subscript() | ast.Attribute()]) | ast.Expr(ast.Call()):
            yield "no_step", ast.Pass()


def _short(node: ast.AST) -> str:
    return ast.unparse(node) if isinstance(node, ast.UnaryOp | ast.Call | ast.Attribute) else ""


def _in_integer(value: int, parent: Any) -> Iterator[Change]:
    """What a whole number is for decides what a change to it means."""
    op = getattr(parent, "op", None) or getattr(parent, "ops", [None])[0]
    called = getattr(parent, "func", None)
    is_offset = getattr(called, "attr", getattr(called, "id", "")) in _OFFSETS
    is_bound = isinstance(op, ast.Add | ast.Sub | ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    if is_offset or is_bound or isinstance(parent, ast.Subscript | ast.Slice):
        yield from (("off_by_one", _literal(value + step)) for step in (1, -1))
    elif isinstance(parent, ast.Assign) and value in (0, 1):
        yield "other_start", _literal(1 - value)
    elif isinstance(parent, ast.BinOp):
        yield "other_constant", _literal(value + 1)


def _regrouped(node: ast.BinOp) -> Iterator[Change]:
    """a / (b + c) as a / b + c, (a + b) / c as a + b / c, and the reverse."""
    left, op, right = node.left, node.op, node.right

    def differs(inner: ast.BinOp) -> bool:
        return isinstance(inner.op, ast.Div) or (
            isinstance(inner.op, ast.Add | ast.Sub) != isinstance(op, ast.Add | ast.Sub)
        )

    if isinstance(op, ast.Pow):
        return
    if isinstance(right, ast.BinOp) and not isinstance(right.op, ast.Pow):
        yield "brackets", ast.BinOp(ast.BinOp(left, op, right.left), right.op, right.right)
    if isinstance(left, ast.BinOp) and not isinstance(left.op, ast.Pow) and differs(left):
        yield "brackets", ast.BinOp(left.left, left.op, ast.BinOp(left.right, op, right))
        yield "brackets", ast.BinOp(ast.BinOp(left.left, op, right), left.op, left.right)


def _reshaped(transposed: ast.expr, array: ast.expr) -> ast.expr:
    return ast.parse(
        f"({ast.unparse(array)}).reshape({ast.unparse(transposed)}.shape)", mode="eval"
    ).body


def _mirrored(call: str) -> str:
    """triu(1) as tril(-1), and the reverse."""
    other = re.sub("tri[ul]", lambda found: "tril" if found[0] == "triu" else "triu", call)
    return other[:-3] + "1)" if other.endswith("-1)") else other[:-2] + "-1)"


def _other_functions(name: str) -> Iterator[tuple[str, str]]:
    for kind, swaps in _FUNCTIONS.items():
        yield from (
            (kind, swap[len(name) + 1 :]) for swap in swaps.split() if swap.startswith(f"{name}>")
        )


def _owner(call: ast.Call) -> Any:
    """What stands before a method's dot. With another module there, the mutant merely fails."""
    owner = getattr(call.func, "value", None)
    is_module = owner and re.fullmatch(r"(np|math|torch|copy|F)(\.\w+)*", ast.unparse(owner))
    return None if is_module else owner


def _operand(call: ast.Call) -> Any:
    return _owner(call) or next(iter(call.args), None)


def _applied(call: ast.Call, operand: ast.expr) -> Any:
    if _owner(call):
        return _with(call, func=_with(call.func, value=operand))
    return _with(call, args=[operand, *call.args[1:]])


def _in_call(node: ast.Call) -> Iterator[Change]:
    field = "attr" if isinstance(node.func, ast.Attribute) else "id"
    name = getattr(node.func, field, "")
    for kind, new_name in _other_functions(name):
        yield kind, _with(node, func=_with(node.func, **{field: new_name}))
    owner = _owner(node)
    operands = [owner] if owner else node.args[: 2 if name[:3] in ("max", "min") else 1]
    for kind, names in _LEFT_OUT.items():
        if name in names.split() and (name not in ("max", "min") or len(operands) == 2):
            yield from ((kind, operand) for operand in operands)
    if name in ("min", "max") and field == "id" and len(node.args) > 2:
        for lost in node.args:
            yield "no_candidate", _with(node, args=[each for each in node.args if each is not lost])
    match operands:  # mean(x ** 2) as mean(x) ** 2, and sqrt(mean(x)) as mean(sqrt(x))
        case [ast.BinOp(inner, ast.Pow()) as power]:
            yield "other_sequence", _with(power, left=_applied(node, inner))
        case [ast.Call() as call] if _operand(call):
            yield "other_sequence", _applied(call, _applied(node, _operand(call)))
    if name == "where" and len(node.args) == 3:
        yield from (("special_case", branch) for branch in node.args[1:])
    if name == "dropna":
        filled = _with(node.func, attr="fillna")
        yield "missing_values", ast.Call(filled, [_literal(0)], [])
    if name in ("transpose", "swapaxes", "t") and owner:
        yield "no_transpose", owner
        yield "reshape_for_transpose", _reshaped(node, owner)
    if name in ("triu", "tril") and ast.unparse(node).endswith("1)"):
        yield "other_triangle", ast.parse(_mirrored(ast.unparse(node)), mode="eval").body
    if name == "len":
        yield from _beside(node)
    if name == "norm":
        yield "no_root", ast.BinOp(node, ast.Pow(), ast.Constant(2))
    if name == "sum" and not node.keywords and field == "id":
        mean = ast.parse("lambda x: sum(x := list(x)) / len(x)", mode="eval").body
        yield "mean_for_sum:", _with(node, func=mean)
    if name in ("range", "arange") and 0 < len(node.args) < 3:
        bounds = [ast.Constant(0), *node.args][-2:]
        yield from ((k, _with(node, args=[bounds[0], new])) for k, new in _beside(bounds[1]))
        yield from ((k, _with(node, args=[new, bounds[1]])) for k, new in _beside(bounds[0]))
    has_axis = field == "attr" and node.args and ast.unparse(node.args[-1]) in ("0", "1", "-1")
    if has_axis and name in ("sum", "mean", "max", "min", "argmax", "argmin", "std", "softmax"):
        other = ast.Constant(int(ast.unparse(node.args[-1]) == "0"))
        yield "other_axis", _with(node, args=[*node.args[:-1], other])
        yield "no_axis", _with(node, args=node.args[:-1], keywords=[])
    stated = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    for option in dict.fromkeys([*stated, *_UNSTATED.get(name, "").split()]):
        others = [keyword for keyword in node.keywords if keyword.arg != option]
        kind, values = _OPTIONS.get(option, ("other_option", []))
        now = ast.unparse(stated[option]) if option in stated else None
        for value in values:
            if repr(value) != now:
                # In a matrix, the axes 1 and -1 are one, and so are 0 and -2.
                is_same = now is None or {now, repr(value)} in ({"1", "-1"}, {"0", "-2"})
                keywords = [*others, ast.keyword(option, ast.Constant(value))]
                yield kind + ":" * is_same, _with(node, keywords=keywords)
        if now and (kind == "other_axis" or not values):
            yield "no_axis" if values else kind, _with(node, keywords=others)


def given_otherwise(
    cases: list[Arguments], defaults: dict[str, Any], solution: Function
) -> Iterator[Mutant]:
    """The solution itself, on other arguments. The first ones ignore an argument."""

    def changing(known: Known, name: str, new: Callable[..., Any]) -> Mutant:
        def given(case: Arguments) -> Arguments:
            known_values = defaults | case
            return case | {name: new(known_values[name], case)} if name in known_values else case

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
            mutant = changing(ignored(name), name, lambda _x, _case, value=value: value)
            yield replace(mutant, change=f"with the argument {name} ignored")
    for name in plain:
        if all(type(value) in (int, float) and abs(value) < 1e4 for value in values[name]):
            whole = all(isinstance(value, int) for value in values[name])
            for formula, new in (_WHOLE if whole else _REAL).items():
                known = Known(f"{name}_misused", _GIVEN, _WHY_GIVEN, subject=formula.format(name))
                yield replace(changing(known, name, new), argument="" if whole else name)
    if texts := [name for name in plain if all(isinstance(value, str) for value in values[name])]:
        known = Known("case_ignored", _CASE, _WHY, derived=True)
        yield Mutant(known, solution, lambda case: case | {n: case[n].lower() for n in texts})
    for one, other in combinations(names, 2):
        if all(_alike(case.get(one), case.get(other)) for case in cases):
            known = Known("arguments_swapped", _SWAPPED, _WHY, subject=f"{one}, {other}")
            yield Mutant(replace(known, derived=True), solution, partial(_swapping, one, other))


def _swapping(one: str, other: str, case: Arguments) -> Arguments:
    return case | {one: case[other], other: case[one]}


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
