"""Repacks a tar as a zip, in memory, so that one reader and one set of checks serve both."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable

from grader.handin.archive import check_count, reporting_damage

_DECOMPRESSORS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}


def is_compressed(data: bytes) -> bool:
    return data[:3] in _DECOMPRESSORS


def decompress(data: bytes, name: str, limit: int) -> bytes:
    """At most `limit` bytes. A tar has no index, so its size is known only by unpacking it."""
    if not is_compressed(data):
        return data
    with reporting_damage(name), _DECOMPRESSORS[data[:3]](io.BytesIO(data)) as file:
        return file.read(limit)


def as_zip(tar: bytes, name: str) -> bytes:
    """Of its regular files. Links, devices and sparse files are left out."""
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
