"""Stubs and notebook solutions, for our exercises and for a course's own."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType

from grader.author import own
from grader.author.source import CODE_STUB as CODE_STUB
from grader.author.source import NUMPY, Source
from grader.content import catalog
from grader.errors import UserError
from grader.i18n import _, current_language, speaking

_TEXT_WIDTH = 92


@cache
def reference_function(name: str) -> FunctionType:
    """The function of that name in any module of `reference/`, re-exported or not."""
    for found in pkgutil.iter_modules(catalog.our_package("reference").__path__, "reference."):
        function = getattr(import_module(found.name), name, None)
        if isinstance(function, FunctionType) and function.__module__ == found.name:
            return function
    raise UserError(f"The exercise {name!r} has no solution: define {name}() in reference/.")


def source_of(name: str) -> Source:
    """The module that holds the solution."""
    if name in catalog.own():
        return own.sources.authored(name).source
    return _reference_source(reference_function(name).__module__)


@cache
def _reference_source(module: str) -> Source:
    """With what it takes from the other modules of `reference/` written out."""
    text = inspect.getsource(import_module(module))
    for found in re.finditer(r"^from (?:reference)?\.(\w+) import ([\w, ]+)$", text, re.MULTILINE):
        other = _reference_source(f"reference.{found[1]}")
        statements = (s for name in found[2].split(",") for s in other.statements(name.strip()))
        text = text.replace(found[0], "\n".join(map(other.written, statements)))
    return Source(text, vars(import_module(module)))


def stub(name: str) -> str:
    if name in catalog.own():
        return catalog.own()[name].stub
    return _ours(name, False, current_language())


def solution(name: str) -> str:
    """The stub with a body that needs nothing but `import numpy as np`."""
    if name in catalog.own():
        return source_of(name).stub(name, catalog.own()[name].imports, solved=True)
    return _ours(name, True, current_language())


@cache
def _ours(name: str, solved: bool, _language: str) -> str:
    return source_of(name).stub(name, solved=solved, translate=_translated)


def stub_file(names: Iterable[str]) -> str:
    task = _("Replace each `raise NotImplementedError` with your code; keep names and arguments.")
    check = _("Then save, and run `nox -s check` to see your points and what to fix next.")
    header = f"# {task}\n# {check}\n\n{NUMPY}".replace("\xa0", " ")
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
    for name in catalog.exercises().keys() - catalog.own().keys():
        paragraphs = (inspect.getdoc(reference_function(name)) or "").split("\n\n")
        texts += [catalog.exercise(name).title, *filter(None, map(_message, paragraphs))]
    return sorted(set(texts))


def _message(paragraph: str) -> str | None:
    """Prose, on one line. Equations and examples are indented, and the same in every language."""
    return None if paragraph.startswith((" ", ">>>")) else " ".join(paragraph.split())


def _translated(docstring: str) -> str:
    paragraphs = docstring.split("\n\n")
    for n, message in enumerate(map(_message, paragraphs)):
        if message and _(message) != message:
            # No-break spaces guide the wrapping, but editors flag them in source code.
            wrapped = textwrap.fill(_(message), _TEXT_WIDTH, break_on_hyphens=False)
            paragraphs[n] = wrapped.replace("\xa0", " ")
    return "\n\n".join(paragraphs)
