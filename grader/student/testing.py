"""An exercise's checks as one pytest test."""

from pathlib import Path

import pytest

from grader.student.checking import Checker, lasting_runner
from grader.student.terminal import score


def check(folder: Path, name: str) -> None:
    """Fails, with the diagnosis, unless the answer in `folder` passes every check."""
    (exercise,) = Checker(lasting_runner(), folder, [name]).check().result.exercises
    if exercise.status != "passed":
        heading = f"{score(exercise.points, exercise.max_points)} {exercise.summary}"
        pytest.fail(f"{heading}\n{exercise.message}".strip(), pytrace=False)
