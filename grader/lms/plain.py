"""A download that no LMS named: one file or folder for each student, if that is what it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from os.path import commonprefix
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.content import catalog
from grader.course.identity import Identity, fold
from grader.errors import UserError
from grader.handin import files
from grader.handin.record import RECORD
from grader.lms.dates import only_reading
from grader.lms.interface import Place
from grader.lms.members import Member, is_code

is_paperwork = re.compile(
    r"(readme|index)(\.(?!py$|ipynb$|zip$)\w+)?|[^/]*\.(csv|tsv|xlsx?|ods|toml|md)", re.IGNORECASE
).fullmatch
_NOBODYS_NAME = (
    r"\(\d+\)|(?<![a-z])(old|new|final|draft|cop(y|ie)|backup|v|version|try|attempt|essai|first"
    r"|second|my|main|scratch|template|work|solutions?|answers?|hand-in|src|untitled)"
    r"[ _-]?\d*(?![a-z])|\.(py|ipynb|txt|json|zip|tar|t?gz|bz2|xz)\b"
)
_EXTENSIONS = re.compile(r"(\.(py|ipynb|tar))?\.[^.]+$", re.IGNORECASE)
# Moodle's VPL keeps what it printed of an attempt in a second folder.
_DATED = re.compile(
    r"(?=\d{4}\D\d\d\D|\d{8}\D\d{6})"  # 20230115 and 2023-0115 may be students' numbers.
    r"(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])"
    r"(?:[-_ T](?P<hour>\d\d)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d)s?)?(Z)?)?(\.ceg)?/(.*)"
)
_LONGEST_CODE = 5 * 2**20


def places(members: list[Member], path: Path, assignment: str) -> dict[Member, Place]:
    if any(member.name == RECORD for member in members):  # what `submit` makes of one's own work
        return {m: Place(Identity(id=_EXTENSIONS.sub("", path.name)), m.name) for m in members}
    wrapper = "".join(f"{folder}/" for folder in _around_the_class(members, path, assignment))
    inside = {m: m.name.removeprefix(wrapper) for m in members if m.name.startswith(wrapper)}
    folders = {name.partition("/")[0] for name in inside.values() if "/" in name}
    by_folder = len(folders) > sum("/" not in name for name in inside.values() if is_code(name))
    found = {}
    for member, name in inside.items():
        entry, slash, rest = name.partition("/")
        is_loose = not slash and (is_paperwork(name) or (by_folder and not is_code(name)))
        if entry not in ("", "..") and not is_loose:
            student = entry if slash else _EXTENSIONS.sub("", entry)
            found[member] = Place(Identity(id=student), rest if slash else entry)
    return found | _attempts(found)


def shared_folders(names: list[str]) -> list[str]:
    """Those that hold all these members. One that leaves the archive has no say."""
    inside = [name for name in names if not name.startswith(("../", "/"))]
    return commonprefix(inside).split("/")[:-1]  # noqa: RUF071


def _around_the_class(members: list[Member], path: Path, assignment: str) -> list[str]:
    """The folders that zipping or unzipping added. Any other lone folder is a student's."""
    code = [member for member in members if is_code(member.name)] or members
    outer = shared_folders([member.name for member in code])
    # Loose papers may lie beside the folder of hand-ins, but no other folder.
    for member in (member for member in members if not member.problem):
        folders = member.name.split("/")[:-1]
        if len(common := commonprefix([outer, folders])) < len(folders):  # noqa: RUF071
            outer = list(common)
    inside = {member: member.name.split("/", len(outer))[-1] for member in code}
    entries = {member: name.partition("/")[0] for member, name in inside.items()}
    in_folders = ((entries[member], member) for member, name in inside.items() if "/" in name)
    is_zipped = path.is_file() and len(set(entries.values())) > 1
    if not (outer and (is_zipped or rivals(in_folders, assignment))):
        return outer[:1] if outer[:1] == [path.name.removesuffix(".zip")] else []
    # Folders named by a day alone may as well be classes as one student's attempts.
    are_attempts = all((found := _DATED.match(name)) and found["hour"] for name in inside.values())
    return outer[:-1] if are_attempts else outer


def _attempts(found: dict[Member, Place]) -> dict[Member, Place]:
    """Dated folders are attempts where a student has no other code. Papers go with the latest."""
    undated = {p.identity for p in found.values() if is_code(p.path) and not _DATED.match(p.path)}
    dated = {}
    for member, place in found.items():
        if place.identity not in undated and (date := _DATED.match(place.path)):
            *day, hour, minute, second, is_utc, is_printout, path = date.groups("")
            text = "-".join(day) + f" {hour}:{minute}:{second or '00'}" * bool(hour)
            if (time := only_reading(text)) and is_utc:
                time = time.replace(tzinfo=UTC)
            dated[member] = Place(place.identity, path * (not is_printout), text, time)
    latest = {p.identity: p for p in sorted(dated.values(), key=lambda p: p.attempt)}
    return {
        member: dated.get(member) or replace(latest[place.identity], path=place.path)
        for member, place in found.items()
        if place.identity in latest
    }


def rivals(named: Iterable[tuple[str, Member]], assignment: str) -> list[str]:
    """The files that answer one exercise, if they may be by different people.

    They may if two of their paths each have a word that the other lacks: ann.py and bob.py do,
    but not ann.py and ann_old.py, nor v1/ann.py and v2/ann.py.
    """
    answers: dict[str, dict[frozenset[str], str]] = defaultdict(dict)
    for name, member in named:
        for path, text in _code_in(name, member):
            words = own_words(path, assignment)
            for defined in re.findall(r"(?:def|class) +(\w+)", text.decode(errors="replace")):
                answers[defined][words] = path
    for found in (answers[exercise] for exercise in catalog.exercises()):
        paths = [path for words, path in found.items() if not any(words < w for w in found)]
        if len(paths) > 1:
            return paths
    return []


def own_words(path: str, assignment: str) -> frozenset[str]:
    """Those that may be somebody's name."""
    ours = "|".join(map(re.escape, [assignment.lower(), *catalog.topics(), *catalog.exercises()]))
    rest = re.sub(rf"(?<![a-z])({ours})(?![a-z])|{_NOBODYS_NAME}", "", path.lower())
    return frozenset(map(fold, re.split(r"[/\s_.]", rest))) - {""}


def _code_in(name: str, member: Member) -> Iterator[tuple[str, bytes]]:
    """What grading would find in this member. It is for grading to tell of any damage."""
    if not is_code(member.name) or files.is_clutter(name):
        return
    with suppress(UserError, OSError):
        files.require_size(name, member.size)
        if files.CODE_SUFFIX.search(member.name):
            yield name, member.read()
            return
        with TemporaryDirectory() as folder:
            copy = Path(folder, member.name.rpartition("/")[2])
            copy.write_bytes(member.read())
            for file in files.walk(copy):
                if files.CODE_SUFFIX.search(file.name):
                    yield f"{name}/{file.name}", file.read(_LONGEST_CODE)
