"""Tells, without running anything, a function from a value and an attempt from a stub."""

import ast
import builtins
from collections.abc import Callable

from grader.handin.names import FunctionDef, last_name, root_name
from grader.handin.statements import Statement
from grader.worker.imports import is_allowed
from grader.worker.loader import defined_in_broken

_WRAPPERS = ("partial", "wraps", "update_wrapper", "cache", "lru_cache", "vectorize")
_CONSTANTS = ("e", "pi", "tau", "inf", "nan", "epsilon")

Lookup = Callable[[str], Statement | None]
"""The statement, in whichever file, that makes a name a function, a class or an import."""


def defines_function(statement: Statement, name: str, lookup: Lookup) -> bool:
    """`adam = partial(...)` does; `momentum = 0.9` and `adam = run(adam)` do not."""
    if statement.node is None:
        source = statement.block.text
        return name in defined_in_broken(source) or "lambda" in source.partition("\n")[0]
    if isinstance(statement.node, FunctionDef | ast.ClassDef) or statement.alias:
        return True
    value = assigned_value(statement, name)
    return not statement.context.loop and value is not None and _is_function(value, name, lookup)


def assigned_value(statement: Statement, name: str) -> ast.expr | None:
    match statement.node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            pairs = zip(targets, values, strict=False)
            return next((value for target, value in pairs if last_name(target) == name), None)
        case ast.Assign(targets, value) if name in map(last_name, targets):
            return value
        case ast.AnnAssign(value=value):
            return value
    return None


def is_stub(node: ast.stmt | None) -> bool:
    return isinstance(node, FunctionDef) and all(map(_does_nothing, node.body))


def signature(statement: Statement, name: str) -> ast.arguments | None:
    """Of a `def` or a lambda."""
    node = assigned_value(statement, name) or statement.node
    return node.args if isinstance(node, FunctionDef | ast.Lambda) else None


def is_narrower(statement: Statement, name: str, other: ast.arguments | None) -> bool:
    """Whether it has fewer parameters than `other`. A `def` need not repeat the optional ones."""
    own = signature(statement, name)
    if own is None or other is None or own.vararg:
        return False
    optional = len(other.defaults) if isinstance(statement.node, FunctionDef) else 0
    taken = len(own.posonlyargs + own.args + own.kwonlyargs)
    return taken < len(other.posonlyargs + other.args) - optional


def specialised(statement: Statement, name: str) -> ast.expr | None:
    """`g`, in `name = partial(g, beta=0.5)`."""
    match assigned_value(statement, name):
        case ast.Call(callee, [function, *fixed], keywords) if last_name(callee) == "partial":
            return function if fixed or keywords else None
    return None


def is_demo_of(statement: Statement, name: str, answer: Statement) -> bool:
    """Whether it binds the name of `answer` to something that can do less."""
    node = statement.node
    if function := specialised(statement, name):
        return isinstance(function, ast.Name) and function.id == name
    if isinstance(node, FunctionDef):
        # One that returns a value is a new attempt, whatever its parameters.
        returns = any(isinstance(part, ast.Return) and part.value for part in ast.walk(node))
        is_widget = any("interact" in last_name(getattr(d, "func", d)) for d in node.decorator_list)
        if is_stub(node) or (returns and not is_widget):
            return False
    return is_narrower(statement, name, signature(answer, name))


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.expr() as error):
            return root_name(error) == "NotImplementedError"
    return False


def _is_function(value: ast.expr, name: str, lookup: Lookup) -> bool:
    source = lookup(root_name(value))
    match value:
        case ast.Lambda():
            return True
        case ast.Name():
            return source is not None and not isinstance(source.node, ast.Import)
        case ast.IfExp():
            return _is_function(value.body, name, lookup)
        case ast.Attribute() if source and source.alias:
            # `special.expit`, but neither `np.nan` nor `torch.optim.Adam`.
            is_library = is_allowed(getattr(source.node, "module", None) or source.alias.name)
            is_plain = not isinstance(value.value, ast.Call) and value.attr not in _CONSTANTS
            return value.attr == name or (is_library and is_plain)
        case ast.Attribute():
            members = source.node.body if source and isinstance(source.node, ast.ClassDef) else []
            return any(getattr(member, "name", "") == value.attr for member in members)
        case ast.Call(callee, arguments):
            wraps = len(arguments) == 1 and _is_function(arguments[0], name, lookup)
            if source and not source.alias and not isinstance(callee, ast.Attribute):
                return _makes_function(source.node, wraps)
            is_builtin = isinstance(callee, ast.Name) and hasattr(builtins, callee.id)
            return (wraps and not is_builtin) or last_name(callee) == "partial"
    return False


def _makes_function(node: ast.stmt | None, given_function: bool) -> bool:
    """Whether calling this class or function gives something to call."""
    if isinstance(node, ast.ClassDef):
        return any(getattr(part, "name", "") == "__call__" for part in node.body)
    if not isinstance(node, FunctionDef):
        return isinstance(getattr(getattr(node, "value", None), "body", None), ast.Lambda)
    parts = [part for statement in node.body for part in ast.walk(statement)]
    functions = {part.name for part in parts if isinstance(part, FunctionDef)}
    if given_function and node.args.args:  # A decorator may hand back what it was given.
        functions.add(node.args.args[0].arg)
    for part in parts:
        match part:
            case ast.Return(ast.Lambda()):
                return True
            case ast.Return(ast.Name(returned)) if returned in functions:
                return True
            case ast.Return(ast.Call(callee)):
                if last_name(getattr(callee, "func", callee)) in _WRAPPERS:
                    return True
    return False
