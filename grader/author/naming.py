"""Finds names for the parts of an exercise's results, by which diagnoses speak of them."""

import ast
import re
from typing import Any

from grader.judge.values import Table

_STATED = re.compile(r"(?i)\b(?:return|renvo)\w*(?: \w+){0,2} `?\((\w+(?:, \w+)+)\)")
"""As in "Return the pair (loss, gradient)": students know the parts by these names."""


def item_names(results: list[Any], docstring: str, *functions: ast.AST) -> list[str]:
    """Of a tuple: those that the docstring states, or else those in a function's `return`."""
    lengths = {len(result) for result in results if isinstance(result, tuple)}
    if len(lengths) != 1:
        return []
    stated = (found[1].split(", ") for found in _STATED.finditer(docstring))
    for names in (*stated, *map(_returned, functions), [""] * min(lengths)):
        if len(names) in lengths:
            break
    return [name if name and names.count(name) == 1 else f"#{n}" for n, name in enumerate(names, 1)]


def field_names(results: list[Any]) -> list[str]:
    """The keys or columns of dicts and tables, if all of them have the same."""
    items = [item for each in results for item in (each if isinstance(each, tuple) else [each])]
    records = [item for item in items if isinstance(item, dict | Table)]
    keys = [each.names or [] if isinstance(each, Table) else list(each) for each in records]
    if not keys or any(set(each) != set(keys[0]) for each in keys):
        return []
    # One letter is more likely a node or a symbol than a field's name. # and $ are our marks.
    return [k for k in keys[0] if isinstance(k, str) and len(k) > 1 and k[0] not in "#$"]


def _returned(function: ast.AST) -> list[str]:
    """From the `return a, b` that names the most."""
    values = (node.value for node in ast.walk(function) if isinstance(node, ast.Return))
    named = [list(map(_item_name, each.elts)) for each in values if isinstance(each, ast.Tuple)]
    return min(named, key=lambda names: names.count(""), default=[])


def _item_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value, "T" | "data" | "values"):
            return _item_name(value)
        case ast.Attribute(value, "grad" | "shape" as name):
            return f"{_item_name(value)}.{name}".lstrip(".")
        case ast.Attribute(attr=name):
            return name
        case ast.Call(ast.Attribute(value, "item" | "detach" | "numpy" | "tolist" | "copy"), []):
            return _item_name(value)
        case ast.Call(func, [value]) if ast.unparse(func) in ("float", "int", "list", "np.array"):
            return _item_name(value)
    return ""
