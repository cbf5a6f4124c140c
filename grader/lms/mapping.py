"""The file in which an instructor says whose a hand-in is."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from shlex import quote

from grader.course.folder import write_if_changed
from grader.course.identity import Identity, fold, one_line
from grader.course.marks import Mark
from grader.course.pages.table import as_csv
from grader.errors import UserError
from grader.lms import grid
from grader.lms.matching import Doubt, Matches, Roster, match
from grader.lms.sheet import Row, Sheet

LEAVE_OUT = "-"
_MOST_SHOWN = 10


def settle(
    sheet: Sheet,
    marks: list[Mark],
    people: dict[str, Identity],
    mapping: Path | None,
    folder: Path,
    everyone: bool,
) -> Matches:
    """Match the hand-ins, or stop with a mapping to complete. With `everyone`, all must match."""
    roster = Roster(sheet)
    mapped = _read(mapping, roster, marks) if mapping else {}
    found = match(roster, people, mapped)
    lost = [mark for mark in marks if mark.student not in found.rows]
    if found.doubts:
        cause = "Some hand-ins cannot be placed in the sheet without guessing."
    elif not found.rows:
        cause = _why_nobody(sheet, marks[0].identity)
    elif lost and everyone:
        cause = "--absent-zero could give 0 to the authors of these hand-ins, which fit no row."
    else:
        return found
    doubts = {mark.student: Doubt("no row fits", []) for mark in lost} | found.doubts
    draft = _write_draft(folder, sheet, marks, mapped, doubts)
    lost.sort(key=lambda mark: not doubts[mark.student].candidates)
    lines = [
        one_line(f"{mark.who}: {doubt.why}. {_candidates(sheet, doubt)}")
        for mark in lost[:_MOST_SHOWN]
        for doubt in [doubts[mark.student]]
    ]
    more = [f"and {len(lost) - _MOST_SHOWN} more"] * (len(lost) > _MOST_SHOWN)
    raise UserError(
        "\n  ".join([f"{cause} Nothing was exported.", *lines, *more])
        + f"\nIn {draft}, write each one's id, login or e-mail address under id_in_sheet (a line a "
        f"member for a group, {LEAVE_OUT} to leave one out), and add: --mapping {quote(str(draft))}"
    )


def _why_nobody(sheet: Sheet, first: Identity) -> str:
    if first.lms not in ("", sheet.format.lms):
        sources = first.lms.title(), sheet.format.lms.title()
        return "The hand-ins are from {}, and the sheet is from {}.".format(*sources)
    if first.anonymous:
        return (
            "Canvas's gradebook has no anonymous ids. Turn anonymous grading off, then download "
            "and grade the hand-ins again."
        )
    if first.lms and not sheet.format.gives_ids and not sheet.columns("name"):
        return "The download shares only names with the sheet: export that again with names."
    return f"No hand-in is in {sheet.path}. Is it the sheet of another assignment or course?"


def _read(path: Path, roster: Roster, marks: list[Mark]) -> dict[str, list[Row]]:
    """Lines of a student and an id from the sheet. One file may serve a whole term."""
    text = grid.read_text(path)
    students = {grid.id_key(mark.identity.id): mark.student for mark in marks}
    students |= {
        grid.id_key(mark.identity.student(mark.assignment.name)): mark.student for mark in marks
    }
    students |= {grid.id_key(mark.student): mark.student for mark in marks}
    exact = {mark.student: mark.student for mark in marks}

    def entries(separator: str) -> list[tuple[int, str, str]]:
        rows = list(grid.lines(path, text, separator, strict=False))
        who, whose = _columns(cells for _, cells in rows)
        return [
            (number, student, grid.id_text(cells[whose]))
            for number, cells in rows
            if len(cells) > max(who, whose)
            and (student := exact.get(cells[who]) or students.get(grid.id_key(cells[who])))
        ]

    lines = max(map(entries, grid.SEPARATORS), key=len)
    if not lines:
        raise UserError(
            f"{path} names none of this assignment's hand-ins. Each line holds a student, as in "
            "grades.csv, then a comma and that student's id, login or e-mail address in the sheet."
        )
    mapped: dict[str, list[Row]] = {}
    for number, student, target in lines:
        if target == LEAVE_OUT:
            mapped.setdefault(student, [])
        elif target:
            rows = roster.with_any_id(target)
            if len(rows) != 1:
                raise UserError(
                    f"{path}, line {number}: {'several rows have' if rows else 'no row has'} the "
                    f"id {target!r} in {roster.sheet.path}. Give an id, login or e-mail address "
                    f"that one row has, or {LEAVE_OUT} to leave the hand-in out."
                )
            if rows[0] not in mapped.setdefault(student, []):
                mapped[student] += rows
    return mapped


def _columns(rows: Iterable[list[str]]) -> tuple[int, int]:
    """Where the student and the id are: under their headers, or else first and second."""
    for cells in rows:
        titles = list(map(fold, cells))
        with suppress(ValueError):
            return titles.index(fold("student")), titles.index(fold("id_in_sheet"))
    return 0, 1


def _write_draft(
    folder: Path,
    sheet: Sheet,
    marks: list[Mark],
    mapped: dict[str, list[Row]],
    doubts: dict[str, Doubt],
) -> Path:
    """A mapping that keeps what is settled and has a blank for each doubt. It replaces no file."""
    lines = [["student", "id_in_sheet", "name", "handed_in", "candidates"]]
    for mark in marks:
        if doubt := doubts.get(mark.student):
            time = mark.timestamp and mark.timestamp.astimezone(mark.assignment.timezone)
            candidates = _candidates(sheet, doubt)
            hints = [mark.identity.name, f"{time:%Y-%m-%d %H:%M}" if time else "", candidates]
            lines.append([mark.student, "", *hints])
        elif mark.student in mapped:
            ids = [sheet.cell(row, "id") for row in mapped[mark.student]] or [LEAVE_OUT]
            lines += ([mark.student, each, "", "", ""] for each in ids)
    content = as_csv(lines, "utf-8-sig")
    paths = (folder / f"mapping{f'-{n}' if n > 1 else ''}.csv" for n in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    write_if_changed(path, content)
    return path


def _candidates(sheet: Sheet, doubt: Doubt) -> str:
    return " or ".join(_describe(sheet, row) for row in doubt.candidates[:_MOST_SHOWN])


def _describe(sheet: Sheet, row: Row) -> str:
    ids = (row.cells[column].strip() for column in sheet.id_columns)
    return f"{sheet.name(row)} ({', '.join(dict.fromkeys(filter(None, ids)))})".strip()
