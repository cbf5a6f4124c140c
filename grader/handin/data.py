"""The data files, handed in with the code, that some statements name."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grader.handin.archive import leaves
from grader.handin.documents import Document
from grader.handin.errors import Unreadable
from grader.handin.files import CODE_SUFFIX
from grader.handin.folders import Reader, walk
from grader.handin.statements import Statement

MAX_DATA_MB = 8
_FILE_NAME = re.compile(r"\w\.[a-zA-Z]\w*$")
_SEPARATOR = re.compile(r"[/\\]")


class DataFiles:
    def __init__(
        self, documents: Iterable[Document], handed_in: Mapping[str, Reader], beside: Path | None
    ) -> None:
        written = {name: data for document in documents for name, data in document.data.items()}
        self._handed_in = {**handed_in, **{name: _reader(data) for name, data in written.items()}}
        self._beside = beside

    def lost_reads(self, statements: Collection[Statement]) -> set[Statement]:
        """Those that read a file which is not there."""
        readers = [statement for statement in statements if statement.names.reads_file]
        found = self._named(_path_parts(_strings(statements))) if readers else {}
        present = set(map(posixpath.basename, found))
        lost = set()
        for reader in readers:
            named = set(filter(_FILE_NAME.search, _path_parts(reader.names.strings)))
            # One that names no file gets its path from elsewhere, and any file may be the one.
            if present.isdisjoint(named or present):
                lost.add(reader)
        return lost

    def needed(self, statements: Collection[Statement], script: str) -> dict[str, bytes]:
        """Each file, under every path by which these statements of `script` may open it."""
        strings = _strings(statements)
        parts = _path_parts(strings)
        if not (files := self._named(parts)):
            return {}
        spelt: dict[str, str] = {}
        for name in sorted(files, key=lambda name: _distance(script, name)):
            for path in _spellings(name, parts, strings):
                spelt.setdefault(path, name)
        in_place = {name: name for name in spelt.values()}
        from_script = any("__file__" in s.names.reads | s.names.reads_later for s in statements)
        # The likelier paths come first, since there may be no room for every copy.
        places, spare = (in_place, spelt) if from_script else (spelt, in_place)
        places |= {path: name for path, name in spare.items() if path not in places}

        data, room = {}, MAX_DATA_MB * 2**20
        for path, name in places.items():
            with suppress(Unreadable, OSError):  # The student's `open` then fails, and says so.
                content = files[name](room + 1)
                if content is not None and len(content) <= room:
                    data[path] = content
                    room -= len(content)
        return data

    def _named(self, parts: set[str]) -> dict[str, Reader]:
        files = dict(self._handed_in)
        if self._beside and parts:
            with suppress(Unreadable, OSError):
                files.update(walk(self._beside, enters=parts.__contains__))
        return {
            name: read
            for name, read in files.items()
            if posixpath.basename(name) in parts and not (CODE_SUFFIX.search(name) or leaves(name))
        }


def _reader(data: bytes) -> Reader:
    return lambda limit: data[:limit]


def _strings(statements: Iterable[Statement]) -> set[str]:
    return {string for statement in statements for string in statement.names.strings}


def _path_parts(strings: Iterable[str]) -> set[str]:
    """A path may be built from several strings, as in `Path("data") / "k.txt"`."""
    return {part for string in strings for part in _SEPARATOR.split(string)}


def _distance(script: str, name: str) -> tuple[int, int, str]:
    shared = set(PurePosixPath(script).parents) & set(PurePosixPath(name).parents)
    return -len(shared), name.count("/"), name


def _spellings(name: str, parts: set[str], strings: set[str]) -> Iterator[str]:
    """Its paths from the folders above it, of which any may have been the working folder."""
    steps = name.split("/")
    for tail in (steps[start:] for start in range(len(steps))):
        if parts.issuperset(tail):
            yield from sorted(
                strings & {"\\".join(tail), "\\".join([".", *tail])}
            )  # As on Windows.
            yield "/".join(tail)
