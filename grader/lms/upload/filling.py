"""Puts the marks into their rows, and leaves every other cell as it was."""

from dataclasses import dataclass, field

from grader.course.identity import fold
from grader.course.marks import Mark
from grader.lms.sheets import grid
from grader.lms.sheets.column import Column
from grader.lms.sheets.sheet import Row, Sheet
from grader.lms.upload import comments, feedback
from grader.lms.upload.summary import Summary
from grader.lms.upload.timing import Clock

_LOCKED = {"no", "non"}
_DRAFT = ("draft", "brouillon")
_WITHDRAWN = ("nosubmission", "pasdetravailremis")
_WAITING = {"needsgrading", "needsmarking", "inprogress"}  # Blackboard's cell for an attempt
_TEST_STUDENT = {"studenttest", "teststudent", "etudianttest", "testetudiant"}


@dataclass
class Filler:
    sheet: Sheet
    column: Column
    clock: Clock
    summary: Summary
    pages: dict[str, Mark] = field(default_factory=dict)
    """The marks that went into the sheet, by the name of their feedback file."""

    def fill(self, mark: Mark, row: Row, downloaded: float) -> None:
        """`downloaded` is when the graded files left the LMS, or 0."""
        if reason := self._closed(row):
            self.summary.note(f"Left as it was: {reason}", self.sheet.label(row))
            return
        if reason := self._outdated(mark, row, downloaded):
            self.summary.note(f"No grade yet: {reason}", self.sheet.label(row))
            return
        mark = self.clock.applied(mark, row)
        if mark.total is None or not mark.is_final:
            return
        grade = self._scaled(mark.total / mark.assignment.maximum, row)
        self._note_lateness(mark, row)
        if fold(self.sheet.cell(row, "status")).startswith(_DRAFT):
            self.summary.note("Graded, though only a draft in Moodle", self.sheet.label(row))
        before = grid.number_in(row.cells[self.column.grade])
        if before is not None and before != grade:
            change = f"{self.sheet.label(row)}: {before:g} becomes {grade:g}"
            self.summary.note("The sheet already had another grade", change)
        row.cells[self.column.grade] = _written(grade)
        if (comment := self.column.comment) is not None:
            existing, maximum = row.cells[comment], self.column.maximum
            row.cells[comment] = comments.with_feedback(existing, mark, grade, maximum)
        self._restore_id(mark, row)
        # A group has one page, though an extension may spare only some of its members a penalty.
        page = feedback.name_for_row(mark, self.sheet, row)
        self.pages[page] = min(mark, self.pages.get(page, mark), key=lambda each: each.penalty)
        self.summary.filled += 1

    def leave_absent(self, row: Row, zero: bool) -> None:
        label, cell = self.sheet.label(row), row.cells[self.column.grade]
        if self._is_test_student(row):
            return
        self.summary.absent += 1
        if self.clock.time_text(row) or fold(cell) in _WAITING:
            self.summary.note("Handed in, says the sheet, but not in what was graded", label)
        elif zero and not cell.strip(" -") and not self._closed(row):
            row.cells[self.column.grade] = _written(0)
            self.summary.note("Absent, given 0", label)
        else:
            self.summary.note("Absent, left as they were", label)

    def _closed(self, row: Row) -> str | None:
        if fold(self.sheet.cell(row, "changeable")) in _LOCKED:
            return "the grade is locked in Moodle"
        return self.sheet.format.kept.get(row.cells[self.column.grade].strip().upper())

    def _outdated(self, mark: Mark, row: Row, downloaded: float) -> str | None:
        """Why the row is about other work than what was graded."""
        if mark.identity.lms != "moodle":
            return None
        if downloaded and self.clock.handed_in_since(downloaded, mark, row):
            return "handed in again since your download. Download and grade again"
        if mark.lacks_time and fold(self.sheet.cell(row, "status")).startswith(_WITHDRAWN):
            return (
                "the hand-in has left Moodle, and its time with it. Remove it from submitted/, or "
                "write its time in a timestamp.txt there, and grade again"
            )
        return None

    def _is_test_student(self, row: Row) -> bool:
        return self.sheet.format.lms == "canvas" and fold(self.sheet.name(row)) in _TEST_STUDENT

    def _scaled(self, share: float, row: Row) -> float:
        maximum = self.column.maximum
        grade = round(max(share, 0) * maximum, 2)
        # Moodle skips a grade above the maximum, even by a rounding.
        if share > 1 and self.sheet.format.caps_grades:
            self.summary.note("Extra credit cut to the maximum", self.sheet.label(row))
        return grade if share > 1 and not self.sheet.format.caps_grades else min(grade, maximum)

    def _note_lateness(self, mark: Mark, row: Row) -> None:
        if mark.penalty:
            days = f"{mark.days_late} day{'s' * (mark.days_late > 1)}"
            self.summary.note("Late, and penalised", f"{self.sheet.label(row)}: {days}")
        elif mark.lacks_time and self.sheet.columns("time"):
            self.summary.note("No time in the sheet, so counted as on time", mark.who)

    def _restore_id(self, mark: Mark, row: Row) -> None:
        """A spreadsheet may have taken the leading zeros off the id that the import goes by."""
        column, known = self.sheet.columns("id")[0], mark.identity.id
        if known.isdigit() and mark.identity.lms and known.lstrip("0") == row.cells[column]:
            row.cells[column] = known


def _written(grade: float) -> str:
    """With a point, which every LMS reads in every language."""
    return f"{grade:.2f}" if round(grade, 2) == grade else str(grade)
