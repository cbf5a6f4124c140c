"""What the instructor reads at the end of an export."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Self

from grader.course import lateness
from grader.course.marks import Mark
from grader.worker.replies import printable


@dataclass
class Summary:
    filled: int = 0
    absent: int = 0
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Who or what comes under each heading."""

    def note(self, heading: str, item: str) -> None:
        self.notes[heading].append(item)

    @classmethod
    def of(cls, marks: list[Mark]) -> Self:
        """Starts with what holds a grade back or calls it into question, whatever the sheet."""
        summary = cls()
        identities = {mark.student: mark.identity for mark in marks}
        for key, why in lateness.unused_extensions(marks[0].assignment, identities):
            summary.note("Extension not applied", f"{key}: {why}")
        for mark in marks:
            if mark.withheld is not None:
                summary.note("No grade: it is withheld", f"{mark.who}: {mark.withheld}")
            elif mark.unmarked:
                heading = "No grade yet: written answers are unmarked in formgrader"
                summary.note(heading, f"{mark.who}: {', '.join(mark.unmarked)}")
            if mark.excessive:
                heading = (
                    "No grade yet: a manual score exceeds the maximum. Change it in formgrader, or "
                    "resolve it there to keep it as extra credit"
                )
                summary.note(heading, f"{mark.who}: {mark.excess}")
            if mark.changed:
                heading = "Changed since its manual score, which still counts"
                summary.note(heading, f"{mark.who}: {mark.changed}")
            if mark.is_blank and mark.is_final and not mark.total:
                summary.note(
                    "Given 0 with no exercise attempted: it may be the wrong file", mark.who
                )
            if mark.identity.late and mark.lacks_time:
                heading = (
                    "Late, but NOT penalised: Canvas does not say how late. Use Canvas's own late "
                    "policy, or write the time, like 2027-02-02T09:30+01:00, in the file named"
                )
                file = f"submitted/{mark.student}/{mark.assignment.name}/timestamp.txt"
                summary.note(heading, f"{mark.who}: {file}")
        return summary

    def show(self, headline: str, steps: list[str]) -> None:
        lines = [headline]
        for heading, items in self.notes.items():
            lines += [f"{heading}:", *(f"  {one_line(item)}" for item in items)]
        if steps:
            lines += ["To upload:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))]
        print(printable("\n".join(lines)))


def one_line(text: str) -> str:
    """A student's or a file's name could otherwise hold a terminal's escape codes."""
    return " ".join(printable(text).split())
