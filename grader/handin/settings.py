"""The entries of a class or a dict of settings that an answer can do without."""

import ast
from collections import Counter
from collections.abc import Callable, Iterator

from grader.handin.names import Names, last_name, names_of
from grader.handin.statements import Statement

_MAKERS = ("dict", "SimpleNamespace")


def mentioned_in(names: Names) -> set[str]:
    """What may pick an entry: `config.eps`, or `config["eps"]`."""
    return {*names.attributes, *names.strings}


def idle_values(
    statement: Statement, mentions: Counter[str], is_foreign: Callable[[str], bool]
) -> Iterator[ast.expr]:
    """The values that need a forbidden library, and that nothing picks.

    `mentions` counts the kept statements that mention each word, this one included.
    """
    own = mentioned_in(statement.names)
    for key, value, siblings in _entries(statement.node):
        if any(map(is_foreign, names_of([value]).reads)) and mentions[key] <= (key in own):
            beside = names_of(siblings)
            if key not in mentioned_in(beside) | beside.reads:
                yield value


def _entries(node: ast.AST | None) -> Iterator[tuple[str, ast.expr, list[ast.stmt]]]:
    match node:
        case ast.ClassDef(body=body):
            for part in body:
                match part:
                    case ast.Assign([ast.Name(key)], value) | ast.AnnAssign(
                        ast.Name(key), value=ast.expr() as value
                    ):
                        yield key, value, [other for other in body if other is not part]
        case ast.Assign(value=ast.Dict(keys, values)):
            for label, value in zip(keys, values, strict=True):
                if isinstance(label, ast.Constant) and isinstance(label.value, str):
                    yield label.value, value, []
        case ast.Assign(value=ast.Call(maker, keywords=keywords)) if last_name(maker) in _MAKERS:
            yield from ((each.arg, each.value, []) for each in keywords if each.arg)
