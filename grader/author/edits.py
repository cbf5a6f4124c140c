"""The small changes that can be made to one node of a solution, each with its kind of slip."""

import ast
import copy
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import Any

import numpy as np

from grader.author.slips import LEFT_OUT, OPTIONS, REWRITES, SWAPS, UNSTATED

Change = tuple[str, Any]
"""A kind of slip, and the node to put in. `:NAME` adds a subject; `?` means maybe harmless."""

_RULES = [
    (kind + "?" * (arrow == "~>"), ast.parse(old, mode="eval").body, new)
    for kind, rules in REWRITES.items()
    for old, arrow, new in (re.split(" ([-~]>) ", rule) for rule in rules.split("; "))
]
_TESTS = {
    "boundary": [(ast.Lt, ast.LtE), (ast.Gt, ast.GtE)],
    "reversed_test": [(ast.Lt, ast.Gt), (ast.LtE, ast.GtE), (ast.Eq, ast.NotEq)],
}
_OPERANDS = {ast.Mult: "no_factor", ast.Div: "no_division", ast.Pow: "no_power", ast.Mod: "no_wrap"}
_COUNT = r"(self\.)?(n|count)|len\(.*\)|.*\.shape(\[.*\])?|.*\.size(\(.*\))?"
_ALONG_AN_AXIS = "sum|mean|std|var|(arg|soft|log_soft)?(max|min)"
_EMPTY = r"[-(\[{0., }\])]+|None|False|\w+\(\)|\w+\.zeros.*"


def places(parent: ast.AST, function: Any = None) -> Iterator[tuple[Any, Any, ast.FunctionDef]]:
    """Each node of a function's body, between its parent and that function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments):
            continue
        scope = node if isinstance(node, ast.FunctionDef) else function
        if scope and isinstance(node, ast.expr | ast.stmt):
            yield parent, node, scope
        if _integer(node) is None:  # The number in -1 is no count of its own.
            yield from places(node, scope)


def changes(node: Any, parent: Any, scope: ast.FunctionDef) -> Iterator[Change]:
    if (number := _integer(node)) is not None:
        yield from _in_integer(number, parent)
    elif isinstance(node, ast.stmt):
        yield from _in_statement(node, parent, scope)
    elif isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        for kind, old, new in _RULES:
            if _fits(old, node, found := {"this": node}):
                yield kind, _code(new, **found)
        yield from _in_expression(node, parent, scope)
        op = getattr(parent, "op", None) if node is getattr(parent, "right", None) else None
        is_index = isinstance(parent, ast.Slice) or node is getattr(parent, "slice", None)
        is_bound = called(parent) in ("range", "arange") and node in parent.args
        is_variable = isinstance(node, ast.Name | ast.Attribute)
        if (
            is_bound
            or _is(_COUNT, node, scope)
            or (is_variable and (is_index or type(op) is ast.Pow))
        ):
            kind = "degrees_of_freedom?" if isinstance(op, ast.Div) else "off_by_one?"
            yield from ((kind, _code(new, a=node)) for new in ("a + 1", "a - 1"))


def _fits(pattern: Any, node: Any, found: dict[str, Any]) -> bool:
    """Also notes in `found` what each letter stands for."""
    if isinstance(pattern, ast.Name):
        return isinstance(found.setdefault(pattern.id, node), ast.expr)
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(map(_fits, pattern, node, [found] * len(node)))
    if not isinstance(pattern, ast.AST) or type(pattern) is not type(node):
        return bool(pattern == node)
    if isinstance(node, ast.Call):
        wanted = [called(pattern), *vars(pattern)["args"]]
        return _fits(wanted, [called(node), *_operands(node)], found)
    return all(_fits(v, getattr(node, k, None), found) for k, v in ast.iter_fields(pattern))


def _code(template: str, **nodes: Any) -> Any:
    """The nodes stand in it themselves, so that a further edit of one still applies."""
    filler: Any = ast.NodeTransformer()
    filler.visit_Name = lambda name: nodes.get(name.id, name)
    return filler.visit(ast.parse(template, mode="eval").body)


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _integer(node: ast.AST) -> int | None:
    text = ast.unparse(node) if isinstance(node, ast.Constant | ast.UnaryOp) else ""
    return int(text) if re.fullmatch(r"-?\d+", text) else None


def _is(pattern: str, node: Any, scope: ast.FunctionDef) -> bool:
    """Whether the expression, or what a variable was given, reads like this."""
    values = [node]
    for each in ast.walk(scope) if isinstance(node, ast.Name) else ():
        if isinstance(each, ast.Assign) and node.id in _names(each.targets[0]):
            values += getattr(each.value, "elts", [each.value])
    return any(not hasattr(v, "op") and re.fullmatch(pattern, ast.unparse(v)) for v in values)


@lru_cache
def _names(node: ast.AST) -> list[str]:
    """The variables that are set there."""
    stored = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", 0), ast.Store))
    return [ast.unparse(n) for n in stored if isinstance(n, ast.Name | ast.Attribute)]


def _parameters(scope: ast.FunctionDef) -> list[str]:
    return [each.arg for each in scope.args.args + scope.args.kwonlyargs if each.arg != "self"]


def _losing(node: ast.BinOp, lost: Any, scope: ast.FunctionDef) -> str:
    """What it means to leave this operand out."""
    match node.op:
        case ast.BitAnd() | ast.BitOr():
            return "no_condition"
        case ast.Pow() if ast.unparse(lost) == "0.5":
            return "no_root"
        case ast.Add() | ast.Sub() if _integer(lost) == 1:
            return "no_term" if re.search(r" / |log|exp", ast.unparse(node)) else "off_by_one"
        case ast.Sub() if _is(r".*mean\(.*\)", lost, scope):
            return "not_centred"
        case ast.Div() if _is(rf"{_COUNT}|.*\b(sum|norm)\(.*\)", lost, scope):
            return "not_normalised"
    if (name := ast.unparse(lost).removeprefix("self.")) in _parameters(scope):
        return f"argument_left_out:{name}"
    return _OPERANDS.get(type(node.op), "no_term")


def _in_expression(node: Any, parent: Any, scope: ast.FunctionDef) -> Iterator[Change]:
    text = ast.unparse(node)
    # With another variable there, one step could take hours, and nothing would stop it.
    is_risky = called(parent) == "range" or type(getattr(parent, "op", 0)) in (ast.Pow, ast.LShift)
    if text in (names := dict.fromkeys([*_parameters(scope), *_names(scope)])) and not is_risky:
        kind = "other_size" if getattr(parent, "attr", "") == "shape" else "other_variable"
        yield from ((kind, _code(name)) for name in names if name != text)
    match node:
        case ast.Call():
            yield from _in_call(node)
            yield from _in_options(node)
        case ast.BinOp(left, op, right):
            yield _losing(node, right, scope), left
            if isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr):
                yield _losing(node, left, scope), right
        case ast.Compare(ops=ops):
            # No case can be asked to land exactly on 1e-8.
            mark = "?" * bool(re.search(r"\de-|\.\d\d|tol|eps", text))
            for (n, test), (kind, pairs) in product(enumerate(ops), _TESTS.items()):
                if new := (dict(pairs) | {b: a for a, b in pairs}).get(type(test)):
                    yield kind + mark, _with(node, ops=[*ops[:n], new(), *ops[n + 1 :]])
        case ast.BoolOp(_, values):
            for lost in values:
                rest = [value for value in values if value is not lost]
                yield "no_condition", _with(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.Constant):
            is_key = isinstance(parent, ast.Lambda | ast.Tuple) or "sort" in called(parent)
            yield "other_order" if is_key and "sort" in ast.unparse(scope) else "term_sign", operand
        case ast.Subscript(value, index):
            is_mask = _is(r".*[<>=]=? .*", index, scope) or isinstance(index, ast.UnaryOp)
            is_nan = re.search("isnan|isna|notna|isfinite", ast.unparse(index))
            yield "missing_values?" if is_nan else "no_condition?" if is_mask else "no_step", value
        case ast.Lambda(body=ast.Tuple([a, b, *_])):
            for key in ("a", "(a, _key(lambda x, y: int(x < y) - int(x > y))(b))"):
                yield "ties", _with(node, body=_code(key, a=a, b=b))
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
            if any(each.ifs for each in node.generators):
                unfiltered = [_with(each, ifs=[]) for each in node.generators]
                yield "no_condition", _with(node, generators=unfiltered)
        case ast.Constant(str(name)):  # pandas names its aggregates.
            yield from ((kind, ast.Constant(new)) for kind, new in _other_functions(name))
        case ast.Constant(bool(value)):
            is_order = isinstance(parent, ast.List) and "ascending" in ast.unparse(scope)
            yield "other_order?" if is_order else "other_constant?", ast.Constant(not value)
        case ast.Constant(float(value)) if abs(value) > 1e-3:
            yield "other_constant", ast.Constant(2 * value)


def _in_statement(node: Any, parent: Any, scope: ast.FunctionDef) -> Iterator[Change]:
    body = getattr(node, "body", [])
    for n, (one, other) in enumerate(pairwise(body)):
        if not isinstance(other, ast.Return):
            yield "other_sequence", _with(node, body=[*body[:n], other, one, *body[n + 2 :]])
    match node:
        case ast.FunctionDef():
            for name in dict.fromkeys(each for each in _names(node) if each.startswith("self.")):
                undone: Any = ast.parse(f"_old = {name}\ntry: pass\nfinally: {name} = _old").body
                undone[1].body = body
                is_reset = re.search("reset|clear|zero", node.name)
                yield "no_reset?" if is_reset else "not_stored?", _with(node, body=undone)
        case ast.For() | ast.While():
            yield "one_turn", _with(node, body=[*body, ast.Break()])
        case ast.Continue():
            yield "one_turn?", ast.Break()
        case ast.If(_, _, orelse):
            is_guard = not orelse and isinstance(body[-1], ast.Return | ast.Raise | ast.Continue)
            kind = "no_stop" if isinstance(body[-1], ast.Break) else "no_step"
            yield "special_case" if is_guard else kind, _with(node, test=ast.Constant(False))
            if not is_guard:
                yield "no_condition" + "?" * bool(orelse), _with(node, test=ast.Constant(True))
        case ast.AugAssign(target, op, value):
            whole = ast.BinOp(_code(ast.unparse(target)), op, value)
            yield "not_in_place", ast.Assign([target], whole)
            for kind, new in changes(whole, node, scope):
                if getattr(new, "left", None) is whole.left:
                    yield kind, _with(node, op=new.op, value=new.right)
            yield "no_step" if _integer(value) == 1 else _losing(whole, value, scope), ast.Pass()
            if not isinstance(value, ast.Constant):
                yield "not_accumulated?", ast.Assign([target], value)
        case ast.Assign([target, *_], value):
            is_state = "self." in ast.unparse(target)
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(target):
                yield "not_copied", ast.AugAssign(target, value.op, value.right)  # type: ignore[arg-type]
            if not re.fullmatch(_EMPTY, ast.unparse(getattr(value, "body", value))):
                yield "not_stored?" if is_state else "no_step", ast.Pass()
            elif isinstance(target, ast.Subscript):
                yield "no_step", ast.Pass()
            elif is_state or parent is not scope:
                kept = getattr(value, "orelse", None)
                yield "no_reset?", _with(node, value=kept) if kept else ast.Pass()
        case ast.Expr(ast.Call() as call):
            yield _skipping(called(call)) + "?", ast.Pass()


def _in_integer(value: int, parent: Any) -> Iterator[Change]:
    """What a whole number is for decides what a change to it means."""
    op = getattr(parent, "op", None) or getattr(parent, "ops", [None])[0]
    is_offset = called(parent) in ("range", "arange", "triu", "tril", "enumerate", "shift")
    is_bound = isinstance(op, ast.Add | ast.Sub | ast.Lt | ast.LtE | ast.Gt | ast.GtE)
    is_index = isinstance(parent, ast.Subscript | ast.Slice)
    if is_offset or is_bound or (is_index and ".shape[" not in ast.unparse(parent)):
        yield from (("off_by_one", _code(str(value + step))) for step in (1, -1))
    elif isinstance(parent, ast.Assign) and value in (0, 1):
        yield "other_start", _code(str(1 - value))
    elif isinstance(parent, ast.BinOp):
        yield "other_constant", _code(str(value + 1))
    elif re.fullmatch(_ALONG_AN_AXIS, called(parent)) and isinstance(parent.func, ast.Attribute):
        yield "other_axis", ast.Constant(int(not value))
        yield "no_axis", ast.Constant(None)


def _other_functions(name: str) -> Iterator[tuple[str, str]]:
    for kind, swaps in SWAPS.items():
        yield from ((kind, new) for old, new in re.findall(r"(\w+)>(\w+)", swaps) if old == name)


def called(call: Any) -> str:
    function = getattr(call, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _operands(call: ast.Call) -> list[Any]:
    """With what stands before a method's dot. With another module there, a mutant merely fails."""
    owner = getattr(call.func, "value", None)
    is_module = not owner or re.fullmatch(r"(np|math|torch|copy|F)(\.\w+)*", ast.unparse(owner))
    return call.args if is_module else [owner, *call.args]


def _applied(call: ast.Call, operand: ast.expr) -> Any:
    if _operands(call) is call.args:
        return _with(call, args=[operand, *call.args[1:]])
    return _with(call, func=_with(call.func, value=operand))


def _skipping(name: str) -> str:
    return next((kind for kind, names in LEFT_OUT.items() if name in names.split()), "no_step")


def _in_call(node: ast.Call) -> Iterator[Change]:
    name, operands = called(node), _operands(node)
    for kind, new in _other_functions(name):
        yield kind, _with(node, func=_with(node.func, id=new, attr=new))
        if operands is not node.args and hasattr(np, new) and not hasattr(np.ndarray, new):
            yield f"{kind}?", _with(node, func=_code(f"_np.{new}"), args=operands)
    is_extreme = name[:3] in ("max", "min")
    for operand in operands[: 2 if is_extreme and operands is node.args else 1]:
        yield _skipping(name), operand
    if is_extreme and operands and "key=" in ast.unparse(node):
        yield "ties", _applied(node, _code("list(a)[::-1]", a=operands[0]))
    if len(node.args) == 2 and name != "pow":
        yield "operands_swapped", _with(node, args=node.args[::-1])
    match operands[:1]:  # mean(x ** 2) as mean(x) ** 2, and sqrt(mean(x)) as mean(sqrt(x))
        case [ast.BinOp(inner, ast.Pow() | ast.Div() | ast.Add()) as outer]:
            yield "other_sequence", _with(outer, left=_applied(node, inner))
        case [ast.Call() as call] if _operands(call):
            yield "other_sequence", _applied(call, _applied(node, _operands(call)[0]))


def _in_options(node: ast.Call) -> Iterator[Change]:
    stated = {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    for option in dict.fromkeys([*stated, *UNSTATED.get(called(node), "").split()]):
        others = [keyword for keyword in node.keywords if keyword.arg != option]
        kind, values = OPTIONS.get(option, ("other_option", []))
        now = ast.unparse(stated[option]) if option in stated else None
        for value in values:
            if repr(value) != now:
                # In a matrix, the axes 1 and -1 are one, and so are 0 and -2.
                is_same = now is None or {now, repr(value)} in ({"1", "-1"}, {"0", "-2"})
                keywords = [*others, ast.keyword(option, ast.Constant(value))]
                yield kind + "?" * is_same, _with(node, keywords=keywords)
        if now and (kind == "other_axis" or not values):
            yield "no_axis" if values else kind, _with(node, keywords=others)
