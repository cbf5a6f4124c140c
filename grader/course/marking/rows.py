"""Reads a table of marks, however a spreadsheet saved it, and words what is wrong with it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from grader.errors import UserError

_MOST_LISTED = 20


@dataclass(frozen=True)
class Row:
    where: str
    """The file and the line."""
    cells: dict[str, str]
    """By the column's heading, in lower case."""
    extra: list[str]
    """The cells beyond the last heading."""
    commas: str
    """The row as it was typed, if it is commas that separate its cells."""


def read_rows(path: Path, columns: Collection[str]) -> list[Row]:
    """The rows below the header, which is the first line that has all these columns."""
    from grader.lms.grid import SEPARATORS, lines, read_text

    text = read_text(path)
    for separator in SEPARATORS:
        for first, cells in lines(path, text, separator, strict=False):
            header = [cell.strip().casefold() for cell in cells]
            if not set(columns) <= set(header):
                continue
            if twice := next((h for h in filter(None, header) if header.count(h) > 1), None):
                raise UserError(f"{path}, line {first}: two columns are called {twice!r}.")
            typed = re.split(r"\r\n?|\n", text) if separator == "," else []
            found = [*lines(path, text, separator), (len(typed) + 1, [])]
            return [
                Row(
                    f"{path}, line {number}",
                    dict(zip(header, map(_as_typed, row), strict=False)),
                    [cell.strip() for cell in row[len(header) :]],
                    "\n".join(typed[number - 1 : following - 1]),
                )
                for (number, row), (following, _row) in pairwise(found)
                if number > first and [cell.strip().casefold() for cell in row] != header
            ]
    raise UserError(f"{path} has no header line with the columns {', '.join(columns)}.")


def unread_columns(rows: list[Row], read: Collection[str]) -> str:
    """Those that have something in them. Empty if there are none."""
    filled = {title for row in rows for title, cell in row.cells.items() if cell}
    return ", ".join(map(repr, sorted(filled - {title.casefold() for title in read})))


def _as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from reading a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell).replace("\r\n", "\n").strip()


def number_in(cell: str) -> float | None:
    found = re.fullmatch(r"[-+]?(\d{1,6}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", cell)
    return float(cell.replace(",", ".")) if found else None


def points_in(cell: str, maximum: float) -> float:
    """`2.5`, `2,5` or `2.5/4`."""
    typed, slash, out_of = (part.strip() for part in cell.partition("/"))
    points = number_in(typed)
    if points is None or not 0 <= points <= maximum or (slash and number_in(out_of) != maximum):
        raise UserError(f"{cell[:40]!r} is not a number of points from 0 to {maximum:g}.")
    return round(abs(points), 2)


def refuse(problems: list[str], outcome: str) -> None:
    if problems:
        more = [f"And {len(problems) - _MOST_LISTED} more."] * (len(problems) > _MOST_LISTED)
        raise UserError("\n".join([*problems[:_MOST_LISTED], *more, outcome]))
