"""What one LMS does in its own way. Each has a module with a subclass of `Lms`."""

from dataclasses import dataclass
from datetime import datetime

from grader.course.identity import Identity
from grader.course.marks import Mark
from grader.lms.members import Member
from grader.lms.sheet import Format, Row, Sheet


@dataclass(frozen=True)
class Place:
    """What the name of a download's member says."""

    identity: Identity
    path: str
    """Where the file goes in the student's folder. Empty for one that is no part of the work."""
    attempt: str = ""
    """The time of the attempt, as it is written."""
    timestamp: datetime | None = None


@dataclass(frozen=True)
class Report:
    """What a sheet's row says of the work. Its times have no zone."""

    has_work: bool = False
    time: datetime | None = None
    due: datetime | None = None
    late: tuple[float, float] | None = None
    closed: str = ""
    """Why the row must stay as it is."""
    lost_time: str = ""
    """Why the row no longer says when the work came in."""
    takes_attempt: bool = False
    """Whether a grade would use up an attempt that has no work yet."""
    is_draft: bool = False
    is_student: bool = True


class Lms:
    """By itself, it stands for a plain folder."""

    name = ""
    formats: tuple[Format, ...] = ()
    upload: tuple[str, ...] = ()
    """How to upload {sheet} and {feedback}."""

    def place(self, member: str) -> Place | None:
        return None

    def settle(self, places: dict[Member, Place]) -> dict[Member, Place]:
        """What only the whole download shows. Empty if it is not this LMS's after all."""
        return places

    def rank(self, place: Place, member: Member) -> float:
        """A number that is larger in a later attempt, or 0."""
        return 0

    def report(self, sheet: Sheet, row: Row, grade: str, is_timed: bool) -> Report:
        """`grade` is the row's cell for this assignment. If `is_timed`, its times must be clear."""
        return Report()

    def feedback(self, mark: Mark, page: bytes) -> tuple[str, bytes] | None:
        """A file for feedback.zip, under the name by which the LMS takes it back."""
        return f"{mark.student}.html", page

    def steps(self, sheet: Sheet, marks: list[Mark]) -> list[str]:
        return list(self.upload)
