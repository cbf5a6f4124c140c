"""`grader export`: the LMS's own sheet filled in, and the feedback to go with it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.course.folder import GRADES, SEED, Course, write_if_changed
from grader.course.grading.collect import Collector
from grader.course.grading.publishing import republish
from grader.course.identity import Identity, Owner, fold
from grader.course.marks import Mark, read_marks
from grader.course.pages import table
from grader.course.pages.results import student_page, write_results
from grader.course.privacy import keep_out_of_git
from grader.course.submissions import Receipt, Sent
from grader.errors import UserError
from grader.lms import comments, grid
from grader.lms.interface import Lms, Report
from grader.lms.matching import settle
from grader.lms.members import zipped
from grader.lms.sheet import Column, Row, Sheet, choose, read_sheet
from grader.lms.summary import Summary
from grader.lms.systems import FORMATS, SYSTEMS

FEEDBACK = "feedback.zip"


def export(
    course: Course,
    name: str,
    sheet: Path | None,
    out: Path,
    column: str | None = None,
    mapping: Path | None = None,
    absent_zero: bool = False,
    maximum: float | None = None,
) -> None:
    if sheet is None and (column is not None or mapping or absent_zero or maximum):
        raise UserError("Only --out goes without the LMS's sheet: add --sheet.")
    target = out / (sheet.name if sheet else GRADES)
    for kept in filter(None, (sheet, mapping, course.results(name) / GRADES)):
        if kept.exists() and target.exists() and kept.samefile(target):
            raise UserError(f"The export would replace {kept}. Give --out another folder.")
    with course.locked():
        if not (marks := read_marks(course, name)):
            raise UserError(f"{name} has no hand-in yet. Run `grader grade {name} SUBMISSIONS`.")
        if sheet is None:
            _export_plain(republish(course, name), target, course)
            return
        read, assignment = read_sheet(sheet, FORMATS), marks[0].assignment
        write_results(course, assignment, marks)  # Ids may change, so grades.csv must be ours.
        titles = {mark.identity.title for mark in marks} - {""}
        known = [maximum, *(mark.lms_maximum for mark in marks), assignment.maximum]
        chosen = choose(read, column, name, titles, next(filter(None, known)))
        filler = _Filler(course, Collector(course, assignment), read, chosen, Summary())
        filler.run(marks, mapping, absent_zero, target)


@dataclass
class _Filler:
    course: Course
    collector: Collector
    sheet: Sheet
    column: Column
    summary: Summary

    def run(self, marks: list[Mark], mapping: Path | None, absent_zero: bool, target: Path) -> None:
        sheet, summary, name = self.sheet, self.summary, marks[0].assignment.name
        lms, receipts = SYSTEMS[sheet.format.lms], self.collector.receipt
        people = {
            mark.student: replace(receipts(mark.student).identity, aliases=mark.identity.aliases)
            for mark in marks
        }
        matches = settle(sheet, marks, people, mapping, self.course.results(name), absent_zero)
        owners = {row: mark for mark in marks for row in matches.rows.get(mark.student, ())}
        reports = {
            row: report
            for row in sheet.students
            if (report := lms.report(sheet, row, row.cells[self.column.grade], owners.get(row)))
        }
        namesakes = Counter(fold(sheet.name(row)) for row in sheet.students)
        listed = {row: self._owner(row, namesakes[fold(sheet.name(row))]) for row in sheet.students}
        summary.add_unclear(self.collector.meet(list(listed.values())))
        placed = {}
        for mark in marks:
            if rows := matches.rows.get(mark.student):
                placed[self._learn(mark, rows, [listed[row] for row in rows], reports)] = rows
            else:
                summary.note(
                    "Unmatched: not in the sheet (--mapping can give them a row)", mark.who
                )
        for student, row in matches.renamed.items():
            summary.note("Matched by id, under another name", f"{student}: {sheet.label(row)}")
        for line in sheet.dropped:
            summary.note("Not read, since it is about no student", f"line {line}")

        marks = republish(self.course, name)
        summary.add_concerns(marks)
        filled: dict[Row, Mark] = {}
        for mark in marks:
            for row, member in zip(placed.get(mark.student, []), mark.members, strict=False):
                if self._fill(member, row, reports[row]):
                    filled[row] = mark
        absent = [row for row in reports if row not in owners]
        zeros = [row for row in absent if self._give_zero(row, reports[row], absent_zero)]
        sent = list({mark.student: mark for mark in filled.values()}.values())
        grades = sheet.to_bytes(self.column, {*filled, *zeros})
        _write(target, grades, dict(_pages(self.course, lms, sent, summary)))
        for mark in sent:
            new = [Sent(each.lms_total or 0) for each in mark.members]
            old = [each for each in receipts(mark.student).sent if each not in new]
            self.collector.remember(mark.student, old + new)

        held = len(owners) - len(filled)
        files = {"sheet": target, "feedback": target.with_name(FEEDBACK)}
        if not sheet.format.states_maximum:
            why = "The sheet states no maximum. If it is not this one in the LMS, give --maximum"
            summary.note(why, f"{self.column.maximum:g}")
        summary.show(
            f"{name} into {sheet.header[self.column.grade]!r}, out of {self.column.maximum:g}: "
            f"{len(filled)} filled, {f'{held} held back, ' * bool(held)}{len(absent)} absent, "
            f"{len(marks) - len(placed)} unmatched.",
            [step.format_map(files) for step in lms.steps(sheet, sent) if filled or zeros],
        )

    def _owner(self, row: Row, namesakes: int) -> Owner:
        name, email = self.sheet.name(row), self.sheet.cell(row, "email").lower()
        student = email or self.sheet.cell(row, "other_id") or name * (namesakes == 1)
        listed = Identity(self.sheet.format.lms, self.sheet.cell(row, "id"))
        if self.sheet.format.gives_ids and not listed.is_local:
            student = listed.student("")
        logins = tuple(row.cells[column].strip() for column in self.sheet.columns("other_id"))
        return Owner(listed.id, name, email, student, self.sheet.cell(row, "group"), logins=logins)

    def _learn(
        self, mark: Mark, rows: list[Row], owners: list[Owner], reports: dict[Row, Report]
    ) -> str:
        receipt = self.collector.receipt(mark.student)
        time, told, why = reports[rows[0]].time, [], ""
        if self._is_newer(time, mark, receipt):
            why = "handed in again since your download. Download and grade again"
        elif mark.lacks_time and str(time) == receipt.earlier_time:
            why = "the sheet has the time of an earlier hand-in. Download the sheet again"
        if why:
            time = None
            reports |= {row: replace(reports[row], closed=why, late=None, due=None) for row in rows}
        before = {key: each for each in receipt.owners for key in (each.id, each.email) if key}
        for row, owner in zip(rows, owners, strict=True):
            # A row that is silent on this work leaves what is known of it.
            source = before.get(owner.id) or before.get(owner.email) or owner
            said = reports[row] if reports[row].late or time else source
            told.append(replace(owner, due=said.due, late=said.late))
        scale = {"maximum": self.column.maximum, "capped": self.sheet.format.caps_grades}
        return self.collector.learn(mark.student, told, time, **scale)

    def _is_newer(self, time: datetime | None, mark: Mark, receipt: Receipt) -> bool:
        """A zip from before the course, or a time in the future, is somebody's slip."""
        if time is None or mark.identity.lms != self.sheet.format.lms:
            return False
        start, handed_in = (self.course.root / SEED).stat().st_mtime, mark.assignment.aware(time)
        return start <= receipt.downloaded < handed_in.timestamp() <= datetime.now().timestamp()

    def _fill(self, mark: Mark, row: Row, report: Report) -> bool:
        note, label, grade = self.summary.note, self.sheet.label(row), mark.lms_total
        if report.closed:
            note(f"Left as it was: {report.closed}", label)
        elif grade is None or not mark.is_final:
            pass  # The summary has said why.
        elif report.lost_time and mark.lacks_time and mark.identity.lms:
            why = f"No grade yet: {report.lost_time}, and its time is not known. Write it in"
            note(why, f"{label}: submitted/{mark.student}/{mark.assignment.name}/timestamp.txt")
        elif report.takes_attempt and Sent(grade) in self.collector.receipt(mark.student).sent:
            why = "Left as it was: reopened since this grade was exported. Check the gradebook"
            note(why, f"{label}: {grade:g}")
        else:
            self.summary.add_grade(mark, label)
            if report.note:
                note(report.note, label)
            if (before := grid.number_in(row.cells[self.column.grade])) not in (None, grade):
                note(
                    "The sheet already had another grade", f"{label}: {before:g} becomes {grade:g}"
                )
            # With a point, which every LMS reads in every language.
            row.cells[self.column.grade] = (
                f"{grade:.2f}" if round(grade, 2) == grade else str(grade)
            )
            if (comment := self.column.comment) is not None:
                row.cells[comment] = comments.with_feedback(row.cells[comment], mark)
            # A spreadsheet may have taken the leading zeros off the id that the import goes by.
            column, known = self.sheet.columns("id")[0], mark.identity.id
            if known.isdigit() and mark.identity.lms and known.lstrip("0") == row.cells[column]:
                row.cells[column] = known
            return True
        return False

    def _give_zero(self, row: Row, report: Report, wanted: bool) -> bool:
        label, has_grade = self.sheet.label(row), row.cells[self.column.grade].strip(" -")
        if report.has_work:
            self.summary.note("Handed in, says the sheet, but not in what was graded", label)
        elif wanted and not has_grade and not report.closed:
            row.cells[self.column.grade] = "0.00"
            self.summary.note("Absent, given 0", label)
            return True
        else:
            self.summary.note("Absent, left as they were", label)
        return False


def _export_plain(marks: list[Mark], target: Path, course: Course) -> None:
    final = [mark for mark in marks if mark.is_final]
    header, *rows = table.rows(marks[0].assignment, marks)
    for mark, row in zip(marks, rows, strict=True):
        if not mark.is_final:
            row[header.index("total")] = ""
    if any(names := [mark.identity.name for mark in marks]) and "name" not in header:
        for name, row in zip(["name", *names], [header, *rows], strict=True):
            row.insert(1, name)
    summary = Summary()
    summary.add_concerns(marks)
    if any(mark.identity.lms == "moodle" and mark.lacks_time for mark in final):
        heading = "Give Moodle's worksheet with --sheet for"
        summary.note(heading, "late penalties, since only it has the times")
    _write(target, table.as_csv([header, *rows]), dict(_pages(course, None, final, summary)))
    pages = target.with_name(FEEDBACK)
    summary.show(f"{len(final)} of {len(marks)} grades are in {target}, with {pages}.")


def _pages(
    course: Course, lms: Lms | None, marks: list[Mark], summary: Summary
) -> Iterator[tuple[str, bytes]]:
    for mark in marks:
        if not mark.identity.file:  # A receipt of format 1 does not name it.
            files = sorted(course.submitted(mark.assignment.name, mark.student).glob("*.*"))
            files.sort(key=lambda path: path.suffix != ".ipynb")
            mark = replace(mark, identity=replace(mark.identity, file=f"{files and files[0].name}"))
        path = student_page(course, mark)
        if page := (lms or SYSTEMS[mark.identity.lms]).feedback(mark, path.read_bytes()):
            yield page
        else:
            summary.note("The LMS takes no feedback file for these. Send it yourself", str(path))


def _write(target: Path, grades: bytes, pages: dict[str, bytes]) -> None:
    is_new = not target.parent.exists()
    try:
        write_if_changed(target.with_name(FEEDBACK), zipped(pages))
        write_if_changed(target, grades)
        if is_new:
            keep_out_of_git(target.parent)
    except OSError as error:
        raise UserError(f"Cannot write in {target.parent}: {error.strerror}.") from None
