"""Decides which statements give a name its value."""

import ast
import builtins
from bisect import bisect_left
from collections.abc import Collection
from functools import cache, partial
from itertools import takewhile
from operator import attrgetter

from grader.handin.lifting import lifted
from grader.handin.scratch import find_scratch
from grader.handin.script import Script
from grader.handin.statements import Statement

_position = attrgetter("position")


class Sources:
    """Python's own rules, as if the scratch work were absent and the cells were in order."""

    def __init__(self, script: Script, graded: Collection[str], lost_reads: set[Statement]) -> None:
        self._script = script
        self._graded = graded
        self.scratch = find_scratch(script, graded, lost_reads)
        self._history = cache(self._find_history)
        self._lifted = cache(partial(lifted, script, graded=graded))

    def of_answer(self, name: str) -> list[Statement]:
        """What must run for `name` to be imported, or graded."""
        answer = self._script.answer(name) if name in self._graded else None
        if answer and not answer.defines:
            return [answer]
        is_function = name in self._graded or name in self._script.definitions
        return _last_value(self._history(name, is_function, False), name)

    def at_call(self, name: str, function: Statement) -> list[Statement]:
        """What must run for `function` to read `name` once the whole file has run."""
        history = [s for s in self._seen_by(function, name) if self._matters(s, name, function)]
        found = _last_value(history, name)
        if found and found[0].position > function.position and _may_fail(found[0]):
            # If it does, the value that was written above the function stays, as in a notebook.
            above = [s for s in history if s.position < function.position and _replaces(s, name)]
            return [*filter(_is_written_out, above[-1:]), *found]
        return found

    def before(self, name: str, user: Statement) -> list[Statement]:
        """What must run before `user` can read `name`."""
        history = self._seen_by(user, name)
        place = bisect_left(history, user.position, key=_position)
        first = next((statement for statement in history if name in statement.names.binds), None)
        comes_later = first.position >= user.position if first else not place
        if comes_later and not hasattr(builtins, name):
            # The cells are out of order: what comes later will be run first.
            is_changer = history[place : place + 1] == [user]
            later = [s for s in self.at_call(name, user) if s is not user]
            return [s for s in later if name in s.names.binds or not is_changer]

        found = []
        for earlier in (history[index] for index in reversed(range(place))):
            if self._matters(earlier, name, user):
                found.append(earlier)
                if name in earlier.names.reads and earlier.context.loop is user.context.loop:
                    return found  # It brings in the rest.
                if _replaces(earlier, name) or name in earlier.names.reads:
                    break
        if loop := user.context.loop:  # The rest of the loop comes before its next turn.
            rest = (history[index] for index in range(place, len(history)))
            found += takewhile(lambda statement: statement.context.loop is loop, rest)
        return found

    def _seen_by(self, user: Statement, name: str) -> list[Statement]:
        # A function may be passed on rather than called, as in `map(name, ...)`.
        above = _above(self._script.bindings.get(name, []), user)
        is_function = above is not None and name in above.defines and not above.alias
        return self._history(name, is_function or name in user.names.called, user.context.main_only)

    def _matters(self, statement: Statement, name: str, user: Statement) -> bool:
        """Whether it builds the value that `user` reads, or merely reuses the name."""
        loop, is_below = statement.context.loop, statement.position > user.position
        if name not in statement.names.binds:
            # Where the function writes, what other work has written is of no use to it.
            if user.names.methods_later & {(name, "append"), (name, "extend")}:
                return not (loop or is_below)
            return not (loop and is_below and name in user.names.changes_later)
        if loop is None or loop is user.context.loop:
            return True
        if is_below and name in user.names.changes_later:
            return False
        start = _above(self._script.bindings_outside_loops[name], statement)
        if start and name not in statement.names.reads:
            return False
        return not is_below or (start is not None and start.position > user.position)

    def _find_history(self, name: str, as_function: bool, in_main: bool) -> list[Statement]:
        """The statements that bind or change `name` and are not scratch work, in order."""
        script, (certain, likely) = self._script, self.scratch
        skipped = script.passed_over(name, name in self._graded)
        usable = [s for s in script.bindings.get(name, []) if not (s in certain or s in skipped)]
        if self._is_protected(name, as_function):
            # `except ImportError: numba = None` is no scratch work.
            usable = [s for s in usable if name in s.defines or _is_fallback(s)]
        sure = [s for s in usable if s not in likely]
        outside = [s for s in sure if in_main or not s.context.main_only or s.defines]
        is_graded = name in self._graded and as_function
        bindings = usable if is_graded else outside or sure or usable

        changers = {s for s in script.changers(name) - certain if name not in s.names.binds}
        if not bindings and all(name in s.names.reads for s in changers):  # No `setup()` binds it.
            bindings = self._lifted(name)
        if not likely.issuperset(bindings):
            changers -= likely
        if len(outside) < len(sure) and outside:
            changers = {s for s in changers if not s.context.main_only}
        return sorted([*bindings, *changers], key=_position)

    def _is_protected(self, name: str, as_function: bool) -> bool:
        """Whether a later `name = value` is scratch work that reuses the name of a function."""
        definitions = self._script.definitions.get(name, [])
        is_module = any(isinstance(statement.node, ast.Import) for statement in definitions)
        return is_module or (as_function and (bool(definitions) or hasattr(builtins, name)))


def _last_value(history: list[Statement], name: str) -> list[Statement]:
    last = max((i for i, s in enumerate(history) if _replaces(s, name)), default=0)
    first = next((i for i, s in enumerate(history) if name in s.names.binds), 0)
    return history[: min(first, last)] + history[last:]  # Changes can be out of order too.


def _above(statements: list[Statement], statement: Statement) -> Statement | None:
    place = bisect_left(statements, statement.position, key=_position)
    return statements[place - 1] if place else None


def _may_fail(statement: Statement) -> bool:
    value = getattr(statement.node, "value", None)
    return value is not None and not isinstance(value, ast.Constant)


def _is_written_out(statement: Statement) -> bool:
    """Whether it assigns a value that rests on nothing. `None` is only a placeholder."""
    match statement.node:
        case ast.Assign(value=ast.Constant(None)) | ast.AnnAssign(value=ast.Constant(None)):
            return False
    is_assignment = isinstance(statement.node, ast.Assign | ast.AnnAssign)
    return is_assignment and not (statement.names.calls or statement.names.reads)


def _is_fallback(statement: Statement) -> bool:
    return any(required.alias for group in statement.requires for required in group)


def _replaces(statement: Statement, name: str) -> bool:
    """Whether earlier statements no longer matter to `name`."""
    alias = statement.alias
    adds_submodule = alias is not None and "." in alias.name and not alias.asname
    return name in statement.names.binds and not (statement.context.conditional or adds_submodule)
