"""Recognise a download, and say whose each member is."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from grader.course.identity import Identity
from grader.lms.download.names import READERS, Place

_DEEPEST = 8
_PAPERWORK = re.compile(
    r"(readme|index)(\.(?!py$|ipynb$|zip$)\w+)?|[^/]*\.(csv|tsv|xlsx?|ods|toml|md)", re.IGNORECASE
)
_EXTENSIONS = re.compile(r"(\.(py|ipynb|tar))?\.[^.]+$", re.IGNORECASE)


def in_lms(members: list[str]) -> dict[str, Place]:
    """The members that an LMS named, if they are most of the download."""
    work = [member for member in members if not _PAPERWORK.fullmatch(member)]
    outer = _outer_folders(work)
    for lms, read in READERS.items():
        places = {}
        for member in members:
            parts = member.split("/")
            # A student's own run_1_200_log.txt looks like Canvas's, so that must lie at the top.
            starts = [outer] if lms == "canvas" else range(min(len(parts), _DEEPEST))
            if place := next(filter(None, (read("/".join(parts[n:])) for n in starts)), None):
                places[member] = place
        entries = {_entry(member, outer) for member in work}
        placed = {_entry(member, outer) for member in places}
        if places and 2 * len(placed) >= len(entries) and _is_coherent(places.values()):
            return places
    return {}


def in_plain_folder(members: list[str], title: str, zipped: bool) -> dict[str, Place]:
    """One file or folder per student, in the folder or zip whose stem is `title`."""
    work = [member for member in members if not _PAPERWORK.fullmatch(member)]
    # A lone folder is a student's, unless zipping or unzipping put it around the class.
    outer = _outer_folders(work)
    if outer and any(member.startswith(f"{title}/") for member in work):
        outer = 1
    elif not zipped or len({_entry(member, outer) for member in work}) < 2:
        outer = 0
    places = {}
    for member in work:
        inner = member.split("/", outer)[-1]
        entry, slash, path = inner.partition("/")
        if entry not in ("", "..") and not _PAPERWORK.fullmatch(inner):
            student = entry if slash else _EXTENSIONS.sub("", entry)
            places[member] = Place(Identity(id=student), path if slash else entry)
    return places


def _outer_folders(members: list[str]) -> int:
    """How many folders wrap everything. A member that leaves the archive has no say."""
    folders = [PurePosixPath(f"{member}_").parent.parts for member in members]
    inside = [parts for parts in folders if parts[:1] not in (("..",), ("/",))]
    depth = 0
    for level in zip(*inside, strict=False):
        if len(set(level)) > 1:
            break
        depth += 1
    return depth


def _entry(member: str, outer: int) -> str:
    return member.split("/", outer)[-1].partition("/")[0]


def _is_coherent(places: Iterable[Place]) -> bool:
    """Files such as hw_2027_0105_alice.py look like Canvas's, but repeat what it never does."""
    names: dict[str, str] = {}
    prefixes = set()
    for who in (place.identity for place in places if place.identity.lms == "canvas"):
        if who.prefix in prefixes or names.setdefault(who.id, who.name) != who.name:
            return False
        prefixes.add(who.prefix)
    return True
