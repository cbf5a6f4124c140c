"""Makes a reading into a program, with the student's other files that it imports or opens."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.handin.documents import read_documents
from grader.handin.errors import Unreadable
from grader.handin.files import CODE_SUFFIX, File, walk_folder
from grader.handin.script import Script
from grader.handin.statements import Statement
from grader.worker.imports import is_allowed
from grader.worker.loader import module_name
from grader.worker.messages import Program

MAX_DATA_MB = 8
_MAX_DATA_FILES = 300
_MAX_MODULE_BYTES = 2**22


class Programs:
    """`beside` is for a student's own check, in which a single file may use its neighbours."""

    def __init__(self, scripts: Sequence[Script], files: Iterable[File], beside: Path | None):
        self._scripts = {script.name: script for script in scripts}
        self._files = {file.name: file for file in files}
        self._beside = beside
        for path, data in (item for script in scripts for item in script.document.data.items()):
            self._files[path] = File(path, len(data), lambda limit, data=data: data)  # type: ignore[misc]

    def make(self, script: Script, statements: Sequence[Statement], whole: bool) -> Program:
        modules: dict[str, list[Statement]] = {}
        pending = [statements]
        for part in pending:
            for other in self._imported(part):
                # A `math.py` that imports math means Python's.
                is_shadow = other is script and is_allowed(module_name(script.name).split(".")[-1])
                if other.name not in modules and not is_shadow:
                    kept = [each for each in other.statements if whole or each.fragment.plain]
                    pending.append(modules.setdefault(other.name, kept))
        text = "\n".join(each.fragment.source for part in pending for each in part)
        return Program(
            (),
            tuple(each.fragment for each in statements),
            {path: tuple(each.fragment for each in part) for path, part in modules.items()},
            self._data(script, text, whole),
            path=script.name,
        )

    def _imported(self, statements: Sequence[Statement]) -> Iterator[Script]:
        """Too many would only cost time: a module runs when the student's code imports it."""
        importers = (s for s in statements if any("import" in word for word in s.words))
        words = {word for each in importers for word in each.words}

        def is_named(path: str) -> bool:
            return module_name(path).rpartition(".")[2] in words

        for file in self._neighbours(words) if words else ():
            if CODE_SUFFIX.search(file.name) and is_named(file.name):
                with suppress(Unreadable):
                    if file.name not in self._scripts and file.size < _MAX_MODULE_BYTES:
                        document = read_documents(file.name, file.read(file.size))[0]
                        self._scripts[file.name] = Script(document)
        # Of two files that give one module, the later counts: `h.py` before `h (1).py`.
        paths = sorted(filter(is_named, self._scripts), key=lambda path: (-len(path), path))
        return (self._scripts[path] for path in paths)

    def _neighbours(self, folders: set[str]) -> Iterator[File]:
        with suppress(Unreadable):
            yield from walk_folder(self._beside, folders.__contains__) if self._beside else ()

    def _data(self, script: Script, text: str, whole: bool) -> dict[str, bytes]:
        """The files that the code names. The whole file also gets the others, while they fit."""
        parts = set(re.split(r"""['"/\\\n]""", text))
        files = {file.name: file for file in self._neighbours(parts) if _is_named(file, parts)}
        folder = posixpath.dirname(script.name)
        places: dict[str, File] = {}
        for file in sorted((files | self._files).values(), key=lambda file: file.size):
            if _is_named(file, parts) or (whole and not CODE_SUFFIX.search(file.name)):
                places[file.name] = file
        named = [file for file in places.values() if _is_named(file, parts)]
        for file in named:
            for path in _spellings(file.name, parts, text):
                places.setdefault(posixpath.join(folder, path), file)

        data: dict[str, bytes] = {}
        room = MAX_DATA_MB * 2**20
        for path in sorted(places, key=lambda path: not _is_named(places[path], parts)):
            if places[path].size <= room and len(data) < _MAX_DATA_FILES:
                with suppress(Unreadable):  # The student's `open` then fails, and says so.
                    data[path] = places[path].read(room)
                    room -= len(data[path])
        return data


def _is_named(file: File, parts: set[str]) -> bool:
    return posixpath.basename(file.name) in parts


def _spellings(name: str, parts: set[str], text: str) -> Iterator[str]:
    """Its paths from the folders above it, of which any may have been the working folder."""
    steps = name.split("/")
    for tail in (steps[start:] for start in range(len(steps))):
        if parts.issuperset(tail):
            yield "/".join(tail)
            for path in ("\\".join(tail), "\\".join([".", *tail])):  # As written on Windows.
                yield from [path] * (path in text.replace("\\\\", "\\"))
