"""Tells the student what we did with their file: which definition counted, and what was skipped."""

import re
from collections.abc import Iterator
from dataclasses import replace

from grader.handin.statements import Statement
from grader.i18n import _
from grader.judge.readings import Tried
from grader.result import Excerpt, ExerciseResult

_MOST_SKIPPED = 3


def with_remarks(tried: Tried, is_history: bool) -> ExerciseResult:
    result = tried.result
    statements = dict.fromkeys([*tried.script.definitions(result.id), *_giver(tried)])
    fragments = (each.fragment for each in statements if each.fragment.file)
    code = [Excerpt(each.file, each.line, each.source) for each in fragments]
    if result.status == "passed":
        return replace(result, code=code)
    faults = (Excerpt(each.file, each.line, each.source) for each in tried.failures if each.file)
    result = replace(result, code=code, fault=next(faults, None))
    remarks = [*_skipped(tried, result.fault), *_other_half(tried)]
    return inserted(result, remarks if is_history else [*remarks, *other_definitions(tried)])


def inserted(result: ExerciseResult, remarks: list[str]) -> ExerciseResult:
    """Before the message's last line, which says where to read more."""
    *lines, last = result.message.split("\n")
    return replace(
        result, message="\n".join([*lines, *remarks, last] if lines else [last, *remarks])
    )


def other_definitions(tried: Tried) -> Iterator[str]:
    name = tried.result.id
    definitions = tried.script.definitions_of(name)
    counted = next(iter(_giver(tried) or definitions[-1:]), None)
    others = [each for each in definitions if each is not counted and not each.is_stub]
    if counted and counted.defined and others:
        text = _("{name} is defined more than once. The one at {counted} counted, not {others}.")
        if counted.is_stub:
            text = _("The empty {name} at {counted} hides the one at {others}: delete it.")
        places = _("; ").join(map(_place, others[-_MOST_SKIPPED:]))
        yield text.format(name=name, counted=_place(counted), others=places)


def _giver(tried: Tried) -> list[Statement]:
    """The statement that gave the function, as the worker saw it."""
    given = tried.program.main[tried.reply.statement or 0 :][:1]
    known = tried.reply.statement is not None
    return [each for each in tried.script.statements if known and each.fragment in given]


def _skipped(tried: Tried, fault: Excerpt | None) -> list[str]:
    """Those that should have given a value to a name which the function reads."""
    if not tried.reply.skipped:
        return []
    reached, found = tried.script.reached(tried.result.id), []
    errors = {each: tried.reply.skipped.get(n) for n, each in enumerate(tried.program.main)}
    for statement in tried.script.statements:
        error = errors.get(statement.fragment)
        names = (
            ", ".join(sorted(tried.script.set_by(statement) & reached)) if error is not None else ""
        )
        if error and statement.is_star and "undefined_name" in tried.result.mistakes:
            names = "*"
        if names and not (statement.defined and _holds(statement, fault)):
            text = _(
                "The statement at {place}, which sets {names}, failed and was skipped: {error}"
            )
            if not error:
                text = _(
                    "The statement at {place}, which sets {names}, ran too long and was stopped."
                )
            elif _holds(statement, fault):
                text = _("That statement was skipped, so it did not set {names}.")
            found.append(text.format(place=_place(statement), names=names, error=error))
    return found[:_MOST_SKIPPED]


def _other_half(tried: Tried) -> Iterator[str]:
    """A function's lines that were left in the next cell, where its `return` is an error."""
    statements = tried.script.statements
    for definition in tried.script.definitions_of(tried.result.id)[-1:]:
        later = statements[statements.index(definition) + 1 :]
        cell = later[0].fragment.file if later else definition.fragment.file
        loose = (s for s in later if s.fragment.file == cell and not (s.node or s.defined))
        if cell != definition.fragment.file and any(
            re.search(r"\breturn\b", each.fragment.source) for each in loose
        ):
            text = _("The rest of {name} seems to be in {cell}. A function must be in one cell.")
            yield text.format(name=tried.result.id, cell=cell)


def _holds(statement: Statement, fault: Excerpt | None) -> bool:
    own = statement.fragment
    is_there = fault is not None and fault.file == own.file
    return bool(fault and is_there and 0 <= fault.line - own.line <= own.source.count("\n"))


def _place(statement: Statement) -> str:
    return _("{file}, line {line}").format(
        file=statement.fragment.file, line=statement.fragment.line
    )
