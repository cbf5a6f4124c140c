"""Lists and reads a zip or a tar that anybody may have made. Nothing is ever extracted to disk."""

import bz2
import gzip
import io
import lzma
import posixpath
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import IO

from grader.handin.errors import Damaged, Unreadable
from grader.i18n import _

MAX_UNPACKED_GB = 4
MAX_MEMBERS = 100_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LONGEST_LINK = 4096
_DECOMPRESSORS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    struct.error,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
)


@dataclass(frozen=True)
class Member:
    """A regular file in a zip."""

    name: str
    """Relative, with forward slashes and composed accents."""
    info: zipfile.ZipInfo
    archive: zipfile.ZipFile = field(repr=False)

    @property
    def size(self) -> int:
        return self.info.file_size

    def read(self, limit: int | None = None) -> bytes:
        """At most `size` bytes, so check that first. A failure spares the other members."""
        if self.info.flag_bits & _ENCRYPTED:
            message = _("{name} is protected by a password. Make the zip again without one.")
            raise Damaged(message.format(name=self.name))
        with reporting_damage(self.name), self.archive.open(self.info) as file:
            return file.read(self.size + 1 if limit is None else limit)


def open_zip(file: IO[bytes], name: str) -> zipfile.ZipFile:
    """The zip called `name`, if it is within the limits."""
    with reporting_damage(name):
        # ZipFile would build an object for each member before telling how many there are.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        check_count(end[zipfile._ECD_ENTRIES_TOTAL] if end else 0, name)  # type: ignore[attr-defined]
        archive = zipfile.ZipFile(file)
    entries = archive.infolist()
    check_count(len(entries), name)
    if sum(info.file_size for info in entries) > MAX_UNPACKED_GB * 2**30:
        message = _("{name} unpacks to more than {limit} GB. Make the zip again with less in it.")
        raise Unreadable(message.format(name=name, limit=MAX_UNPACKED_GB))
    return archive


def list_zip(
    file: IO[bytes], name: str, skip: Callable[[str], bool] = lambda name: False
) -> list[Member]:
    """The files in the zip called `name`, readable for as long as `file` stays open."""
    archive = open_zip(file, name)
    members = []
    for info in archive.infolist():
        path = member_path(info)
        member = Member(posixpath.normpath(path), info, archive)
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        skipped = path.endswith("/") or skip(member.name)
        if leaves(path) or (is_link and not skipped and leaves(_target(member))):
            message = _("{member} leads out of {name}. Make the zip again without it.")
            raise Unreadable(message.format(member=path, name=name))
        if not skipped and not is_link:
            members.append(member)
    return members


def check_count(count: int, name: str) -> None:
    if count > MAX_MEMBERS:
        message = _("{name} holds more than {limit} files. Keep only the work itself.")
        raise Unreadable(message.format(name=name, limit=MAX_MEMBERS))


def member_path(info: zipfile.ZipInfo) -> str:
    path = info.orig_filename.partition("\0")[0]
    if not info.flag_bits & _UTF8_NAME:
        # macOS and Linux write UTF-8 without saying so; Windows writes its DOS code page.
        raw = path.encode("cp437")
        try:
            path = raw.decode()
        except UnicodeDecodeError:
            path = raw.decode("cp850")
    path = unicodedata.normalize("NFC", path).replace("\\", "/")
    return "./" if path == "/" else path  # Dropbox lists the root itself.


def _target(link: Member) -> str:
    target = link.read(_LONGEST_LINK).decode(errors="replace")
    return posixpath.join(posixpath.dirname(link.name), target)


def leaves(path: str) -> bool:
    return bool(PureWindowsPath(path[:3]).root) or posixpath.normpath(path).split("/")[0] == ".."


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = _("{name} cannot be unzipped ({reason}). Make or download the zip again.")
        raise Damaged(message.format(name=name, reason=error)) from error


def is_compressed(data: bytes) -> bool:
    return data[:3] in _DECOMPRESSORS


def decompress(data: bytes, name: str, limit: int) -> bytes:
    """At most `limit` bytes. A tar has no index, so its size is known only by unpacking it."""
    if not is_compressed(data):
        return data
    with reporting_damage(name), _DECOMPRESSORS[data[:3]](io.BytesIO(data)) as file:
        return file.read(limit)


def tar_as_zip(tar: bytes, name: str) -> bytes:
    """Of its regular files, so that one reader and one set of checks serve both."""
    packed, files = io.BytesIO(), {}
    with reporting_damage(name):
        with tarfile.open(fileobj=io.BytesIO(tar), mode="r:", errors="replace") as archive:
            for count, member in enumerate(archive, 1):
                check_count(count, name)
                if member.size < 0:  # Older Pythons would go back and read the same files again.
                    raise tarfile.ReadError("negative size")
                if member.isreg() and not member.issparse() and member.name:
                    files[member.name] = tar[member.offset_data : member.offset_data + member.size]
        with zipfile.ZipFile(packed, "w") as repacked:
            for path, content in files.items():
                repacked.writestr(zipfile.ZipInfo(path), content)
    return packed.getvalue()
