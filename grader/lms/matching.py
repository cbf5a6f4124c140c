"""Which row of the sheet each hand-in belongs to. What is not certain is left to the instructor."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from grader.course.identity import BLIND, Identity, fold
from grader.lms.grid import id_key
from grader.lms.sheet import Row, Sheet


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
        self.by_id = index(lambda row: [id_key(sheet.cell(row, "id"))])
        self.by_any_id = index(lambda row: (id_key(row.cells[column]) for column in ids))
        self.by_mailbox = index(lambda row: (_mailbox(row.cells[column]) for column in ids))
        self.by_name = index(lambda row: _orders(sheet.name(row)))
        self.by_group = index(lambda row: [fold(sheet.cell(row, "group"))])

    def with_any_id(self, text: str) -> list[Row]:
        key = id_key(text)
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
    return roster.by_id.get(id_key(who.id), [])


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
            or downloaded & _orders(sheet.name(row))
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
    if fold(downloaded) in {*_orders(listed), fold(group + listed)}:
        return True
    # A spreadsheet that picks the wrong encoding spares only ASCII, and leaves only Latin letters.
    latin = all(letter < "\u0300" for letter in fold(listed))
    damaged = latin and ("?" in listed or not listed.isascii())
    return damaged and _ascii_letters(downloaded) == _ascii_letters(listed)


def _ascii_letters(name: str) -> list[str]:
    return sorted(re.findall("[a-z0-9]", unicodedata.normalize("NFC", name).lower()))


def _orders(name: str) -> set[str]:
    """The name with its first name or its last name in front."""
    parts = [fold(part) for part in (name.split(",") if "," in name else name.split())[:12]]
    return {"".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))}


def _mailbox(cell: str) -> str:
    return id_key(cell.partition("@")[0]) if "@" in cell else ""
