"""The class on one page: the spread of scores, and what to go over in the next lesson."""

import json
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.course.marks import Mark
from grader.course.pages.feedback import status_of
from grader.course.settings import Assignment
from grader.i18n import speaking
from grader.result import ExerciseResult
from grader.student.rendering import template

_BINS = 10
# The line of a message that quotes one student's file.
_QUOTE = re.compile(r".*, (line|ligne) \d+\s?:")

Answer = tuple[Mark, ExerciseResult]


@dataclass
class Group:
    """The students who went wrong in the same way."""

    title: str
    mistake: str = ""
    answers: list[Answer] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len({mark.student for mark, _result in self.answers})

    @property
    def exercises(self) -> list[str]:
        return list(dict.fromkeys(result.id for _mark, result in self.answers))

    @property
    def versions(self) -> list[list[Answer]]:
        """One answer a student, and together those whose code is the same to the letter."""
        firsts = {mark.student: (mark, result) for mark, result in reversed(self.answers)}
        same: dict[object, list[Answer]] = {}
        for mark, result in reversed(firsts.values()):
            code = tuple(excerpt.source for excerpt in result.code)
            same.setdefault((result.id, code), []).append((mark, result))
        return sorted(same.values(), key=len, reverse=True)


def class_page(assignment: Assignment, marks: Sequence[Mark]) -> bytes:
    totals = [total for mark in marks if (total := mark.total) is not None]
    maximum = assignment.maximum
    bins = Counter(min(_BINS - 1, max(0, int(_BINS * total / maximum))) for total in totals)
    statuses = {mark.student: _statuses(mark) for mark in marks}
    # By score, so that a row's place gives no name away.
    ranked = sorted(marks, key=lambda mark: (mark.total is None, -(mark.total or 0)))
    with speaking("en"):
        page = template("class.html").render(
            title=f"{assignment.name}: the class",
            assignment=assignment,
            marks=ranked,
            totals=totals,
            median=statistics.median(totals) if totals else 0,
            bins=[(maximum * n / _BINS, bins[n]) for n in range(_BINS)],
            tallest=max(bins.values(), default=1),
            statuses=statuses,
            counts={n: Counter(each[n] for each in statuses.values()) for n in assignment.maxima},
            groups=_groups(marks),
            credit_line=lambda keys: _credit_line(assignment, keys),
            attention=[(mark, reasons) for mark in ranked[::-1] if (reasons := mark.concerns)],
        )
    return page.encode(errors="replace")


def _statuses(mark: Mark) -> dict[str, str]:
    results = {result.id: result for result in mark.result.exercises}
    return {name: status_of(mark, name, results.get(name)) for name in mark.assignment.maxima}


def _groups(marks: Sequence[Mark]) -> dict[str, list[Group]]:
    """Mistakes, errors and unnamed answers, each with the largest group first."""
    kinds: dict[str, dict[object, Group]] = {"mistakes": {}, "errors": {}, "unnamed": {}}
    for mark in marks:
        for result in mark.result.exercises:
            # One missing bracket or import breaks many exercises, and is still one mistake.
            kind, scope = ("errors", "") if result.status == "error" else ("mistakes", result.id)
            if result.status not in ("failed", "error"):
                continue
            for mistake, title in zip(result.mistakes, result.mistake_titles, strict=True):
                # The title counts too: two constant factors are two mistakes.
                group = kinds[kind].setdefault((scope, mistake, title), Group(title, mistake))
                group.answers.append((mark, result))
            if not result.mistakes:
                lines = result.message.splitlines()[:-1]  # The last says where to read.
                seen = "\n".join(line for line in lines if not _QUOTE.match(line))
                key = result.id, result.behaviour, seen
                group = kinds["unnamed"].setdefault(key, Group(seen or result.summary))
                group.answers.append((mark, result))
    return {
        kind: sorted(groups.values(), key=lambda group: -group.size)
        for kind, groups in kinds.items()
    }


def _credit_line(assignment: Assignment, keys: list[str]) -> str:
    """The whole setting, with the credit already given: a TOML table takes one `credit` line."""
    entries = dict.fromkeys([*assignment.credit, *keys], "0.5")
    for key, credit in assignment.credit.items():
        comment = json.dumps(credit.comment, ensure_ascii=False)
        share = f"{credit.share:g}"
        entries[key] = f"{{ share = {share}, comment = {comment} }}" if credit.comment else share
    return "credit = { " + ", ".join(f'"{key}" = {value}' for key, value in entries.items()) + " }"
