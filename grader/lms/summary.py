"""What the instructor reads at the end of an export or a push."""

from collections import defaultdict
from collections.abc import Sequence

from grader.course import lateness
from grader.course.identity import one_line
from grader.course.marks import Mark


class Summary:
    def __init__(self) -> None:
        self.notes: dict[str, list[str]] = defaultdict(list)
        """Who or what comes under each heading."""

    def note(self, heading: str, item: str) -> None:
        self.notes[heading].append(item)

    def add_unclear(self, students: list[str]) -> None:
        for student in students:
            heading = (
                "nbgrader may list these twice, since it is not clear who they are. Give each an "
                "address with `nbgrader db student add ID --email ADDRESS --first-name FIRST "
                "--last-name LAST`, and run this again"
            )
            self.note(heading, student)

    def add_concerns(self, marks: list[Mark]) -> None:
        """What holds a grade back or calls it into question, whatever the LMS says."""
        identities = {mark.student: mark.identity for mark in marks}
        for key, why in lateness.unused_extensions(marks[0].assignment, identities):
            self.note("Extension not applied", f"{key}: {why}")
        for mark in marks:
            if mark.withheld is not None:
                self.note("No grade: it is withheld", f"{mark.who}: {mark.withheld}")
            elif mark.unmarked:
                heading = (
                    "No grade yet: written answers are unmarked. Use `grader marking` or formgrader"
                )
                self.note(heading, f"{mark.who}: {', '.join(mark.unmarked)}")
            if mark.excessive:
                heading = (
                    "No grade yet: a manual score exceeds the maximum. Change it in formgrader, or "
                    "resolve it there to keep it as extra credit"
                )
                self.note(heading, f"{mark.who}: {mark.excess}")
            if mark.changed:
                heading = "Changed since its manual score, which still counts"
                self.note(heading, f"{mark.who}: {mark.changed}")
            if mark.is_blank and mark.is_final and not mark.total:
                self.note("Given 0 with no exercise attempted: it may be the wrong file", mark.who)
            if mark.identity.late and mark.lacks_time:
                heading = (
                    "Late, but NOT penalised: Canvas does not say how late. Use Canvas's own late "
                    "policy, or write the time, like 2027-02-02T09:30+01:00, in the file named"
                )
                file = f"submitted/{mark.student}/{mark.assignment.name}/timestamp.txt"
                self.note(heading, f"{mark.who}: {file}")

    def add_grade(self, mark: Mark, label: str, is_draft: bool) -> None:
        """What is out of the ordinary in a grade that goes to the LMS."""
        assignment, days = mark.assignment, mark.days_late
        if mark.penalty:
            self.note("Late, and penalised", f"{label}: {days} day{'s' * (days > 1)}")
        elif mark.lacks_time and mark.identity.lms != "canvas":
            self.note("No time of hand-in, so counted as on time", label)
        if (
            assignment.due
            and mark.time_matters
            and days != lateness.days_late(assignment, assignment.due, mark.timestamp)
        ):
            self.note(
                "Lateness counted from an extension or the LMS's deadline, not from `due`", label
            )
        if mark.lms_caps and (mark.total or 0) > assignment.maximum:
            self.note("Extra credit cut to the maximum", label)
        if is_draft:
            self.note("Graded, though only a draft in Moodle", label)

    def show(self, headline: str, steps: Sequence[str] = ()) -> None:
        lines = [one_line(headline)]
        for heading, items in self.notes.items():
            lines += [f"{heading}:", *(f"  {one_line(item)}" for item in items)]
        if steps:
            lines += ["To upload:", *(f"  {n}. {step}" for n, step in enumerate(steps, 1))]
        print("\n".join(lines))
