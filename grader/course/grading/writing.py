"""Finds a hand-in's answers to the written questions, and tells the student's lines from ours."""

import html
import keyword
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from grader.course.grading.contents import contents
from grader.errors import UserError
from grader.handin.documents import read_documents
from grader.handin.files import CODE_SUFFIX
from grader.nbgrader.released import QUESTION, Notebook, roles_of, text_of

_WEB_PAGES = (".html", ".htm")
_TEXT_FILES = (".md", ".txt", ".tex", *_WEB_PAGES)
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")


@dataclass(frozen=True)
class Writing:
    answers: dict[str, str] = field(default_factory=dict)
    elsewhere: str = ""
    """The student's other lines, and the names of the files that cannot be shown."""
    unanswered: list[str] = field(default_factory=list)
    """Questions with points whose cell is untouched, in a hand-in with no other text at all."""


class Finder:
    """For one released notebook and its kit, in the course's language."""

    def __init__(self, released: Notebook, kit: Path) -> None:
        self._released, self._kit = released, kit
        cells = [cell for cell in released["cells"] if cell["id"].startswith(QUESTION)]
        self._prompts = {cell["id"]: text_of(cell).split() for cell in cells}
        self._marked = {cell["id"] for cell in cells if roles_of(cell)}

    def find(self, notebook: Notebook | None, folder: Path) -> Writing:
        """`notebook` is the one that counted."""
        answers: dict[str, str] = {}
        seen = set()
        for key, is_code, text in _cells(notebook):
            if key in self._prompts and not is_code:
                seen.add(key)
                if text.split() not in ([], self._prompts[key]):
                    name = key.removeprefix(QUESTION)
                    answers[name] = "\n\n".join(filter(None, (answers.get(name), text)))
        if not self._marked:
            return Writing(answers)

        parts, names = [], []
        for name, data in contents(folder):
            names.append(f"[{name}]")
            if (lines := self._lines_in(name, data, notebook)) != []:
                parts.append("\n".join([names[-1], *(lines or [])]))
        if answers or parts:
            return Writing(answers, "\n\n".join(parts))
        if not seen >= self._marked:
            return Writing(elsewhere="\n".join(names))
        return Writing(unanswered=sorted(key.removeprefix(QUESTION) for key in self._marked))

    def _lines_in(
        self, name: str, data: bytes | None, counted: Notebook | None
    ) -> list[str] | None:
        """The student's own prose. None for a file that only a person can read."""
        is_script = bool(CODE_SUFFIX.search(name))
        if data is None or not (is_script or name.lower().endswith(_TEXT_FILES)):
            return None
        try:
            document = read_documents(name, data)[0]
        except UserError:
            return None
        if document.notebook is None:
            text = document.cells[0].source
            if name.lower().endswith(_WEB_PAGES):
                return self._own(_without_tags(text), False) or None
            return self._own(text, is_script)
        in_place = self._marked if document.notebook == counted else set()
        return [
            line
            for key, is_code, text in _cells(document.notebook)
            if is_code or key not in in_place
            for line in self._own(text, is_code)
        ]

    def _own(self, text: str, is_code: bool) -> list[str]:
        lines = [line.strip() for line in text.splitlines() if _shape(line) not in self._ours]
        if not is_code:
            return lines
        prose = [line for line in lines if _is_prose(line)]
        # A comment that goes on with a formula is shown whole.
        return prose and [line for line in lines if line.startswith("#") or _is_prose(line)]

    @cached_property
    def _ours(self) -> set[str]:
        """The lines of this release, and those that an earlier one may have had."""
        from grader.nbgrader.notebook import stock_texts

        texts = [*map(text_of, self._released["cells"]), *stock_texts()]
        with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(self._kit) as kit:
            texts.append(kit.read("README.md").decode())
        return {"", *(_shape(line) for text in texts for line in text.splitlines())}


def _shape(line: str) -> str:
    """Without the points, which change between releases, and the spaces, which editors change."""
    return re.sub(r"\d+(\.\d+)?", "0", "".join(line.split()))


def _is_prose(line: str) -> bool:
    """Outside comments and strings, Python never has two words in a row, keywords apart."""
    if line.lstrip("# ").startswith(("!", "%")):
        return False
    tokens = (token.strip("#\"'*.!?") for token in line.split())
    words = [bool(_WORD.fullmatch(token)) and not keyword.iskeyword(token) for token in tokens]
    is_comment = line.startswith("#") and "=" not in line and len(_WORD.findall(line)) > 3
    return is_comment or any(map(all, pairwise(words)))


def _without_tags(page: str) -> str:
    broken = re.sub(r"(?i)<(br|/p|/div|/li|/tr|/h\d)\b[^<>]*>", "\n", page)
    return html.unescape(re.sub(r"<[^<>]*>", "", broken))


def _cells(notebook: Notebook | None) -> Iterator[tuple[str, bool, str]]:
    """Each one's id, whether it is code, and its text. Colab moves the id into the metadata."""
    for cell in _part(notebook, "cells", list):
        metadata = _part(cell, "metadata", dict)
        grade_id = _part(_part(metadata, "nbgrader", dict), "grade_id", str)
        key = _part(cell, "id", str) or _part(metadata, "id", str)
        text = _part(cell, "source", str) or "".join(map(str, _part(cell, "source", list)))
        is_code = _part(cell, "cell_type", str) not in ("markdown", "raw")
        yield QUESTION + grade_id if grade_id else key, is_code, text.strip()


def _part(parent: object, key: str, kind: type) -> Any:
    """A student's notebook is any JSON: what is missing or of the wrong type counts as empty."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()
