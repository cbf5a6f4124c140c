"""An LMS's grade sheet: read however it was saved, and written as the LMS wants it."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from grader.course.identity import fold
from grader.errors import UserError
from grader.lms.sheets import grid
from grader.lms.sheets.formats import FORMATS, Format, Role

_TITLE_ROWS = 30
_POINTS_POSSIBLE = "    Points Possible"
_FOOTERS = ("total", "average", "moyenne")
_POSTING = {"manualposting", "muted"}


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

    def columns(self, role: Role) -> list[int]:
        spellings = self.format.headers.get(role, ())
        return [self.header.index(title) for title in spellings if title in self.header]

    def cell(self, row: Row, role: Role) -> str:
        columns = self.columns(role)
        # Brightspace has two ids, and a student may lack either.
        cells = (row.cells[column].strip() for column in columns[: None if role == "id" else 1])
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

    def points_possible(self, column: int) -> str:
        return next((r.cells[column] for r in self.preamble if r.cells[0] == _POINTS_POSSIBLE), "")

    def to_bytes(self) -> bytes:
        rows = [self.header, *(row.cells for row in self.preamble + self.students)]
        if self.format.lms == "moodle":
            # PHP takes a backslash before a quotation mark for an escape, and runs on into the
            # next cells. Those that can hold one are HTML.
            rows = [[re.sub(r'\\(?="|\Z)', "&#92;", cell) for cell in cells] for cells in rows]
        tabbed = self.format.tabbed.get(self.path.suffix.lower())
        text = io.StringIO()
        csv.writer(text, delimiter="\t" if tabbed else ",", quoting=self.format.quoting).writerows(
            rows
        )
        return text.getvalue().encode(tabbed or self.format.encoding, errors="replace")


def read_sheet(path: Path) -> Sheet:
    text = grid.read_text(path)
    for separator in grid.SEPARATORS:
        for number, cells in islice(grid.lines(path, text, separator, strict=False), _TITLE_ROWS):
            present = set(map(fold, cells))
            for form in FORMATS:
                if all(present & set(map(fold, either)) for either in form.required):
                    body = [line for line in grid.lines(path, text, separator) if line[0] > number]
                    return _sheet(path, form, cells, body)
    needs = "; ".join(
        f"{form.lms.title()}: {', '.join(either[0] for either in form.required)}"
        for form in FORMATS
    )
    raise UserError(
        f"{path} is not a grade sheet that is known here. Give Moodle's grading worksheet (in "
        "English or French, from the assignment's page), or the grades exported from Canvas, "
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
    if not form.decimal_comma:
        _use_decimal_points(sheet)
    return sheet


def _respelled(form: Format, title: str) -> str:
    """The import compares headers letter for letter."""
    title = title.strip()
    known = [*chain(*form.required, *form.headers.values()), *form.leading, *form.others]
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


def _use_decimal_points(sheet: Sheet) -> None:
    """In English, Moodle would read an absentee's 17,5 as 17, and save that."""
    for column, title in enumerate(sheet.header):
        if re.fullmatch(sheet.format.grade, title):
            for row in sheet.students:
                row.cells[column] = re.sub(r"^(\d+),(\d\d?)$", r"\1.\2", row.cells[column])
