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
_ID_ROLES = ("id", "email", "login")


@dataclass(frozen=True)
class Format:
    lms: str
    required: tuple[tuple[str, ...], ...]
    """The sheet is known by these headers: one of each tuple."""
    headers: dict[str, tuple[str, ...]]
    """The LMS's own spellings, by role, such as id, login, email, name, group or comment."""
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
    columns: dict[str, list[int]]
    """The sheet's, by role."""

    def all(self, *roles: str) -> list[str]:
        return [self.cells[c].strip() for role in roles for c in self.columns.get(role, ())]

    def __getitem__(self, role: str) -> str:
        return next(iter(self.all(role)), "")

    @property
    def id(self) -> str:
        """Of several, a student may lack any."""
        return next(filter(None, self.all("id")), "")

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self.all(*_ID_ROLES))))

    @cached_property
    def name(self) -> str:
        # Moodle wraps the name of a suspended student in HTML.
        names = (re.sub(r"</?(span|i|img)\b[^<>]*>", "", name) for name in self.all("name"))
        return ", ".join(filter(None, map(str.strip, names)))

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Sheet:
    def __init__(self, path: Path, form: Format, titles: list[str], body: list[grid.Line]) -> None:
        self.path, self.format = path, form
        titles = [_respelled(form, title.strip()) for title in titles]
        rank = {title: place for place, title in enumerate(form.leading)}
        named = [column for column, title in enumerate(titles) if title]
        order = sorted(named, key=lambda column: rank.get(titles[column], len(rank)))
        self.header = [titles[column] for column in order]
        for title in chain(*form.required, form.headers.get("maximum", ())):
            if self.header.count(title) > 1:
                raise UserError(f"{path} has two columns called {title}. Delete one.")
        self.columns = {
            role: [self.header.index(title) for title in spellings if title in self.header]
            for role, spellings in form.headers.items()
        }
        self.preamble: list[Row] = []
        """Canvas's rows between the header and the students."""
        self.dropped: list[int] = []
        """The lines below the header that are about no student, such as a row of averages."""
        self._by_id: dict[str, Row] = {}
        for number, cells in body:
            if len(cells) > len(titles) and any(cell.strip() for cell in cells[named[-1] + 1 :]):
                raise UserError(
                    f"{path}, line {number} has more cells than the header, so they may have "
                    "shifted. Mend that line, or download the sheet again."
                )
            self._add(
                Row(number, [cells[c] if c < len(cells) else "" for c in order], self.columns)
            )
        self.students = list(self._by_id.values())
        if not self.students:
            raise UserError(f"{path} lists no student. Export it again with the whole class.")

    def _add(self, row: Row) -> None:
        form, number, is_filled = self.format, grid.id_text(row.id), sum(map(bool, row.cells)) > 1
        words = [word for word in map(fold, row.cells) if word] if not number else []
        is_heading = fold(number) in (*_FOOTERS, *map(fold, form.headers["id"]))
        if fold(_POINTS_POSSIBLE) in words[:1]:
            row.cells[0] = _POINTS_POSSIBLE
            self.preamble.append(row)
        elif words and set(words) <= _POSTING:
            row.cells = [cell.strip().title() for cell in row.cells]
            self.preamble.insert(0, row)
        elif is_filled and not is_heading and re.fullmatch(form.id_pattern, number, re.IGNORECASE):
            for column in self.columns["id"]:
                row.cells[column] = grid.id_text(row.cells[column])
            if (first := self._by_id.setdefault(number.casefold(), row)) is not row:
                raise UserError(
                    f"{self.path}, lines {first.line} and {row.line} have the same id, "
                    f"{number!r}. Delete one, or download the sheet again."
                )
        elif is_filled and re.search(r"\d", number):
            raise UserError(
                f"{self.path}, line {row.line}: {number!r} is not an id as {form.lms.title()} "
                "writes them. Download the sheet again, and leave that column as it is."
            )
        else:
            self.dropped.append(row.line)

    @cached_property
    def date_orders(self) -> set[bool]:
        """Whether days come first. One 13/10 shows it for the whole sheet."""
        texts = {row[role] for row in self.students for role in ("time", "due")}
        shown = {order for found in map(readings, texts) if len(found) == 1 for order in found}
        return shown or {True, False}

    def to_bytes(self, column: Column, changed: Collection[Row]) -> bytes:
        """Only what is meant to change, and whose it is: an import takes a stale cell for news."""
        form, text = self.format, io.StringIO()
        whose = (form.headers.get(role, ()) for role in (*_ID_ROLES, "name", "maximum"))
        known, ours = {*chain(form.leading, *form.required, *whose)}, [column.grade]
        ours += column.companions
        kept = [c for c, title in enumerate(self.header) if title in known or c in ours]
        body = [*self.preamble, *(row for row in self.students if row in changed)]
        rows = ([cells[c] for c in kept] for cells in (self.header, *(row.cells for row in body)))
        tabbed = form.tabbed.get(self.path.suffix.lower())
        writer = csv.writer(text, delimiter="\t" if tabbed else ",", quoting=form.quoting)
        writer.writerows(filter(any, rows))
        # PHP takes a backslash before a quotation mark for an escape.
        written = text.getvalue().replace("\\", "") if form.lms == "moodle" else text.getvalue()
        return written.encode(tabbed or form.encoding, errors="replace")


def read_sheet(path: Path, formats: Sequence[Format]) -> Sheet:
    text = grid.read_text(path)
    for separator in grid.SEPARATORS:
        for number, cells in islice(grid.lines(path, text, separator, strict=False), _TITLE_ROWS):
            present = set(map(fold, cells))
            for form in formats:
                if all(present & set(map(fold, either)) for either in form.required):
                    body = [line for line in grid.lines(path, text, separator) if line[0] > number]
                    return Sheet(path, form, cells, body)
    needs = "; ".join(
        f"{form.lms.title()}: {', '.join(either[0] for either in form.required)}"
        for form in formats
    )
    raise UserError(
        f"{path} is not a grade sheet that is known here. Give Moodle's grading worksheet (in "
        "English or French), or the grades exported from Moodle, Canvas, "
        f"Brightspace or Blackboard. The columns looked for are, for {needs}."
    )


def _respelled(form: Format, title: str) -> str:
    """The import compares headers letter for letter."""
    known = [*chain(*form.required, *form.headers.values()), *form.leading, *form.companions]
    if title in known:
        return title
    for phrase in form.phrases:
        title = re.sub(re.escape(phrase), phrase, title, flags=re.IGNORECASE)
    return next((spelling for spelling in known if fold(spelling) == fold(title)), title)


def choose(
    sheet: Sheet, wanted: str | None, assignment: str, lms_titles: set[str], maximum: float
) -> Column:
    """`lms_titles` is what the download called the assignment, where it says. `maximum` is for a
    kind of sheet that states none."""
    form = sheet.format
    matches = enumerate(re.fullmatch(form.grade, title, re.DOTALL) for title in sheet.header)
    if not (candidates := {index: found for index, found in matches if found}):
        raise UserError(
            f"{sheet.path} has no column for an assignment's grades. Create the assignment in "
            f"{form.lms.title()}, and export the sheet again with its column."
        )

    def called(*names: str) -> list[int]:
        keys = set(map(fold, names)) - {""}
        return [
            index
            for index, found in candidates.items()
            if keys & {fold(found[0]), fold(found["title"]), found.groupdict().get("number")}
        ]

    if wanted is not None:
        chosen = [index for index in candidates if sheet.header[index] == wanted] or called(wanted)
    else:
        chosen = called(*lms_titles) or called(assignment) or list(candidates) * (not lms_titles)
    if len(chosen) != 1:
        listed = "".join(f"\n  {sheet.header[index]}" for index in candidates)
        raise UserError(
            f"Which column of {sheet.path} is {wanted or assignment!r}? Give --column with the "
            f"title or the whole header of one of these:{listed}"
        )
    index = chosen[0]
    if form.not_importable and re.search(form.not_importable, sheet.header[index]):
        raise UserError(
            f"The LMS's import takes {sheet.header[index]!r} for one of its totals, and passes "
            "over it. Rename the assignment there, and export the sheet again."
        )
    end = min((other for other in candidates if other > index), default=len(sheet.header))
    nearby = range(index if len(candidates) > 1 else 0, end)
    companions = [c for c in nearby if sheet.header[c] in form.companions]
    comments = (c for c in companions if sheet.header[c] in form.headers.get("comment", ()))
    if form.states_maximum:
        maximum = _maximum(sheet, index, candidates[index].groupdict().get("maximum"))
    return Column(index, companions, next(comments, None), maximum)


def _maximum(sheet: Sheet, index: int, in_header: str | None) -> float:
    stated = {in_header, *(row["maximum"] for row in sheet.students)}
    stated |= {row.cells[index] for row in sheet.preamble if row.cells[0] == _POINTS_POSSIBLE}
    texts = sorted(filter(None, stated))
    maxima = set(map(grid.number_in, texts))
    if len(maxima) == 1 and (maximum := maxima.pop()):
        return maximum
    found = f"gives {' and '.join(map(repr, texts[:3]))} as" if texts else "does not state"
    raise UserError(
        f"{sheet.path} {found} the maximum of {sheet.header[index]!r}, so grades cannot be scaled "
        "to it. In the LMS, grade the assignment in points (not with a scale, letters or "
        "percentages), and export the sheet again. Write a maximum of a thousand as 1000."
    )
