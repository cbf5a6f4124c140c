"""Finds the student's own files in a file, a folder or an archive."""

import io
import re
from collections import Counter
from pathlib import Path

from grader.handin import tar
from grader.handin.archive import check_count, list_zip
from grader.handin.errors import Damaged, Unreadable
from grader.handin.folders import Reader, clean_name, is_clutter, tool_folders, walk
from grader.i18n import _

UPLOAD = "hand-in.zip"
"""What `grader submit` writes in the student's folder."""
MAX_HANDIN_MB = 50
MAX_ZIP_DEPTH = 4
CODE_SUFFIX = re.compile(r"(\.(py|ipynb))+( ?\(\d+\))?(\.(txt|json))*$", re.IGNORECASE)
ARCHIVE_SUFFIX = re.compile(r"\.(zip|7z|rar|tgz|tar([ (\d)-]*\.(gz|bz2|xz))?)$", re.IGNORECASE)

_MAX_BYTES = MAX_HANDIN_MB * 2**20
_ZIP_START = b"PK\3\4"
_UNREAD_FORMATS = {b"Rar!": "RAR", b"7z\xbc\xaf": "7z"}
_SUFFIX = re.compile(r"\.[a-z]\w*$", re.IGNORECASE)
_LOOKS_LIKE_CODE = re.compile(rb'^def \w+\(|"cell_type"', re.MULTILINE)


def own_files(path: Path) -> list[tuple[str, bytes]]:
    """The Python files and notebooks in `path` and in the archives in it, by relative name."""
    return sorted(Files(path).code.items())


class Files:
    """A hand-in's files by relative name, read against one budget that nested archives share."""

    def __init__(self, path: Path) -> None:
        self.code: dict[str, bytes] = {}
        self.others: dict[str, Reader] = {}
        self.damage: list[Damaged] = []
        self._name = path.name
        self._bytes: Counter[str] = Counter()
        self._members = 0
        try:
            if path.is_dir():
                for name, read in walk(path):
                    self._add(name, read, depth=0)
            elif path.is_file():
                self._add_single(path)
            else:
                message = _("{name} is not a file or a folder. Check the path.")
                raise Unreadable(message.format(name=path))
            if not (self.code or self.damage):
                self._add_misnamed()
        except OSError as error:
            message = _("{name} cannot be opened: {reason}.")
            file, reason = error.filename or path, error.strerror or error
            raise Unreadable(message.format(name=file, reason=reason)) from error

    def _add_single(self, path: Path) -> None:
        self._spend("single", path.stat().st_size)
        name, data = clean_name(path.name), path.read_bytes()
        if _is_archive(name, data):
            self._unpack(name, data, prefix="", depth=1)
        elif CODE_SUFFIX.search(name) or _is_plain(name):
            self.code[name] = data

    def _add(self, name: str, read: Reader, depth: int) -> None:
        try:
            is_work = CODE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name)
            if not (is_work or _is_bare_notebook(name, read)):
                self.others[name] = read
            elif (data := read(_MAX_BYTES + 1)) is None:
                return
            elif _is_archive(name, data):
                self._unpack(name, data, prefix=f"{name}/", depth=depth + 1)
            else:
                self._spend("code", len(data))
                self.code[name] = data
        except Damaged as damage:
            self.damage.append(damage)

    def _add_misnamed(self) -> None:
        """As a last resort, a file such as `answers.txt`."""
        for name in filter(_is_plain, self.others):
            data = self.others[name](_MAX_BYTES + 1) or b""
            self._spend("code", len(data))
            if _LOOKS_LIKE_CODE.search(data):
                self.code[name] = data

    def _unpack(self, name: str, data: bytes, prefix: str, depth: int) -> None:
        if depth > MAX_ZIP_DEPTH:
            message = _("{name} is inside too many other zips. Hand in a single zip.")
            raise Unreadable(message.format(name=name))
        if kind := _UNREAD_FORMATS.get(data[:4]):
            message = _("{name} is a {kind} archive, which cannot be read. Make a zip instead.")
            raise Damaged(message.format(name=name, kind=kind))
        is_named_zip = name.lower().endswith(".zip") and not tar.is_compressed(data)
        if is_named_zip or data.startswith(_ZIP_START):
            self._spend("zips", len(data))
        else:
            data = self._untar(name, data)
        members = list_zip(io.BytesIO(data), name, skip=is_clutter)
        self._members += len(members)
        check_count(self._members, self._name)
        tools = tool_folders(member.name for member in members)
        for member in members:
            if not member.name.startswith(tools):
                self._add(prefix + member.name, member.read, depth)

    def _untar(self, name: str, data: bytes) -> bytes:
        data = tar.decompress(data, name, max(0, _MAX_BYTES - self._bytes["tars"]) + 1)
        self._bytes["tars"] += len(data)
        if self._bytes["tars"] > _MAX_BYTES:  # A data set, as a rule: spare the files beside it.
            message = _("{name} is a tar that unpacks to more than {limit} MB. Leave out the data.")
            raise Damaged(message.format(name=name, limit=MAX_HANDIN_MB))
        return tar.as_zip(data, name)

    def _spend(self, kind: str, size: int) -> None:
        """Kinds are counted apart, so that a zip and its content do not count twice."""
        self._bytes[kind] += size
        if self._bytes[kind] > _MAX_BYTES:
            message = _(
                "{name} is larger than {limit} MB. "
                "Leave out data and environments, and clear the notebook's outputs."
            )
            raise Unreadable(message.format(name=self._name, limit=MAX_HANDIN_MB))


def _is_archive(name: str, data: bytes) -> bool:
    return bool(ARCHIVE_SUFFIX.search(name)) or data[:4] in (_ZIP_START, *_UNREAD_FORMATS)


def _is_bare_notebook(name: str, read: Reader) -> bool:
    """Colab saves a notebook without a suffix if its title has none."""
    if _SUFFIX.search(name):
        return False
    return re.match(rb'\{\s*"(cells|nbformat)"', read(64) or b"") is not None


def _is_plain(name: str) -> bool:
    return name.lower().endswith((".txt", ".json")) or not _SUFFIX.search(name)
