"""The one import for writing exercises. `docs/writing-an-exercise.md` is its guide.

A course's own exercise needs `exercise` alone. Each name is imported when it is first asked for,
because the `grader` command starts through here, and a student's kit has only the public ones.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.author.exercise_file import exercise
    from grader.author.marking import Marking, Mistake, Slips, either
    from grader.content import drawing, wording
    from grader.content.exercise import Case, Check, Exercise, Experiment, Headline, Reading, Trial
    from grader.i18n import N_, _
    from grader.worker import returned
    from grader.worker.messages import Arguments, Array, Function

__all__ = [
    "N_",
    "Arguments",
    "Array",
    "Case",
    "Check",
    "Exercise",
    "Experiment",
    "Function",
    "Headline",
    "Marking",
    "Mistake",
    "Reading",
    "Slips",
    "Trial",
    "_",
    "drawing",
    "either",
    "exercise",
    "returned",
    "wording",
]

_MODULES = {"drawing": "content", "wording": "content", "returned": "worker"}
_HOMES = {
    "author.exercise_file": "exercise",
    "author.marking": "Marking Mistake Slips either",
    "content.exercise": "Case Check Exercise Experiment Headline Reading Trial",
    "i18n": "N_ _",
    "worker.messages": "Arguments Array Function",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return import_module(f"grader.{_MODULES[name]}.{name}")
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"grader.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
