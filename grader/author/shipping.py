"""Encodes `use`, and the inputs that are not plain. The file's own functions travel as source."""

import ast
import copy
import inspect
import sys
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.author.blame import require
from grader.author.source import Definition, Source, free_names, unmarked
from grader.worker.plain import Tree, encode

if TYPE_CHECKING:
    from grader.author.exercise_file import Authored

_NO_INPUT = "An object of the class {} cannot be an input: build it in use=."


def shipped(authored: "Authored", value: Any, within: tuple[Any, ...] = ()) -> Tree:
    """`within` holds the functions that led to this value."""
    return encode(value, lambda each: _unusual(authored, each, within))


def _unusual(authored: "Authored", value: Any, within: tuple[Any, ...]) -> Tree:
    if isinstance(value, Path):
        name = authored.path.parent.joinpath(value).relative_to(authored.path.parent).as_posix()
        require(name in authored.files, f"To pass the path {name}, list it in data=.")
        return ["path", name]
    if isinstance(value, partial):
        return ["partial", shipped(authored, (value.func, value.args, value.keywords), within)]
    if isinstance(value, range):
        return ["range", ["tuple", value.start, value.stop, value.step]]
    if hasattr(value, "toarray"):
        return ["sparse", ["tuple", type(value).__name__, value.toarray()]]
    if getattr(value, "__module__", None) == authored.source.namespace["__name__"]:
        return _code(authored, value, within)
    name = value.__name__ if isinstance(value, ModuleType) else _library_name(value)
    authored.require_allowed(name.partition(":")[0])
    return ["import", name]


def _library_name(value: Any) -> str:
    module, name = str(getattr(value, "__module__", "numpy")), getattr(value, "__name__", "")
    homes = (module, module.partition(".")[0], "numpy", "scipy.special")
    home = next((each for each in homes if getattr(sys.modules.get(each), name, 0) is value), "")
    require(home, _NO_INPUT.format(type(value).__name__))
    return f"{home}:{name}"


def _code(authored: "Authored", value: Any, within: tuple[Any, ...]) -> Tree:
    """Code that binds a name to the value, and all that this code reads."""
    is_function = inspect.isfunction(value)
    require(is_function or inspect.isclass(value), _NO_INPUT.format(type(value).__name__))
    node = _node_of(authored.source, value)
    name = getattr(node, "name", "function")
    require(
        not any(value is each for each in authored.private),
        f"{name} would go to students with the checks, and it is part of a solution, an oracle or "
        "a mistake. Give the checks and use= a function of their own.",
        node.lineno,
    )
    require(value not in within, f"{name} and a function that it calls refer to each other.")
    authored.sent[f"{name} (line {node.lineno})"] = value
    node = copy.deepcopy(node if isinstance(node, ast.Lambda) else unmarked(node))
    known = dict(authored.source.namespace)
    if not isinstance(node, ast.ClassDef):
        cells = (cell.cell_contents for cell in value.__closure__ or ())
        known |= zip(value.__code__.co_freevars, cells, strict=True)
        known |= _aliased_defaults(node.args, value)
    code = f"{name} = " * isinstance(node, ast.Lambda) + ast.unparse(node)
    read = [each for each in free_names(ast.parse(code)) if each in known and each != name]
    return ["code", name, code, {n: shipped(authored, known[n], (*within, value)) for n in read}]


def _node_of(source: Source, value: Any) -> Definition | ast.Lambda:
    if isinstance(value, type):
        require(value.__name__ in source.definitions, f"Define {value.__name__} at the top level.")
        return source.definitions[value.__name__]
    code, lambdas = value.__code__, []
    # A line may hold several lambdas, so the places of the instructions decide.
    places = [(a, c) for a, b, c, d in code.co_positions() if (a, c) != (b, d)]
    for node in ast.walk(source.tree):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in (node.lineno, *(d.lineno for d in node.decorator_list)):
                return node
        elif isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            start = (node.body.lineno, node.body.col_offset)
            if all(start <= place <= (node.end_lineno, node.end_col_offset) for place in places):
                lambdas.append(node)
    return lambdas[-1]


def _aliased_defaults(arguments: ast.arguments, function: Any) -> dict[str, Any]:
    """In `lambda x, c=c: ...` the default has outlived its variable. So each gets a new name."""
    values = iter([*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()])
    aliases: dict[str, Any] = {}
    for defaults in (arguments.defaults, arguments.kw_defaults):
        for n, default in enumerate(defaults):
            value = default and next(values)
            if default and not isinstance(default, ast.Constant):
                defaults[n] = ast.Name(alias := f"default_{len(aliases)}")
                aliases[alias] = value
    return aliases
