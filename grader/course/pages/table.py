"""The grades as rows, what stands out in them, and a CSV that a spreadsheet can open safely."""

import csv
import io
import re
from collections.abc import Iterable

from grader.course.marks import Mark
from grader.course.settings import Assignment

GRADES = "grades.csv"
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


def concerns(mark: Mark) -> list[str]:
    """Why the instructor should look at this hand-in."""
    unmarked = [each for each in mark.result.exercises if each.id not in mark.manual]
    waiting = [each for each in unmarked if each.status == "waiting"]
    reasons = dict.fromkeys(each.message.partition("\n")[0] for each in waiting)
    found = [
        *mark.concerns,
        *(f"Waiting: {reason}" for reason in reasons if reason not in (mark.withheld or "")),
    ]
    broken = [each for each in unmarked if each.status == "error"]
    lost = sum(each.max_points - each.points for each in broken)
    if lost and (2 * lost > mark.result.max_points or not any(mark.checked.values())):
        causes = "; ".join(dict.fromkeys(each.summary for each in broken))
        found.append(f"{lost:g} points are lost to code that does not run: {causes}.")
    return found


def as_csv(table: Iterable[Iterable[str]], encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in table)
    return text.getvalue().encode(encoding)


def _inert(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell
