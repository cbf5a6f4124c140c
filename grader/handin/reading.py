"""A hand-in: which of its files count, and the program that each function needs."""

from collections.abc import Collection, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from grader.handin.documents import Document, notebook_documents, read_documents
from grader.handin.errors import Damaged, Unreadable
from grader.handin.files import UPLOAD, Files
from grader.handin.library import MAX_CODE_KB, Library
from grader.handin.notes import notes_on
from grader.handin.oversize import LeftOut, trim
from grader.handin.rivals import Answer, choose, file_rank
from grader.handin.script import Script
from grader.handin.slicing import Slice
from grader.i18n import _
from grader.worker.messages import Program

__all__ = ["HandIn", "Unreadable", "from_cells", "read_handin"]


class HandIn:
    """Student code, analysed and never run."""

    def __init__(self, library: Library, wanted: Collection[str] = ()) -> None:
        self._library = library
        self._choose = cache(partial(choose, library))
        self.notes = list(notes_on(library, {name: self._choose(name) for name in sorted(wanted)}))
        """What the student and the instructor should know of how the files were read."""
        self.notebook: dict[str, Any] | None = self._notebook(wanted)

    def defines(self, name: str) -> bool:
        return self._answer(name) is not None

    def attempted(self, name: str) -> bool:
        """Whether it is defined, and is more than a stub."""
        answer = self._answer(name)
        return answer is not None and answer.attempted

    def origin(self, name: str) -> str | None:
        """The relative name of the file that holds its code."""
        answer = self._answer(name)
        return answer.file if answer else None

    def program(self, *names: str) -> Program | None:
        """Only what these functions need; None if one of them is defined nowhere."""
        homes = {name: answer.script for name in names if (answer := self._answer(name))}
        return Slice(self._library, homes).program() if homes.keys() == set(names) else None

    def _answer(self, name: str) -> Answer | None:
        return self._choose(name).answer

    def _notebook(self, wanted: Collection[str]) -> dict[str, Any] | None:
        counted = [a.script for name in wanted if (a := self._answer(name)) and a.attempted]
        notebooks = [script for script in self._library.scripts if script.document.notebook]
        best = max(notebooks, key=lambda s: (counted.count(s), file_rank(s)), default=None)
        return best.document.notebook if best else None


def read_handin(path: Path, wanted: Collection[str], neighbours: bool = False) -> HandIn:
    """Read a script, a notebook, a folder or an archive, which should hold the functions `wanted`.

    `neighbours` is for a student's own check: a single file may use the files beside it, which
    in grading may be the classmates', and the copies in an earlier upload are no rivals.
    """
    documents: list[Document] = []
    files = Files(path)
    problems = files.damage
    packed = {f"{UPLOAD}/{name}" for name in files.code} if neighbours else set()
    for name in sorted(files.code.keys() - packed):
        try:
            documents += read_documents(name, files.code[name])
        except Damaged as problem:
            problems.append(problem)
    if not documents and not problems:
        message = _("{name} holds no Python file and no notebook. Hand in a .py or .ipynb file.")
        raise Unreadable(message.format(name=path.resolve().name))
    beside = path.parent if neighbours and path.is_file() else None
    documents, left_out = trim(documents)
    library = Library(documents, files.others, beside)
    handin = HandIn(library, wanted)
    for part in left_out:
        message = _("{name} takes the hand-in past {limit} KB of code. Remove the data from it.")
        problems.append(Damaged(message.format(name=part.stand_in.file, limit=MAX_CODE_KB)))
        if any(_needs(handin, name, part) for name in wanted):
            raise problems[-1]
    for script in library.scripts:
        if _is_not_python(script):
            message = _("{name} is not Python code. Save your work as plain text or a notebook.")
            problems.append(Damaged(message.format(name=script.document.name)))
    if problems and not any(map(handin.attempted, wanted)):
        raise problems[0]
    handin.notes += [_("A file was left out: {reason}").format(reason=p) for p in problems]
    return handin


def from_cells(cells: Sequence[str], name: str, beside: Path | None = None) -> HandIn:
    """Read cells as they were typed, in running order. They may import the files in `beside`."""
    # A cell that was run many times counts once, as it does in the saved notebook.
    last_run = {cell: number for number, cell in enumerate(cells)}
    cells = [cell if last_run[cell] == number else "" for number, cell in enumerate(cells)]
    return HandIn(Library(notebook_documents(name, cells), {}, beside))


def _needs(handin: HandIn, name: str, part: LeftOut) -> bool:
    if name in part.functions or (name in part.names and not handin.attempted(name)):
        return True
    program = handin.program(name)
    files = [program.main, *program.modules.values()] if program else []
    return any(part.stand_in in fragments for fragments in files)


def _is_not_python(script: Script) -> bool:
    """A PDF, a web page or rich text, under the name of a script."""
    mostly_broken = 2 * sum(s.node is None for s in script.statements) > len(script.statements)
    return mostly_broken and not (script.document.interactive or script.definitions)
