"""Finds a hand-in's written answers, and whatever else in it a marker might take for one.

Nothing here decides what is prose. A question gets 0 only if the student wrote nothing at all
but imports and definitions, with no comment or sentence in them.
"""

import ast
import html
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.course.submissions import EXCHANGE_FILES
from grader.errors import UserError
from grader.handin.answers import QUESTION, as_notebook, cells, read_answers, without_answers
from grader.handin.documents import decode
from grader.handin.files import CODE_SUFFIX, MAX_HANDIN_MB, walk
from grader.handin.record import RECORD
from grader.nbgrader.released import Notebook, roles_of, text_of

_WEB_PAGES = (".html", ".htm")
_TEXT_FILES = (".md", ".txt", ".tex", *_WEB_PAGES)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_LONGEST_CODE = 200_000
_PARSED = "<written answers>"
warnings.filterwarnings("ignore", module=_PARSED)  # about a student's escapes, such as "\eta"


@dataclass(frozen=True)
class Writing:
    answers: dict[str, str] = field(default_factory=dict)
    other: dict[str, str | None] = field(default_factory=dict)
    """The student's other lines, by file. None for a file that only a person can read."""
    unanswered: list[str] = field(default_factory=list)
    """The questions with points whose place is blank, in a hand-in with no writing at all."""

    def elsewhere(self, named: bool = True, most: int = 100_000) -> str:
        """Unless `named`, a file is known by its number: its name is often its author's."""
        parts = []
        for number, (name, text) in enumerate(self.other.items(), 1):
            label = name if named else f"{number}{Path(name).suffix}"
            parts.append(f"[{label}]" if text is None else f"[{label}]\n{text}")
        whole = "\n\n".join(parts)
        return whole if len(whole) <= most else whole[:most] + "\n…"


class Finder:
    """For one released notebook and its kit."""

    def __init__(self, released: Notebook, kit: Path) -> None:
        self._released, self._kit = released, kit
        self._prompts = read_answers(released)  # An instructor may have written their own.
        self._marked = {
            cell["id"].removeprefix(QUESTION)
            for cell in released["cells"]
            if cell["id"].startswith(QUESTION) and roles_of(cell)
        }

    def read(self, folder: Path) -> Writing:
        """Where two files answer a question differently, the marker sees both."""
        found: dict[str, list[str]] = {}
        other: dict[str, str | None] = {}
        for name, text in self._texts(folder) if self._prompts else ():
            if text is None:
                other[name] = None
                continue
            notebook = as_notebook(text)
            lines = []
            for question, answer in read_answers(notebook or text).items():
                texts = found.setdefault(question, [])
                if answer and answer.split() != self._prompts.get(question, "").split():
                    texts += [answer] * (answer not in texts)
                    lines += [answer] * (question not in self._marked)  # It may be misplaced.
            if self._marked:
                lines += self._lines(name, text, notebook)
                if lines:
                    other[name] = "\n".join(lines)
                elif name.lower().endswith(_WEB_PAGES) or "\0" in text:
                    other[name] = None
        answers = {
            question: "\n\n---\n\n".join(texts) for question, texts in found.items() if texts
        }
        is_blank = not (answers or other)
        return Writing(answers, other, sorted(self._marked & found.keys()) if is_blank else [])

    def _texts(self, folder: Path) -> Iterator[tuple[str, str | None]]:
        """The files, but for those of the kit that ask nothing. None for one that gives no text."""
        budget = MAX_HANDIN_MB * 2**20
        try:
            for file in walk(folder):
                if not file.size or Path(file.name).name in (*EXCHANGE_FILES, RECORD):
                    continue
                is_text = CODE_SUFFIX.search(file.name) or file.name.lower().endswith(_TEXT_FILES)
                may_be_ours = any(len(data) == file.size for data in self._given.values())
                data = None
                if (is_text or may_be_ours) and file.size <= budget:
                    budget -= file.size
                    with suppress(UserError):
                        data = file.read(file.size)
                if data not in self._given.values() or (data and is_text and read_answers(data)):
                    yield (
                        file.name,
                        decode(data).replace("\r\n", "\n") if data and is_text else None,
                    )
        except UserError:  # Past a limit, so there may be more.
            yield "…", None

    def _lines(self, name: str, text: str, notebook: Notebook | None) -> list[str]:
        if notebook is not None:
            parts = [(c.text, c.is_code) for c in cells(notebook) if not c.id.startswith(QUESTION)]
        elif name.lower().endswith(_WEB_PAGES):
            broken = re.sub(r"(?i)<(br|/p|/div|/li|/tr|/h\d)\b[^<>]*>", "\n", text)
            parts = [(html.unescape(re.sub(r"<[^<>]*>", "", broken)), False)]
        else:
            parts = [(without_answers(text), bool(CODE_SUFFIX.search(name)))]
        return [line for part, is_code in parts for line in self._own(part, is_code)]

    def _own(self, text: str, is_code: bool) -> list[str]:
        lines = enumerate(text.replace("\r", "\n").split("\n"), 1)
        own = {number: line for number, line in lines if _bare(line) not in self._ours}
        plain = _plain_code(text) if own and is_code else set()
        return [line.rstrip() for number, line in own.items() if number not in plain or "#" in line]

    @cached_property
    def _given(self) -> dict[str, bytes]:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(self._kit) as kit:
            return {name: kit.read(name) for name in kit.namelist()}
        return {}

    @cached_property
    def _ours(self) -> set[str]:
        texts = [
            decode(data) for name, data in self._given.items() if name.endswith((".py", ".md"))
        ]
        texts += map(text_of, self._released["cells"])
        return {"", *(_bare(line) for text in texts for line in text.splitlines())}


def _bare(line: str) -> str:
    """Without the spaces, which editors change."""
    return "".join(line.split())


def _plain_code(source: str) -> set[int]:
    """The lines of imports and definitions, but for those with a string that is more than a key."""
    try:
        tree = ast.parse(source if len(source) < _LONGEST_CODE else "", _PARSED)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    definitions = [node for node in tree.body if isinstance(node, _DEFINITIONS)]
    plain = {number for node in definitions for number in _span(node)}
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant() | ast.Name()):
                plain -= _span(node)
            case ast.Constant(str(value)) if not value.isidentifier():
                plain -= _span(node)
    return plain


def _span(node: ast.stmt | ast.expr) -> set[int]:
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
