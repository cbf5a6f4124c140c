"""Stubs and notebook solutions, generated from the source of `reference/`."""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType

import reference
from grader.content import catalog
from grader.errors import UserError
from grader.i18n import _, speaking

CODE_STUB = "raise NotImplementedError"
"""With this as nbgrader's `ClearSolutions.code_stub`, a cleared solution is exactly the stub."""

_INDENT = "    "
_TEXT_WIDTH = 92
_NUMPY = "import numpy as np"


def reference_function(name: str) -> FunctionType:
    """The function of that name in any module of `reference/`, re-exported or not."""
    for found in pkgutil.iter_modules(reference.__path__, "reference."):
        function = getattr(import_module(found.name), name, None)
        if isinstance(function, FunctionType) and function.__module__ == found.name:
            return function
    raise UserError(f"The exercise {name!r} has no solution: define {name}() in reference/.")


def stub(name: str) -> str:
    return _documented(reference_function(name), CODE_STUB)


def solution(name: str) -> str:
    """The stub with a body that needs nothing but `import numpy as np`."""
    function = reference_function(name)
    body = _self_contained_body(function, seen={name})
    return _documented(function, f"### BEGIN SOLUTION\n{body}\n### END SOLUTION")


def stub_file(names: Iterable[str]) -> str:
    task = _("Replace each `raise NotImplementedError` with your code; keep names and arguments.")
    check = _("Then save, and run `nox -s check` to see your points and what to fix next.")
    header = f"# {task}\n# {check}\n\n{_NUMPY}".replace("\xa0", " ")
    return "\n\n\n".join([header, *map(stub, names)]) + "\n"


def write_template(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with speaking("en"):
        for topic, exercises in catalog.topics().items():
            text = stub_file(exercise.id for exercise in exercises)
            (folder / f"{topic}.py").write_text(text, encoding="utf-8", newline="\n")


def messages() -> list[str]:
    """Each exercise's title and docstring prose: texts to translate that no `_()` call shows."""
    texts = []
    for exercise in catalog.exercises().values():
        paragraphs = _paragraphs(reference_function(exercise.id))
        texts += [exercise.title, *filter(None, map(_message, paragraphs))]
    return list(dict.fromkeys(texts))


def _paragraphs(function: FunctionType) -> list[str]:
    return (inspect.getdoc(function) or "").split("\n\n")


def _message(paragraph: str) -> str | None:
    """Prose, on one line. Equations and examples are indented, and the same in every language."""
    return None if paragraph.startswith((" ", ">>>")) else " ".join(paragraph.split())


def _translated(paragraph: str) -> str:
    message = _message(paragraph)
    if not message or _(message) == message:
        return paragraph
    # No-break spaces guide the wrapping, but editors flag them in source code.
    return textwrap.fill(_(message), _TEXT_WIDTH, break_on_hyphens=False).replace("\xa0", " ")


def _documented(function: FunctionType, body: str) -> str:
    text = "\n\n".join(map(_translated, _paragraphs(function)))
    escaped = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return _definition(function, f'"""{escaped}\n"""\n{body}')


def _definition(function: FunctionType, body: str) -> str:
    """A `def` without annotations, which beginners need neither read nor import."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    signature = re.sub(r"(?<=\de-)0", "", str(bare))  # 1e-8, where repr writes 1e-08
    return f"def {function.__name__}{signature}:\n{textwrap.indent(body, _INDENT)}"


def _self_contained_body(function: FunctionType, seen: set[str]) -> str:
    """The body as written, after the imports, constants and helpers that it uses."""
    source, statements = _module(function.__module__)
    node = statements[function.__name__]
    assert isinstance(node, ast.FunctionDef)
    code = node.body[1:] if function.__doc__ else node.body
    start = node.body[0].end_lineno if function.__doc__ else code[0].lineno - 1
    body = textwrap.dedent("\n".join(source.split("\n")[start : node.end_lineno])).strip("\n")
    local = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
    return "\n\n".join([*_dependencies(function, code, seen | local), body])


def _dependencies(function: FunctionType, code: list[ast.stmt], seen: set[str]) -> Iterator[str]:
    source, statements = _module(function.__module__)
    used = (node.id for part in code for node in ast.walk(part) if isinstance(node, ast.Name))
    for name in used:
        if name in seen or name not in statements:
            continue
        seen.add(name)
        value, statement = function.__globals__[name], statements[name]
        if isinstance(value, FunctionType) and value.__module__.startswith("reference."):
            yield _definition(value, _self_contained_body(value, seen={name}))
        elif (text := ast.get_source_segment(source, statement)) and text != _NUMPY:
            yield from _dependencies(function, [statement], seen)
            yield text


@cache
def _module(name: str) -> tuple[str, dict[str, ast.stmt]]:
    """A module's source, and the top-level statement that binds each of its names."""
    source = inspect.getsource(import_module(name))
    tree = ast.parse(source)
    return source, {bound: statement for statement in tree.body for bound in _bound(statement)}


def _bound(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]
