"""Turns a student's script, notebook or zip into the page's work: one script, and its answers."""

import posixpath
import re
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.errors import UserError
from grader.handin.answers import read_answers, without_questions
from grader.handin.documents import decode
from grader.handin.files import CODE_SUFFIX, walk
from grader.handin.reading import HandIn, Unreadable, read_handin
from grader.handin.script import Script
from grader.i18n import _
from grader.student.task import Task

_NUMPY = "import numpy as np"
# What a released notebook holds for its own checks.
_CHECKS = re.compile(
    r"^(from grader\b.*|check = checker\([^)]*\)|check(\.hint)?\(\"\w+\"\)) *(#.*)?$", re.MULTILINE
)


def opened(path: Path, task: Task) -> dict[str, Any]:
    """Raises UserError if it holds no work on this task."""
    names = list(task.scheme.points)
    handin = read_handin(path, names, kit=task.name)
    writers = [script for name in names for script in handin.writers(name)]
    # A notebook may only import its answers, which are what the student wants to edit.
    main = (
        handin.main
        if handin.main in writers
        else max(writers, key=writers.count, default=handin.main)
    )
    answers = _answers(path, main)
    if not any(map(handin.defines, names)):
        text = _("{file} holds none of these exercises, so nothing was changed: {names}.")
        raise UserError(text.format(file=main.name, names=", ".join(names)))
    files, notes = companions(handin, main), [*handin.notes]
    if files:
        notes.append(_("It uses {names}, which the page keeps too.").format(names=", ".join(files)))
    folder = posixpath.dirname(main.name)
    kept = {main.name, *(posixpath.join(folder, name) for name in files)}
    if others := {each.name for each in writers} - kept:
        text = _("These files also have answers, and were left out: {names}.")
        notes.append(text.format(names=", ".join(sorted(others))))
    for name in names:
        if not handin.attempted(name) and (cell := handin.in_text_cell(name)):
            text = _("{name} is in a text cell ({cell}), and was left out. Copy it from there.")
            notes.append(text.format(name=name, cell=cell))
    return {
        "name": main.name,
        "code": _as_text(main),
        "answers": answers,
        "files": {name: b64encode(data).decode() for name, data in files.items()},
        "notes": notes,
    }


def companions(handin: HandIn, main: Script) -> dict[str, bytes]:
    """The modules and the data that a file names, by their path from its folder."""
    program = handin.programs.make(main, main.statements, whole=False)
    modules = (each for each in handin.scripts if each.name in program.modules and each is not main)
    files = program.data | {CODE_SUFFIX.sub(".py", m.name): _as_text(m).encode() for m in modules}
    folder = posixpath.dirname(main.name)
    return {
        name.removeprefix(f"{folder}/"): data for name, data in files.items() if name != main.name
    }


def _as_text(script: Script) -> str:
    cells = [cell.source for cell in script.document.cells]
    if script.document.notebook is not None:
        cells = [_CHECKS.sub("", cell) for cell in cells]
        # The engine gives every notebook NumPy, since students delete the cell that imports it.
        cells = cells if cells and _NUMPY in cells[0] else [_NUMPY, *cells]
    return without_questions("\n\n\n".join(cell.strip("\n") for cell in cells if cell.strip()))


def _answers(path: Path, main: Script) -> dict[str, str]:
    """From every file, since the notebook may have those of a student who codes in the script."""
    answers: dict[str, str] = {}
    for file in sorted(walk(path), key=lambda file: file.name == main.name):
        if file.name == main.name or CODE_SUFFIX.search(file.name):
            with suppress(Unreadable):
                found = read_answers(decode(file.read(file.size)))
                answers |= {name: text for name, text in found.items() if text}
    return answers
