"""The files of a download, be it a zip, a folder or a single file.

Unlike the walk of one hand-in, this leaves archives shut, keeps all that a student sent, and
refuses no class for one bad member.
"""

import io
import os
import posixpath
import re
import stat
import time
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from grader.errors import UserError
from grader.handin import archive
from grader.handin.errors import Unreadable
from grader.handin.files import ARCHIVE_SUFFIX, CODE_SUFFIX, MAX_HANDIN_MB

_LONGEST_PATH = 1000
# Not every name that starts with a dot: an LMS calls someone with no first name ". Smith".
is_clutter = re.compile(
    r"(^|/)(\._[^/]*|\.\w[\w.-]*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini)(/|$)"
).search


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    """With forward slashes. That of a folder ends in one."""
    size: int = 0
    read: Callable[[], bytes] = bytes
    problem: str | None = None
    modified: float = 0


@contextmanager
def open_members(path: Path) -> Iterator[list[Member]]:
    """Of the folders, only the empty ones: one may be all that a student handed in."""
    if not (path.is_dir() or path.is_file()):
        raise UserError(f"There is no file or folder {path}.")
    if not os.access(path, os.R_OK):
        raise UserError(f"Cannot read {path}: permission denied.")
    with ExitStack() as files:
        if path.is_dir():
            found = _in_folder(path)
        elif path.suffix.lower() == ".zip":
            found = _in_zip(archive.open_zip(files.enter_context(path.open("rb")), path.name))
        else:
            found = _on_disk(path.resolve(), path.name)
        listed = sorted(found, key=lambda member: member.name)
        yield [
            member
            for member, after in pairwise([*listed, Member("")])
            if not (member.name.endswith("/") and after.name.startswith(member.name))
        ]


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        for name, content in files:
            opened.writestr(name, content)
    return buffer.getvalue()


def is_code(name: str) -> bool:
    """Or an archive, which may hold some."""
    is_work = CODE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name)
    return bool(is_work) and not name.startswith(("../", "/"))


def excess(members: list[Member]) -> str | None:
    if sum(member.size for member in members) > MAX_HANDIN_MB * 2**20:
        return f"The hand-in is larger than {MAX_HANDIN_MB} MB."
    return None


def first_problem(members: list[Member]) -> str | None:
    """Why these files cannot be one student's hand-in. Only reading them shows damage."""
    if problem := excess(members):
        return problem
    for member in members:
        if member.problem:
            return member.problem
        try:
            member.read()
        except Unreadable as error:
            return str(error)
        except OSError as error:
            return f"{member.name} cannot be read: {error.strerror}."
    return None


def _in_zip(opened: zipfile.ZipFile) -> Iterator[Member]:
    for info in opened.infolist():
        path = archive.member_path(info)
        if len(path.encode()) > _LONGEST_PATH:
            yield Member(path[:250], problem=f"The name {path[:60]}... is too long.")
        elif archive.leaves(path) or ".." in path.split("/"):
            yield Member(path, problem=f"The path {path} leads out of its folder.")
        elif (name := posixpath.normpath(path)) == "." or is_clutter(name):
            continue
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield from _link(name)
        elif path.endswith("/"):
            yield Member(f"{name}/")
        else:
            read, modified = archive.Member(name, info, opened).read, (*info.date_time, 0, 0, -1)
            yield Member(name, info.file_size, read, modified=time.mktime(modified))


def _in_folder(root: Path) -> Iterator[Member]:
    count = 0
    for folder, folders, files in os.walk(root):
        archive.check_count(count := count + len(folders) + len(files), root.name)
        paths = [Path(folder, name) for name in folders + files if not is_clutter(name)]
        folders[:] = [path.name for path in paths if os.access(path, os.X_OK) and path.is_dir()]
        for path in paths:
            yield from _on_disk(path, path.relative_to(root).as_posix())


def _on_disk(path: Path, name: str) -> Iterator[Member]:
    name = unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
    status = path.lstat()
    if stat.S_ISREG(status.st_mode):
        yield Member(name, status.st_size, path.read_bytes, modified=status.st_mtime)
    elif not stat.S_ISDIR(status.st_mode):
        yield from _link(name)
    elif os.access(path, os.R_OK | os.X_OK):
        yield Member(f"{name}/")
    else:
        yield Member(name, problem=f"{name} cannot be read: permission denied.")


def _link(name: str) -> Iterator[Member]:
    """A link could lead to a classmate's work. One that cannot be work, as in a venv, is let be."""
    if CODE_SUFFIX.search(name) or "/" not in name:
        yield Member(name, problem=f"{name} is a link or a device, not a file.")
