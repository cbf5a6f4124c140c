"""A document as a list of simple statements, each of which can be kept or left out."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from grader.handin.documents import Document
from grader.handin.errors import Unreadable
from grader.handin.inlining import inlined
from grader.handin.names import Import, Names, names_of, with_aliases
from grader.handin.parsing import parse
from grader.handin.recovery import split_statements
from grader.i18n import _
from grader.worker.loader import names_in_broken
from grader.worker.messages import Fragment

MAX_STATEMENTS = 5000


@dataclass(frozen=True, eq=False)
class Block:
    """A top-level statement, with the text that its positions refer to."""

    file: str
    line: int
    lines: list[bytes]
    node: ast.stmt | None
    """None if it is not valid Python."""

    @property
    def text(self) -> str:
        return b"\n".join(self.lines).decode()


@dataclass(frozen=True)
class Context:
    """The compound statements around a statement."""

    parents: tuple[ast.stmt, ...] = ()
    headers: tuple[Names, ...] = ()
    """Of their conditions and iterables, loop variables and `as` names."""
    conditional: bool = False
    main_only: bool = False
    loop: ast.stmt | None = None
    """The outermost one."""


@dataclass(eq=False)
class Statement:
    """A definition, a simple statement, or one name of an import or of `a, b = 1, 2`."""

    block: Block
    node: ast.stmt | None
    names: Names
    context: Context = Context()
    alias: ast.alias | None = None
    position: int = 0
    defines: set[str] = field(default_factory=set)
    """The names that it binds to a function, a class or an import, rather than to a value."""
    requires: list[list["Statement"]] = field(default_factory=list)
    """Groups that decide whether it runs: the `break`s of its loop, the body of its `try`."""

    @property
    def is_star(self) -> bool:
        return self.alias is not None and self.alias.name == "*"


def statements_of(document: Document) -> list[Statement]:
    statements: list[Statement] = []
    for cell in document.cells:
        for statement in statements_in(cell):
            statements.append(statement)
            if len(statements) > MAX_STATEMENTS:
                message = _("{name} has more than {limit} statements outside functions. Trim it.")
                raise Unreadable(message.format(name=document.name, limit=MAX_STATEMENTS))
    for position, statement in enumerate(statements):
        statement.position = position
    return statements


def statements_in(cell: Fragment) -> Iterator[Statement]:
    for block in _blocks(cell):
        yield from _cut(block)


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Compare(left, [ast.Eq()], [right]), orelse=[]):
            sides = {getattr(side, "id", getattr(side, "value", None)) for side in (left, right)}
            return sides == {"__name__", "__main__"}
    return False


def _blocks(cell: Fragment) -> Iterator[Block]:
    pieces = [(1, cell.source, parse(cell.source))]
    if pieces[0][2] is None:
        pieces = [(line, text, parse(text)) for line, text in split_statements(cell.source)]
    for number, text, body in pieces:
        line = cell.line + number - 1
        lines = text.encode().split(b"\n")
        if body is None:
            yield Block(cell.file, line, lines, None)
        for node in body or []:
            if (code := inlined(node)) is None:
                yield Block(cell.file, line, lines, node)
                continue
            code, start = code.encode(errors="replace").decode(), line + node.lineno - 1
            # A string of several lines has line numbers of its own.
            place = (f"{cell.file}:{start}", 1) if "\n" in code else (cell.file, start)
            yield from _blocks(Fragment(*place, code))


def _cut(block: Block) -> list[Statement]:
    if block.node:
        try:
            return list(map(_add_headers, _leaves(block, [block.node], Context())))
        except RecursionError:
            return []  # Python cannot compile what is nested this deep either.
    return [Statement(block, None, Names(binds=set(names_in_broken(block.text))))]


def _leaves(block: Block, body: list[ast.stmt], context: Context) -> list[Statement]:
    found = []
    for node in body:
        if isinstance(node, Import):
            for alias in node.names:
                single = with_aliases(node, [alias])
                found.append(Statement(block, node, names_of([single]), context, alias))
        elif (inner := _compound(block, node, context)) is not None:
            found += inner
        else:
            found += [Statement(block, node, names, context) for names in _parts(node)]
    return found


def assigned_pairs(node: ast.AST) -> list[tuple[ast.Name, ast.expr]]:
    """Of `a, b = 1, 2`."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            names = [target for target in targets if isinstance(target, ast.Name)]
            if len(names) == len(values) and not any(isinstance(v, ast.Starred) for v in values):
                return list(zip(names, values, strict=True))
    return []


def _parts(node: ast.stmt) -> list[Names]:
    """In `a, b = 1, load()`, each name can be kept without the other."""
    whole = names_of([node])
    parts = [names_of(pair) for pair in assigned_pairs(node)]
    if not parts or whole.binds & whole.reads:
        return [whole]
    return sorted(parts, key=lambda names: not names.calls)  # A call sees the earlier values.


def _add_headers(statement: Statement) -> Statement:
    """A statement needs whatever the conditions and loops around it need."""
    names = statement.names
    for header in reversed(statement.context.headers):
        names.reads = (names.reads - header.binds) | header.reads | header.reads_later
        names.calls |= header.calls
        names.add_mentions(header)
    return statement


def _compound(block: Block, node: ast.stmt, outer: Context) -> list[Statement] | None:
    def inside(*header: ast.AST | None, conditional: bool = True) -> Context:
        return replace(
            outer,
            parents=(*outer.parents, node),
            headers=(*outer.headers, names_of(filter(None, header))),
            conditional=outer.conditional or conditional,
        )

    match node:
        case ast.If() if is_main_guard(node):
            return _leaves(block, node.body, replace(inside(conditional=False), main_only=True))
        case ast.If(ast.Constant(value)):
            return _leaves(block, node.body if value else node.orelse, inside(conditional=False))
        case ast.If():
            return _leaves(block, node.body + node.orelse, inside(node.test))
        case ast.With():
            return _leaves(block, node.body, inside(*node.items, conditional=False))
        case ast.Match():
            header = [part for case in node.cases for part in (case.pattern, case.guard)]
            body = [statement for case in node.cases for statement in case.body]
            return _leaves(block, body, inside(node.subject, *header))
        case ast.For() | ast.While():
            parts = [node.target, node.iter] if isinstance(node, ast.For) else [node.test]
            context = replace(inside(*parts), loop=outer.loop or node)
            found = _leaves(block, node.body + node.orelse, context)
            jumps = [s for s in found if isinstance(s.node, ast.Break | ast.Continue)]
            if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and not jumps:
                return []  # It never ends.
            for statement in found:
                statement.requires.append(jumps)
            return found
        case ast.Try():
            context = inside(*(handler.type for handler in node.handlers))
            context.headers[-1].binds.update(filter(None, (h.name for h in node.handlers)))
            tried = _leaves(block, node.body, context)
            handling = [statement for handler in node.handlers for statement in handler.body]
            after = _leaves(block, handling + node.orelse, context)
            imports = [statement for statement in tried if statement.alias]
            for statement in after:
                statement.requires.append(tried)
            for statement in tried:
                match statement.node:
                    case ast.Assign(value=ast.Constant(bool() | str())):  # `HAS_NUMBA = True`
                        statement.requires.append(imports)
            return tried + after + _leaves(block, node.finalbody, context)
    return None
