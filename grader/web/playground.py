"""Sliders that redraw a run of the student's own function. A topic's `playground.py` has some."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Literal

import numpy as np

from grader.content import catalog
from grader.content.wording import decimals
from grader.judge.key import Key
from grader.worker.messages import Arguments, Array, Call

_BOX = _LEFT, _RIGHT, _TOP, _BOTTOM = 52, 388, 34, 268


@dataclass(frozen=True)
class Slider:
    name: str
    label: str
    values: Sequence[float]
    start: float
    """The lesson's setting, which is one of the values."""


@dataclass(frozen=True)
class Axis:
    """It runs from its first tick to its last, and stays put while a slider moves."""

    label: str
    ticks: Sequence[float]
    log: bool = False

    def place(self, values: Array | Sequence[float], start: int, end: int) -> Array:
        with np.errstate(all="ignore"):
            scaled = np.log10 if self.log else np.asarray
            low, high = scaled([self.ticks[0], self.ticks[-1]])
            # A run that blows up must still leave the frame in a direction that can be drawn.
            shares = np.clip((scaled(values) - low) / (high - low), -1000, 1000)
        return np.asarray(start + (end - start) * shares).round(1)


@dataclass(frozen=True)
class Line:
    style: Literal["yours", "lesson", "guide", "ground"]
    x: Array | Sequence[float]
    y: Array | Sequence[float]
    label: str = ""


@dataclass(frozen=True)
class Figure:
    x: Axis
    y: Axis
    lines: Sequence[Line]
    """From the back to the front."""
    caption: str
    places: dict[str, tuple[float, float]] = field(default_factory=dict)

    def points(self, x: Array | Sequence[float], y: Array | Sequence[float]) -> list[str]:
        drawn = np.column_stack([self.x.place(x, _LEFT, _RIGHT), self.y.place(y, _BOTTOM, _TOP)])
        return [f"{x},{y}" for x, y in drawn[np.isfinite(drawn).all(axis=1)].tolist()]

    def svg(self) -> str:
        # Not at the top: the student's worker imports this module for a probe, after each reset.
        from grader.student.rendering import template

        def ticks(axis: Axis, start: int, end: int) -> list[tuple[float, str]]:
            spelt = (f"1e{np.log10(t):.0f}" if axis.log else f"{t:g}" for t in axis.ticks)
            labels = map(decimals, spelt)
            return list(zip(axis.place(axis.ticks, start, end).tolist(), labels, strict=True))

        return template("figure.svg").render(
            figure=self,
            box=_BOX,
            x_ticks=ticks(self.x, _LEFT, _RIGHT),
            y_ticks=ticks(self.y, _BOTTOM, _TOP),
            lines=[(line, self.points(line.x, line.y)) for line in self.lines],
            places=[(label, self.points([x], [y])[0]) for label, (x, y) in self.places.items()],
        )


@dataclass(frozen=True)
class Playground:
    """Both functions get the exercise's public key, and the sliders' settings by name."""

    exercise: str
    sliders: Sequence[Slider]
    call: Callable[[Key, Arguments], Call]
    draw: Callable[[Key, Arguments, Array | None], Figure]
    """Also gets the call's output, or None while the student's function gives none."""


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
