"""The class on one page: the spread of scores, and what to go over in the next lesson."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.course.marks import Mark
from grader.course.settings import Assignment
from grader.result import ExerciseResult
from grader.student.rendering import template

STUDENTS = "students"
_BINS = 10


@dataclass
class Group:
    """The students who went wrong in the same way."""

    example: ExerciseResult
    title: str
    marks: list[Mark] = field(default_factory=list)


def class_page(assignment: Assignment, marks: Sequence[Mark]) -> bytes:
    totals = [total for mark in marks if (total := mark.total) is not None]
    maximum = assignment.maximum
    bins = Counter(min(_BINS - 1, max(0, int(_BINS * total / maximum))) for total in totals)
    statuses: dict[str, Counter[str]] = {name: Counter() for name in assignment.scheme.points}
    for mark in marks:
        for exercise in mark.result.exercises:
            statuses[exercise.id][exercise.status] += 1
    named, unnamed = _groups(marks)
    page = template("class.html").render(
        assignment=assignment,
        marks=marks,
        folder=STUDENTS,
        maximum=maximum,
        totals=totals,
        median=statistics.median(totals) if totals else 0,
        bins=[(maximum * n / _BINS, bins[n]) for n in range(_BINS)],
        tallest=max(bins.values(), default=1),
        statuses=statuses,
        named=named,
        unnamed=unnamed,
        attention=[(mark, reasons) for mark in marks if (reasons := list(_concerns(mark)))],
    )
    return page.encode(errors="replace")


def _concerns(mark: Mark) -> Iterator[str]:
    yield from mark.concerns
    if mark.unmarked:
        yield f"To mark in formgrader: {', '.join(mark.unmarked)}."


def _groups(marks: Sequence[Mark]) -> Iterator[list[Group]]:
    """Named mistakes, then unnamed behaviours, each with the largest group first."""
    named: dict[tuple[str, str], Group] = {}
    unnamed: dict[tuple[str, str], Group] = {}
    for mark in marks:
        for exercise in mark.result.exercises:
            for mistake, title in zip(exercise.mistakes, exercise.mistake_titles, strict=True):
                # The title counts too: two constant factors are two mistakes.
                key = exercise.id, f"{mistake} {title}"
                named.setdefault(key, Group(exercise, title)).marks.append(mark)
            if exercise.status in ("failed", "error") and not exercise.mistakes:
                group = Group(exercise, exercise.message.rpartition("\n")[0])
                unnamed.setdefault((exercise.id, exercise.behaviour), group).marks.append(mark)
    for groups in (named, unnamed):
        yield sorted(groups.values(), key=lambda group: -len(group.marks))
