"""Rescues the `log = []` that a function needs from a loop or a function that is never run.

A flag that only `input` sets is rescued too: the worker answers as if Enter had been pressed.
"""

import ast
import builtins
from collections.abc import Collection
from dataclasses import replace

from grader.handin.names import FunctionDef, names_of
from grader.handin.script import Script
from grader.handin.statements import Statement


def lifted(script: Script, name: str, graded: Collection[str]) -> list[Statement]:
    """The last assignment to `name` that can stand alone, as a top-level statement; or none."""
    places: list[tuple[Statement, ast.AST | None]] = [
        (s, s.node)
        for s in script.bindings.get(name, [])
        if s.context.loop or "input" in s.names.called
    ]
    for host in script.statements if script.changers(name) else []:
        if isinstance(host.node, FunctionDef) and host.node.name not in graded:
            is_global = name in host.names.changes_later and _declares(host.node, name)
            places += [(host, node) for node in ast.walk(host.node) if is_global]
    for host, node in reversed(places):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            names = names_of([node])
            if name in names.binds and all(_is_library(script, read) for read in names.reads):
                block = replace(host.block, node=node)
                return [Statement(block, node, names, position=host.position)]
    return []


def _declares(function: FunctionDef, name: str) -> bool:
    return name in names_of(function.body).declared_global


def _is_library(script: Script, name: str) -> bool:
    if bindings := script.bindings.get(name):
        return all(statement.alias for statement in bindings)
    return name == "input" or isinstance(getattr(builtins, name, None), type)
