"""Who a hand-in belongs to, as far as the download and the LMS tell."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from grader.worker.replies import printable

_UNSAFE = re.compile(r"^\W+|[^\w .@+'()-]|[ .]+$")
BLIND = "Participant"  # Moodle's name for anyone, under blind marking
_LONGEST = 50  # characters, of up to four bytes: file systems stop at 255


@dataclass(frozen=True)
class Identity:
    """Stored with `dataclasses.asdict`, and read back with `Identity(**stored)`."""

    lms: str = ""
    """moodle, canvas, blackboard or brightspace; empty for a plain folder."""
    id: str = ""
    """The LMS's own id; in a plain folder, the file's stem or the folder's name."""
    name: str = ""
    """As the download spells it. It is the student's text: escape it."""
    prefix: str = ""
    """The start of the downloaded file's name, by which the LMS takes feedback back."""
    late: bool = False
    """Canvas's flag, which does not say how late."""
    anonymous: bool = False
    """True when `id` is a Canvas anonymous id, which no gradebook holds."""
    title: str = ""
    """The assignment's name in the LMS, which only Blackboard's download gives."""

    file: str = ""
    """The downloaded file after which Canvas names the feedback."""
    aliases: tuple[str, ...] = ()
    """What else an instructor may call the student: an earlier id, or an e-mail address."""

    @property
    def is_local(self) -> bool:
        """Whether `id` means someone else in another assignment."""
        return self.lms == "moodle" or self.anonymous

    @property
    def is_account(self) -> bool:
        """Whether `pull` got the id of a Moodle account, and no participant number."""
        return self.lms == "moodle" and self.id.startswith("u")

    def student(self, assignment: str) -> str:
        """A folder name that is safe, and the same at every download."""
        if self.lms in ("", "blackboard"):
            return safe_name(self.id)
        return safe_name("-".join(filter(None, (self.lms, assignment * self.is_local, self.id))))


@dataclass(frozen=True)
class Owner:
    """A person whose hand-in it is, in the words of the LMS's sheet or service."""

    id: str
    """That of their row in the sheet, or of their account."""
    name: str = ""
    email: str = ""
    student: str = ""
    """Their id in every assignment. Empty while marking is blind."""
    group: str = ""
    due: datetime | None = None
    """Their deadline in the LMS. Without a zone, it is in the course's."""
    late: tuple[float, float] | None = None
    """By the LMS, the work is late by at least the first and less than the second, in seconds."""


def safe_name(text: str) -> str:
    safe = _UNSAFE.sub("_", text[:_LONGEST])
    return text if text and safe == text else f"{safe}-{digest(text)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def fold(text: str) -> str:
    """A name's letters and digits, which survive every LMS's way of writing it in a file name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def one_line(text: str) -> str:
    """A student's or a file's name could otherwise hold a terminal's escape codes."""
    return " ".join(printable(text).split())
