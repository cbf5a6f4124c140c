"""Draws a chart as SVG: a headline check's curve, an experiment, or the web page's sliders.

Matplotlib would take longer to import than a check takes, and the web page does not have it.
"""

import math
from base64 import b64encode
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from grader.content.drawing import COLOURS, Axis, Chart, Line, Mark
from grader.content.wording import decimals
from grader.i18n import _, speaking
from grader.result import Curve
from grader.student.rendering import template
from grader.worker.messages import Array

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 400, 62, 380, 10, 210
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Ruler:
    """From the values of one axis to pixels."""

    def __init__(self, axis: Axis, ends: tuple[float, float], start: int, end: int) -> None:
        self._axis, (self._low, self._high), self._start, self._end = axis, ends, start, end

    def place(self, values: ArrayLike, overshoot: float = 0) -> Array:
        with np.errstate(over="ignore"):
            shares = (self._axis.scaled(values) - self._low) / (self._high - self._low)
        shares = np.clip(shares, -overshoot, 1 + overshoot)
        return np.round(self._start + (self._end - self._start) * shares, 1)

    def ticks(self) -> list[tuple[float, str]]:
        values = (_log_ticks if self._axis.log else _ticks)(self._low, self._high)
        return list(zip(self.place(values).tolist(), map(self._label, values), strict=True))

    def _label(self, tick: float) -> str:
        """Ticks are round numbers, so every digit of theirs is shown, and no two read alike."""
        if self._axis.log and not 0.01 <= tick <= 1e5 and f"{tick:.10e}".startswith("1.0000000000"):
            return f"10{str(round(math.log10(tick))).translate(_SUPERSCRIPTS)}"
        return decimals(f"{tick:.10g}").replace("-", "−")


def svg(chart: Chart) -> str:
    across = _Ruler(chart.x, chart.ends("x"), _LEFT, _RIGHT)
    up = _Ruler(chart.y, chart.ends("y"), _BOTTOM, _TOP)

    def path(line: Line) -> str:
        """The pen is lifted at a gap. A run that blows up leaves the frame in its direction."""
        steps, last = [], None
        for x, y in np.column_stack([across.place(line.x, 30), up.place(line.y, 30)]).tolist():
            point = None if math.isnan(x + y) else (x, y)
            if point and point != last:
                steps.append(f"L{x},{y}" if last else f"M{x},{y}h0")
            last = point
        return "".join(steps)

    marks = [(mark, across.place(mark.x), up.place(mark.y)) for mark in chart.marks]
    return template("chart.svg").render(
        chart=chart,
        box=(_LEFT, _RIGHT, _TOP, _BOTTOM),
        x_ticks=across.ticks(),
        y_ticks=up.ticks(),
        lines=[(line, path(line)) for line in chart.lines],
        marks=[(mark, x, y) for mark, x, y in marks if not math.isnan(x + y)],
        legend=_legend(chart),
        decimals=decimals,
    )


def address(chart: Chart) -> str:
    """A data URL."""
    return f"data:image/svg+xml;base64,{b64encode(svg(chart).encode()).decode()}"


@lru_cache(maxsize=512)
def headline(curve: Curve, language: str) -> tuple[str, str]:
    """Its chart's data URL, and what became of the student's curve if it is not whole."""
    x = np.array(curve.x)
    expected, obtained = np.array([curve.expected, curve.obtained], dtype=float)
    chart = Chart(Axis(curve.x_label, (0, max(x[-1], 2))), Axis(curve.y_label, log=curve.log_y))
    due, found = chart.y.scaled([expected, obtained])
    with speaking(language):
        chart.lines += [
            Line("expected", x, expected, _("expected")),
            Line("yours", x, obtained, _("yours"), COLOURS[0]),
        ]
        if (at := curve.parts_at) is not None:
            label = _("they part at {x:g}").format(x=at)
            chart.marks.append(Mark("ring", at, float(np.interp(at, x, expected)), label))
        low, high = chart.ends("y")
        is_lost = (
            np.isnan(found) & ~np.isnan(due) | np.isfinite(due) & (found < low) | (found > high)
        )
        if not is_lost.any():
            return address(chart), ""
        lost = int(is_lost.argmax())
        seen = [np.inf, *(each for each in curve.obtained[: lost + 1] if each is not None)]
        chart.marks.append(Mark("cross", x[lost], seen[-1], colour="red"))
        if curve.obtained[lost] is not None:
            text = _("Your curve leaves the chart at {x:g}, where it is worth {value:.4g}.")
        elif np.isnan(obtained).all():
            text = _("Your run gave no finite number, so only the expected curve is drawn.")
        else:
            text = _("Your curve breaks off by {x:g}: the run diverged, gave NaN or ended there.")
        return address(chart), text.format(x=x[lost], value=obtained[lost])


def _legend(chart: Chart) -> list[tuple[Line | Mark, float, int]]:
    """Each label once, with its place and its row. Then what the styles mean, unless they say."""
    entries: list[Line | Mark] = [*chart.lines]
    if any(line.style == "expected" and not line.label for line in chart.lines):
        entries += [Line("yours", (), (), _("yours")), Line("expected", (), (), _("expected"))]
    entries += [mark for mark in chart.marks if mark.style != "dot"]
    placed, x, row = [], 0.0, 0
    for entry in {each.label: each for each in entries if each.label}.values():
        width = 36 + 6 * len(entry.label)
        if x and x + width > _WIDTH:
            x, row = 0, row + 1
        placed.append((entry, x, row))
        x += width
    return placed


def _ticks(low: float, high: float, most: int = 6) -> list[float]:
    unit = 10 ** math.floor(math.log10((high - low) / most))
    step = next(unit * k for k in (1, 2, 5, 10, 20) if (high - low) / (unit * k) <= most)
    return [float(step * k) for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    low, high = max(low, -300), min(high, 300)
    if high - low < 1:
        return _ticks(10**low, 10**high)
    if high - low < 2.5:
        rounds = (k * 10.0**n for n in range(math.floor(low), math.ceil(high)) for k in (1, 2, 5))
        return [value for value in rounds if low <= math.log10(value) <= high]
    return [10.0**power for power in _ticks(low, high, most=8) if power == int(power)]
