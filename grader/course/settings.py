"""Each assignment of course.toml, resolved against the course-wide settings and the catalogue."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from grader.content import catalog, handout
from grader.content.scheme import Scheme
from grader.course.schema import (
    AssignmentTable,
    CourseTable,
    Credit,
    LatePolicy,
    did_you_mean,
    validate,
)
from grader.errors import UserError
from grader.judge.key import Keys
from grader.worker.messages import Limits

# nbgrader globs on the name, and its exchange splits file names on "+".
_NAME = re.compile(r"\w([\w .-]{0,48}\w)?")


@dataclass(frozen=True)
class Assignment:
    name: str
    scheme: Scheme
    questions: dict[str, float]
    """The written questions that carry points."""
    language: str
    limits: Limits
    late: LatePolicy
    due: datetime | None
    extensions: dict[str, datetime]
    timezone: tzinfo
    moodle: str | None
    """The assignment's address."""
    credit: dict[str, Credit]
    """By "exercise.mistake"."""

    @cached_property
    def maxima(self) -> dict[str, float]:
        """Everything that is scored: the exercises, then the questions."""
        return self.scheme.points | self.questions

    @property
    def maximum(self) -> float:
        return round(sum(self.maxima.values()), 2)

    @property
    def is_penalised(self) -> bool:
        """Whether handing in late costs points."""
        return self.late.percent_per_day > 0 and bool(self.due or self.moodle)

    @property
    def marking(self) -> dict[str, object]:
        """The settings that students see in their notebook. Changing one needs a new release."""
        return {
            "exercises": list(self.scheme.points),
            "points": self.maxima,
            "convention_share": self.scheme.convention_share,
            "language": self.language,
        }

    def aware(self, moment: datetime) -> datetime:
        """A time without a zone, as LMSs write them, is the course's local time."""
        return moment if moment.tzinfo else moment.replace(tzinfo=self.timezone)


def parse(
    text: str,
    edited: Collection[str] = (),
    written: Callable[[str], dict[str, float]] = lambda name: {},
) -> dict[str, Assignment]:
    """`edited` are the course's own exercises that have changed since their release: an assignment
    that they spoil is left out. `written` gives the questions of an assignment's source notebook.
    """
    course = validate(text)
    assignments = {}
    for name, table in course.assignments.items():
        try:
            assignments[name] = _resolve(course, name, written)
        except UserError as error:
            if set(edited).isdisjoint(table.exercises):
                raise UserError(f"course.toml, assignments.{name}: {error}") from None
    return assignments


def _resolve(
    course: CourseTable, name: str, written: Callable[[str], dict[str, float]]
) -> Assignment:
    own = course.assignments[name]
    if not _NAME.fullmatch(name):
        raise UserError("use up to 50 letters, digits, spaces, dots and hyphens in a name.")

    def merged(wide: BaseModel, narrow: BaseModel) -> dict[str, Any]:
        return wide.model_dump() | narrow.model_dump(exclude_unset=True)

    def aware(moment: datetime) -> datetime:
        if moment.tzinfo is None and course.timezone is None:
            raise UserError(
                f'{moment} has no time zone. Put a line like timezone = "Europe/Paris" at the '
                "top of the file, or end the time with an offset such as +01:00."
            )
        return moment if moment.tzinfo else moment.replace(tzinfo=course.timezone)

    shared = merged(course, own)
    due = own.due and aware(own.due)
    extensions = {student: aware(moment) for student, moment in own.extensions.items()}
    for student, moment in extensions.items():
        if due and moment < due:
            raise UserError(
                f"the extension for {student!r}, {moment:%Y-%m-%d %H:%M}, is earlier than due, "
                f"{due:%Y-%m-%d %H:%M}. Correct it or remove it."
            )
    scheme = Scheme(_points(own), shared["convention_share"])
    in_notebook = written(name)
    for question in sorted(own.questions.keys() - in_notebook.keys()):
        _require_question(question, own.exercises)
    for mistake in own.credit:
        _require_mistake(mistake, own.exercises)
    questions = sorted((in_notebook | own.questions).items())
    return Assignment(
        name=name,
        scheme=scheme,
        questions={key: round(points, 2) for key, points in questions if points},
        language=shared["language"],
        limits=Limits(**merged(course.limits, own.limits)),
        late=LatePolicy(**merged(course.late, own.late)),
        due=due,
        extensions=extensions,
        timezone=course.timezone or (due.tzinfo if due else None) or UTC,
        moodle=own.moodle,
        credit=own.credit,
    )


def _require_question(name: str, exercises: list[str]) -> None:
    if name in (known := handout.questions(exercises)):
        return
    advice = did_you_mean(name, known)
    for section in handout.sections(catalog.exercises()):
        if section.question == name:
            advice = f"It goes with {' or '.join(section.concerns)}. {advice}"
    raise UserError(f"its exercises have no question called {name!r}. {advice}")


def _require_mistake(name: str, exercises: list[str]) -> None:
    from grader.judge.diagnosis import mistake_names

    exercise = name.partition(".")[0]
    known = dict.fromkeys(
        f"{each}.{mistake}"
        for each in ([exercise] if exercise in exercises else exercises)
        for mistake in mistake_names(Keys.public()[each])
    )
    if name not in known:
        raise UserError(
            f"credit names no mistake of its exercises: {name!r}. {did_you_mean(name, known)}"
        )


def _points(own: AssignmentTable) -> dict[str, float]:
    points = Scheme.of(own.exercises).points
    if isinstance(own.points, dict):
        cents = {name: round(100 * value) for name, value in (points | own.points).items()}
    else:
        # Rounding the running total makes the parts add up to the total exactly.
        scale, running, cents = 100 * own.points / sum(points.values()), 0.0, {}
        for name, value in points.items():
            running += value
            cents[name] = round(running * scale) - sum(cents.values())
    if not any(cents.values()):
        raise UserError("the exercises are worth 0 points in all.")
    return {name: value / 100 for name, value in cents.items()}
