"""A class's download, sorted into one delivery per student."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from grader.content import catalog
from grader.course.identity import Identity, digest, fold
from grader.errors import UserError
from grader.handin.files import ARCHIVE_SUFFIX, CODE_SUFFIX
from grader.lms.dates import only_reading
from grader.lms.interface import Place
from grader.lms.members import Member, first_problem, in_zip, open_members
from grader.lms.systems import SYSTEMS

_DEEPEST = 8
_PAPERWORK = re.compile(
    r"(readme|index)(\.(?!py$|ipynb$|zip$)\w+)?|[^/]*\.(csv|tsv|xlsx?|ods|toml|md)", re.IGNORECASE
)
_VERSION = (
    r"\(\d+\)|(?<![a-z])(old|new|final|draft|cop(y|ie)|backup|v|version|try|attempt|essai|first|second"
    r"|my|work|solutions?|answers?|hand-in|src|untitled)[ _-]?\d*(?![a-z])"
)
_EXTENSIONS = re.compile(r"(\.(py|ipynb|tar))?\.[^.]+$", re.IGNORECASE)
# Moodle's VPL keeps what it printed of an attempt in a second folder.
_DATED = re.compile(
    r"(?=\d{4}\D\d\d\D|\d{8}\D\d{6})"  # 20230115 and 2023-0115 may be students' numbers.
    r"(20\d\d)[-_.]?(0[1-9]|1[0-2])[-_.]?([0-2]\d|3[01])"
    r"(?:[-_ T](?P<hour>\d\d)[-_:.h]?(\d\d)(?:[-_:.m]?(\d\d)s?)?(Z)?)?(\.ceg)?/(.*)"
)


@dataclass(frozen=True)
class Delivery:
    student: str
    """A safe folder name, unique in the download and the same at the next one."""
    identity: Identity
    timestamp: datetime | None
    """Without a zone if it comes from a name."""
    problem: str | None
    """Why the hand-in cannot be graded. It then has no files."""
    files: dict[str, Member] = field(default_factory=dict, repr=False)
    rank: float = 0

    def copy_to(self, folder: Path) -> None:
        """Write the files under `folder`. Any thread may call it while the download is open."""
        folder.mkdir(parents=True, exist_ok=True)
        for path, member in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(member.read())


@dataclass(frozen=True)
class Download:
    deliveries: list[Delivery]
    unplaced: list[tuple[str, str]]
    """Each member that belongs to nobody, and why."""


@contextmanager
def open_class(path: Path, assignment: str = "") -> Iterator[Download]:
    """Open an LMS's download, a folder or zip with an entry per student, or one student's file.

    Pass `assignment`: it goes into `student` where the LMS's id holds for one assignment only.
    """
    with open_members(path) as members:
        places = _in_lms(members) or _in_plain_folder(members, path)
        owned: dict[tuple[str, bool], dict[Member, Place]] = defaultdict(dict)
        for member, place in places.items():
            owned[place.identity.id, place.identity.anonymous][member] = place
        unplaced = [
            (member.name, member.problem or "its name points to no student")
            for member in members
            if member not in places and not member.name.endswith("/")
        ]
        if not owned:
            raise UserError(
                f"{path} holds no hand-in. Give the LMS's download of all submissions, "
                "or a folder with one file or folder per student."
            )
        deliveries = [delivery(files, assignment) for files in owned.values()]
        yield Download(_told_apart(deliveries), unplaced)


def _in_lms(members: list[Member]) -> dict[Member, Place]:
    """The members that an LMS named, if they are most of the download."""
    work = [member.name for member in members if not _PAPERWORK.fullmatch(member.name)]
    outer = _outer_folders(work)
    for lms in SYSTEMS.values():
        places = {}
        for member in members:
            parts = member.name.split("/")
            # A student's own run_1_200_log.txt looks like Canvas's, so that must lie at the top.
            starts = [outer] if lms.name == "canvas" else range(min(len(parts), _DEEPEST))
            if place := next(filter(None, (lms.place("/".join(parts[n:])) for n in starts)), None):
                places[member] = place
        placed = {_entry(member.name, outer) for member in places}
        is_most = 2 * len(placed) >= len({_entry(name, outer) for name in work})
        if places and is_most and (settled := lms.settle(places)):
            return settled
    return {}


def _in_plain_folder(members: list[Member], path: Path) -> dict[Member, Place]:
    """One file or folder per student."""
    code = [member for member in members if _is_code(member.name)]
    names = [member.name for member in code or members] or [""]
    # Loose papers may lie beside the folder of hand-ins, but no other folder.
    deepest = names[0].split("/")[: _outer_folders(names)]
    paths = [member.name.split("/")[:-1] for member in members if not member.problem]
    outer = next(
        (
            n
            for n, folder in enumerate(deepest)
            if any(p[n : n + 1] not in ([], [folder]) for p in paths)
        ),
        len(deepest),
    )
    # A lone folder is a student's, unless zipping or unzipping put it around the class.
    is_zipped = path.is_file() and len({_entry(name, outer) for name in names}) > 1
    if not (is_zipped or _rivals(code, outer, "/")):
        outer = min(outer, int(deepest[:1] == [path.name.removesuffix(".zip")]))
    elif outer and all(_is_timed(name.split("/", outer)[-1]) for name in names):
        outer -= 1
    wrapper = "".join(f"{folder}/" for folder in deepest[:outer])
    inside = {m: m.name.removeprefix(wrapper) for m in members if m.name.startswith(wrapper)}
    folders = {name.partition("/")[0] for name in inside.values() if "/" in name}
    by_folder = len(folders) > sum("/" not in inside[member] for member in code)
    places = {}
    for member, name in inside.items():
        entry, slash, rest = name.partition("/")
        is_loose = not slash and (_PAPERWORK.fullmatch(name) or (by_folder and not _is_code(name)))
        if entry not in ("", "..") and not is_loose:
            student = entry if slash else _EXTENSIONS.sub("", entry)
            places[member] = Place(Identity(id=student), rest if slash else entry)
    places |= _attempts(places)
    latest = {p.identity: p.attempt for p in sorted(places.values(), key=lambda p: p.attempt)}
    counted = {m for m, p in places.items() if p.attempt == latest[p.identity]}
    _refuse_classes(path, [member for member in code if member in counted], outer)
    return places


def _is_timed(path: str) -> bool:
    """Folders named by a day alone may as well be classes as one student's attempts."""
    return bool((found := _DATED.match(path)) and found["hour"])


def _attempts(places: dict[Member, Place]) -> dict[Member, Place]:
    """Dated folders are attempts where a student has no other code. Papers go with the latest."""
    undated = {p.identity for p in places.values() if _is_code(p.path) and not _DATED.match(p.path)}
    dated = {}
    for member, place in places.items():
        if place.identity not in undated and (found := _DATED.match(place.path)):
            *day, hour, minute, second, is_utc, is_printout, path = found.groups("")
            text = "-".join(day) + f" {hour}:{minute}:{second or '00'}" * bool(hour)
            if (time := only_reading(text)) and is_utc:
                time = time.replace(tzinfo=UTC)
            dated[member] = Place(place.identity, path * (not is_printout), text, time)
    latest = {p.identity: p for p in sorted(dated.values(), key=lambda p: p.attempt)}
    return {
        member: dated.get(member) or replace(latest[place.identity], path=place.path)
        for member, place in places.items()
        if place.identity in latest
    }


def _refuse_classes(path: Path, code: list[Member], outer: int) -> None:
    """Stop if each of those who would pass for a student holds several pieces of work."""
    entries: dict[str, list[Member]] = defaultdict(list)
    for member in code:
        entries[_entry(member.name, outer)].append(member)
    if len(code) == 1 and code[0].name.lower().endswith(".zip") and not first_problem(code):
        with suppress(UserError):
            inner = list(in_zip(io.BytesIO(code[0].read()), code[0].name))
            entries = {code[0].name: [m for m in inner if _is_code(m.name)]}
    kind = "/" if len(entries) > 1 else ""
    depths = {entry: _outer_folders([m.name for m in held]) for entry, held in entries.items()}
    if entries and all(_rivals(held, depths[entry], kind) for entry, held in entries.items()):
        raise UserError(
            f"In {path}, {next(iter(entries))} seems to hold the work of several students. Name "
            "the folder or zip that has one entry for each. If it is one student's, put it in the "
            "course as submitted/STUDENT/ASSIGNMENT/ instead."
        )


def _rivals(code: list[Member], depth: int, kind: str) -> bool:
    """Whether two people at this depth answer the same exercise. With "/", only folders count."""
    answered: dict[bytes, str] = {}
    for member in code:
        # In ann_old.py and optimizers (2).py, what is left of the name tells whose it may be.
        entry = _entry(member.name if kind else _EXTENSIONS.sub("", member.name), depth)
        who = fold(re.sub("|".join([_VERSION, *catalog.topics()]), "", entry.lower()))
        if who and kind in member.name.split("/", depth)[-1] and not first_problem([member]):
            is_packed = ARCHIVE_SUFFIX.search(member.name)
            names = [b""] if is_packed else re.findall(rb"\bdef (?!main\b|__)(\w+)", member.read())
            if any(answered.setdefault(name, who) != who for name in names):
                return True
    return False


def _is_code(name: str) -> bool:
    is_work = CODE_SUFFIX.search(name) or ARCHIVE_SUFFIX.search(name)
    return bool(is_work) and not name.startswith(("../", "/"))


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


def delivery(files: dict[Member, Place], assignment: str) -> Delivery:
    attempts = {place.attempt: place.timestamp for place in files.values()}
    is_plain = not next(iter(files.values())).identity.lms  # Its dates sort as they are written.
    latest = max(attempts, key=None if is_plain else lambda each: attempts[each] or datetime.min)
    files = {member: place for member, place in files.items() if place.attempt == latest}
    # Canvas hangs feedback on one attachment: let it be the work itself.
    main = min(files.values(), key=lambda p: (not p.path.endswith(".ipynb"), not _is_code(p.path)))
    paths = [(p.path, member) for member, p in files.items() if p.path[-1:] not in ("", "/")]
    if len(attempts) > 1 and None in attempts.values() and not is_plain:
        problem: str | None = f"The latest attempt cannot be told among: {'; '.join(attempts)}."
    else:
        problem = _bad_path([path for path, _ in paths]) or first_problem([m for _, m in paths])
    who = replace(main.identity, file=main.path * (main.identity.lms == "canvas"))
    rank = max(SYSTEMS[who.lms].rank(place, member) for member, place in files.items())
    kept = {} if problem else dict(paths)
    return Delivery(who.student(assignment), who, main.timestamp, problem, kept, rank)


def _bad_path(paths: list[str]) -> str | None:
    """Taking the LMS's prefix off a harmless name can leave a harmful one."""
    taken = Counter(paths) + Counter({str(up) for p in paths for up in PurePosixPath(p).parents})
    for path in paths:
        parts = path.split("/")
        if {"", ".", ".."} & set(parts):
            return f"The path {path} leaves the hand-in's folder."
        if any(len(part.encode()) > 255 for part in parts):
            return f"The name {path[:60]}... is too long."
        if taken[path] > 1:
            return f"Two files are both called {path}."
    return None


def _told_apart(deliveries: list[Delivery]) -> list[Delivery]:
    """Alice and alice would share a folder on a disk that ignores case."""
    counts = Counter(delivery.student.lower() for delivery in deliveries)
    named = [
        replace(each, student=f"{each.student}-{digest(each.student)}")
        if counts[each.student.lower()] > 1 and each.student != each.student.lower()
        else each
        for each in deliveries
    ]
    return sorted(named, key=lambda delivery: delivery.student)
