"""A class's download, sorted into one delivery per student."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from grader.course.identity import Identity, digest
from grader.errors import UserError
from grader.lms import plain
from grader.lms.interface import Place
from grader.lms.members import Member, first_problem, is_code, open_members
from grader.lms.systems import SYSTEMS

_DEEPEST = 8


@dataclass(frozen=True)
class Delivery:
    student: str
    """A safe folder name, unique in the download and the same at the next one."""
    identity: Identity
    timestamp: datetime | None
    """Without a zone if it comes from a name."""
    problem: str | None
    """Why the hand-in cannot be graded."""
    files: dict[str, Member] = field(repr=False)
    rank: float

    def copy_to(self, folder: Path) -> None:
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
    """Open an LMS's download, a folder or zip with an entry per student, or one student's file."""
    with open_members(path) as members:
        places = _in_lms(members) or plain.places(members, path, assignment)
        if not places:
            raise UserError(
                f"{path} holds no hand-in. Give the LMS's download of all submissions, "
                "or a folder with one file or folder per student."
            )
        owned: dict[tuple[str, bool], dict[Member, Place]] = defaultdict(dict)
        for member, place in places.items():
            owned[place.identity.id, place.identity.anonymous][member] = place
        deliveries = _told_apart([delivery(files, assignment) for files in owned.values()])
        unplaced = [
            (member.name, member.problem or "its name points to no student")
            for member in members
            if member not in places and not member.name.endswith("/")
        ]
        yield Download(_one_author_each(deliveries, path, assignment), unplaced)


def _in_lms(members: list[Member]) -> dict[Member, Place]:
    """The members that an LMS named, if they are most of the download."""
    work = [member.name for member in members if not plain.is_paperwork(member.name)]
    outer = len(plain.shared_folders(work))

    def entry(name: str) -> str:
        return name.split("/", outer)[-1].partition("/")[0]

    for lms in SYSTEMS.values():
        places = {}
        for member in members:
            parts = member.name.split("/")
            # A student's own run_1_200_log.txt looks like Canvas's, so that must lie at the top.
            starts = [outer] if lms.name == "canvas" else range(min(len(parts), _DEEPEST))
            if place := next(filter(None, (lms.place("/".join(parts[n:])) for n in starts)), None):
                places[member] = place
        is_most = 2 * len({entry(member.name) for member in places}) >= len(set(map(entry, work)))
        if places and is_most and (settled := lms.settle(places)):
            return settled
    return {}


def delivery(files: dict[Member, Place], assignment: str) -> Delivery:
    """Of one student's files, those of the latest attempt."""
    attempts = {place.attempt: place.timestamp for place in files.values()}
    is_plain = not next(iter(files.values())).identity.lms  # Its dates sort as they are written.
    latest = max(attempts, key=None if is_plain else lambda each: attempts[each] or datetime.min)
    files = {member: place for member, place in files.items() if place.attempt == latest}
    # Canvas hangs feedback on one attachment: let it be the work itself.
    main = min(files.values(), key=lambda p: (not p.path.endswith(".ipynb"), not is_code(p.path)))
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
        if {"", ".", ".."} & set(parts) or "\0" in path:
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


def _one_author_each(deliveries: list[Delivery], path: Path, assignment: str) -> list[Delivery]:
    """Where no LMS vouches for it, an entry that may be several people's gets no grade.

    If half of the authors would be in such entries, the download is not laid out by student.
    """
    doubts, authors = {}, 0
    people = sum(bool(plain.own_words(each.student, assignment)) for each in deliveries)
    for each in (each for each in deliveries if not each.identity.lms):
        named = ((f"{each.student}/{name}", member) for name, member in each.files.items())
        found = plain.rivals(named, assignment)
        # Among other students, two files side by side are one person's, and grading compares them.
        folders = {name.rpartition("/")[0] for name in found} - {each.student}
        if len(found) > 2 or len(folders) > 1 or (found and people < 2):
            authors += len(found)
            doubts[each.student] = (
                f"{each.student} may hold the work of several students, since the same exercise "
                f"is answered in {', '.join(found[:3])}."
            )
    if doubts and authors >= len(deliveries) - len(doubts):
        raise UserError(
            f"In {path}, {next(iter(doubts.values()))} Name the folder or zip that has one entry "
            "for each student; several can be graded in turn. If it is one student's, put it in "
            "the course as submitted/STUDENT/ASSIGNMENT/ instead."
        )
    advice = "If it is one student's, leave only the file that counts."
    return [
        replace(each, problem=f"{doubts[each.student]} {advice}")
        if each.student in doubts
        else each
        for each in deliveries
    ]
