"""The statements that are kept of one script, and the order in which they run."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from grader.handin.names import LOOK_UP, words_in
from grader.handin.rendering import render
from grader.handin.script import Script
from grader.handin.settings import idle_values
from grader.handin.sources import Sources
from grader.handin.statements import Block, Statement
from grader.worker.messages import Fragment


class Module:
    def __init__(self, script: Script, package: str, sources: Sources) -> None:
        self.script = script
        self.package = package
        self.sources = sources
        self.kept: set[Statement] = set()
        self.runs_after: dict[Block, set[Block]] = defaultdict(set)
        self.lacks_numpy = False
        self.functions: set[str] = set()
        """The names whose last word must go to their definition."""
        self._unused_strings: set[str] = set()
        self._evaluates = False

    def quoted_names(self, kept: Statement) -> set[str]:
        """Those newly within reach: given a variable, `eval` may be given any kept string."""
        self._unused_strings |= kept.names.strings
        self._evaluates |= not kept.names.strings and not kept.names.called.isdisjoint(LOOK_UP)
        if not self._evaluates:
            return set()
        strings, self._unused_strings = self._unused_strings, set()
        return {word for word in words_in(strings) if word in self.script.bindings}

    def fragments(self, mentions: Counter[str]) -> tuple[Fragment, ...]:
        """`mentions` are those of the kept statements of every file."""
        blocks: dict[Block, list[Statement]] = defaultdict(list)
        for statement in sorted(self.kept, key=lambda statement: statement.position):
            blocks[statement.block].append(statement)
            # `EPS, momentum = 1e-8, 0.9`, kept for EPS, must not undo the function.
            bound = statement.names.binds.union(*(h.binds for h in statement.context.headers))
            for name in (bound - statement.defines) & self.functions:
                for definition in self.kept.intersection(self.script.definitions.get(name, ())):
                    self.runs_after[definition.block].add(statement.block)
        numpy = [Fragment(self.script.document.name, 1, "import numpy as np")] * self.lacks_numpy
        return *numpy, *(self._render(b, blocks[b], mentions) for b in self._in_order(blocks))

    def _render(self, block: Block, kept: list[Statement], mentions: Counter[str]) -> Fragment:
        is_foreign = self.script.comes_from_outside
        idle = (value for s in kept for value in idle_values(s, mentions, is_foreign))
        return render(block, kept, idle)

    def _in_order(self, blocks: Iterable[Block]) -> list[Block]:
        """The file's own order, except that a block waits for those that it needs."""
        rank = {block: number for number, block in enumerate(blocks)}
        done: dict[Block, None] = {}
        entered = set()
        pending = list(reversed(rank))
        while pending:
            block = pending[-1]
            if block in entered:
                done[pending.pop()] = None
            else:
                entered.add(block)
                pending += sorted(self.runs_after[block] - entered, key=lambda b: -rank[b])
        return list(done)
