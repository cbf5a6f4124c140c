"""The names that `from x import *` and `%run x.py` give."""

import ast
import math
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy

from grader.handin.ipython import RUN_MARK
from grader.handin.statements import Statement, statements_in
from grader.worker.messages import Fragment

_LIBRARIES: dict[str | None, list[str]] = {"numpy": numpy.__all__, "math": dir(math)}


def expand_stars(
    statements: list[Statement], own_names: Callable[[Statement], Collection[str] | None]
) -> list[Statement]:
    """Make each star bind its names, or none if they are unknown, and add what `%run` adds.

    `own_names` gives those of the student's file that an import reads.
    """
    stars = [(s, s.node) for s in statements if isinstance(s.node, ast.ImportFrom) and s.is_star]
    if not stars:
        return statements
    used = {name for s in statements for name in s.names.reads | s.names.reads_later}
    private = {name for name in used if name.startswith("_")}
    added: list[Statement] = []
    for star, node in stars:
        own = own_names(star)
        offered = _LIBRARIES.get(node.module, []) if own is None else own
        star.names.binds = {name for name in offered if not name.startswith("_")}
        if star.block.lines[node.lineno - 1].endswith(RUN_MARK.encode()):
            found = sorted(private.intersection(offered))
            private.difference_update(found)
            text = "; ".join(f"from {node.module} import {name}" for name in found)
            line = Fragment(star.block.file, star.block.line + node.lineno - 1, text)
            added += (replace(each, position=star.position) for each in statements_in(line))
    return sorted(statements + added, key=lambda statement: statement.position)
