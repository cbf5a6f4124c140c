"""What is known about a hand-in in submitted/: whose it is, when it came and what it holds."""

import hashlib
import json
import os
import re
import stat
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from grader.course.folder import Course, write_if_changed
from grader.course.identity import Identity
from grader.course.settings import Assignment
from grader.errors import UserError

TIMESTAMP = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP, "submission_secret.txt")
"""What nbgrader's exchange adds to a hand-in, and needs again to return feedback."""
_HASHED_BYTES = 64 * 2**20  # past the limit on a hand-in, so what is larger is refused unread


@dataclass(frozen=True)
class Receipt:
    """What a download said about a hand-in. It is kept apart from the student's files."""

    identity: Identity
    digest: str
    timestamp: str
    """What was written in timestamp.txt, by which an instructor's own time is told from it."""
    problem: str | None
    local_time: str = ""
    """The time as the LMS gave it, without a zone."""
    superseded: list[str] = field(default_factory=list)
    """The digests of the student's earlier hand-ins."""
    downloaded: float = 0
    """The POSIX time of the latest zip that held these files, if it is known."""

    @classmethod
    def read(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        try:
            data = json.loads(path.read_bytes())
            del data["format"]
            return cls(**data | {"identity": Identity(**data["identity"])})
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{path} is damaged. Delete it and grade the download again.") from None

    def write(self, path: Path) -> None:
        write_if_changed(path, json.dumps({"format": 1, **asdict(self)}).encode())


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    digest: str
    identity: Identity
    timestamp: datetime | None
    problem: str | None
    """Why the download's files could not be taken in."""


def read_submissions(course: Course, name: str) -> list[Submission]:
    submissions = []
    for student in course.students(name):
        folder = course.submitted(name, student)
        digest = digest_of(folder)
        receipt = Receipt.read(course.receipt(name, student))
        identity = receipt.identity if receipt else Identity(id=student)
        # An instructor who repairs the folder has dealt with the download's problem.
        problem = receipt.problem if receipt and receipt.digest == digest else None
        timestamp = time_of(folder, receipt, course.assignment(name))
        submissions.append(Submission(student, folder, digest, identity, timestamp, problem))
    return submissions


def exchange_file(folder: Path, name: str) -> bytes:
    """Empty if absent. A link is not followed: what it points at would go back to the student."""
    path = folder / name
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(1024)


def time_of(folder: Path, receipt: Receipt | None, assignment: Assignment) -> datetime | None:
    """An LMS's time follows the course's time zone, which may be set after the first run."""
    written = exchange_file(folder, TIMESTAMP)
    if receipt and receipt.local_time and written == receipt.timestamp.encode():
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
