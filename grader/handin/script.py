"""One file's statements, and the two readings of them: the definitions alone, or the whole file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from grader.handin.documents import Document
from grader.handin.statements import Statement, statements_in
from grader.worker.messages import Fragment

_UNSEEN_BINDERS = {"exec", "globals", "vars", "locals", "setattr", "builtins"}
# The released notebook's first cell imports it, and students delete that cell.
_NUMPY = Fragment("", 1, "import numpy as np", plain=True)


class Script:
    def __init__(self, document: Document) -> None:
        self.document, self.name = document, document.name
        cells = [_NUMPY] * (document.notebook is not None) + [*document.cells]
        own = (statement for cell in cells for statement in statements_in(cell))
        self.statements = [each for outer in own for each in (*outer.guarded_imports(), outer)]
        self._place = {statement: place for place, statement in enumerate(self.statements)}
        self._by_word = defaultdict(list)
        for statement in self.statements:
            for word in statement.words:
                self._by_word[word].append(statement)

    def definitions_of(self, name: str) -> list[Statement]:
        """Its top-level `def`s, or `class`es."""
        return [each for each in self._by_word.get(name, ()) if name in each.defined]

    def givers(self, name: str) -> list[Statement]:
        """The statements that may give this name a function. Only running them can tell."""
        quoted = re.compile(rf"\bdef {name}\(|['\"]{name}['\"]")
        return [
            each
            for each in self._by_word.get(name, ())
            if (name in each.binds and not each.is_value)
            or (each.reads & _UNSEEN_BINDERS and quoted.search(each.fragment.source))
        ]

    def attempts(self, name: str) -> list[Statement]:
        return [each for each in self.givers(name) if not each.is_stub]

    def definitions(self, *names: str) -> list[Statement]:
        """The plain statements above these functions that they reach, or else definitions below."""
        ends = []
        for name in names:
            plain = [each for each in self.givers(name) if each.fragment.plain]
            last = [each for each in plain if name in each.defined] or plain
            ends += [self._place[each] for each in last[-1:]]
        end = max(ends, default=-1)

        def givers(name: str) -> list[Statement]:
            plain = [each for each in self._binders(name) if each.fragment.plain]
            return (
                [each for each in plain if self._place[each] <= end]
                or self._made_by_libraries(name, end)[-1:]
                or [each for each in plain if each.defined or each.is_import]
            )

        stars = {each for each in self.statements if each.is_star}
        return sorted(stars | _followed(names, givers), key=self._place.__getitem__)

    def _made_by_libraries(self, name: str, end: int) -> list[Statement]:
        """Such as `EPS = np.finfo(float).eps`: none of the student's own functions has to run."""
        above = (each for each in self._binders(name) if self._place[each] <= end)
        assignments = (each for each in above if each.is_assignment)
        return [each for each in assignments if not any(map(self.definitions_of, each.reads))]

    def stands_alone(self, name: str) -> bool:
        """Whether the rest of the file cannot change it: all that it reaches is bound just once."""
        kept = self.definitions(name)
        if self._binds_unseen or not self.definitions_of(name):
            return False
        reached = {name}.union(*(each.reads for each in kept))
        is_fixed = (each.is_import or each.is_literal or _is_function(each) for each in kept)
        sources = {each.fragment.source for each in kept}
        binders = ({each.fragment.source for each in self._binders(other)} for other in reached)
        return all(is_fixed) and all(len(each) <= 1 and each <= sources for each in binders)

    def reached(self, name: str) -> set[str]:
        """The global names that the function may read, itself or through any other statement."""
        return {name}.union(*(each.reads for each in _followed([name], self._binders)))

    def set_by(self, statement: Statement) -> set[str]:
        """The names that it binds, itself or through the `global`s of the functions it names."""
        called = (each for name in statement.reads for each in self.definitions_of(name))
        return statement.binds.union(*(each.binds - {*each.defined} for each in called))

    @cached_property
    def _binds_unseen(self) -> bool:
        is_used = any(word in self._by_word for word in _UNSEEN_BINDERS)
        return is_used or any(each.is_star for each in self.statements)

    def _binders(self, name: str) -> list[Statement]:
        return [each for each in self._by_word.get(name, ()) if name in each.binds]


def _followed(names: Iterable[str], givers: Callable[[str], list[Statement]]) -> set[Statement]:
    """The statements that give these names, then those that give what they read, and so on."""
    pending, seen, found = [*names], set(names), set()
    for name in pending:
        for each in givers(name):
            found.add(each)
            pending += (new := each.reads - seen)
            seen |= new
    return found


def _is_function(statement: Statement) -> bool:
    """A class or a decorated function is an object that other statements may change."""
    source = statement.fragment.source
    return bool(statement.defined) and not source.startswith(("@", "class"))
