"""Writes the kept statements of a block back as the student's own text, on their own lines."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from grader.handin.names import Import, with_aliases
from grader.handin.statements import Block, Statement, assigned_pairs, is_main_guard
from grader.worker.messages import Fragment

_Edit = tuple[ast.stmt | ast.expr, str]


def render(block: Block, kept: Sequence[Statement], idle: Iterable[ast.expr]) -> Fragment:
    """The expressions in `idle` become None."""
    if block.node is None:
        return Fragment(block.file, block.line, block.text)
    first, column = _start(block.node, block.lines)
    lines = block.lines[first - 1 : block.node.end_lineno]
    lines[-1] = lines[-1][: block.node.end_col_offset]
    edits = [*_edits(block.node, block.lines, kept), *((value, "None") for value in idle)]
    edits.sort(key=lambda edit: _start(edit[0], block.lines))
    for node, text in reversed(edits):
        line, start = _start(node, block.lines)
        top, bottom = line - first, (node.end_lineno or line) - first
        # Backslashes keep the line count, and whatever follows on the last line stays valid.
        new = text.encode() + b" \\\n" * (bottom - top) + b" " * (bottom > top)
        whole = lines[top][:start] + new + lines[bottom][node.end_col_offset :]
        lines[top : bottom + 1] = whole.split(b"\n")
    return Fragment(block.file, block.line + first - 1, b"\n".join(lines)[column:].decode())


def _start(node: ast.stmt | ast.expr, lines: list[bytes]) -> tuple[int, int]:
    line = node.lineno
    if decorators := getattr(node, "decorator_list", None):
        line = decorators[0].lineno
        while line > 1 and not lines[line - 1].lstrip().startswith(b"@"):
            line -= 1
    return line, node.col_offset


def _edits(top: ast.stmt, lines: list[bytes], kept: Sequence[Statement]) -> Iterator[_Edit]:
    leaves = {statement.node for statement in kept}
    bound = {(statement.node, name) for statement in kept for name in statement.names.binds}
    aliases = {statement.alias for statement in kept}
    parents = {parent for statement in kept for parent in statement.context.parents}
    idle = {node for statement in kept for node in statement.names.idle_imports}
    yield from ((node, "pass") for node in idle)
    pending: list[ast.AST] = [top]
    while pending:
        node = pending.pop()
        if node in parents or isinstance(node, ast.ExceptHandler | ast.match_case):
            pending += ast.iter_child_nodes(node)
            if isinstance(node, ast.If) and is_main_guard(node):
                yield node.test, "True"
        elif isinstance(node, ast.stmt) and node not in leaves:
            is_elif = lines[node.lineno - 1].startswith(b"elif", node.col_offset)
            yield node, "else: pass" if is_elif and isinstance(node, ast.If) else "pass"
        elif isinstance(node, Import) and not aliases.issuperset(node.names):
            names = [alias for alias in node.names if alias in aliases]
            yield node, ast.unparse(with_aliases(node, names))
        else:
            for target, value in assigned_pairs(node):
                if (node, target.id) not in bound:
                    yield from [(target, "_unused"), (value, "None")]
