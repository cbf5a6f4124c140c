"""From the bytes of a script or a notebook to its cells of Python."""

import codecs
import io
import json
import posixpath
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from grader.handin.answers import without_answers
from grader.handin.archive import leaves
from grader.handin.errors import Damaged
from grader.handin.exports import script_cells
from grader.handin.ipython import cell_code, written_file
from grader.i18n import _
from grader.worker.messages import Fragment

_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"')
_CONFLICT = re.compile(r"^<{7} .*?^={7}", re.MULTILINE | re.DOTALL)
_STRAY_BYTES = "grader.cp1252"


@dataclass(frozen=True, eq=False)
class Document:
    """A script or a notebook."""

    name: str
    cells: tuple[Fragment, ...]
    notebook: dict[str, Any] | None = None
    texts: tuple[Fragment, ...] = ()
    """The cells that are not code."""
    data: dict[str, bytes] = field(default_factory=dict)
    """What its `%%writefile` cells write."""


def read_documents(name: str, data: bytes) -> list[Document]:
    """The file itself, then those that its `%%writefile` cells write. Content beats suffix."""
    text = decode(data)
    is_named_notebook = ".ipynb" in posixpath.basename(name).lower()
    is_script = not is_named_notebook or re.search(r"^def \w+\(", text, re.MULTILINE)
    if is_script and not _NOTEBOOK_START.match(text):
        return _documents(Document(name, (Fragment(name, 1, without_answers(_tidy(text))),)))
    try:
        return notebook_documents(name, json.loads(text, strict=False))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        message = _("{name} is not a valid notebook ({reason}). Save it again from Jupyter.")
        if _CONFLICT.search(text):
            message = _(
                "{name} holds git's conflict markers (<<<<<<<, ======= and >>>>>>>). Open it in a "
                "text editor, keep one side of each conflict, and delete the markers."
            )
        reason = error if isinstance(error, ValueError) else _("its cells cannot be found")
        raise Damaged(message.format(name=name, reason=reason)) from error


def notebook_documents(name: str, notebook: dict[str, Any]) -> list[Document]:
    code: list[Fragment] = []
    texts: list[Fragment] = []
    for number, cell in enumerate(cells_of(notebook), 1):
        if source := _tidy("".join(cell.get("source") or cell.get("input") or "")):
            label = _("{name}, cell {number}").format(name=name, number=number)
            is_code = cell.get("cell_type", "code") == "code"
            (code if is_code else texts).append(Fragment(label, 1, source))
    return _documents(Document(name, tuple(code), notebook, tuple(texts)))


def cells_of(notebook: dict[str, Any]) -> Iterator[Any]:
    for sheet in [notebook] if "cells" in notebook else notebook["worksheets"]:
        if not isinstance(sheet["cells"], list):
            raise TypeError
        yield from sheet["cells"]


def _documents(typed: Document) -> list[Document]:
    """With IPython's additions reduced to Python."""
    cells = []
    written: dict[str, tuple[Fragment, ...]] = {}
    for cell in (Fragment(c.file, *part) for c in typed.cells for part in script_cells(c.source)):
        if (file := written_file(cell.source)) and not leaves(file.name):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(typed.name), file.name))
            earlier = written.get(path, ()) if file.appends else ()
            written[path] = (*earlier, replace(cell, source=file.source))
        elif typed.notebook is None and not cell.source.startswith("%%"):
            cells.append(cell)
        elif code := cell_code(cell.source):
            cells.append(replace(cell, source=code))
    data = {
        path: "".join(part.source.lstrip("\n") for part in parts).encode()
        for path, parts in written.items()
    }
    scripts = [Document(path, parts) for path, parts in written.items() if path.endswith(".py")]
    return [replace(typed, cells=tuple(cells), data=data), *scripts]


def decode(data: bytes) -> str:
    """Never fails: an odd byte in a comment must not cost a grade."""
    encoding = json.detect_encoding(data)  # Which of the UTFs, with or without a BOM.
    if encoding == "utf-8":
        with suppress(SyntaxError, LookupError, UnicodeError):
            declared = codecs.lookup(tokenize.detect_encoding(io.BytesIO(data).readline)[0]).name
            if declared not in ("punycode", "idna"):  # These take quadratic time.
                return data.decode(declared)
    return data.decode(encoding, _STRAY_BYTES)


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_cp1252)


def _tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")  # Files may have been joined.
    return text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair.
