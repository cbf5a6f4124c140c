"""Tells the scratch work in a script from the statements that an answer may need."""

import ast
import builtins
from collections.abc import Collection
from typing import NamedTuple

from grader.handin.names import FunctionDef, names_of
from grader.handin.script import Script
from grader.handin.statements import Statement
from grader.worker import notebook

_INTERACTIVE = {"input", "get_ipython"}
_DISRUPTIVE = {"exit", "quit", "sleep", ".exit", "._exit", ".sleep", ".seterr"}
_OUTSIDE = {
    *("urlopen", "urlretrieve", "check_output", "getoutput", "popen", "Popen"),
    *("listdir", "getpass", "getlogin", "argv"),
}
"""What asks the network, another program or the student's own computer."""
_ALWAYS_BOUND = {*vars(builtins), *notebook.BUILTINS, "__file__", "np"}


class Scratch(NamedTuple):
    certain: set[Statement]
    """Never run: it calls a graded function, waits, exits, or shares a loop with one that does."""
    likely: set[Statement]
    """Run only as a last resort: it is broken, or rests on torch, a lost file or the above."""


def find_scratch(script: Script, graded: Collection[str], lost_reads: set[Statement]) -> Scratch:
    scratch = Scratch(set(), set())
    foreign = {s for s in script.statements if s.alias and script.is_foreign(s)}
    names_of_foreign = {name for statement in foreign for name in statement.names.binds}
    suspect = set(filter(script.comes_from_outside, names_of_foreign))
    failing = {s for s in script.statements if _cannot_succeed(s, lost_reads)}
    suspect.update(*(statement.defines for statement in failing))
    suspect = script.functions_using(suspect) | (script.unbound - _ALWAYS_BOUND)
    forbidden, disruptive = _never_called(script, graded)

    logs = script.changed_by(graded)  # A skipped call would have filled them.
    spoilt: set[str] = set()
    for statement in script.statements:
        names, conditional = statement.names, statement.context.conditional
        if statement.defines:
            spoilt -= names.binds
            if statement in foreign and not conditional:
                scratch.likely.add(statement)
        elif (names.calls and names.reads & forbidden) or names.called & disruptive:
            scratch.certain.add(statement)
            spoilt |= names.binds | logs
        elif (
            statement.node is None
            or statement in failing
            or names.reads & spoilt
            or names.reads & suspect
        ):
            scratch.likely.add(statement)
            spoilt |= names.binds
        else:
            spoilt -= names.binds
    loops = {statement.context.loop for statement in scratch.certain} - {None}
    scratch.certain.update(s for s in script.statements if s.context.loop in loops)
    return scratch


def _cannot_succeed(statement: Statement, lost_reads: set[Statement]) -> bool:
    """Whether it needs, with no `if` or `try` to fall back on, what a worker does not have."""
    names, node = statement.names, statement.node
    asks_outside = _OUTSIDE & names.attributes or _OUTSIDE & names.called
    if node is None or not (asks_outside or statement in lost_reads):
        return False
    guards = ast.If | ast.IfExp | ast.Try | ast.ClassDef
    return not (statement.context.conditional or any(isinstance(n, guards) for n in ast.walk(node)))


def _never_called(script: Script, graded: Collection[str]) -> tuple[set[str], set[str]]:
    """The names that lead to a graded function or a prompt; and the calls that disrupt a run."""
    forbidden = script.functions_using({*graded, *_INTERACTIVE})
    # Making an object does not run all of its methods.
    classes = [s.node for s in script.statements if isinstance(s.node, ast.ClassDef)]
    methods = {
        (node.name, method.name)
        for node in classes
        for method in node.body
        if node.name in forbidden
        and isinstance(method, FunctionDef)
        and names_of([method]).reads_later & forbidden - {node.name}
    }
    harmless = {node.name for node in classes if (node.name, "__init__") not in methods}
    return forbidden - harmless, _DISRUPTIVE | {f".{method}" for _, method in methods}
