"""`grader export`: the LMS's own sheet filled in, and the feedback to go with it."""

import csv
import io
from pathlib import Path

from grader.errors import UserError
from grader.instructor.course.folder import Course, write_if_changed
from grader.instructor.course.marks import Mark, read_marks
from grader.instructor.grading import table
from grader.instructor.grading.publishing import write_results
from grader.instructor.lms import feedback
from grader.instructor.lms.column import choose
from grader.instructor.lms.filling import Filler
from grader.instructor.lms.mapping import settle
from grader.instructor.lms.sheet import read_sheet
from grader.instructor.lms.summary import Summary
from grader.instructor.lms.timing import Clock, is_penalised

FEEDBACK = "feedback.zip"
PLAIN = "grades.csv"


def export(
    course: Course,
    name: str,
    sheet: Path | None,
    out: Path,
    column: str | None = None,
    mapping: Path | None = None,
    absent_zero: bool = False,
) -> None:
    if sheet is None and (column is not None or mapping or absent_zero):
        raise UserError("--column, --mapping and --absent-zero need the LMS's sheet: add --sheet.")
    target = out / (sheet.name if sheet else PLAIN)
    for kept in filter(None, (sheet, mapping, course.results(name) / PLAIN)):
        if kept.exists() and target.exists() and kept.samefile(target):
            raise UserError(f"The export would replace {kept}. Give --out another folder.")
    with course.locked():
        marks = read_marks(course, name)
        if not marks:
            raise UserError(f"{name} has no hand-in yet. Run `grader grade {name} SUBMISSIONS`.")
        if sheet is None:
            _export_plain(course, marks, target)
        else:
            _export_sheet(course, marks, sheet, target, column, mapping, absent_zero)
        write_results(course, course.assignment(name), marks)


def _export_sheet(
    course: Course,
    marks: list[Mark],
    path: Path,
    target: Path,
    wanted: str | None,
    mapping: Path | None,
    absent_zero: bool,
) -> None:
    name = marks[0].assignment.name
    sheet = read_sheet(path)
    column = choose(sheet, wanted, name, {mark.identity.title for mark in marks} - {""})
    matches = settle(sheet, marks, mapping, course.results(name), everyone=absent_zero)
    summary = Summary()
    summary.note_marks(marks)
    filler = Filler(sheet, column, Clock(sheet), summary)
    owners = {row: mark for mark in marks for row in matches.rows.get(mark.student, ())}
    for row in sheet.students:
        if row in owners:
            filler.fill(owners[row], row)
        else:
            filler.leave_absent(row, absent_zero)
    unmatched = [mark for mark in marks if not matches.rows.get(mark.student)]
    for mark in unmatched:
        summary.note("Unmatched: not in the sheet (--mapping can give them a row)", mark.who)
    for student, row in matches.renamed.items():
        summary.note("Matched by id, under another name", f"{student}: {sheet.label(row)}")
    for line in sheet.dropped:
        summary.note("Not copied, since it is about no student", f"line {line}")

    _write(course, target, sheet.to_bytes(), filler.pages)
    held = len(owners) - summary.filled
    files = {"sheet": target, "feedback": target.with_name(FEEDBACK)}
    summary.show(
        f"{name} into {sheet.header[column.grade]!r}, out of {column.maximum:g}: "
        f"{summary.filled} filled, {f'{held} held back, ' * bool(held)}{summary.absent} absent, "
        f"{len(unmatched)} unmatched.",
        [step.format_map(files) for step in sheet.format.steps],
    )


def _export_plain(course: Course, marks: list[Mark], target: Path) -> None:
    final = [mark for mark in marks if mark.is_final]
    header, *rows = table.rows(marks[0].assignment, marks)
    named = any(mark.identity.name for mark in marks)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([header[0], *["name"] * named, *header[1:]])
    summary = Summary()
    summary.note_marks(marks)
    for mark, (student, *scores, total) in zip(marks, rows, strict=True):
        texts = map(table.inert, [student, *[mark.identity.name] * named])
        writer.writerow([*texts, *scores, total if mark.is_final else ""])
    if any(m.identity.lms == "moodle" and is_penalised(m) and not m.timestamp for m in final):
        heading = "Give Moodle's worksheet with --sheet for"
        summary.note(heading, "late penalties, since only it has the times")
    _write(
        course, target, text.getvalue().encode(), {feedback.downloaded_name(m): m for m in final}
    )
    pages = target.with_name(FEEDBACK)
    summary.show(f"{len(final)} of {len(marks)} grades are in {target}, with {pages}.", [])


def _write(course: Course, target: Path, grades: bytes, pages: dict[str, Mark]) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        feedback.write_feedback(course, pages, target.with_name(FEEDBACK))
        write_if_changed(target, grades)
    except OSError as error:
        raise UserError(f"Cannot write in {target.parent}: {error.strerror}.") from None
