"""The private side of an exercise: its oracle and its catalogue of mistakes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from grader.author import own
from grader.content import catalog
from grader.errors import UserError
from grader.judge.key import Known
from grader.worker.messages import Function

Slips = frozenset[str]
"""The ids of the mistakes that a family function is asked to make."""


def either(slips: Slips, right: Any, /, **wrong: Callable[[], Any]) -> Any:
    """One term of a formula: the right one, unless a slip names another."""
    if slips.isdisjoint(wrong):
        return right
    return wrong[min(slips.intersection(wrong))]()


@dataclass(frozen=True)
class Mistake(Known):
    rare: bool = False
    """Recognised alone only. Every pair of the other mistakes is recognised too."""
    wrap: Callable[[Function], Function] | None = None
    """Makes the mistake from outside the function, in place of a switch in the family."""


@dataclass(frozen=True)
class Marking:
    oracle: Function | None = None
    """An independent answer with the student's signature. By default, the reference."""
    family: Function | None = None
    """`family(slips, ...)` is the student's function with those mistakes made."""
    mistakes: Sequence[Mistake] = ()

    def making(self, mistakes: Collection[Mistake], right: Function) -> Function:
        """The function that a student who makes these mistakes would write."""
        slips = frozenset(mistake.id for mistake in mistakes)
        function = partial(self.family, slips) if self.family else right
        for mistake in mistakes:
            function = mistake.wrap(function) if mistake.wrap else function
        return function


def marking(name: str) -> Marking:
    """From the exercise's file, or from `MARKING` in the topic's `private` package."""
    if name in catalog.own():
        return Marking(mistakes=own.sources.authored(name).mistakes)
    catalog.our_package("reference")
    module = f"assignments.{catalog.topic_of(name)}.private"
    found: dict[str, Marking] = import_module(module).MARKING if find_spec(module) else {}
    if unknown := sorted(found.keys() - catalog.exercises().keys()):
        raise UserError(f"{module}.MARKING has an entry for {unknown[0]!r}, which is no exercise.")
    return found.get(name, Marking())
