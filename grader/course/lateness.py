"""What handing in late costs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil

from grader.course.identity import Identity, Owner, fold
from grader.course.settings import Assignment


def _candidates(assignment: Assignment, identities: Mapping[str, Identity]) -> dict[str, set[str]]:
    """The students whom each key of `extensions` fits, by id or by name."""
    known: dict[str, set[str]] = defaultdict(set)
    for student, identity in identities.items():
        for label in filter(None, map(fold, (student, *identity.labels))):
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


@dataclass(frozen=True)
class Timing:
    timestamp: datetime | None
    deadline: datetime | None
    is_unclear: bool = False
    """Whether the LMS's figure is too rough to count the days."""


def timing(
    assignment: Assignment,
    owner: Owner,
    time: datetime | None,
    keys: list[str],
    extension: timedelta,
) -> Timing:
    """The LMS's word counts over `due`. A later extension counts over both, be it under `keys` in
    course.toml or granted in nbgrader."""
    due = assignment.aware(owner.due) if owner.due else assignment.due
    if due is None or not (assignment.due or assignment.moodle):
        return Timing(time, None)
    due = earliest = due.astimezone(UTC)
    granted = [assignment.extensions[key] for key in keys]
    granted += [(assignment.due or due).astimezone(UTC) + extension] * bool(extension)
    if owner.late and time:
        least, most = (timedelta(seconds=seconds) for seconds in owner.late)
        if not most:
            due = earliest = max(due, time)
        elif least - timedelta(minutes=1) < time - due < most:  # A sheet drops the seconds.
            time = max(time, due + least)
        else:
            due, earliest = time - least, time - most + timedelta(seconds=1)
    elif owner.late == (0, 0):
        return Timing(None, None)
    due, earliest = max([due, *granted]), max([earliest, *granted])
    costs = {
        penalty(assignment, days_late(assignment, each, time), 100) for each in (due, earliest)
    }
    return Timing(time, due, is_unclear=len(costs) > 1)


def days_late(assignment: Assignment, due: datetime | None, timestamp: datetime | None) -> int:
    """Started periods of 24 hours, counted from the end of the grace period."""
    if due is None or timestamp is None:
        return 0
    grace = timedelta(minutes=assignment.late.grace_minutes)
    return max(0, ceil((timestamp.astimezone(UTC) - due - grace) / timedelta(days=1)))


def penalty(assignment: Assignment, days: int, earned: float) -> float:
    percent = min(days * assignment.late.percent_per_day, assignment.late.max_percent)
    return round(max(earned, 0) * percent / 100, 2)
