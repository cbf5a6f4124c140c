"""Which rows of the sheet each hand-in belongs to. A mapping settles what is not certain."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from shlex import quote

from grader.course.folder import write_if_changed
from grader.course.identity import BLIND, Identity, fold, name_orders, one_line
from grader.course.pages.table import as_csv
from grader.course.settings import Assignment
from grader.course.submissions import Submission
from grader.errors import UserError
from grader.lms import grid
from grader.lms.grid import id_key
from grader.lms.sheet import Row, Sheet

_LEAVE_OUT = "-"
_MOST_SHOWN = 10
_MAPPING = ["student", "id_in_sheet"]


@dataclass
class Match:
    rows: list[Row]
    """Several for a group, and none for a hand-in that the mapping leaves out."""
    by: str
    """What told: "id", "name", "group" or "mapping"; or "id alone", under another name."""
    doubt: str = ""
    """Why the rows are only candidates."""

    @property
    def candidates(self) -> str:
        described = (f"{row.name} ({', '.join(row.ids)})" for row in self.rows[:_MOST_SHOWN])
        return " or ".join(map(str.strip, described))


class Roster:
    """The sheet's rows, by each thing that can point at one."""

    def __init__(self, sheet: Sheet) -> None:
        def index(keys: Callable[[Row], Iterable[str]]) -> dict[str, list[Row]]:
            rows = defaultdict(list)
            for row in sheet.students:
                for key in set(keys(row)) - {""}:
                    rows[key].append(row)
            return dict(rows)

        self.sheet = sheet
        self.by_id = index(lambda row: [id_key(row.id)])
        mailboxes = index(lambda row: (id_key(each.partition("@")[0]) for each in row.ids))
        self.by_any_id = mailboxes | index(lambda row: map(id_key, row.ids))
        self.by_name = index(lambda row: name_orders(row.name))
        self.by_group = index(lambda row: [fold(row["group"])])

    def find(self, who: Identity) -> Match:
        form = self.sheet.format
        if who.anonymous or who.lms not in ("", form.lms):
            found = Match([], "id")
        elif who.lms and (rows := self.by_group.get(fold(who.name))):
            return Match(
                rows, "group", "several groups fit" * (len({r["group"] for r in rows}) > 1)
            )
        elif who.lms and form.gives_ids and not who.is_account:
            found = Match(self.by_id.get(id_key(who.id), []), "id")
        else:
            keys = [alias for alias in who.aliases if "@" in alias] if who.lms else [id_key(who.id)]
            found = Match([row for key in keys for row in self.by_any_id.get(key, [])], "id")
            if not found.rows:
                found = Match(self.by_name.get(fold(who.name or who.id), []), "name")
        found.doubt = {0: "no row fits", 1: ""}.get(len(found.rows), "several rows fit")
        return found


def match(
    roster: Roster, people: dict[str, Identity], mapped: dict[str, list[Row]]
) -> dict[str, Match]:
    """Each hand-in by itself, and then what only the whole class can show."""
    found = {student: roster.find(who) for student, who in people.items()}
    found |= {student: Match(rows, "mapping") for student, rows in mapped.items()}
    if roster.sheet.format.gives_ids:
        _check_names(roster, [(people[s].name, m) for s, m in found.items() if s not in mapped])
    if 2 * sum(bool(each.rows) or not each.doubt for each in found.values()) < len(found):
        for each in (each for each in found.values() if each.by == "name" and not each.doubt):
            each.doubt = "only the name fits, and most of the class is not in this sheet"
    sure = [each for each in found.values() if not each.doubt]
    claims = Counter(row for each in sure for row in each.rows)
    for each in (each for each in sure if any(claims[row] > 1 for row in each.rows)):
        each.doubt = "another hand-in fits the same row"
    return found


def _check_names(roster: Roster, found: list[tuple[str, Match]]) -> None:
    """An id may come from another assignment or site, or be a group's. Then the names differ."""
    downloaded = {fold(name) for name, _ in found} - {""}
    named = [(n, m) for n, m in found if n not in ("", BLIND) and m.by != "group" and not m.doubt]
    differing = [(name, each) for name, each in named if not _agree(name, each.rows[0])]
    for name, each in differing:
        each.by = "id alone"
        is_anothers = fold(name) in roster.by_name or downloaded & name_orders(each.rows[0].name)
        if is_anothers or roster.by_group or 2 * len(differing) >= len(named):
            each.doubt = (
                "its id has another name here: is it a group's, or another assignment's sheet?"
            )


def _agree(downloaded: str, row: Row) -> bool:
    if not row.name:
        return not row["group"]
    # Old releases of Moodle give each member a copy of the group's work, under both names.
    if fold(downloaded) in {*name_orders(row.name), fold(row["group"] + row.name)}:
        return True
    # A spreadsheet that picks the wrong encoding spares only ASCII, and leaves only Latin letters.
    latin = all(letter < "\u0300" for letter in fold(row.name))
    damaged = latin and ("?" in row.name or not row.name.isascii())
    return damaged and _ascii_letters(downloaded) == _ascii_letters(row.name)


def _ascii_letters(name: str) -> list[str]:
    return sorted(re.findall("[a-z0-9]", unicodedata.normalize("NFC", name).lower()))


def settle(
    sheet: Sheet,
    assignment: Assignment,
    submissions: list[Submission],
    mapping: Path | None,
    folder: Path,
    everyone: bool,
) -> dict[str, Match]:
    """The sure matches, or else a mapping to complete, in `folder`. `everyone` must then match."""
    roster = Roster(sheet)
    people = {
        each.student: replace(each.receipt.identity, aliases=each.identity.aliases)
        for each in submissions
    }
    found = match(
        roster, people, _read(mapping, roster, people, assignment.name) if mapping else {}
    )
    lost = [each for each in submissions if found[each.student].doubt]
    if any(found[each.student].rows for each in lost):
        cause = "Some hand-ins cannot be placed in the sheet without guessing."
    elif len(lost) == len(found):
        cause = _why_nobody(sheet, lost[0].identity)
    elif lost and everyone:
        cause = "--absent-zero could give 0 to the authors of these hand-ins, which fit no row."
    else:
        return {student: each for student, each in found.items() if not each.doubt}
    draft = _write_draft(folder, assignment, [(each, found[each.student]) for each in submissions])
    lost.sort(key=lambda each: not found[each.student].rows)
    lines = [f"{e.who}: {found[e.student].doubt}. {found[e.student].candidates}" for e in lost]
    more = [f"and {len(lost) - _MOST_SHOWN} more"] * (len(lost) > _MOST_SHOWN)
    raise UserError(
        "\n  ".join([f"{cause} Nothing was exported.", *map(one_line, lines[:_MOST_SHOWN]), *more])
        + f"\nIn {draft}, write each one's id, login or e-mail address under id_in_sheet (a line a "
        f"member for a group, {_LEAVE_OUT} to leave one out), and add: "
        f"--mapping {quote(str(draft))}"
    )


def _why_nobody(sheet: Sheet, first: Identity) -> str:
    if first.lms not in ("", lms := sheet.format.lms):
        return f"The hand-ins are from {first.lms.title()}, and the sheet is from {lms.title()}."
    if first.anonymous:
        return (
            "Canvas's gradebook has no anonymous ids. Turn anonymous grading off, then download "
            "and grade the hand-ins again."
        )
    if first.lms and not sheet.format.gives_ids and not sheet.columns["name"]:
        return "The download shares only names with the sheet: export that again with names."
    return f"No hand-in is in {sheet.path}. Is it the sheet of another assignment or course?"


def _read(
    path: Path, roster: Roster, people: dict[str, Identity], assignment: str
) -> dict[str, list[Row]]:
    """Lines of a student and an id from the sheet. One file may serve a whole term."""
    text = grid.read_text(path)
    students = {id_key(who.id): student for student, who in people.items()}
    students |= {id_key(who.student(assignment)): student for student, who in people.items()}
    students |= {id_key(student): student for student in people}

    def entries(separator: str) -> list[tuple[int, str, str]]:
        """The two columns are under their headers, or else first and second."""
        rows, wanted = list(grid.lines(path, text, separator, strict=False)), [*map(fold, _MAPPING)]
        titles = (list(map(fold, cells)) for _, cells in rows)
        who, whose = map(next((t for t in titles if {*wanted} <= {*t}), wanted).index, wanted)
        return [
            (number, student, grid.id_text(cells[whose]))
            for number, cells in rows
            if len(cells) > max(who, whose)
            and (
                student := cells[who] if cells[who] in people else students.get(id_key(cells[who]))
            )
        ]

    if not (lines := max(map(entries, grid.SEPARATORS), key=len)):
        raise UserError(
            f"{path} names none of this assignment's hand-ins. Each line holds a student, as in "
            "grades.csv, then a comma and that student's id, login or e-mail address in the sheet."
        )
    mapped: dict[str, list[Row]] = {}
    for number, student, target in (line for line in lines if line[2]):
        rows = roster.by_any_id.get(id_key(target), []) * (target != _LEAVE_OUT)
        if len(rows) != 1 and target != _LEAVE_OUT:
            raise UserError(
                f"{path}, line {number}: {'several rows have' if rows else 'no row has'} the "
                f"id {target!r} in {roster.sheet.path}. Give an id, login or e-mail address "
                f"that one row has, or {_LEAVE_OUT} to leave the hand-in out."
            )
        mapped[student] = list(dict.fromkeys(mapped.get(student, []) + rows))
    return mapped


def _write_draft(
    folder: Path, assignment: Assignment, found: list[tuple[Submission, Match]]
) -> Path:
    """A mapping that keeps what is settled and has a blank for each doubt. It replaces no file."""
    lines = [[*_MAPPING, "name", "handed_in", "candidates"]]
    for submission, each in found:
        if each.doubt:
            time = submission.timestamp and submission.timestamp.astimezone(assignment.timezone)
            hints = [submission.identity.name, f"{time:%Y-%m-%d %H:%M}" if time else ""]
            lines.append([submission.student, "", *hints, each.candidates])
        elif each.by == "mapping":
            ids = [row.id for row in each.rows] or [_LEAVE_OUT]
            lines += ([submission.student, number, "", "", ""] for number in ids)
    content = as_csv(lines, "utf-8-sig")
    paths = (folder / f"mapping{f'-{n}' * (n > 1)}.csv" for n in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    write_if_changed(path, content)
    return path
