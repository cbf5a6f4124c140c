"""How each LMS names the members of its download."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from os.path import commonprefix

from grader.course.identity import Identity
from grader.lms.dates import readings


@dataclass(frozen=True)
class Place:
    """What a member's name says."""

    identity: Identity
    path: str
    """Where the file goes in the student's folder. Empty for a folder or a Blackboard receipt."""
    attempt: str = ""
    """The time of the attempt, as it is written."""
    timestamp: datetime | None = None


# Folders or none; before Moodle 4.1 a folder's name ends in "_". The default group has no id.
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>[^_/]*)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+)"
    r"(?:_?/|_)(?P<path>.*)"
)
# Canvas keeps combining marks, such as the vowels of Hindi and Thai, which \w does not match.
_LETTERS = "a-zA-Z\xa1-\U0010ffff"
_CANVAS = re.compile(
    rf"(?P<prefix>(?P<name>[0-9{_LETTERS}]*(?:_[{_LETTERS}]+)*?)_"
    r"(?:(?P<late>LATE|late)_)?(?P<id>[0-9]+)_"
    r"(?:[0-9]{3,}(?=_)|(?=(?:text|link)\.html$)))_?(?P<path>.+)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<prefix>(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})_"
    r"(?:[0-9]{3,}(?=_)|(?=(?:text|link)\.html$)))_?(?P<path>.+)"
)
_CANVAS_RENAMING = re.compile(r"-(?:[0-9]+|[0-9a-f-]{36})(?=\.py$)")
_BLACKBOARD = re.compile(
    r"(?P<owner>[^/_]*_[^/]+?)_(?:attempt|tentative)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:\.txt$|_(?P<path>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>[0-9]+)-[0-9]+ - (?P<name>[^/]+?) - "
    r"(?P<time>(?:(?! - )[^/])*20[0-9]{2}[^/]*?))(?:/| - )(?P<path>.*)"
)


def _moodle(member: str) -> Place | None:
    if not (found := _MOODLE.fullmatch(member)):
        return None
    identity = Identity("moodle", found["id"] or "", found["name"], found["prefix"])
    return Place(identity, found["path"])


def _canvas(member: str) -> Place | None:
    anonymous = _CANVAS_ANONYMOUS.fullmatch(member)
    if not (found := anonymous or _CANVAS.fullmatch(member)):
        return None
    name = "" if anonymous else found["name"]
    if name != name.lower():
        return None
    late = bool(found["late"])
    identity = Identity("canvas", found["id"], name, found["prefix"], late, bool(anonymous))
    return Place(identity, found["path"])


def _blackboard(member: str) -> Place | None:
    """The id is still "<assignment>_<username>": see `with_username`."""
    if not (found := _BLACKBOARD.fullmatch(member)):
        return None
    time = found["time"]
    iso = f"{time[:10]} {time[11:].replace('-', ':')}"
    return Place(Identity("blackboard", found["owner"]), found["path"] or "", time, _only(iso))


def _brightspace(member: str) -> Place | None:
    if not (found := _BRIGHTSPACE.fullmatch(member)):
        return None
    identity = Identity("brightspace", found["id"], found["name"], found["prefix"])
    # A file name cannot hold the colon of "4:20 PM".
    time = re.sub(r" (\d{1,2})(\d\d)(\s*[AaPp]\.?[Mm]\.?)?$", r" \1:\2\3", found["time"])
    return Place(identity, found["path"], found["time"], _only(time))


def _only(text: str) -> datetime | None:
    times = set(readings(text).values())
    return times.pop() if len(times) == 1 else None


READERS: dict[str, Callable[[str], Place | None]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "canvas": _canvas,
}


def before_renaming(path: str) -> str:
    """Canvas turns a resubmitted utils.py into utils-1.py, which nothing could import."""
    return _CANVAS_RENAMING.sub("", path)


def with_username(places: dict[str, Place], receipts: dict[str, str]) -> dict[str, Place]:
    """Split Blackboard's "<assignment>_<username>", both of which may hold underscores.

    `receipts` maps that text to its receipt, whose first line is "Name: Full Name (username)".
    """
    owners = {place.identity.id for place in places.values()}
    stated = {}
    for owner, receipt in receipts.items():
        found = re.match(r"[^:\n]*:([^\n]*)\(([^()\n]+)\)\s*$", receipt, re.MULTILINE)
        if found and owner.endswith(f"_{found[2]}"):
            title = owner.removesuffix(f"_{found[2]}")
            stated[owner] = Identity("blackboard", found[2], found[1].strip(), title=title)
    shared = commonprefix([f"{who.title}_" for who in stated.values()] or list(owners))  # noqa: RUF071
    title = shared.rpartition("_")[0]
    return {
        member: replace(
            place,
            identity=stated.get(place.identity.id)
            or Identity("blackboard", place.identity.id.removeprefix(f"{title}_"), title=title),
        )
        for member, place in places.items()
    }
