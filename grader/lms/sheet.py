"""An LMS's grade sheet: read however it was saved, and written as the LMS wants it."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from grader.course.identity import fold
from grader.errors import UserError
from grader.lms import grid
from grader.lms.dates import readings

_TITLE_ROWS = 30
_POINTS_POSSIBLE = "    Points Possible"
_FOOTERS = ("total", "average", "moyenne")
_POSTING = {"manualposting", "muted"}


@dataclass(frozen=True)
class Format:
    lms: str
    """As in `Identity.lms`."""
    required: tuple[tuple[str, ...], ...]
    """The sheet is known by these headers: one of each tuple."""
    headers: dict[str, tuple[str, ...]]
    """The LMS's own spellings, by role: id, other_id, email, name, group, maximum or comment."""
    grade: str
    """A pattern for the header of a column of grades, with `title` and maybe `maximum`."""
    id_pattern: str = ".+"
    leading: tuple[str, ...] = ()
    """Columns that the LMS wants first, in this order."""
    companions: tuple[str, ...] = ()
    """Columns that belong to the grade before them."""
    phrases: tuple[str, ...] = ()
    """The fixed parts of a grade column's header."""
    not_importable: str | None = None
    """A pattern for titles that the LMS's import passes over."""
    gives_ids: bool = True
    """False if the download shares only names with the sheet."""
    caps_grades: bool = False
    states_maximum: bool = True
    encoding: str = "utf-8"
    tabbed: dict[str, str] = field(default_factory=dict)
    """File extensions that mean tabs instead of commas, and the encoding that goes with them."""
    quoting: Literal[0, 1] = csv.QUOTE_MINIMAL


@dataclass(frozen=True)
class Column:
    """The assignment's, with those that go with it."""

    grade: int
    companions: list[int]
    comment: int | None
    maximum: float


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    format: Format
    header: list[str]
    preamble: list[Row]
    """Canvas's rows between the header and the students."""
    students: list[Row]
    dropped: list[int]
    """The lines below the header that are about no student, such as a row of averages."""

    def columns(self, role: str) -> list[int]:
        spellings = self.format.headers.get(role, ())
        return [self.header.index(title) for title in spellings if title in self.header]

    @property
    def id_columns(self) -> list[int]:
        return self.columns("id") + self.columns("email") + self.columns("other_id")

    def cell(self, row: Row, role: str) -> str:
        columns = self.columns(role)
        # Of several ids, a student may lack any.
        cells = (
            row.cells[column].strip() for column in columns[: None if role.endswith("id") else 1]
        )
        return next(filter(None, cells), "")

    def name(self, row: Row) -> str:
        # Moodle wraps the name of a suspended student in HTML.
        names = (
            re.sub(r"</?(span|i|img)\b[^<>]*>", "", row.cells[c]) for c in self.columns("name")
        )
        return ", ".join(filter(None, map(str.strip, names)))

    def label(self, row: Row) -> str:
        name, number = self.name(row), self.cell(row, "id")
        return f"{name} ({number})" if name else number

    @cached_property
    def date_orders(self) -> set[bool]:
        """Whether days come first. One 13/10 shows it for the whole sheet."""
        texts = {self.cell(row, role) for row in self.students for role in ("time", "due")}
        shown = {order for found in map(readings, texts) if len(found) == 1 for order in found}
        return shown or {True, False}

    def points_possible(self, column: int) -> str:
        return next((r.cells[column] for r in self.preamble if r.cells[0] == _POINTS_POSSIBLE), "")

    def to_bytes(self, column: Column, changed: Collection[Row]) -> bytes:
        """Only what is meant to change, and whose it is: an import takes a stale cell for news."""
        form = self.format
        roles = ("id", "other_id", "email", "name", "maximum")
        known = {*form.leading, *chain(*form.required, *(form.headers.get(r, ()) for r in roles))}
        kept = {column.grade, *column.companions}
        kept |= {index for index, title in enumerate(self.header) if title in known}
        body = [*self.preamble, *(row for row in self.students if row in changed)]
        rows = [
            [cells[c] for c in sorted(kept)] for cells in (self.header, *(r.cells for r in body))
        ]
        rows = list(filter(any, rows))
        if form.lms == "moodle":  # PHP takes a backslash before a quotation mark for an escape.
            rows = [[cell.replace("\\", "") for cell in cells] for cells in rows]
        tabbed = self.format.tabbed.get(self.path.suffix.lower())
        text = io.StringIO()
        csv.writer(text, delimiter="\t" if tabbed else ",", quoting=self.format.quoting).writerows(
            rows
        )
        return text.getvalue().encode(tabbed or self.format.encoding, errors="replace")


def read_sheet(path: Path, formats: Sequence[Format]) -> Sheet:
    text = grid.read_text(path)
    for separator in grid.SEPARATORS:
        for number, cells in islice(grid.lines(path, text, separator, strict=False), _TITLE_ROWS):
            present = set(map(fold, cells))
            for form in formats:
                if all(present & set(map(fold, either)) for either in form.required):
                    body = [line for line in grid.lines(path, text, separator) if line[0] > number]
                    return _sheet(path, form, cells, body)
    needs = "; ".join(
        f"{form.lms.title()}: {', '.join(either[0] for either in form.required)}"
        for form in formats
    )
    raise UserError(
        f"{path} is not a grade sheet that is known here. Give Moodle's grading worksheet (in "
        "English or French), or the grades exported from Moodle, Canvas, "
        f"Brightspace or Blackboard. The columns looked for are, for {needs}."
    )


def _sheet(path: Path, form: Format, titles: list[str], body: list[grid.Line]) -> Sheet:
    titles = [_respelled(form, title) for title in titles]
    named = [column for column, title in enumerate(titles) if title]
    for number, cells in body:
        if any(cell.strip() for cell in cells[named[-1] + 1 :]) and len(cells) > len(titles):
            raise UserError(
                f"{path}, line {number} has more cells than the header, so they may have shifted. "
                "Mend that line, or download the sheet again."
            )
    rank = {title: place for place, title in enumerate(form.leading)}
    order = sorted(named, key=lambda column: rank.get(titles[column], len(rank)))
    sheet = Sheet(path, form, [titles[column] for column in order], [], [], [])
    for title in {*chain(*form.required), *form.headers.get("maximum", ())}:
        if sheet.header.count(title) > 1:
            raise UserError(f"{path} has two columns called {title}. Delete one.")
    for number, cells in body:
        _add(sheet, Row(number, [cells[c] if c < len(cells) else "" for c in order]))
    _check_students(sheet)
    return sheet


def _respelled(form: Format, title: str) -> str:
    """The import compares headers letter for letter."""
    title = title.strip()
    known = [*chain(*form.required, *form.headers.values()), *form.leading, *form.companions]
    if title in known:
        return title
    for phrase in form.phrases:
        title = re.sub(re.escape(phrase), phrase, title, flags=re.IGNORECASE)
    return next((spelling for spelling in known if fold(spelling) == fold(title)), title)


def _add(sheet: Sheet, row: Row) -> None:
    number = grid.id_text(sheet.cell(row, "id"))
    words = [word for word in map(fold, row.cells) if word] if not number else []
    if fold(_POINTS_POSSIBLE) in words[:1]:
        row.cells[0] = _POINTS_POSSIBLE
        sheet.preamble.append(row)
    elif words and set(words) <= _POSTING:
        row.cells = [cell.strip().title() for cell in row.cells]
        sheet.preamble.insert(0, row)
    elif (
        re.fullmatch(sheet.format.id_pattern, number, re.IGNORECASE)
        and fold(number) not in (*_FOOTERS, fold(sheet.format.headers["id"][0]))
        and sum(map(bool, row.cells)) > 1
    ):
        for column in sheet.columns("id"):
            row.cells[column] = grid.id_text(row.cells[column])
        sheet.students.append(row)
    elif re.search(r"\d", number) and sum(map(bool, row.cells)) > 1:
        raise UserError(
            f"{sheet.path}, line {row.line}: {number!r} is not an id as {sheet.format.lms.title()} "
            "writes them. Download the sheet again, and leave that column as it is."
        )
    else:
        sheet.dropped.append(row.line)


def _check_students(sheet: Sheet) -> None:
    if not sheet.students:
        raise UserError(f"{sheet.path} lists no student. Export it again with the whole class.")
    seen: dict[str, Row] = {}
    for row in sheet.students:
        first = seen.setdefault(sheet.cell(row, "id").casefold(), row)
        if first is not row:
            raise UserError(
                f"{sheet.path}, lines {first.line} and {row.line} have the same id, "
                f"{sheet.cell(row, 'id')!r}. Delete one, or download the sheet again."
            )


def choose(
    sheet: Sheet, wanted: str | None, assignment: str, lms_titles: set[str], maximum: float
) -> Column:
    """`lms_titles` is what the download called the assignment, where it says. `maximum` is for a
    kind of sheet that states none."""
    candidates = {
        index: found
        for index, title in enumerate(sheet.header)
        if (found := re.fullmatch(sheet.format.grade, title, re.DOTALL))
    }
    if not candidates:
        raise UserError(
            f"{sheet.path} has no column for an assignment's grades. Create the assignment in "
            f"{sheet.format.lms.title()}, and export the sheet again with its column."
        )

    def called(*names: str) -> list[int]:
        keys = set(map(fold, names)) - {""}
        return [
            index
            for index, found in candidates.items()
            if keys & {fold(found[0]), fold(found["title"]), found.groupdict().get("number")}
        ]

    if wanted is not None:
        chosen = [i for i, found in candidates.items() if found[0] == wanted] or called(wanted)
    elif lms_titles:
        chosen = called(*lms_titles) or called(assignment)
    else:
        chosen = called(assignment) or list(candidates)
    if len(chosen) != 1:
        listed = "".join(f"\n  {found[0]}" for found in candidates.values())
        raise UserError(
            f"Which column of {sheet.path} is {wanted or assignment!r}? Give --column with the "
            f"title or the whole header of one of these:{listed}"
        )
    index = chosen[0]
    if sheet.format.not_importable and re.search(sheet.format.not_importable, sheet.header[index]):
        raise UserError(
            f"The LMS's import takes {sheet.header[index]!r} for one of its totals, and passes "
            "over it. Rename the assignment there, and export the sheet again."
        )
    end = min((other for other in candidates if other > index), default=len(sheet.header))
    nearby = range(index if len(candidates) > 1 else 0, end)
    companions = [c for c in nearby if sheet.header[c] in sheet.format.companions]
    spellings = sheet.format.headers.get("comment", ())
    comment = next((c for c in companions if sheet.header[c] in spellings), None)
    if sheet.format.states_maximum:
        maximum = _maximum(sheet, index, candidates[index])
    return Column(index, companions, comment, maximum)


def _maximum(sheet: Sheet, index: int, header: re.Match[str]) -> float:
    stated = {header.groupdict().get("maximum"), sheet.points_possible(index)}
    stated |= {sheet.cell(row, "maximum") for row in sheet.students}
    texts = sorted(text for text in stated if text)
    maxima = set(map(grid.number_in, texts))
    if len(maxima) == 1 and (maximum := maxima.pop()):
        return maximum
    found = f"gives {' and '.join(map(repr, texts[:3]))} as" if texts else "does not state"
    raise UserError(
        f"{sheet.path} {found} the maximum of {header[0]!r}, so grades cannot be scaled to it. "
        "In the LMS, grade the assignment in points (not with a scale, letters or percentages), "
        "and export the sheet again. Write a maximum of a thousand as 1000."
    )
