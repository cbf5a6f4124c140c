"""What handing in late costs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from math import ceil

from grader.course.identity import Identity, fold
from grader.course.settings import Assignment


def _candidates(assignment: Assignment, identities: Mapping[str, Identity]) -> dict[str, set[str]]:
    """The students whom each key of `extensions` fits, by id or by name."""
    known: dict[str, set[str]] = defaultdict(set)
    for student, identity in identities.items():
        for label in filter(None, map(fold, (student, identity.id, identity.name))):
            known[label].add(student)
    return {key: {key} & identities.keys() or known[fold(key)] for key in assignment.extensions}


def grantees(assignment: Assignment, identities: Mapping[str, Identity]) -> dict[str, str]:
    """The student whom each key of `extensions` means, where there is only one."""
    meant = _candidates(assignment, identities)
    return {key: min(students) for key, students in meant.items() if len(students) == 1}


def unused_extensions(
    assignment: Assignment, identities: Mapping[str, Identity]
) -> Iterator[tuple[str, str]]:
    """The keys of `extensions` that go to nobody, and why."""
    for key, students in sorted(_candidates(assignment, identities).items()):
        if not students:
            yield key, "This extension in course.toml matches no hand-in."
        elif len(students) > 1:
            why = "This extension in course.toml fits several students, so none has it. Use an id"
            yield key, f"{why}: {' or '.join(sorted(students))}."


def deadline(assignment: Assignment, keys: list[str], extension: timedelta) -> datetime | None:
    """The latest of course.toml's extensions under `keys` and the one granted in nbgrader."""
    if assignment.due is None:
        return None
    granted = assignment.due.astimezone(UTC) + extension
    return max([granted, *(assignment.extensions[key] for key in keys)])


def days_late(assignment: Assignment, due: datetime | None, timestamp: datetime | None) -> int:
    """Started periods of 24 hours, counted from the end of the grace period."""
    if due is None or timestamp is None:
        return 0
    grace = timedelta(minutes=assignment.late.grace_minutes)
    return max(0, ceil((timestamp.astimezone(UTC) - due - grace) / timedelta(days=1)))


def penalty(assignment: Assignment, days: int, earned: float) -> float:
    percent = min(days * assignment.late.percent_per_day, assignment.late.max_percent)
    return round(max(earned, 0) * percent / 100, 2)
