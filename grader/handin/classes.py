"""Tells the methods that set an object up from those that only use it."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from grader.handin.names import FunctionDef, names_of
from grader.handin.reach import reachable
from grader.handin.statements import Statement


def changing_methods(statements: Sequence[Statement]) -> set[str]:
    """The methods that may change something, unlike a `demo` that only computes and prints."""
    classes = [s.node for s in statements if isinstance(s.node, ast.ClassDef)]
    methods = [part for node in classes for part in node.body if isinstance(part, FunctionDef)]
    if not methods:
        return set()
    changing = set()
    callers = defaultdict(set)
    for function in methods + [s.node for s in statements if isinstance(s.node, FunctionDef)]:
        body = names_of(function.body)
        calls_on_self = names_of([function]).changes_arguments
        if calls_on_self or body.declared_global or _stores(function):
            changing.add(function.name)
        for called in body.called:
            callers[called.lstrip(".")].add(function.name)
    return reachable(changing, callers.__getitem__) & {method.name for method in methods}


def _stores(function: FunctionDef) -> bool:
    parts = (p for p in ast.walk(function) if isinstance(p, ast.Attribute | ast.Subscript))
    return any(not isinstance(part.ctx, ast.Load) for part in parts)
