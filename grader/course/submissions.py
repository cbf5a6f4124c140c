"""What is known about a hand-in in submitted/: whose it is, when it came and what it holds."""

import hashlib
import json
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import TypeAdapter

from grader.course.folder import Course, write_if_changed
from grader.course.identity import BLIND, Identity, Owner
from grader.course.settings import Assignment
from grader.errors import UserError

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")
"""What nbgrader's exchange adds to a hand-in, and needs again to return feedback."""
_HASHED_BYTES = 64 * 2**20  # past the limit on a hand-in, so what is larger is refused unread


@dataclass(frozen=True)
class Sent:
    """A grade that left for the LMS, and its page: by these we know ours from a teacher's."""

    grade: float
    user: str = ""
    page: str = ""
    size: int = 0
    digest: str = ""


@dataclass(frozen=True)
class Receipt:
    """All that a download, a sheet or a service said of a hand-in, kept apart from its files."""

    identity: Identity
    digest: str = ""
    """Empty for a hand-in that came in no download."""
    timestamp: str = ""
    """What was written in timestamp.txt, by which an instructor's own time is told from it."""
    problem: str | None = None
    local_time: str = ""
    """The time as the LMS gave it, with or without a zone."""
    earlier_time: str = ""
    """The `local_time` of the files that a later upload replaced."""
    doubted_time: str = ""
    """A sheet's time that may be of later work. It stands once a new download has these files."""
    superseded: list[str] = field(default_factory=list)
    """The digests of the student's earlier hand-ins."""
    downloaded: float = 0
    """The POSIX time of the latest zip that held these files, if it is known."""
    rank: float = 0
    """Grows from one attempt to the next, if it is known."""
    attempt: str = ""
    """A fingerprint of what `pull` fetched."""
    owners: list[Owner] = field(default_factory=list)
    former: str = ""
    """The student's id before the LMS said who they are."""
    maximum: float | None = None
    """What the assignment is out of in the LMS."""
    capped: bool = False
    """Whether the LMS refuses a grade above that."""
    lms_penalises: bool = False
    """Whether the LMS takes off a late penalty of its own."""
    sent: list[Sent] = field(default_factory=list)

    @property
    def is_shared(self) -> bool:
        """Whether it is a group's."""
        return len(self.owners) > 1 or any(owner.group for owner in self.owners)

    @staticmethod
    def read(path: Path) -> "Receipt":
        """Blank for a hand-in that came in no download. Format 2 only added fields to format 1."""
        if not path.exists():
            return Receipt(Identity(id=path.stem))
        try:
            return _RECEIPT.validate_python(json.loads(path.read_bytes()))
        except ValueError:
            raise UserError(f"{path} is damaged. Delete it and grade the download again.") from None

    def write(self, path: Path) -> None:
        write_if_changed(path, json.dumps({"format": 2, **vars(self)}, default=_as_json).encode())


_RECEIPT = TypeAdapter(Receipt)


def _as_json(value: object) -> object:
    return str(value) if isinstance(value, datetime) else vars(value)


def read_receipts(course: Course, name: str) -> dict[str, Receipt]:
    paths = course.receipt(name, "").parent.glob("*.json")
    return {path.stem: Receipt.read(path) for path in paths}


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    digest: str
    identity: Identity
    """With the best name that is known."""
    timestamp: datetime | None
    problem: str | None
    """Why the download's files could not be taken in."""
    receipt: Receipt

    @property
    def who(self) -> str:
        return f"{self.student} ({self.identity.name})" if self.identity.name else self.student


def read_submissions(course: Course, name: str) -> list[Submission]:
    submissions = []
    for student in course.students(name):
        folder = course.submitted(name, student)
        digest = digest_of(folder)
        receipt = Receipt.read(course.receipt(name, student))
        # An instructor who repairs the folder has dealt with the download's problem.
        problem = receipt.problem if receipt.digest == digest else None
        time = time_of(folder, receipt, course.assignment(name))
        submissions.append(
            Submission(student, folder, digest, _named(receipt, folder), time, problem, receipt)
        )
    return submissions


def local_students(root: Path, name: str) -> Iterator[str]:
    """The ids that stand for nobody outside this assignment: a group, or someone not named yet."""
    for student, receipt in read_receipts(Course(root, {}), name).items():
        if not receipt.former and (receipt.identity.is_local or receipt.is_shared):
            yield student


def _named(receipt: Receipt, folder: Path) -> Identity:
    who, owners = receipt.identity, receipt.owners
    name = f"{BLIND} {who.id}" if who.name == BLIND else who.name
    if owners and owners[0].group:
        name = owners[0].group
    elif len(owners) == 1 and owners[0].name and "?" not in owners[0].name:  # a lost letter
        name = owners[0].name
    others = [text for owner in owners for text in (owner.student, owner.email, owner.name)]
    aliases = dict.fromkeys(filter(None, [receipt.former, who.name, *others]))
    if who.lms == "canvas" and not who.file:  # A receipt of format 1 does not name it.
        names = [path.name for path in sorted(folder.glob("*.*"))] or [""]
        who = replace(who, file=min(names, key=lambda name: not name.endswith(".ipynb")))
    return replace(who, name=name, aliases=tuple(aliases))


def exchange_file(folder: Path, name: str) -> bytes:
    """Empty if absent. A link is not followed: what it points at would go back to the student."""
    path = folder / name
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(1024)


def has_own_time(folder: Path, receipt: Receipt) -> bool:
    """Whether the instructor or nbgrader's exchange wrote timestamp.txt: that time then counts."""
    return exchange_file(folder, TIMESTAMP) not in (b"", receipt.timestamp.encode())


def time_of(folder: Path, receipt: Receipt, assignment: Assignment) -> datetime | None:
    """An LMS's time follows the course's time zone, which may be set after the first run."""
    if receipt.local_time and exchange_file(folder, TIMESTAMP) == receipt.timestamp.encode():
        return assignment.aware(datetime.fromisoformat(receipt.local_time)).astimezone(UTC)
    return read_timestamp(folder)


def read_timestamp(folder: Path) -> datetime | None:
    """None if it is absent or unreadable. As in nbgrader, a time without a zone is in UTC."""
    try:
        text = exchange_file(folder, TIMESTAMP).decode("utf-8-sig").strip()
        clock, *zone = re.split(r" (?=[A-Za-z])", text, maxsplit=1)
        moment = datetime.fromisoformat(re.sub(r" (?=[+-])", "", clock))
        named = ZoneInfo(zone[0]) if zone else UTC
        return moment.replace(tzinfo=moment.tzinfo or named).astimezone(UTC)
    except (ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        return None


def digest_of(folder: Path) -> str:
    """Changes with the names and bytes of the student's files, and not with the locale."""
    digest, budget = hashlib.sha256(), _HASHED_BYTES
    for parent, folders, files in os.walk(folder):
        folders[:] = _visible(folders)
        for file in _visible(files):
            path = Path(parent, file)
            name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
            if name in EXCHANGE_FILES:
                continue
            status = path.lstat()
            digest.update(repr((name, status.st_size)).encode())
            if stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
                if status.st_size <= budget:
                    budget -= status.st_size
                    digest.update(path.read_bytes())
                else:
                    digest.update(str(status.st_mtime_ns).encode())
    return digest.hexdigest()


def _visible(names: list[str]) -> list[str]:
    """Without what Jupyter, Python or a file manager leaves when the instructor takes a look."""
    kept = (name for name in names if not name.startswith(".") and name != "__pycache__")
    return sorted(kept, key=os.fsencode)
