"""The one walk of a hand-in: a file, a folder or an archive, without what tools leave in it."""

import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from grader.handin import archive
from grader.handin.errors import Damaged, Unreadable
from grader.i18n import _

MAX_HANDIN_MB = 50
CODE_SUFFIX = re.compile(r"(\.(py|ipynb))+( ?\(\d+\))?(\.(txt|json))*$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|7z|rar|tgz|tar([ (\d)-]*\.(gz|bz2|xz))?)$", re.IGNORECASE)

_MAX_BYTES = MAX_HANDIN_MB * 2**20
_MAX_ARCHIVE_DEPTH, _MAX_FOLDER_DEPTH = 4, 50
_ZIP_START = b"PK\3\4"
_UNREAD_FORMATS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z"}
_CLUTTER = re.compile(
    r"(^|/)(\.[^/]*|__MACOSX|__pycache__|(site|dist)-packages|node_modules|bin/python[\d.]*"
    r"|[^/]*-checkpoint\.(py|ipynb)|Thumbs\.db|desktop\.ini"
    r"|(noxfile|test_checks)\.py|[^/]*\.whl|handout\.html|kit\.json|requirements\.txt)(/|$)"
)
_TOOL_FOLDER = re.compile(r"(.*/|)(?:pyvenv\.cfg|conda-meta/history)|((?:.*/|)engine/)grader/.*")
"""Matches a file that gives away a virtual environment or a kit's engine, and that folder."""


@dataclass(frozen=True)
class File:
    name: str
    """From the top of the hand-in, through any archives, as in `work.zip/adam.py`."""
    size: int
    read: Callable[[int], bytes]
    """Gives at most so many bytes. Raises Damaged, as it does for an archive that did not open."""


def is_clutter(name: str) -> bool:
    return name.count("/") > _MAX_FOLDER_DEPTH or bool(_CLUTTER.search(name))


def walk(path: Path) -> Iterator[File]:
    """With archives opened. Raises Unreadable for a hand-in that is past a limit."""
    opener = _Opener(path.name)
    if path.is_dir():
        for file in walk_folder(path):
            yield from opener.open(file, f"{file.name}/", depth=1)
    elif path.is_file():
        require_size(path.name, path.stat().st_size)
        yield from opener.open(_on_disk(path.name, path), "", depth=1)
    else:
        raise Unreadable(_("{name} is not a file or a folder. Check the path.").format(name=path))


def walk_folder(root: Path, enters: Callable[[str], bool] = lambda name: True) -> Iterator[File]:
    """With archives left shut. Devices, and links that leave the folder, are passed over."""
    inside, count = root.resolve(), 0
    for folder, folders, names in os.walk(root, onerror=_refuse):
        count += len(folders) + len(names)
        archive.check_count(count, root.name)
        folders[:] = sorted(f for f in folders if enters(f) and not _is_tool(Path(folder, f)))
        for path in (Path(folder, name) for name in sorted(names) if not is_clutter(name)):
            if path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(inside)):
                yield _on_disk(path.relative_to(root).as_posix(), path)


def require_size(name: str, size: int) -> None:
    if size > _MAX_BYTES:
        message = _(
            "{name} is larger than {limit} MB. "
            "Leave out data and environments, and clear the notebook's outputs."
        )
        raise Unreadable(message.format(name=name, limit=MAX_HANDIN_MB))


def _on_disk(name: str, path: Path) -> File:
    size = path.stat().st_size

    def read(limit: int) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(min(limit, size))
        except OSError as error:
            _refuse(error)

    return File(unicodedata.normalize("NFC", name).encode(errors="replace").decode(), size, read)


def _is_tool(folder: Path) -> bool:
    marks = ["pyvenv.cfg", "conda-meta", *(["grader"] if folder.name == "engine" else [])]
    return is_clutter(folder.name) or any((folder / mark).exists() for mark in marks)


def _refuse(error: OSError) -> NoReturn:
    message = _("{name} cannot be opened: {reason}.")
    raise Unreadable(message.format(name=error.filename, reason=error.strerror)) from error


def _fail(damage: Damaged, limit: int) -> NoReturn:
    raise damage


class _Opener:
    """Opens archives, nested ones too, against one budget."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._spent: Counter[str] = Counter()

    def open(self, file: File, prefix: str, depth: int) -> Iterator[File]:
        try:
            is_renamed = CODE_SUFFIX.search(file.name) or not prefix
            starts = (_ZIP_START, *_UNREAD_FORMATS)
            if not (ARCHIVE_SUFFIX.search(file.name) or (is_renamed and file.read(4) in starts)):
                yield file
                return
            members = self._members(file, depth)
        except Damaged as damage:
            yield File(file.name, file.size, partial(_fail, damage))
            return
        marks = filter(None, (_TOOL_FOLDER.fullmatch(member.name) for member in members))
        tools = tuple({mark[1] or mark[2] or "" for mark in marks} - {""})
        for member in (member for member in members if not member.name.startswith(tools)):
            inner = File(prefix + member.name, member.size, member.read)
            yield from self.open(inner, f"{inner.name}/", depth + 1)

    def _members(self, file: File, depth: int) -> list[archive.Member]:
        name, data = file.name, file.read(_MAX_BYTES + 1)
        if depth > _MAX_ARCHIVE_DEPTH:
            message = _("{name} is inside too many other zips. Hand in a single zip.")
            raise Unreadable(message.format(name=name))
        if kind := _UNREAD_FORMATS.get(data[:4]):
            message = _("{name} is a {kind} archive, which cannot be read. Make a zip instead.")
            raise Damaged(message.format(name=name, kind=kind))
        is_named_zip = name.lower().endswith(".zip") and not archive.is_compressed(data)
        if is_named_zip or data.startswith(_ZIP_START):
            self._spent["zips"] += len(data)
            require_size(self._name, self._spent["zips"])
        else:
            data = archive.decompress(data, name, max(0, _MAX_BYTES - self._spent["tars"]) + 1)
            self._spent["tars"] += len(data)
            if self._spent["tars"] > _MAX_BYTES:  # A data set, as a rule: spare the other files.
                text = _(
                    "{name} is a tar that unpacks to more than {limit} MB. Leave out the data."
                )
                raise Damaged(text.format(name=name, limit=MAX_HANDIN_MB))
            data = archive.tar_as_zip(data, name)
        members = archive.list_zip(io.BytesIO(data), name, skip=is_clutter)
        self._spent["members"] += len(members)
        archive.check_count(self._spent["members"], self._name)
        return members
