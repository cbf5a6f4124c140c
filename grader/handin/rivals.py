"""Chooses, for each function, the file that counts."""

import ast
import re
from dataclasses import dataclass
from typing import NamedTuple

from grader.handin.files import ARCHIVE_SUFFIX, CODE_SUFFIX
from grader.handin.functions import assigned_value, is_narrower, is_stub, signature, specialised
from grader.handin.library import Library
from grader.handin.names import FunctionDef
from grader.handin.parsing import parse
from grader.handin.script import Script
from grader.handin.slicing import Slice
from grader.handin.statements import Statement

_DRAFT = re.compile(
    r"(?<![a-z])(old|backup|bak|copy|draft|(?<!from.)scratch"
    r"|ancien(ne)?|copie|brouillon|sauvegarde)(?![a-z])",
    re.IGNORECASE,
)
_FINAL = re.compile(r"(?<![a-z])(final|fixed|corrected|corrig[eé]|d[eé]finiti)", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    script: Script
    """The file in which the function goes by its graded name."""
    origin: Script
    """The file that holds its code, once imports are followed."""
    statement: Statement
    name: str
    """Its name in `origin`."""

    @property
    def file(self) -> str:
        return self.origin.document.name

    @property
    def attempted(self) -> bool:
        return not is_stub(self.statement.node)

    @property
    def hides_attempt(self) -> bool:
        earlier = self.origin.definitions.get(self.name, [])
        return not self.attempted and any(not is_stub(s.node) and not s.alias for s in earlier)


class Choice(NamedTuple):
    answer: Answer | None
    beaten: list[Answer]
    """The attempts with other code."""


def choose(library: Library, name: str) -> Choice:
    found = (_answer(library, script, name) for script in library.scripts)
    answers = sorted(filter(None, found), key=_rank, reverse=True)
    # An import of a library's function, or of a missing file's, is no rival to written code.
    rivals = [a for a in answers if a.attempted and not a.statement.alias]
    if len(rivals) < 2:
        return Choice(next(iter(rivals or answers), None), [])
    slices = {answer: Slice(library, {name: answer.script}) for answer in rivals}
    foreign = {answer for answer in rivals if slices[answer].needs_foreign}
    rivals.sort(key=lambda answer: _rank(answer, answer in foreign), reverse=True)
    beaten, aliases = set(), set()
    for caller in rivals:
        used = slices[caller].statements - {caller.statement}
        for callee in (answer for answer in rivals if answer.statement in used):
            if isinstance(assigned_value(caller.statement, caller.name), ast.Name | ast.Attribute):
                aliases.add(caller.statement)
            elif _merely_uses(caller, callee) or (caller in foreign and callee not in foreign):
                beaten.add(caller.statement)
            else:
                beaten.add(callee.statement)  # It is the caller's helper.
    rivals = [answer for answer in rivals if answer.statement not in aliases] or rivals
    winner, *others = sorted(rivals, key=lambda answer: answer.statement in beaten)
    code = _code(library, winner)
    return Choice(winner, [answer for answer in others if _code(library, answer) != code])


def _merely_uses(caller: Answer, callee: Answer) -> bool:
    """As a plot, a test or a run with fixed settings does."""
    wider = signature(callee.statement, callee.name)
    fixes_arguments = specialised(caller.statement, caller.name) is not None
    return fixes_arguments or is_narrower(caller.statement, caller.name, wider)


def file_rank(script: Script) -> tuple[object, ...]:
    """The greatest wins. Dates are left out: copying a file changes them."""
    name = script.document.name
    nodes = (statement.node for statement in script.statements)
    written = {node.name for node in nodes if isinstance(node, FunctionDef) and not is_stub(node)}
    stem = re.sub(r"\d+", lambda number: number[0].zfill(20), CODE_SUFFIX.sub("", name).casefold())
    is_loose = not any(map(ARCHIVE_SUFFIX.search, name.split("/")))
    by_name = bool(_FINAL.search(name)), stem, name
    return is_loose, not _DRAFT.search(name), len(written), -name.count("/"), by_name


def _rank(answer: Answer, is_foreign: bool = False) -> tuple[object, ...]:
    # A file that imports the function shows which of several versions the student meant.
    is_imported = answer.script is not answer.origin
    rank = file_rank(answer.origin)
    own = signature(answer.statement, answer.name)
    takes_input = own is None or bool(own.posonlyargs or own.args or own.vararg)
    merits = takes_input, rank[:2], not is_foreign, is_imported
    return answer.attempted, merits, rank, file_rank(answer.script)


def _answer(library: Library, script: Script, name: str) -> Answer | None:
    origin, statement = script, script.answer(name)
    seen = set()
    while statement and statement.alias and statement not in seen:
        seen.add(statement)
        if isinstance(statement.node, ast.Import):
            return None  # `import adam` gives a module.
        source = library.source_of(origin.document, statement)
        if source is None:
            break
        name = name if statement.is_star else statement.alias.name
        origin, statement = source, source.answer(name)
    return Answer(script, origin, statement, name) if statement else None


def _code(library: Library, answer: Answer) -> set[str]:
    """What runs, whatever the layout, comments and docstrings."""
    program = Slice(library, {answer.name: answer.origin}).program()
    fragments = [
        fragment for part in (program.main, *program.modules.values()) for fragment in part
    ]
    return {_normal_form(fragment.source) for fragment in fragments}


def _normal_form(source: str) -> str:
    body = parse(source)
    if not body:
        return source
    for node in ast.walk(body[0]):
        if isinstance(node, FunctionDef | ast.ClassDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    try:
        return ast.dump(body[0])
    except (RecursionError, ValueError):
        return source
