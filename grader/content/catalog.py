"""Finds exercises: ours, which `assignments/` declares by topic, and a course's own.

A course's own travel as one text of public data, which `packed` writes and `use` reads.
"""

import sys
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from grader.content.exercise import Check, Exercise, Experiment
from grader.errors import UserError
from grader.i18n import _
from grader.worker import plain, wire

FOLDER = Path(__file__).parents[2] / "assignments"
OWN = "course"
"""The topic of a course's own exercises."""
FORMAT = 1

_own: dict[str, Exercise] = {}


def our_package(name: str) -> ModuleType:
    """`assignments` or `reference` from beside `grader`, whatever the current folder holds."""
    spec = PathFinder.find_spec(name, [str(FOLDER.parent)])
    assert spec and spec.loader, f"{name} is not installed"
    if getattr(sys.modules.get(name), "__file__", None) != spec.origin:
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


_TOPICS = our_package("assignments").TOPICS


@cache
def _declared(topic: str, module: str) -> list[object]:
    name = f"assignments.{topic}.{module}"
    return list(vars(import_module(name)).values()) if find_spec(name) else []


@cache
def topics() -> dict[str, list[Exercise]]:
    """Each topic's exercises, in the order of their declaration. A course's own replace ours."""
    ours = {
        topic: [
            item
            for item in _declared(topic, "exercises")
            if isinstance(item, Exercise) and item.id not in _own
        ]
        for topic in _TOPICS
    }
    return ours | ({OWN: list(_own.values())} if _own else {})


@cache
def exercises() -> dict[str, Exercise]:
    return {exercise.id: exercise for group in topics().values() for exercise in group}


def own() -> dict[str, Exercise]:
    return _own


def exercise(name: str) -> Exercise:
    if found := _own.get(name) or exercises().get(name):
        return found
    near = get_close_matches(name.lower(), exercises(), n=1)
    advice = _("Did you mean {names}?") if near else _("The exercises are: {names}.")
    problem = _("There is no exercise called {name!r}.").format(name=name)
    raise UserError(f"{problem} {advice.format(names=', '.join(near or exercises()))}")


def topic_of(name: str) -> str:
    wanted = exercise(name)
    return next(topic for topic, group in topics().items() if any(e is wanted for e in group))


def experiments(names: Iterable[str]) -> list[Experiment]:
    """The experiments that can run on these exercises alone."""
    available = set(names) - _own.keys()
    return [
        item
        for topic in _TOPICS
        for item in _declared(topic, "experiments")
        if isinstance(item, Experiment) and available.issuperset(item.needs)
    ]


def requirements(names: Iterable[str]) -> list[str]:
    """What pip must install, for the libraries that these exercises allow."""
    from importlib.metadata import packages_distributions

    modules = {module for name in names for module in exercise(name).imports}
    providers = packages_distributions() if modules else {}
    return sorted(providers.get(module, [module])[0] for module in modules)


def serve(found: Iterable[Exercise]) -> None:
    """From now on, these are the course's own exercises."""
    global _own
    _own = {each.id: each for each in found}
    topics.cache_clear()
    exercises.cache_clear()


def packed(names: Iterable[str]) -> str:
    """Those of these exercises that are the course's own, as ASCII. Empty if there are none."""
    stored = [_stored(_own[name]) for name in names if name in _own]
    data = wire.pack({"format": FORMAT, "exercises": stored})
    return b64encode(zlib.compress(data, 9)).decode() if stored else ""


def use(text: str, within: Collection[str] | None = None) -> None:
    """Serve what `packed` wrote, in place of those served so far or, if given, of those `within`.

    It runs no code, and raises ValueError if the text is damaged.
    """
    kept = [each for name, each in _own.items() if within is not None and name not in within]
    try:
        stored = wire.unpack(zlib.decompress(b64decode(text))) if text else None
        if stored and stored["format"] != FORMAT:
            raise ValueError("The exercises come from another version of Descent.")
        serve([*kept, *map(_restored, stored["exercises"] if stored else ())])
    except (zlib.error, KeyError, TypeError, AttributeError) as error:
        raise ValueError("The exercises are damaged.") from error


def _stored(exercise: Exercise) -> dict[str, Any]:
    stored = {field.name: getattr(exercise, field.name) for field in fields(exercise)}
    return stored | {
        "probe": None,
        "checks": [[check.id, check.title, check.weight] for check in exercise.checks],
        "files": {name: np.frombuffer(data, np.uint8) for name, data in exercise.files.items()},
        "public_key": np.frombuffer(exercise.public_key, np.uint8),
    }


def _restored(stored: dict[str, Any]) -> Exercise:
    live = {
        "probe": plain.call,
        "checks": [Check(*each) for each in stored["checks"]],
        "files": {name: data.tobytes() for name, data in stored["files"].items()},
        "public_key": stored["public_key"].tobytes(),
    }
    return Exercise(**stored | live)
