"""The grades as rows, and a CSV that a spreadsheet can open safely."""

import csv
import io
import re
from collections.abc import Iterable

from grader.course.marks import Mark
from grader.course.settings import Assignment

_FORMULA = re.compile(r"\s*([=+@]|-(?![\d.]*\Z))")  # not a negative score, nor a lone dash


def rows(assignment: Assignment, marks: list[Mark]) -> list[list[str]]:
    """A header, then a row a student. What has no score is blank, never 0."""
    penalised = assignment.late.percent_per_day > 0
    table = [["student", *assignment.maxima, *["late_penalty"] * penalised, "total"]]
    for mark in marks:
        penalty = [None if mark.total is None or mark.lacks_time else mark.penalty] * penalised
        values = [*map(mark.scores.get, assignment.maxima), *penalty, mark.total]
        table.append(
            [mark.student, *("" if value is None else f"{value:.10g}" for value in values)]
        )
    return table


def as_csv(table: Iterable[Iterable[str]], encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in table)
    return text.getvalue().encode(encoding)


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell
