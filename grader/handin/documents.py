"""From the bytes of a script or a notebook to its cells of Python."""

import codecs
import io
import json
import posixpath
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from grader.handin.errors import Damaged
from grader.handin.exports import magic_cells, plain_python
from grader.handin.ipython import cell_code, written_file
from grader.i18n import _
from grader.worker.messages import Fragment

_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"')
_STRAY_BYTES = "grader.cp1252"


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    cells: tuple[Fragment, ...]
    """A script is a single cell."""
    interactive: bool = False
    notebook: dict[str, Any] | None = None
    data: dict[str, bytes] = field(default_factory=dict)
    """What its `%%writefile` cells write that is not Python."""


def read_documents(name: str, data: bytes) -> list[Document]:
    """The file itself, then those that its `%%writefile` cells write. Content beats suffix."""
    text = _decode(data)
    is_named_notebook = ".ipynb" in posixpath.basename(name).lower()
    is_script = not is_named_notebook or re.search(r"^def \w+\(", text, re.MULTILINE)
    if is_script and not _NOTEBOOK_START.match(text):
        text = _tidy(text)
        magics, *written = notebook_documents(name, magic_cells(text))
        return [
            Document(name, (Fragment(name, 1, plain_python(text)),), data=magics.data),
            *written,
        ]
    try:
        notebook = json.loads(text, strict=False)
        cells = list(_code_cells(notebook))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        message = _("{name} is not a valid notebook ({reason}). Save it again from Jupyter.")
        reason = error if isinstance(error, ValueError) else _("its cells cannot be found")
        raise Damaged(message.format(name=name, reason=reason)) from error
    return notebook_documents(name, cells, notebook)


def notebook_documents(
    name: str, sources: Iterable[str], notebook: dict[str, Any] | None = None
) -> list[Document]:
    cells = []
    written: dict[str, tuple[Fragment, ...]] = {}
    for number, source in ((n, _tidy(text)) for n, text in enumerate(sources, 1) if text):
        label = _("{name}, cell {number}").format(name=name, number=number)
        if file := written_file(source):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(name), file.name))
            earlier = written.get(path, ()) if file.appends else ()
            written[path] = (*earlier, Fragment(label, 1, file.source))
        elif code := cell_code(source):
            cells.append(Fragment(label, 1, code))
    scripts = [Document(path, parts) for path, parts in written.items() if path.endswith(".py")]
    data = {
        path: "".join(part.source.lstrip("\n") for part in parts).encode()
        for path, parts in written.items()
        if not path.endswith(".py")
    }
    return [Document(name, tuple(cells), True, notebook, data), *scripts]


def _code_cells(notebook: dict[str, Any]) -> Iterator[str]:
    """One text for each cell, empty unless it is code, so that cells keep their numbers."""
    for sheet in [notebook] if "cells" in notebook else notebook["worksheets"]:
        if not isinstance(sheet["cells"], list):
            raise TypeError
        for cell in sheet["cells"]:
            is_code = cell.get("cell_type", "code") == "code"
            yield "".join(cell.get("source") or cell.get("input") or "") if is_code else ""


def _decode(data: bytes) -> str:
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
