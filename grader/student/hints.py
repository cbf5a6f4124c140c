"""What a student is told to do next: hints, one more at each request, and what to upload."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.content import catalog
from grader.i18n import _
from grader.result import ExerciseResult

IN_A_KIT = "nox -s hint -- {name}"
IN_A_NOTEBOOK = 'check.hint("{name}")'
_SEEN = ".hints"


def hinting_by(command: str, exercise: ExerciseResult) -> ExerciseResult:
    """For a student who has no `grader` command, and asks for hints in another way."""
    usual, theirs = f"grader hint {exercise.id}", command.format(name=exercise.id)
    return replace(exercise, message=exercise.message.replace(usual, theirs))


def next_hints(name: str, folder: Path) -> list[str]:
    """The hints seen before, then a new one. `folder` keeps a line for each hint given."""
    hints = catalog.exercise(name).hints
    seen = []
    # In a read-only folder, the first hint is better than an error.
    with suppress(OSError), (folder / _SEEN).open("a+", errors="replace") as file:
        file.seek(0)
        seen = file.read().split()
        if seen.count(name) < len(hints):
            print(name, file=file)
    return first_hints(name, seen.count(name) + 1)


def first_hints(name: str, count: int) -> list[str]:
    hints, line = catalog.exercise(name).hints, _("Hint {number} of {count}: {hint}")
    return [
        line.format(number=number, count=len(hints), hint=_(hint))
        for number, hint in enumerate(hints[:count], 1)
    ]


def upload_advice(
    upload: object, files: Iterable[str], unfinished: Sequence[str], blank: Sequence[str]
) -> str:
    lines = [
        (_("Still unfinished: {names}."), unfinished),
        (_("Questions still blank: {names}."), blank),
        (_("Upload {file} to your course's site. It holds {names}."), files),
    ]
    return "\n".join(text.format(file=upload, names=", ".join(n)) for text, n in lines if n)
