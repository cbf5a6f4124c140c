"""Which of a sheet's columns is the assignment's, and what it is out of."""

import re
from dataclasses import dataclass

from grader.course.identity import fold
from grader.errors import UserError
from grader.lms.sheets.grid import number_in
from grader.lms.sheets.sheet import Sheet


@dataclass(frozen=True)
class Column:
    grade: int
    comment: int | None
    maximum: float


def choose(sheet: Sheet, wanted: str | None, assignment: str, lms_titles: set[str]) -> Column:
    """`lms_titles` is what the download called the assignment, where it says."""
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
    return Column(
        index, _comment(sheet, index, candidates), _maximum(sheet, index, candidates[index])
    )


def _comment(sheet: Sheet, grade: int, candidates: dict[int, re.Match[str]]) -> int | None:
    """Among several assignments, a comment column belongs to the grade before it."""
    start = grade if len(candidates) > 1 else 0
    end = min((index for index in candidates if index > grade), default=len(sheet.header))
    spellings = sheet.format.headers.get("comment", ())
    return next((index for index in range(start, end) if sheet.header[index] in spellings), None)


def _maximum(sheet: Sheet, index: int, header: re.Match[str]) -> float:
    stated = {header.groupdict().get("maximum"), sheet.points_possible(index)}
    stated |= {sheet.cell(row, "maximum") for row in sheet.students}
    texts = sorted(text for text in stated if text)
    maxima = set(map(number_in, texts))
    if len(maxima) == 1 and (maximum := maxima.pop()):
        return maximum
    found = f"gives {' and '.join(map(repr, texts[:3]))} as" if texts else "does not state"
    raise UserError(
        f"{sheet.path} {found} the maximum of {header[0]!r}, so grades cannot be scaled to it. "
        "In the LMS, grade the assignment in points (not with a scale, letters or percentages), "
        "and export the sheet again. Write a maximum of a thousand as 1000."
    )
