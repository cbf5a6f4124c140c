"""One file's statements, indexed by the names that they bind and change."""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import chain

from grader.handin.classes import changing_methods
from grader.handin.documents import Document
from grader.handin.functions import assigned_value, defines_function, is_demo_of, is_stub
from grader.handin.names import root_name
from grader.handin.reach import reachable
from grader.handin.stars import expand_stars
from grader.handin.statements import Statement, statements_of

_CHANGING_METHODS = {
    *("append", "extend", "insert", "add", "update", "setdefault", "register"),
    *("pop", "remove", "discard", "clear", "sort", "reverse", "fill"),
    *("read", "read_file", "read_string", "read_dict"),  # Of a ConfigParser.
    *("add_argument", "set_defaults"),  # Of an ArgumentParser.
}


class Script:
    def __init__(
        self,
        document: Document,
        source_of: Callable[[Statement], "Script | None"],
        is_foreign: Callable[[Statement], bool],
    ) -> None:
        """`source_of` gives the other file of the student's that an import reads, if any."""
        self._source_of = source_of
        self.is_foreign = is_foreign
        self.document = document
        self.statements = expand_stars(statements_of(document), self._names_in_source)
        self.bindings: dict[str, list[Statement]] = defaultdict(list)
        self.bindings_outside_loops: dict[str, list[Statement]] = defaultdict(list)
        self.definitions: dict[str, list[Statement]] = defaultdict(list)
        """The bindings that give a function, a class or an import."""
        self.opaque = [s for s in self.statements if _is_opaque(s)]
        """The statements that may bind any name."""
        self._users: dict[str, list[Statement]] = defaultdict(list)
        self._changers: dict[str, list[Statement]] = defaultdict(list)
        self._changers_later: dict[str, set[str]] = defaultdict(set)

        for statement in self.statements:
            names = statement.names
            for name in names.binds:
                self.bindings[name].append(statement)
                if not statement.context.loop:
                    self.bindings_outside_loops[name].append(statement)
            for name in names.reads | names.reads_later:
                self._users[name].append(statement)
        self._index_definitions()
        self._index_changes()
        unbound = self._users.keys() - self.bindings.keys() - self._changers_later.keys()
        self.unbound = set() if self.opaque else unbound

    def definition(self, name: str) -> Statement | None:
        """The last one, which counts."""
        return next(reversed(self.definitions.get(name, [])), None)

    def answer(self, name: str) -> Statement | None:
        """The definition; failing a real one, whatever the student's own code builds as `name`."""
        skipped = self.passed_over(name)
        last_first = reversed(self.definitions.get(name, []))
        definition = next((s for s in last_first if s not in skipped), None)
        if definition and not is_stub(definition.node):
            return definition
        for statement in reversed(self.bindings.get(name, [])):
            if statement is definition:
                break
            if self._may_build_function(statement, name):
                return statement
        return definition

    def passed_over(self, name: str, graded: bool = True) -> set[Statement]:
        """The definitions that only reuse, for scratch work, the name of an attempt above them."""
        skipped = set()
        attempt = None
        for statement in self.definitions.get(name, []):
            if attempt and (
                (statement.context.main_only and not attempt.context.main_only)
                or self._is_borrowed(statement, name)
                or (graded and is_demo_of(statement, name, attempt))
            ):
                skipped.add(statement)
            else:
                attempt = None if statement.alias or is_stub(statement.node) else statement
        return skipped

    def comes_from_outside(self, name: str) -> bool:
        """Whether nothing binds it but imports that answers may not use."""
        bindings = self.bindings.get(name, [])
        return bool(bindings) and all(s.alias and self.is_foreign(s) for s in bindings)

    def changed_by(self, functions: Iterable[str]) -> set[str]:
        """The names that a call to these functions may change, however indirectly."""

        def read_by(name: str) -> Iterable[str]:
            return chain(*(s.names.reads_later for s in self.definitions.get(name, ())))

        reached = reachable(functions, read_by)
        return {name for name, changers in self._changers_later.items() if changers & reached}

    def changers(self, name: str) -> set[Statement]:
        """Statements that change `name` in place, or call a function that changes or binds it."""
        functions = self.functions_using(self._changers_later.get(name, ()))
        callers = {
            s for f in functions for s in self._users[f] if s.names.calls and f in s.names.reads
        }
        return callers.union(self._changers.get(name, ()))

    def functions_using(self, names: Iterable[str]) -> set[str]:
        """These names, and the functions that use them, however indirectly."""
        return reachable(names, lambda name: chain(*(s.defines for s in self._users.get(name, ()))))

    def _names_in_source(self, statement: Statement) -> Collection[str] | None:
        source = self._source_of(statement)
        return source.bindings if source else None

    def _is_borrowed(self, statement: Statement, name: str) -> bool:
        """As in `from torch.optim import adam` or `adam = optax.adam`."""
        if statement.alias:
            return self.is_foreign(statement)
        value = assigned_value(statement, name)
        return value is not None and self.comes_from_outside(root_name(value))

    def _may_build_function(self, statement: Statement, name: str) -> bool:
        """As in `adam = Adam().step`, `adam = build("adam")` or `adam = STEPS["adam"]`."""
        value = assigned_value(statement, name)
        if value is None or statement.context.loop or name in statement.names.reads:
            return False
        root = next(reversed(self.bindings.get(root_name(value), [])), None)
        if root is None or root.alias:
            return root is not None and self._source_of(root) is not None
        used = filter(None, map(self.definition, root.names.reads))
        return bool(root.defines) or any(not statement.alias for statement in used)

    def _followed(self, statement: Statement, name: str) -> Statement | None:
        """The definition behind `from helpers import name`, if it is no mere value."""
        is_from = isinstance(statement.node, ast.ImportFrom)
        if not statement.alias or not is_from or not (source := self._source_of(statement)):
            return statement
        return source.definition(name if statement.is_star else statement.alias.name)

    def _defines(self, statement: Statement, name: str, known: dict[str, Statement | None]) -> bool:
        match assigned_value(statement, name):
            case ast.Attribute(ast.Name(module), attribute) if imported := known.get(module):
                if isinstance(imported.node, ast.Import) and (source := self._source_of(imported)):
                    return source.definition(attribute) is not None
        return defines_function(statement, name, known.get)

    def _index_definitions(self) -> None:
        # Cells may be out of order, so an alias can come before the function that it names.
        known = {
            name: self._followed(statement, name)
            for statement in self.statements
            for name in statement.names.binds
            if defines_function(statement, name, lambda name: None)
        }
        for statement in self.statements:
            for name in statement.names.binds:
                if self._defines(statement, name, known):
                    self.definitions[name].append(statement)
                    statement.defines.add(name)
                    known[name] = self._followed(statement, name)

    def _index_changes(self) -> None:
        methods = _CHANGING_METHODS | changing_methods(self.statements)
        for statement in self.statements:
            names = statement.names
            changed = names.changes | self._receivers(names.methods, methods)
            match statement.node:
                case ast.Expr(ast.Call(ast.Name(function), arguments)):
                    callee = self.definition(function)
                    if callee and callee.names.changes_arguments:
                        changed |= {a.id for a in arguments if isinstance(a, ast.Name)}
            for name in changed:
                self._changers[name].append(statement)
            for name in names.changes_later | self._receivers(names.methods_later, methods):
                self._changers_later[name] |= names.binds

    def _receivers(self, calls: set[tuple[str, str]], methods: set[str]) -> set[str]:
        """`np.add(...)` changes nothing of `np`."""
        return {
            name
            for name, method in calls
            if method in methods
            and not any(isinstance(s.node, ast.Import) for s in self.bindings.get(name, ()))
        }


def _is_opaque(statement: Statement) -> bool:
    """As `from unknown import *`, `exec(code)` and `globals().update(settings)` are."""
    names = statement.names
    sets_globals = names.looks_up and ("exec" in names.called or ".update" in names.called)
    return not names.binds and (statement.is_star or sets_globals)
