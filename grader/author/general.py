"""Mistakes that follow from a signature alone, so that no catalogue has to list them."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from grader.author.marking import Mistake
from grader.i18n import N_
from grader.judge.symptoms import ignored
from grader.worker.messages import Function

Wrap = Callable[[Function], Function]


def general_mistakes(reference: Function) -> list[Mistake]:
    """By convention, a parameter `t` counts steps and a parameter `state` is carried along."""
    mistakes = []
    for position, (name, parameter) in enumerate(inspect.signature(reference).parameters.items()):
        if parameter.default is not parameter.empty:
            mistakes.append(Mistake(**asdict(ignored(name)), wrap=_dropping(name)))
        elif name == "t":
            mistakes += _counter_mistakes(position)
        elif name == "state":
            mistakes += _state_mistakes(position)
    return mistakes


def _counter_mistakes(position: int) -> list[Mistake]:
    why = N_("The t that you receive is already the one in the formula: use it as it is.")
    return [
        Mistake(
            "t_plus_one", N_("t is one too high"), why, wrap=_changing(position, lambda t: t + 1)
        ),
        Mistake(
            "t_minus_one", N_("t is one too low"), why, wrap=_changing(position, lambda t: t - 1)
        ),
    ]


def _state_mistakes(position: int) -> list[Mistake]:
    def shared(function: Function) -> Function:
        kept = None

        def wrapped(*arguments: Any, **options: Any) -> Any:
            nonlocal kept
            recalling = _changing(position, lambda state: None if state is None else kept)
            value, kept = recalling(function)(*arguments, **options)
            return value, kept

        return wrapped

    return [
        Mistake(
            "state_lost",
            N_("the state is not carried from step to step"),
            N_(
                "Every step starts from scratch, so only the first is right: read the state that "
                "you receive, and return the updated one."
            ),
            wrap=_changing(position, lambda state: None),
        ),
        Mistake(
            "state_shared",
            N_("the state is kept outside the function"),
            N_("Two parameters that are trained together then share it: keep it all in `state`."),
            rare=True,
            wrap=shared,
        ),
    ]


def _changing(position: int, change: Callable[[Any], Any]) -> Wrap:
    def wrap(function: Function) -> Function:
        return lambda *arguments, **options: function(
            *arguments[:position],
            change(arguments[position]),
            *arguments[position + 1 :],
            **options,
        )

    return wrap


def _dropping(name: str) -> Wrap:
    def wrap(function: Function) -> Function:
        return lambda *arguments, **options: function(
            *arguments, **{key: value for key, value in options.items() if key != name}
        )

    return wrap
