"""What a student has been set: told by their kit or notebook, or guessed from their functions."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.errors import UserError
from grader.handin.reading import HandIn
from grader.i18n import LANGUAGES, _

KIT_FILE = "kit.json"
"""Holds `format`, `name` and `marking`, as a released notebook's `descent` metadata does."""
FORMAT = 1
_CARRIED = re.compile(r'exercises=\\"([A-Za-z0-9+/=]{100,})')
"""A course's own exercises, in the notebook's set-up cell."""


@dataclass(frozen=True)
class Task:
    scheme: Scheme
    name: str = ""
    language: str | None = None
    questions: dict[str, float] = field(default_factory=dict)
    """The points of the written answers, which a person marks."""

    @classmethod
    def described(cls, description: Any) -> "Task":
        """Raises ValueError, KeyError or TypeError if the description was tampered with."""
        marking = description["marking"]
        points = {str(name): float(value) for name, value in marking["points"].items()}
        if description["format"] != FORMAT or marking["language"] not in LANGUAGES:
            raise ValueError("unknown format")
        if "exercises" in description:
            catalog.use(description["exercises"], within=marking["exercises"])
        exercises = {
            catalog.exercises()[name].id: points.pop(name) for name in marking["exercises"]
        }
        scheme = Scheme(exercises, float(marking["convention_share"]))
        return cls(scheme, str(description.get("name", "")), marking["language"], points)

    def only(self, names: Sequence[str]) -> "Task":
        if not names:
            return self
        points = {
            name: self.scheme.points.get(name, default)
            for name, default in Scheme.of(names).points.items()
        }
        return replace(self, scheme=replace(self.scheme, points=points), questions={})


_TAMPERED = (ValueError, KeyError, TypeError, AttributeError)


def kit_task(path: Path) -> Task | None:
    """The task of the kit that `path` is, or lies directly in."""
    file = (path if path.is_dir() else path.parent) / KIT_FILE
    if not file.is_file():
        return None
    try:
        return Task.described(json.loads(file.read_bytes()))
    except _TAMPERED:
        text = _("{file} is damaged or from another version. Take it from the kit's zip again.")
        raise UserError(text.format(file=file)) from None


def task_in(handin: HandIn) -> Task:
    """Outside a kit: what the notebook says, or else the functions that are there."""
    try:
        if carried := _CARRIED.search(json.dumps(handin.notebook)):
            catalog.use(carried[1])
        return Task.described((handin.notebook or {})["metadata"]["descent"])
    except _TAMPERED:
        pass  # Editors may drop a notebook's metadata, and a script has none.
    names = []
    for exercises in catalog.topics().values():
        defined = [exercise.id for exercise in exercises if handin.defines(exercise.id)]
        # Most of a topic means all of it, so that a misspelt name is missed by nobody.
        names += [e.id for e in exercises] if 2 * len(defined) > len(exercises) else defined
    return Task(Scheme.of(names or catalog.exercises()))
