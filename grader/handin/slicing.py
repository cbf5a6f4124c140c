"""Gathers the statements that some functions need, across files, into a Program."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from grader.handin.kept import Module
from grader.handin.library import Library
from grader.handin.names import Import
from grader.handin.reach import reachable
from grader.handin.script import Script
from grader.handin.settings import mentioned_in
from grader.handin.sources import Sources
from grader.handin.statements import Statement
from grader.worker.loader import absolute_name
from grader.worker.messages import Fragment, Program


class Slice:
    """What is needed to call each function of `homes`, in the script where it is defined."""

    def __init__(self, library: Library, homes: Mapping[str, Script]) -> None:
        self._library = library
        self._graded = tuple(homes)
        self._modules: dict[str, Module | None] = {}
        self._pending: list[tuple[Module, Statement]] = []
        self._imported_whole: set[Module] = set()
        self._attributes: set[str] = set()

        scripts = list(dict.fromkeys(homes.values()))
        self._mains = {script: self._open(script, package="") for script in scripts}
        self._homes = {name: self._mains[script] for name, script in homes.items()}
        for name, module in self._homes.items():
            self._need(module, name)
        while self._pending:
            while self._pending:
                self._follow(*self._pending.pop())
            # Of `import helpers`, only what some `helpers.name` may ask for.
            for module in list(self._imported_whole):
                for name in self._attributes.intersection(module.script.bindings):
                    self._need(module, name)

    @property
    def _opened(self) -> list[Module]:
        return [*self._mains.values(), *filter(None, self._modules.values())]

    @property
    def statements(self) -> set[Statement]:
        return {statement for module in self._opened for statement in module.kept}

    @property
    def needs_foreign(self) -> bool:
        """Whether it imports, with no fallback, a library that answers may not use."""
        imports = ((m.script, s) for m in self._opened for s in m.kept if s.alias)
        return any(script.is_foreign(s) and not s.context.conditional for script, s in imports)

    def program(self) -> Program:
        mentions = Counter(word for each in self.statements for word in mentioned_in(each.names))
        modules = {
            key: m.fragments(mentions) if m else () for key, m in sorted(self._modules.items())
        }
        first = self._homes[self._graded[0]]
        data = self._library.data.needed(self.statements, first.script.document.name)
        if len(self._mains) == 1:
            return Program(self._graded, first.fragments(mentions), modules, data)
        # Each file keeps a namespace of its own.
        keys = {module: f"_file{number}" for number, module in enumerate(self._mains.values())}
        main = tuple(
            Fragment(module.script.document.name, 1, f"from {keys[module]} import {name}")
            for name, module in self._homes.items()
        )
        modules |= {key: module.fragments(mentions) for module, key in keys.items()}
        return Program(self._graded, main, modules, data)

    def _open(self, script: Script, package: str) -> Module:
        return Module(script, package, Sources(script, self._graded, self._library.lost_reads))

    def _need(
        self, module: Module, name: str, user: Statement | None = None, now: bool = False
    ) -> list[Statement]:
        if user is None:
            found = module.sources.of_answer(name)
        else:
            found = (module.sources.before if now else module.sources.at_call)(name, user)
        if name == "np" and not any(name in s.names.binds for s in found):
            module.lacks_numpy = module.script.document.interactive
        if not found and not hasattr(builtins, name) and not (name == "np" and module.lacks_numpy):
            found = [s for s in module.script.opaque if s not in module.sources.scratch.certain]
        if not now and found and name in found[-1].defines:
            module.functions.add(name)
        for statement in found:
            self._keep(module, statement)
            if statement.is_star:
                self._import(module, statement.names.imports[0], name)
        if user and now:
            module.runs_after[user.block].update(statement.block for statement in found)
        return found

    def _keep(self, module: Module, statement: Statement) -> None:
        if statement not in module.kept:
            module.kept.add(statement)
            self._pending.append((module, statement))

    def _follow(self, module: Module, statement: Statement) -> None:
        names = statement.names
        self._attributes |= names.attributes
        for required in chain(*statement.requires):
            if required not in module.sources.scratch.certain:
                self._keep(module, required)
        for name in module.quoted_names(statement):
            self._need(module, name)
        for name in names.reads_later:
            self._need(module, name, statement)

        def need_now(name: str) -> Iterable[str]:
            """A statement that calls a function needs at once what that function will read."""
            sources = self._need(module, name, statement, now=True)
            return chain(*map(_reads_when_called, sources)) if names.calls else ()

        reachable(
            chain(names.reads, names.reads_later if _calls_own_lambda(statement) else ()), need_now
        )
        for node in names.imports:
            if node not in names.idle_imports:
                self._import(module, node)

    def _import(self, importer: Module, node: Import, starred: str = "") -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                parts = alias.name.split(".")
                for end in range(len(parts), 0, -1):
                    self._load_whole(importer, ".".join(parts[:end]), 0)
                continue
            name, parent = starred or alias.name, node.module or ""
            module = self._load(importer, parent, node.level)
            if module and name in module.script.bindings and module is not importer:
                self._need(module, name)
            elif name != "*":
                self._load_whole(importer, absolute_name(name, 1, parent), node.level)

    def _load_whole(self, importer: Module, name: str, level: int) -> None:
        if module := self._load(importer, name, level):
            self._imported_whole.add(module)

    def _load(self, importer: Module, name: str, level: int) -> Module | None:
        path = self._library.find(importer.script.document, name, level)
        key = absolute_name(name, level, importer.package)
        if path and key not in self._modules:
            script = self._library.at(path)
            is_package = script and script.document.name.endswith("__init__.py")
            package = key if is_package else key.rpartition(".")[0]
            self._modules[key] = self._open(script, package) if script else None
        return self._modules.get(key)


def _reads_when_called(statement: Statement) -> set[str]:
    names = statement.names
    return names.reads_later | names.reads if statement.defines else names.reads_later


def _calls_own_lambda(statement: Statement) -> bool:
    """As in `sorted(items, key=lambda ...)`."""
    return statement.names.calls and not hasattr(statement.node, "decorator_list")
