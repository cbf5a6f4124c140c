"""`grader export`: the LMS's own sheet filled in, and the feedback to go with it.

What the sheet says goes into the receipts first. The marks are then made as for any other view.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.course.folder import GRADES, Course, write_if_changed
from grader.course.grading.collect import Collector
from grader.course.grading.publishing import republish, student_page
from grader.course.identity import Identity, Owner, fold
from grader.course.marks import Mark
from grader.course.pages import table
from grader.course.privacy import keep_out_of_git
from grader.course.submissions import Sent, Submission
from grader.errors import UserError
from grader.lms import comments, grid, staleness
from grader.lms.interface import Lms, Report
from grader.lms.matching import Match, settle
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
    assignment, target = course.assignment(name), out / (sheet.name if sheet else GRADES)
    for kept in filter(None, (sheet, mapping, course.results(name) / GRADES)):
        if kept.exists() and target.exists() and kept.samefile(target):
            raise UserError(f"The export would replace {kept}. Give --out another folder.")
    with course.locked():
        if not course.students(name):
            raise UserError(f"{name} has no hand-in yet. Run `grader grade {name} SUBMISSIONS`.")
        if sheet is None:
            _export_plain(course, republish(course, name), target)
            return
        read, collector = read_sheet(sheet, FORMATS), Collector(course, assignment)
        submissions = collector.before_renaming()
        titles = {each.identity.title for each in submissions} - {""}
        known = [maximum, *(each.receipt.maximum for each in submissions), assignment.maximum]
        filler = _Filler(
            collector, read, choose(read, column, name, titles, next(filter(None, known)))
        )
        matches = settle(read, assignment, submissions, mapping, course.results(name), absent_zero)
        placed = filler.learn(submissions, matches)
        filler.fill(republish(course, name), placed, absent_zero, target)


class _Filler:
    def __init__(self, collector: Collector, sheet: Sheet, column: Column) -> None:
        self.collector, self.sheet, self.column = collector, sheet, column
        self.lms, self.summary = SYSTEMS[sheet.format.lms], Summary()
        self.reports: dict[Row, Report] = {}

    def learn(
        self, submissions: list[Submission], matches: dict[str, Match]
    ) -> dict[str, list[Row]]:
        """Gives each hand-in's rows, under the id that its student has from now on."""
        owned = {row for match in matches.values() for row in match.rows}
        for row in self.sheet.students:
            is_timed = row in owned and self.collector.assignment.is_penalised
            self.reports[row] = self.lms.report(
                self.sheet, row, row.cells[self.column.grade], is_timed
            )
        names = Counter(fold(row.name) for row in self.sheet.students)
        people = {row: self._owner(row, names[fold(row.name)]) for row in self.sheet.students}
        self.summary.add_unclear(self.collector.meet(list(people.values())))
        timed = [
            (each, time)
            for each in submissions
            for row in (matches[each.student].rows[:1] if each.student in matches else ())
            if (time := self.reports[row].time) and each.identity.lms == self.lms.name
        ]
        doubts, placed = (
            staleness.doubts(self.collector.course, self.collector.assignment, timed),
            {},
        )
        for submission in submissions:
            match = matches.get(submission.student)
            if not (match and match.rows):
                heading = "Unmatched: not in the sheet (--mapping can give them a row)"
                self.summary.note(heading, submission.who)
                continue
            own = {row: people[row] for row in match.rows}
            placed[self._store(submission, own, doubts.get(submission.student, ""))] = match.rows
            if match.by == "id alone":
                item = f"{submission.student}: {match.rows[0].label}"
                self.summary.note("Matched by id, under another name", item)
        for line in self.sheet.dropped:
            self.summary.note("Not read, since it is about no student", f"line {line}")
        return placed

    def _owner(self, row: Row, namesakes: int) -> Owner:
        email, logins = row["email"].lower(), tuple(row.all("login"))
        student = next(filter(None, (email, *logins)), row.name * (namesakes == 1))
        listed = Identity(self.lms.name, row.id)
        if self.sheet.format.gives_ids and not listed.is_local:
            student = listed.student("")
        return Owner(row.id, row.name, email, student, row["group"], logins=logins)

    def _store(self, submission: Submission, people: dict[Row, Owner], doubt: str) -> str:
        time, owners = self.reports[next(iter(people))].time, []
        doubted = str(time) if doubt == staleness.LATER_WORK else ""
        if doubt:
            time = None
            self.reports |= {row: Report(closed=doubt) for row in people}
        before = {key: e for e in submission.receipt.owners for key in (e.id, e.email) if key}
        for row, owner in people.items():
            # A row that is silent on this work leaves what is known of it.
            source = before.get(owner.id) or before.get(owner.email) or owner
            said = self.reports[row] if self.reports[row].late or time else source
            owners.append(replace(owner, due=said.due, late=said.late))
        scale = {"maximum": self.column.maximum, "capped": self.sheet.format.caps_grades}
        return self.collector.learn(submission.student, owners, time, doubted_time=doubted, **scale)

    def fill(
        self, marks: list[Mark], placed: dict[str, list[Row]], absent_zero: bool, target: Path
    ) -> None:
        sheet, summary, column = self.sheet, self.summary, self.column
        summary.add_concerns(marks)
        filled = {
            row: mark
            for mark in marks
            for row, member in zip(placed.get(mark.student, []), mark.members, strict=False)
            if self._give_grade(row, member)
        }
        owned = {row for rows in placed.values() for row in rows}
        absent = [
            row for row in sheet.students if row not in owned and self.reports[row].is_student
        ]
        zeros = [row for row in absent if self._give_zero(row, absent_zero)]
        sent = list({mark.student: mark for mark in filled.values()}.values())
        pages = _pages(self.collector.course, self.lms, sent, summary)
        _write(target, sheet.to_bytes(column, {*filled, *zeros}), pages)
        for mark in sent:
            size = student_page(self.collector.course, mark).stat().st_size
            new = [Sent(each.lms_total or 0, "", "/feedback.html", size) for each in mark.members]
            old = [each for each in self.collector.receipt(mark.student).sent if each not in new]
            self.collector.remember(mark.student, old + new)

        held = len(owned) - len(filled)
        files = {"sheet": target, "feedback": target.with_name(FEEDBACK)}
        if not sheet.format.states_maximum:
            why = "The sheet states no maximum. If it is not this one in the LMS, give --maximum"
            summary.note(why, f"{column.maximum:g}")
        summary.show(
            f"{marks[0].assignment.name} into {sheet.header[column.grade]!r}, out of "
            f"{column.maximum:g}: {len(filled)} filled, {f'{held} held back, ' * bool(held)}"
            f"{len(absent)} absent, {len(marks) - len(placed)} unmatched.",
            [step.format_map(files) for step in self.lms.steps(sheet, sent) if filled or zeros],
        )

    def _give_grade(self, row: Row, mark: Mark) -> bool:
        note, report, grade = self.summary.note, self.reports[row], mark.lms_total
        sent = self.collector.receipt(mark.student).sent
        if report.closed:
            note(f"Left as it was: {report.closed}", row.label)
        elif grade is None or not mark.is_final:
            pass  # The summary has said why.
        elif report.lost_time and mark.lacks_time and mark.identity.lms:
            why = f"No grade yet: {report.lost_time}, and its time is not known. Write it in"
            note(why, f"{row.label}: submitted/{mark.student}/{mark.assignment.name}/timestamp.txt")
        elif report.takes_attempt and any(e.grade == grade and not e.user for e in sent):
            why = "Left as it was: reopened since this grade was exported. Check the gradebook"
            note(why, f"{row.label}: {grade:g}")
        else:
            self.summary.add_grade(mark, row.label, report.is_draft)
            self._enter(row, mark, grade)
            return True
        return False

    def _enter(self, row: Row, mark: Mark, grade: float) -> None:
        before = row.cells[self.column.grade].strip(" '-")
        is_status = self.reports[row].has_work and not any(map(str.isdigit, before))
        if before and not is_status and (points := grid.number_in(before)) != grade:
            item = f"{row.label}: {before if points is None else f'{points:g}'} becomes {grade:g}"
            self.summary.note("The sheet already had another grade", item)
        # With a point, which every LMS reads in every language.
        row.cells[self.column.grade] = f"{grade:.2f}" if round(grade, 2) == grade else str(grade)
        if (comment := self.column.comment) is not None:
            row.cells[comment] = comments.with_feedback(row.cells[comment], mark)
        # A spreadsheet may have taken the leading zeros off the id that the import goes by.
        column, known = row.columns["id"][0], mark.identity.id
        if known.isdigit() and mark.identity.lms and known.lstrip("0") == row.cells[column]:
            row.cells[column] = known

    def _give_zero(self, row: Row, wanted: bool) -> bool:
        report, has_grade = self.reports[row], row.cells[self.column.grade].strip(" -")
        if report.has_work:
            self.summary.note("Handed in, says the sheet, but not in what was graded", row.label)
        elif wanted and not has_grade and not report.closed:
            row.cells[self.column.grade] = "0.00"
            self.summary.note("Absent, given 0", row.label)
            return True
        else:
            self.summary.note("Absent, left as they were", row.label)
        return False


def _export_plain(course: Course, marks: list[Mark], target: Path) -> None:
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
    _write(target, table.as_csv([header, *rows]), _pages(course, None, final, summary))
    pages = target.with_name(FEEDBACK)
    summary.show(f"{len(final)} of {len(marks)} grades are in {target}, with {pages}.")


def _pages(
    course: Course, lms: Lms | None, marks: list[Mark], summary: Summary
) -> Iterator[tuple[str, bytes]]:
    for mark in marks:
        path = student_page(course, mark)
        if page := (lms or SYSTEMS[mark.identity.lms]).feedback(mark, path.read_bytes()):
            yield page
        else:
            summary.note("The LMS takes no feedback file for these. Send it yourself", str(path))


def _write(target: Path, grades: bytes, pages: Iterator[tuple[str, bytes]]) -> None:
    is_new = not target.parent.exists()
    try:
        write_if_changed(target.with_name(FEEDBACK), zipped(pages))
        write_if_changed(target, grades)
        if is_new:
            keep_out_of_git(target.parent)
    except OSError as error:
        raise UserError(f"Cannot write in {target.parent}: {error.strerror}.") from None
