"""Walks a folder, and tells a student's files from what their tools leave around them."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from grader.handin.archive import check_count

_MAX_DEPTH = 50
_CLUTTER = re.compile(
    r"(^|/)(\.[^/]*|__MACOSX|__pycache__|(site|dist)-packages|node_modules|(noxfile|test_checks)\.py"
    r"|[^/]*-checkpoint\.(py|ipynb)|bin/python[\d.]*)(/|$)"
)
_TOOL_FOLDER = re.compile(r"(.*/|)(?:pyvenv\.cfg|conda-meta/history)|((?:.*/|)engine/)grader/.*")
"""Matches a file that gives away a virtual environment or a kit's engine, and that folder."""

Reader = Callable[[int], bytes | None]
"""Gives at most so many bytes of a file; None for a device, or a link that leaves the hand-in."""


def is_clutter(name: str) -> bool:
    return name.count("/") > _MAX_DEPTH or bool(_CLUTTER.search(name))


def tool_folders(names: Iterable[str]) -> tuple[str, ...]:
    """Among the members of an archive."""
    marks = filter(None, map(_TOOL_FOLDER.fullmatch, names))
    return tuple({mark[1] or mark[2] or "" for mark in marks} - {""})


def walk(
    root: Path, enters: Callable[[str], bool] = lambda folder: True
) -> Iterator[tuple[str, Reader]]:
    """The files under `root` that are no tool's, by relative name. None is opened yet."""
    inside, count = root.resolve(), 0
    for folder, folders, names in os.walk(root, onerror=_raise):
        count += len(folders) + len(names)
        check_count(count, root.name)
        folders[:] = [name for name in folders if enters(name) and not _is_tool(Path(folder, name))]
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        for name in names:
            if not is_clutter(name):
                yield clean_name(prefix + name), partial(_read, inside, folder, name)


def _read(inside: Path, folder: str, name: str, limit: int) -> bytes | None:
    path = Path(folder, name)
    if not (path.is_file() and path.resolve().is_relative_to(inside)):
        return None
    with path.open("rb") as file:
        return file.read(min(limit, path.stat().st_size))


def _is_tool(folder: Path) -> bool:
    marks = ["pyvenv.cfg", "conda-meta", *(["grader"] if folder.name == "engine" else [])]
    return is_clutter(folder.name) or any((folder / mark).exists() for mark in marks)


def clean_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).encode(errors="replace").decode()


def _raise(error: OSError) -> None:
    raise error
