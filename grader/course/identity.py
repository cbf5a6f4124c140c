"""Who a hand-in belongs to, as far as the download and the LMS tell."""

import hashlib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from grader.worker.replies import printable

_UNSAFE = re.compile(r"^\W+|[^\w .@+'()-]|[ .]+$")
BLIND = "Participant"  # Moodle's name for anyone, under blind marking
_LONGEST = 50  # characters, of up to four bytes: file systems stop at 255


@dataclass(frozen=True)
class Identity:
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
    def labels(self) -> tuple[str, ...]:
        """All that the student may be called, but for their id in the course."""
        return self.name, self.id, *self.aliases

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
    logins: tuple[str, ...] = ()
    """Their username and id numbers, as far as the LMS shows them."""


class Enrolled(NamedTuple):
    """A student in nbgrader's gradebook. Only an instructor enters a first name there."""

    id: str
    lms_id: str
    email: str
    first_name: str
    last_name: str


def recognise(people: list[Owner], enrolled: list[Enrolled]) -> tuple[dict[str, str], list[str]]:
    """nbgrader's id for each `Owner.student` that has one, and the ids that could be several's.

    `people` is the whole class: without an address, two records are one person only if neither
    fits anyone else.
    """
    ours = {safe_name(each.student) for each in people}
    free = [each for each in enrolled if each.first_name or each.id not in ours]
    # Of two with one address, the instructor's counts over the one that we made, then the first.
    by_email = {each.email: each.id for each in reversed(free + enrolled) if each.email}
    known = {each.student: by_email[each.email] for each in people if each.email in by_email}
    unclear = set()

    def pair(
        theirs: Callable[[Owner], Iterable[str]], listed: Callable[[Enrolled], Iterable[str]]
    ) -> None:
        taken, by_key = set(known.values()), defaultdict(set)
        for record in free:
            for key in filter(None, listed(record) if record.id not in taken else ()):
                by_key[key.casefold()].add(record.id)
        fits = [
            (person.student, {each for key in theirs(person) for each in by_key[key.casefold()]})
            for person in people
            if person.student not in known
        ]
        claims = Counter(each for _, ids in fits for each in ids)
        for student, ids in fits:
            if student and [claims[each] for each in ids] == [1]:
                known[student] = ids.pop()
            unclear.update(ids)

    pair(lambda p: (p.student, p.email, *p.logins), lambda s: (s.id, s.lms_id))
    free = [each for each in free if not each.email]  # Another address may be another person's.
    pair(
        lambda p: name_orders(p.name),
        lambda s: [fold(s.first_name + s.last_name)] * bool(s.first_name and s.last_name),
    )
    pair(lambda p: [p.email.partition("@")[0]], lambda s: [s.id])
    return known, sorted(unclear - set(known.values()))


def safe_name(text: str) -> str:
    safe = _UNSAFE.sub("_", text[:_LONGEST])
    return text if text and safe == text else f"{safe}-{digest(text)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def fold(text: str) -> str:
    """A name's letters and digits, which survive every LMS's way of writing it in a file name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def name_orders(name: str) -> set[str]:
    """The folded name, with its first name or its last name in front."""
    parts = [fold(part) for part in (name.split(",") if "," in name else name.split())[:12]]
    return {"".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))}


def one_line(text: str) -> str:
    """A student's or a file's name could otherwise hold a terminal's escape codes."""
    return " ".join(printable(text).split())
