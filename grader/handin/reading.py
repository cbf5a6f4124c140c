"""A hand-in: its scripts and notebooks, and which of them count for each function."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from grader.handin import record
from grader.handin.documents import Document, notebook_documents, read_documents
from grader.handin.errors import Damaged, Unreadable
from grader.handin.files import ARCHIVE_SUFFIX, CODE_SUFFIX, File, require_size, walk
from grader.handin.programs import Programs
from grader.handin.script import Script
from grader.handin.statements import statements_in
from grader.i18n import _
from grader.worker.broken import names_in_broken
from grader.worker.loader import module_name
from grader.worker.messages import Fragment, Program

__all__ = ["HandIn", "Unreadable", "from_cells", "read_handin"]

MAX_CODE_KB = 500
_SUFFIX = re.compile(r"\.[a-z]\w*$", re.IGNORECASE)
_BARE_NOTEBOOK = re.compile(rb'\{\s*"(cells|nbformat)"')
_LOOKS_LIKE_CODE = re.compile(rb'^def \w+\(|"cell_type"', re.MULTILINE)


class HandIn:
    """Student code, read and not yet run."""

    def __init__(
        self,
        documents: Sequence[Document],
        files: Sequence[File] = (),
        beside: Path | None = None,
        kit: str = "",
        is_history: bool = False,
    ) -> None:
        self.scripts = list(map(Script, documents))
        self.programs = Programs(self.scripts, files, beside)
        self.notes: list[str] = []
        """What the student and the instructor should know of how the files were read."""
        self.main: Script
        """The file with most of the work."""
        self.notebook: dict[str, Any] | None = None
        """The notebook with most of the work."""
        self.records = list(_records(files))
        self.counted: dict[str, tuple[Script, Program]] = {}
        """By function, the file and the reading that counted. The engine fills it in."""
        self.is_history = is_history
        """Whether it is what a kernel ran, in which each edit of a cell is a new definition."""
        self._kit = _stem(kit)

    def defines(self, name: str) -> bool:
        is_given = any(script.givers(name) for script in self.scripts)
        return is_given or self.in_text_cell(name) is not None

    def attempted(self, name: str) -> bool:
        """Whether it is more than a stub."""
        return any(script.attempts(name) for script in self.scripts)

    def writers(self, name: str) -> list[Script]:
        """The files with code of their own for it, rather than an import."""
        return [s for s in self.scripts if any(not each.is_import for each in s.attempts(name))]

    def candidates(self, name: str) -> list[Script]:
        """Of the attempts: the file that `submit` recorded, else the kit's, else all."""
        attempts = [script for script in self.scripts if script.attempts(name)]
        recorded = {path for each in self.records for path in each.paths}
        return (
            [script for script in attempts if script.name in recorded]
            or [script for script in attempts if _stem(script.name) == self._kit]
            or self.writers(name)
            or attempts
        )

    def checks(self, name: str) -> list[record.Check]:
        """What the student's own checks found."""
        notebooks = filter(None, (script.document.notebook for script in self.scripts))
        noted = [*(each.checks for each in self.records), *map(record.checks_in, notebooks)]
        return [check for checks in noted for check in checks if check.exercise == name]

    def in_text_cell(self, name: str) -> str | None:
        """Where an attempt sits in a cell that is not code."""
        start = re.compile(rf"^[ \t]*(def|class) +{name}\b", re.MULTILINE)
        for cell in (cell for script in self.scripts for cell in script.document.texts):
            for found in islice(start.finditer(cell.source), 10):
                code = cell.source[found.start(1) :].partition("```")[0]
                first = next(statements_in(replace(cell, source=code)))
                if ("\n" in first.fragment.source or first.node) and not first.is_stub:
                    return cell.file
        return None

    def program(self, *names: str) -> Program | None:
        """For these functions together, as each counted; None if one is not attempted."""
        if not all(map(self.attempted, names)):
            return None
        homes = {name: (self.counted.get(name) or self.candidates(name))[0] for name in names}
        main = homes[names[0]]
        own = [name for name in names if homes[name] is main]
        wholes = [self.counted[n][1] for n in own if n in self.counted]
        seconds = next(filter(None, (each.scratch_seconds for each in wholes)), None)
        statements = [*(main.statements if seconds else main.definitions(*own))]
        for name in (name for name in names if name not in own):
            source = f"from {module_name(homes[name].name)} import {name}"
            statements += statements_in(Fragment("", 1, source))
        program = self.programs.make(main, statements, whole=bool(seconds))
        return replace(program, functions=names, scratch_seconds=seconds)


def read_handin(
    path: Path, wanted: Collection[str], neighbours: bool = False, kit: str = ""
) -> HandIn:
    """Read a script, a notebook, a folder or an archive, which should hold the functions `wanted`.

    `kit` is the assignment's name. `neighbours` is for a student's own check: a single file may
    use the files beside it, which in grading may be the classmates', and an earlier upload is
    left out.
    """
    files = list(walk(path))
    if neighbours and any(f.name.endswith((".py", ".ipynb")) and not _is_packed(f) for f in files):
        files = [file for file in files if not _is_packed(file)]
    documents, problems = _read_code(path.name, files, is_single=path.is_file())
    if not documents and not problems:
        message = _("No Python file and no notebook was handed in. Files received: {names}.")
        raise Unreadable(message.format(names=", ".join(file.name for file in files[:5]) or 0))
    documents, left_out = _trimmed(documents)
    handin = HandIn(documents, files, path.parent if neighbours and path.is_file() else None, kit)
    for file, cell in left_out:
        message = _("{name} takes the hand-in past {limit} KB of code. Remove the data from it.")
        problems.append(Damaged(message.format(name=cell.file, limit=MAX_CODE_KB)))
        needed = [s.words for n in wanted for c in handin.candidates(n) for s in c.definitions(n)]
        if {_stem(file), *names_in_broken(f"pass\n{cell.source}")} & set(wanted).union(*needed):
            raise problems[-1]
    for script in filter(_is_not_python, handin.scripts):
        message = _("{name} is not Python code. Save your work as plain text or a notebook.")
        problems.append(Damaged(message.format(name=script.name)))
    if problems and not any(map(handin.attempted, wanted)):
        raise problems[0]
    handin.notes += [_("A file was left out: {reason}").format(reason=p) for p in problems]
    counted = [script for name in wanted for script in handin.candidates(name)]
    by_work = sorted(handin.scripts, key=counted.count, reverse=True)
    handin.main = by_work[0]
    handin.notebook = next(filter(None, (script.document.notebook for script in by_work)), None)
    return handin


def from_cells(
    cells: Sequence[str], name: str, beside: Path | None = None, is_history: bool = False
) -> HandIn:
    """Read cells as they were typed, in running order. They may import the files in `beside`."""
    # A cell that was run many times counts once, as it does in the saved notebook.
    last_run = {cell: number for number, cell in enumerate(cells)}
    kept = [{"source": cell if last_run[cell] == n else ""} for n, cell in enumerate(cells)]
    return HandIn(notebook_documents(name, {"cells": kept}), beside=beside, is_history=is_history)


def _read_code(
    name: str, files: list[File], is_single: bool
) -> tuple[list[Document], list[Damaged]]:
    """A file such as `answers.txt` is read only if there is no other code."""
    documents: list[Document] = []
    problems: list[Damaged] = []
    size = 0
    for last_resort in (False, True):
        for file in () if documents or problems else files:
            try:
                if _is_plain(file.name) if last_resort else _is_code(file):
                    require_size(name, size := size + file.size)
                    data = file.read(file.size + 1)
                    is_alone = is_single and file.name == name
                    if not last_resort or is_alone or _LOOKS_LIKE_CODE.search(data):
                        documents += read_documents(file.name, data)
            except Damaged as problem:
                problems.append(problem)
    return documents, problems


def _is_code(file: File) -> bool:
    """An archive is here only if it did not open. Colab may save a notebook without a suffix."""
    if CODE_SUFFIX.search(file.name) or ARCHIVE_SUFFIX.search(file.name):
        return True
    return not _SUFFIX.search(file.name) and bool(_BARE_NOTEBOOK.match(file.read(64)))


def _is_plain(name: str) -> bool:
    return name.lower().endswith((".txt", ".json")) or not _SUFFIX.search(name)


def _is_packed(file: File) -> bool:
    return file.name.startswith(f"{record.UPLOAD}/")


def _stem(path: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", CODE_SUFFIX.sub("", posixpath.basename(path))).casefold()


def _records(files: Sequence[File]) -> Iterator[record.Record]:
    for file in (file for file in files if posixpath.basename(file.name) == record.RECORD):
        try:
            yield from filter(None, [record.read_record(file.name, file.read(2**17))])
        except Damaged:
            continue


def _trimmed(documents: list[Document]) -> tuple[list[Document], list[tuple[str, Fragment]]]:
    """Without the largest files and cells, pasted data as a rule, if there is too much code."""
    cells = [(document.name, cell) for document in documents for cell in document.cells]
    cells.sort(key=lambda pair: len(pair[1].source))
    excess, left_out = sum(len(cell.source) for _file, cell in cells) - MAX_CODE_KB * 1024, []
    while excess > 0:
        left_out.append(cells.pop())
        excess -= len(left_out[-1][1].source)
    gone = {cell for _file, cell in left_out}
    kept = [replace(d, cells=tuple(c for c in d.cells if c not in gone)) for d in documents]
    return kept, left_out


def _is_not_python(script: Script) -> bool:
    """A PDF, a web page or rich text, under the name of a script."""
    mostly_broken = 2 * sum(s.node is None for s in script.statements) > len(script.statements)
    has_definition = any(statement.defined for statement in script.statements)
    return mostly_broken and not (script.document.notebook or has_definition)
