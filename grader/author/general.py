"""Mistakes that follow from a signature alone, so that no catalogue has to list them."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from operator import add
from typing import Any

from grader.author.marking import Mistake
from grader.i18n import N_
from grader.judge.symptoms import ignored
from grader.worker.messages import Function


def general_mistakes(reference: Function) -> Iterator[Mistake]:
    """By convention, a parameter `t` counts steps and a parameter `state` is carried along."""
    for position, (name, parameter) in enumerate(inspect.signature(reference).parameters.items()):
        if parameter.default is not parameter.empty:
            yield Mistake(**asdict(ignored(name)), wrap=partial(_dropping, name))
        elif name == "t":
            why = N_("The t that you receive is already the one in the formula: use it as it is.")
            late, early = (partial(_changing, position, partial(add, step)) for step in (1, -1))
            yield Mistake("t_plus_one", N_("t is one too high"), why, wrap=late)
            yield Mistake("t_minus_one", N_("t is one too low"), why, wrap=early)
        elif name == "state":
            title = N_("the state is not carried from step to step")
            why = N_(
                "Every step starts from scratch, so only the first is right: read the state that "
                "you receive, and return the updated one."
            )
            forgetting = partial(_changing, position, lambda state: None)
            yield Mistake("state_lost", title, why, wrap=forgetting)
            title = N_("the state is kept outside the function")
            why = N_(
                "Two parameters that are trained together then share it: keep it all in `state`."
            )
            yield Mistake("state_shared", title, why, rare=True, wrap=partial(_sharing, position))


def _dropping(name: str, function: Function) -> Function:
    def wrapped(*arguments: Any, **options: Any) -> Any:
        options.pop(name, None)
        return function(*arguments, **options)

    return wrapped


def _changing(position: int, change: Callable[[Any], Any], function: Function) -> Function:
    def wrapped(*arguments: Any, **options: Any) -> Any:
        before, (argument, *after) = arguments[:position], arguments[position:]
        return function(*before, change(argument), *after, **options)

    return wrapped


def _sharing(position: int, function: Function) -> Function:
    kept = None
    recalling = _changing(position, lambda state: None if state is None else kept, function)

    def wrapped(*arguments: Any, **options: Any) -> Any:
        nonlocal kept
        value, kept = recalling(*arguments, **options)
        return value, kept

    return wrapped
