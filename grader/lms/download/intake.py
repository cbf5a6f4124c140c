"""A class's download, sorted into one delivery per student."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from grader.course.identity import Identity, digest
from grader.errors import UserError
from grader.lms.download import names, sorting
from grader.lms.download.members import Member, first_problem, open_members
from grader.lms.download.names import Place

_File = tuple[Place, Member]


@dataclass(frozen=True)
class Delivery:
    student: str
    """A safe folder name, unique in the download and the same at the next one."""
    identity: Identity
    timestamp: datetime | None
    """Naive: a name does not say its time zone."""
    problem: str | None
    """Why the hand-in cannot be graded. It then has no files."""
    files: dict[str, Member] = field(default_factory=dict, repr=False)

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
        places = _places(members, path)
        owned: dict[tuple[str, bool], list[_File]] = defaultdict(list)
        unplaced = []
        for member in members:
            if place := places.get(member.name):
                owned[place.identity.id, place.identity.anonymous].append((place, member))
            elif not member.name.endswith("/"):
                unplaced.append((member.name, member.problem or "its name points to no student"))
        if not owned:
            raise UserError(
                f"{path} holds no hand-in. Give the LMS's download of all submissions, "
                "or a folder with one file or folder per student."
            )
        deliveries = [_delivery(files, assignment) for files in owned.values()]
        yield Download(_told_apart(deliveries), unplaced)


def _places(members: list[Member], path: Path) -> dict[str, Place]:
    listed = [member.name for member in members]
    places = sorting.in_lms(listed)
    if not places:
        return sorting.in_plain_folder(listed, path.name.removesuffix(".zip"), path.is_file())
    if next(iter(places.values())).identity.lms != "blackboard":
        return places
    receipts = {
        place.identity.id: member.read()[:1000].decode(errors="replace")
        for member in members
        if (place := places.get(member.name)) and not place.path and not first_problem([member])
    }
    return names.with_username(places, receipts)


def _delivery(files: list[_File], assignment: str) -> Delivery:
    attempts = {place.attempt: place.timestamp for place, _ in files}
    latest = max(attempts, key=lambda attempt: attempts[attempt] or datetime.min)
    files = sorted((file for file in files if file[0].attempt == latest), key=lambda f: f[1].name)
    # Canvas hangs feedback on one attachment: let it be the work itself.
    main = next((place for place, _ in files if place.path.endswith(".ipynb")), files[0][0])
    paths = _paths(files)
    if len(attempts) > 1 and None in attempts.values():
        problem: str | None = f"The latest attempt cannot be told among: {'; '.join(attempts)}."
    else:
        problem = _bad_path([path for path, _ in paths]) or first_problem([m for _, m in paths])
    student = main.identity.student(assignment)
    return Delivery(student, main.identity, main.timestamp, problem, {} if problem else dict(paths))


def _paths(files: list[_File]) -> list[tuple[str, Member]]:
    paths = [(p.path, member) for p, member in files if p.path and not p.path.endswith("/")]
    if files[0][0].identity.lms != "canvas":
        return paths
    wanted = Counter(names.before_renaming(path) for path, _ in paths)
    return [
        (first if wanted[first := names.before_renaming(path)] == 1 else path, member)
        for path, member in paths
    ]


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
