"""`grader export`: the LMS's own sheet filled in, and the feedback to go with it."""

from pathlib import Path

from grader.course.folder import Course, write_if_changed
from grader.course.marks import Mark, read_marks
from grader.course.pages import table
from grader.course.pages.results import write_results
from grader.course.submissions import Receipt
from grader.errors import UserError
from grader.lms.sheets.column import choose
from grader.lms.sheets.sheet import read_sheet
from grader.lms.upload import feedback
from grader.lms.upload.filling import Filler
from grader.lms.upload.mapping import settle
from grader.lms.upload.summary import Summary
from grader.lms.upload.timing import Clock

FEEDBACK = "feedback.zip"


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
    target = out / (sheet.name if sheet else table.GRADES)
    for kept in filter(None, (sheet, mapping, course.results(name) / table.GRADES)):
        if kept.exists() and target.exists() and kept.samefile(target):
            raise UserError(f"The export would replace {kept}. Give --out another folder.")
    with course.locked():
        marks = read_marks(course, name)
        if not marks:
            raise UserError(f"{name} has no hand-in yet. Run `grader grade {name} SUBMISSIONS`.")
        if sheet is None:
            _export_plain(marks, target)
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
    summary = Summary.of(marks)
    filler = Filler(sheet, column, Clock(sheet), summary)
    owners = {row: mark for mark in marks for row in matches.rows.get(mark.student, ())}
    for row in sheet.students:
        if row in owners:
            receipt = Receipt.read(course.receipt(name, owners[row].student))
            filler.fill(owners[row], row, receipt.downloaded if receipt else 0)
        else:
            filler.leave_absent(row, absent_zero)
    unmatched = [mark for mark in marks if not matches.rows.get(mark.student)]
    for mark in unmatched:
        summary.note("Unmatched: not in the sheet (--mapping can give them a row)", mark.who)
    for student, row in matches.renamed.items():
        summary.note("Matched by id, under another name", f"{student}: {sheet.label(row)}")
    for line in sheet.dropped:
        summary.note("Not copied, since it is about no student", f"line {line}")

    _write(target, sheet.to_bytes(), filler.pages)
    held = len(owners) - summary.filled
    files = {"sheet": target, "feedback": target.with_name(FEEDBACK)}
    summary.show(
        f"{name} into {sheet.header[column.grade]!r}, out of {column.maximum:g}: "
        f"{summary.filled} filled, {f'{held} held back, ' * bool(held)}{summary.absent} absent, "
        f"{len(unmatched)} unmatched.",
        [step.format_map(files) for step in sheet.format.steps],
    )


def _export_plain(marks: list[Mark], target: Path) -> None:
    final = [mark for mark in marks if mark.is_final]
    header, *rows = table.rows(marks[0].assignment, marks)
    for mark, row in zip(marks, rows, strict=True):
        if not mark.is_final:
            row[-1] = ""
    if any(names := [mark.identity.name for mark in marks]):
        for name, row in zip(["name", *names], [header, *rows], strict=True):
            row.insert(1, name)
    summary = Summary.of(marks)
    if any(mark.identity.lms == "moodle" and mark.lacks_time for mark in final):
        heading = "Give Moodle's worksheet with --sheet for"
        summary.note(heading, "late penalties, since only it has the times")
    _write(target, table.as_csv([header, *rows]), {feedback.downloaded_name(m): m for m in final})
    pages = target.with_name(FEEDBACK)
    summary.show(f"{len(final)} of {len(marks)} grades are in {target}, with {pages}.", [])


def _write(target: Path, grades: bytes, pages: dict[str, Mark]) -> None:
    try:
        write_if_changed(target.with_name(FEEDBACK), feedback.zipped(pages))
        write_if_changed(target, grades)
    except OSError as error:
        raise UserError(f"Cannot write in {target.parent}: {error.strerror}.") from None
