"""Packs Python for the page, with bytecode for what it imports, which halves its time to start.

Only Pyodide's own Python can compile for it. So an installed browser does that once, and the user's
cache keeps the result, beside the libraries, which are the same in every page and slow to compress.
Without a browser, the page has the sources, and works all the same.
"""

import gzip
import zipfile
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.browser import bundle, runtime
from grader.errors import GraderError
from grader.worker.messages import Limits

Files = Mapping[str, bytes]

LIBRARIES = ("jinja2", "markupsafe")
_MOST_CHANGED = 10
"""A module that has changed since it was compiled keeps its source, until there are more."""


def packed(engine: Files) -> dict[str, str]:
    """What worker.js boots from, in base64. Raises runtime.Missing."""
    file = runtime.cache() / f"page-{_libraries_digest()}.zip"
    try:
        kept = bundle.members(file.read_bytes())
    except (OSError, zipfile.BadZipFile):
        kept = {}
    changed = [n for n, source in engine.items() if f"{n}c" in kept and not _code(kept, n, source)]
    if not kept or len(changed) > _MOST_CHANGED:
        with suppress(GraderError, OSError), TemporaryDirectory(dir=file.parent) as folder:
            compiled = _compiled(engine)
            kept = _libraries(compiled) | {n: c for n, c in compiled.items() if n[:-1] in engine}
            (draft := Path(folder, file.name)).write_bytes(bundle.archive(kept))
            draft.replace(file)
    files = {n: data for n, data in (kept or _plain_libraries()).items() if n.endswith(".gz")}
    files["site-engine.zip.gz"] = _compressed(_swapped(engine, kept))
    largest_first = sorted(files.items(), key=lambda file: -len(file[1]))
    return {name: b64encode(data).decode() for name, data in largest_first}


def _libraries_digest() -> str:
    """Of all that `_libraries` depends on."""
    pins = repr([runtime.packages("browser"), *map(metadata.version, LIBRARIES)]).encode()
    code = (Path(file).read_bytes() for file in (__file__, bundle.__file__))
    return sha256(b"".join([pins, *code])).hexdigest()[:16]


def _compiled(engine: Files) -> Files:
    from grader.browser.backend import BrowserBackend

    python = bundle.sources(*LIBRARIES) | dict(engine)
    with BrowserBackend(Limits(seconds=300), python=python) as browser:
        if not (answer := browser.ask("bytecode", b"grader.web.checking")):
            raise GraderError("The page's modules could not be compiled.")
    return bundle.members(answer)


def _libraries(compiled: Files) -> dict[str, bytes]:
    return {
        f"{name}.gz": _compressed(
            _swapped(bundle.members(data), compiled) if name.endswith(".zip") else data
        )
        for name, data in bundle.files(bundle.sources(*LIBRARIES)).items()
    }


@cache
def _plain_libraries() -> Files:
    return _libraries({})


def _swapped(sources: Files, compiled: Files) -> bytes:
    codes = ((name, source, _code(compiled, name, source)) for name, source in sources.items())
    return bundle.archive({f"{n}c" if code else n: code or source for n, source, code in codes})


def _code(compiled: Files, name: str, source: bytes) -> bytes:
    """The bytecode of this very source, if there is some: guest.py puts its hash in the header."""
    code = compiled.get(f"{name}c", b"")
    return code if code[8:16] == sha256(source).digest()[:8] else b""


def _compressed(data: bytes) -> bytes:
    return gzip.compress(data, 6, mtime=0)
