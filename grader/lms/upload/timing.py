"""Lateness that only Moodle's worksheet knows: when work came in, and who had longer."""

import re
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from grader.course.marks import Mark
from grader.errors import UserError
from grader.lms.dates import readings
from grader.lms.sheets.sheet import Row, Sheet

_EXTENSION = re.compile(
    r"(?:Extension granted until|Prolongation accord\S+ jusqu\S+)\s*:(.*?)(?: -\s|\s-?$|$)",
    re.IGNORECASE,
)


class Clock:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def time_text(self, row: Row) -> str:
        """Empty if the sheet shows no hand-in."""
        return _date_text(self._sheet.cell(row, "time"))

    def handed_in_since(self, moment: float, mark: Mark, row: Row) -> bool:
        """Only if every reading says so. A time in the future is somebody's slip."""
        times = [mark.assignment.aware(each) for each in readings(self.time_text(row)).values()]
        now = datetime.now().timestamp()
        return bool(times) and all(moment < each.timestamp() <= now for each in times)

    def applied(self, mark: Mark, row: Row) -> Mark:
        if not mark.time_matters:
            return mark
        time = "" if mark.timestamp else self.time_text(row)
        dues = self._due_texts(row)
        marks = [self._read(mark, row, time, dues, day_first) for day_first in self._orders]
        if len({each.total for each in marks}) > 1:
            raise self._unclear(row, time or dues[0], "may have its day or its month first")
        return min(marks, key=lambda each: each.days_late)

    def _due_texts(self, row: Row) -> list[str]:
        extensions = _EXTENSION.findall(self._sheet.cell(row, "status"))
        return list(filter(None, map(_date_text, [self._sheet.cell(row, "due"), *extensions])))

    @cached_property
    def _orders(self) -> list[bool]:
        """One 13/10 shows that days come first in the whole sheet."""
        rows = self._sheet.students
        texts = {text for row in rows for text in (self.time_text(row), *self._due_texts(row))}
        shown = {next(iter(found)) for found in map(readings, texts) if len(found) == 1}
        return list(shown) or [True, False]

    def _read(self, mark: Mark, row: Row, time: str, dues: list[str], day_first: bool) -> Mark:
        def moment(text: str) -> datetime:
            if not (found := readings(text)):
                raise self._unclear(row, text, "is not a date with a time of day")
            return mark.assignment.aware(found.get(day_first) or found[not day_first])

        deadline = max(filter(None, [mark.deadline, *map(moment, dues)]))
        return replace(mark, deadline=deadline, timestamp=moment(time) if time else mark.timestamp)

    def _unclear(self, row: Row, text: str, why: str) -> UserError:
        return UserError(
            f"{self._sheet.path}, line {row.line}: {text!r} {why}, and the late penalty depends on "
            "it. Give the sheet as it was downloaded, or write its dates like 2027-02-01 23:59."
        )


def _date_text(cell: str) -> str:
    return cell.strip(" '-\xa0")
