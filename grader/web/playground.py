"""Sliders that redraw a run of the student's own function. A topic's `playground.py` has some."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module

from grader.content import catalog
from grader.content.drawing import Chart
from grader.judge.key import Key
from grader.worker.messages import Arguments, Array, Call


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    values: Sequence[float]
    start: float
    """The lesson's setting, which is one of the values."""


@dataclass(frozen=True)
class Playground:
    """Both functions get the exercise's public key, and the sliders' settings by name."""

    exercise: str
    sliders: Sequence[Slider]
    call: Callable[[Key, Arguments], Call]
    draw: Callable[[Key, Arguments, Array | None], tuple[Chart, str]]
    """The chart and its caption, given the call's output if the student's function has one."""


def decades(first: int, last: int) -> list[float]:
    """Round numbers, about a quarter apart, from 10**first to 10**last."""
    steps = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    return [float(f"{k}e{power}") for power in range(first, last) for k in steps] + [10.0**last]


def playgrounds(names: Iterable[str]) -> dict[str, Playground]:
    """Those of these exercises. A course's own exercise has none, even under one of our names."""
    topics = {name: catalog.topic_of(name) for name in names}
    return {
        each.exercise: each
        for topic in dict.fromkeys(topics.values())
        if (catalog.FOLDER / topic / "playground.py").exists()
        for each in import_module(f"assignments.{topic}.playground").PLAYGROUNDS
        if topics.get(each.exercise) == topic
    }
