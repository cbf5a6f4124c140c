"""results/NAME/STUDENT.json: a result, with what is needed to tell whether it still holds."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter

from grader.course.folder import Course, write_if_changed
from grader.course.settings import Assignment
from grader.course.submissions import Submission
from grader.result import FORMAT, Curve, Result

_RESULT = TypeAdapter(Result)


@dataclass(frozen=True)
class Stored:
    result: Result
    unanswered: list[str]
    """The questions that were plainly left blank."""
    setup: str
    """A fingerprint of the keys, limits and engine. Empty after a fault, so that it is retried."""
    answers: dict[str, str] = field(default_factory=dict)
    """What the student wrote, by question."""


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _work(assignment: Assignment, submission: Submission) -> str:
    return fingerprint(submission.digest, submission.problem, assignment.marking)


def save(course: Course, assignment: Assignment, submission: Submission, stored: Stored) -> None:
    text = stored.result.to_json(
        student=submission.student,
        unanswered=stored.unanswered,
        answers=stored.answers,
        fingerprint={"work": _work(assignment, submission), "setup": stored.setup},
    )
    write_if_changed(course.result(assignment.name, submission.student), text.encode())


def load(
    course: Course, assignment: Assignment, submissions: list[Submission]
) -> dict[str, Stored]:
    """By student, the results that are for these very files and this marking scheme."""
    found = {}
    for each in submissions:
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            text = course.result(assignment.name, each.student).read_bytes()
            data = json.loads(text, object_hook=_share_curves)
            prints, answers = data["fingerprint"], data.get("answers", {})
            if (data["format"], prints["work"]) == (FORMAT, _work(assignment, each)):
                result = _RESULT.validate_python(data)
                found[each.student] = Stored(result, data["unanswered"], prints["setup"], answers)
    return found


def _share_curves(data: dict[str, Any]) -> object:
    """Curves are most of a result, and mostly the same across a class: keep one copy."""
    if "obtained" not in data:
        return data
    for key in ("x", "expected", "obtained"):
        data[key] = _shared(tuple(data[key]))
    return Curve(**data)


@lru_cache(maxsize=1024)
def _shared(values: tuple[float | None, ...]) -> tuple[float | None, ...]:
    return values
