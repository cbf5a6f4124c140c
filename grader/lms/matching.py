"""Which row of the sheet each hand-in belongs to. A mapping settles what is not certain."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from shlex import quote

from grader.course.folder import write_if_changed
from grader.course.identity import BLIND, Identity, fold, name_orders, one_line
from grader.course.marks import Mark
from grader.course.pages.table import as_csv
from grader.errors import UserError
from grader.lms import grid
from grader.lms.sheet import Row, Sheet

LEAVE_OUT = "-"
_MOST_SHOWN = 10


@dataclass(frozen=True)
class Doubt:
    why: str
    candidates: list[Row]


@dataclass
class Matches:
    """By student. One who is in none of these has no row."""

    rows: dict[str, list[Row]] = field(default_factory=dict)
    """Several for a group, and none for a hand-in that the mapping leaves out."""
    doubts: dict[str, Doubt] = field(default_factory=dict)
    renamed: dict[str, Row] = field(default_factory=dict)
    """Matched by id, under another name."""


class Roster:
    """The sheet's rows, by each thing that can point at one."""

    def __init__(self, sheet: Sheet) -> None:
        def index(keys: Callable[[Row], Iterable[str]]) -> dict[str, list[Row]]:
            rows = defaultdict(list)
            for row in sheet.students:
                for key in set(keys(row)) - {""}:
                    rows[key].append(row)
            return dict(rows)

        ids = sheet.id_columns
        self.sheet = sheet
        self.by_id = index(lambda row: [grid.id_key(sheet.cell(row, "id"))])
        self.by_any_id = index(lambda row: (grid.id_key(row.cells[column]) for column in ids))
        self.by_mailbox = index(lambda row: (_mailbox(row.cells[column]) for column in ids))
        self.by_name = index(lambda row: name_orders(sheet.name(row)))
        self.by_group = index(lambda row: [fold(sheet.cell(row, "group"))])

    def with_any_id(self, text: str) -> list[Row]:
        key = grid.id_key(text)
        return self.by_any_id.get(key) or self.by_mailbox.get(key, [])


def match(roster: Roster, people: dict[str, Identity], mapped: dict[str, list[Row]]) -> Matches:
    found = Matches(rows=dict(mapped))
    by_name = []
    for student, who in people.items():
        if student in mapped or who.anonymous or who.lms not in ("", roster.sheet.format.lms):
            continue
        if who.lms and (group := roster.by_group.get(fold(who.name))):
            if len({roster.sheet.cell(row, "group") for row in group}) > 1:
                found.doubts[student] = Doubt("several groups fit", group)
            else:
                found.rows[student] = group
            continue
        if not (rows := _by_id(roster, who)) and not _shares_ids(roster, who):
            rows = roster.by_name.get(fold(who.name or who.id), [])
            by_name.append(student)
        if len(rows) > 1:
            found.doubts[student] = Doubt("several rows fit", rows)
        elif rows:
            found.rows[student] = rows
    _check_names(roster, {s: who for s, who in people.items() if s not in mapped}, found)
    if 2 * (len(found.rows) + len(found.doubts)) < len(people):
        _doubt(found, by_name, "only the name fits, and most of the class is not in this sheet")
    claims = Counter(row for rows in found.rows.values() for row in rows)
    rivals = [s for s, rows in found.rows.items() if any(claims[row] > 1 for row in rows)]
    _doubt(found, rivals, "another hand-in fits the same row")
    return found


def _shares_ids(roster: Roster, who: Identity) -> bool:
    return bool(who.lms) and roster.sheet.format.gives_ids and not who.is_account


def _by_id(roster: Roster, who: Identity) -> list[Row]:
    if not who.lms:
        return roster.with_any_id(who.id)
    if not _shares_ids(roster, who):
        emails = (alias for alias in who.aliases if "@" in alias)
        return [row for email in dict.fromkeys(emails) for row in roster.by_any_id.get(email, [])]
    return roster.by_id.get(grid.id_key(who.id), [])


def _check_names(roster: Roster, people: dict[str, Identity], found: Matches) -> None:
    """An id may come from another assignment or site, or be a group's. Then the names differ."""
    sheet = roster.sheet
    named = {
        student: who.name
        for student, who in people.items()
        if who.name not in ("", BLIND)
        and sheet.format.gives_ids
        and student in found.rows
        and fold(who.name) not in roster.by_group
    }
    differing = [s for s, name in named.items() if not _agree(name, sheet, found.rows[s][0])]
    downloaded = {fold(who.name) for who in people.values()} - {""}
    for student in differing:
        row = found.rows[student][0]
        if (
            2 * len(differing) >= len(named)
            or roster.by_group
            or fold(named[student]) in roster.by_name
            or downloaded & name_orders(sheet.name(row))
        ):
            why = "its id has another name here: is it a group's, or another assignment's sheet?"
            _doubt(found, [student], why)
        else:
            found.renamed[student] = row


def _doubt(found: Matches, students: list[str], why: str) -> None:
    for student in students:
        if student in found.rows:
            found.doubts[student] = Doubt(why, found.rows.pop(student))


def _agree(downloaded: str, sheet: Sheet, row: Row) -> bool:
    listed, group = sheet.name(row), sheet.cell(row, "group")
    if not listed:
        return not group
    # Old releases of Moodle give each member a copy of the group's work, under both names.
    if fold(downloaded) in {*name_orders(listed), fold(group + listed)}:
        return True
    # A spreadsheet that picks the wrong encoding spares only ASCII, and leaves only Latin letters.
    latin = all(letter < "\u0300" for letter in fold(listed))
    damaged = latin and ("?" in listed or not listed.isascii())
    return damaged and _ascii_letters(downloaded) == _ascii_letters(listed)


def _ascii_letters(name: str) -> list[str]:
    return sorted(re.findall("[a-z0-9]", unicodedata.normalize("NFC", name).lower()))


def _mailbox(cell: str) -> str:
    return grid.id_key(cell.partition("@")[0]) if "@" in cell else ""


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
