"""Cuts code into top-level statements, and says which names each one binds and reads."""

import ast
import re
import symtable
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from grader.handin.recovery import split_statements
from grader.worker.broken import defined_in_broken, names_in_broken
from grader.worker.imports import is_allowed
from grader.worker.messages import Fragment

_FILENAME = "<hand-in>"
_PARSING = threading.Lock()  # Python 3.11 shares one recursion counter between parsing threads.
_INVALID = (SyntaxError, ValueError, RecursionError, MemoryError)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_VALUES = (ast.Constant, ast.List, ast.ListComp, ast.Dict, ast.Tuple, ast.BinOp, ast.UnaryOp)
warnings.filterwarnings("ignore", module=_FILENAME)


@dataclass(frozen=True, eq=False)
class Statement:
    fragment: Fragment
    node: ast.stmt | None
    """None if it is not valid Python."""

    @cached_property
    def words(self) -> set[str]:
        """Every word of its text: a quick first test for the properties below."""
        return set(re.findall(r"\w+", unicodedata.normalize("NFKC", self.fragment.source)))

    @cached_property
    def _symbols(self) -> list[symtable.Symbol] | None:
        """The global ones, at any depth."""
        with suppress(*_INVALID):
            with _PARSING:
                tables = [symtable.symtable(self.fragment.source, _FILENAME, "exec")]
            for table in tables:
                tables += table.get_children()
            return [each for table in tables for each in table.get_symbols() if each.is_global()]
        return None

    @cached_property
    def reads(self) -> set[str]:
        return {each.get_name() for each in self._symbols or () if each.is_referenced()}

    @cached_property
    def binds(self) -> set[str]:
        """The names that it may bind, or whose items or attributes it may set."""
        if self._symbols is None or self.node is None:
            return set(names_in_broken(self.fragment.source))
        names = {s.get_name() for s in self._symbols if s.is_assigned() or s.is_imported()}
        for node in () if isinstance(self.node, _DEFINITIONS) else ast.walk(self.node):
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                names.update(name.id for name in ast.walk(node.value) if isinstance(name, ast.Name))
        return names

    @cached_property
    def defined(self) -> list[str]:
        """The function or class that it is the definition of."""
        if self.node is None:
            return defined_in_broken(self.fragment.source)
        return [self.node.name] if isinstance(self.node, _DEFINITIONS) else []

    def guarded_imports(self) -> Iterator["Statement"]:
        """The allowed ones of a `try` or a `with`, which one that we refuse would cut short."""
        if isinstance(self.node, ast.Try | ast.With):
            for node in (node for node in self.node.body if isinstance(node, _IMPORTS)):
                line = self.fragment.line + node.lineno - self.node.lineno
                for alias in node.names:
                    if is_allowed(getattr(node, "module", None) or alias.name):
                        (single := copy(node)).names = [alias]
                        source = ast.unparse(single)
                        yield Statement(Fragment(self.fragment.file, line, source, True), single)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORTS)

    @property
    def is_star(self) -> bool:
        return isinstance(self.node, ast.ImportFrom) and self.node.names[0].name == "*"

    @property
    def is_assignment(self) -> bool:
        return isinstance(self.node, ast.Assign | ast.AnnAssign)

    @property
    def is_literal(self) -> bool:
        """Whether it assigns a number, a string or the like."""
        return self.is_assignment and isinstance(getattr(self.node, "value", None), ast.Constant)

    @property
    def is_value(self) -> bool:
        """Whether it gives one name what can be no function, such as a list or a product."""
        value = getattr(self.node, "value", None)
        return self.is_assignment and isinstance(value, _VALUES) and len(self.binds) == 1

    @property
    def is_stub(self) -> bool:
        return isinstance(self.node, _DEFINITIONS) and _is_empty(self.node)


def parse(source: str) -> list[ast.stmt] | None:
    try:
        with _PARSING:
            body = ast.parse(source, _FILENAME).body
    except _INVALID:
        return None
    return None if any(isinstance(node, ast.Return) for node in body) else body


def statements_in(cell: Fragment) -> Iterator[Statement]:
    """A syntax error spoils only the statement that holds it."""
    pieces = [(1, cell.source, parse(cell.source))]
    if pieces[0][2] is None:
        pieces = [(line, text, parse(text)) for line, text in split_statements(cell.source)]
    for number, text, body in pieces:
        first = cell.line + number - 1
        if body is None:
            yield Statement(Fragment(cell.file, first, text, plain=True), None)
        lines = text.encode().split(b"\n")  # A node's columns count bytes.
        for node in body or []:
            start = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            own = lines[start - 1 : node.end_lineno]
            own[-1] = own[-1][: node.end_col_offset]
            own[0] = own[0][node.col_offset :]
            fragment = Fragment(cell.file, first + start - 1, b"\n".join(own).decode())
            yield Statement(replace(fragment, plain=_is_plain(node)), node)


def _is_plain(node: ast.stmt) -> bool:
    if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return isinstance(node, _DEFINITIONS + _IMPORTS)
    parts: list[ast.AST] = [node]
    for part in parts:
        parts += () if isinstance(part, ast.Lambda) else ast.iter_child_nodes(part)
    return not any(isinstance(part, ast.Call) for part in parts)


def _is_empty(node: ast.AST | None) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_empty, body))
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
    return False
