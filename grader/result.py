"""The one record of a graded hand-in. Terminal, JSON, pages and gradebook are all views of it."""

import json
from dataclasses import dataclass, field
from typing import Literal

FORMAT = 1

Status = Literal["passed", "failed", "todo", "error", "waiting"]
"""An exercise is "waiting" when we cannot know what it is worth: its 0 points are no grade."""
Medium = Literal["script", "notebook", "page"]
MARKS = {"passed": "✓", "failed": "✗", "error": "!", "todo": "·", "waiting": "?"}


@dataclass(frozen=True)
class Excerpt:
    """Some lines of the student's code."""

    file: str
    """As the student knows it: `optimizers.py`, or `week4.ipynb, cell 7`."""
    line: int
    source: str


@dataclass(frozen=True)
class Curve:
    """The student's curve beside the expected one, thinned for drawing. None marks a gap."""

    x_label: str
    y_label: str
    x: tuple[float, ...]
    expected: tuple[float | None, ...]
    obtained: tuple[float | None, ...]
    parts_at: float | None = None
    log_y: bool = False


@dataclass(frozen=True)
class CheckResult:
    id: str
    title: str
    passed: bool
    points: float
    max_points: float
    figure: str = ""
    """For a headline check: the measured figure beside the expected one."""
    curve: Curve | None = None


@dataclass(frozen=True)
class ExerciseResult:
    """Texts are plain, in the result's language, and may quote the student: escape them."""

    id: str
    status: Status
    points: float
    max_points: float
    summary: str = ""
    """A few words on what is wrong, for a one-line view."""
    message: str = ""
    """The whole diagnosis: what was seen, why it matters, where to read."""
    mistakes: list[str] = field(default_factory=list)
    mistake_titles: list[str] = field(default_factory=list)
    convention: bool = False
    """True when the answer follows a rival convention and is otherwise right."""
    behaviour: str = ""
    """Equal for wrong answers that returned the same values."""
    checks: list[CheckResult] = field(default_factory=list)
    output: str = ""
    """What the student's code printed, on public inputs."""
    code: list[Excerpt] = field(default_factory=list)
    """The definition that counted, with the imports, helpers and constants that go with it."""
    fault: Excerpt | None = None
    """The line that raised, or that Python cannot read."""
    missing_library: str = ""
    """An allowed library that the answer needs and that is not installed, so that it waits."""


@dataclass(frozen=True)
class Result:
    exercises: list[ExerciseResult]
    max_points: float
    language: str = "en"
    notes: list[str] = field(default_factory=list)
    """What a person should know about the hand-in, such as which of two files counted."""
    withheld: str | None = None
    """Why there is no grade: an unreadable hand-in, a fault of ours, or a waiting exercise."""
    made_with: Medium = "script"

    @property
    def points(self) -> float | None:
        if self.withheld is not None:
            return None
        return round(sum(exercise.points for exercise in self.exercises), 2)

    @property
    def passed(self) -> bool:
        return self.withheld is None and all(e.status == "passed" for e in self.exercises)

    def to_json(self, **extra: object) -> str:
        return json.dumps(
            {"format": FORMAT, "points": self.points, **vars(self), **extra}, default=vars
        )
