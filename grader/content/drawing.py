"""What every chart is made of: the student's thin line over a broad, pale, expected one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from grader.i18n import _
from grader.worker.messages import Array

COLOURS = ("blue", "orange", "green", "pink", "yellow", "sky", "indigo")
"""chart.svg gives them shades that stay apart for colour-blind readers."""
GUIDE = "grey"
ACROSS = (-np.inf, np.inf)
"""The coordinates of a line from one edge of the chart to the other."""
# A run that blows up may stretch an axis this many times the expected range, and no further.
_MOST_STRETCH = 1.5


@dataclass(frozen=True)
class Axis:
    label: str
    span: tuple[float, float] | None = None
    """By default it fits the lines."""
    log: bool = False

    def scaled(self, values: ArrayLike) -> Array:
        with np.errstate(divide="ignore"):
            return np.log10(np.maximum(values, 0.0)) if self.log else np.asarray(values, float)


@dataclass(frozen=True)
class Line:
    style: Literal["yours", "expected", "thin", "dashed", "dotted", "ground"]
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    colour: str = GUIDE


@dataclass(frozen=True)
class Mark:
    style: Literal["dot", "ring", "cross"]
    x: float
    y: float
    label: str = ""
    """A dot's is written beside it, and the others' in the legend."""
    colour: str = "ink"


@dataclass
class Chart:
    x: Axis
    y: Axis
    lines: list[Line] = field(default_factory=list)
    """From the back to the front."""
    marks: list[Mark] = field(default_factory=list)
    title: str = ""
    parted: list[tuple[Line, Line]] = field(default_factory=list)
    """Each expected line that the student's differs from, and theirs."""

    def level(self, y: float, style: Literal["dashed", "dotted", "thin"] = "dashed") -> None:
        self.lines.append(Line(style, ACROSS, (y, y)))

    def compare(
        self,
        expected: Array,
        obtained: Array,
        label: str = "",
        colour: str = COLOURS[0],
        *,
        x: Array | None = None,
        rtol: float = 1e-3,
        atol: float = 0,
    ) -> None:
        """Draw two series, which may differ in length, against `x`: by default 1, 2, 3..."""
        x = np.arange(1.0, max(len(expected), len(obtained)) + 1) if x is None else x
        due, found = (np.column_stack([x[: len(y)], y[: len(x)]]) for y in (expected, obtained))
        self.compare_paths(due, found, parting(due[:, 1], found[:, 1], rtol, atol), label, colour)

    def compare_paths(
        self, expected: Array, obtained: Array, parts_at: int | None, label: str, colour: str
    ) -> None:
        """Draw two arrays of (x, y) rows, and ring the expected one at the row `parts_at`.

        Up to any colon, `label` also names the curve if there is something to say of it.
        """
        x, y = np.where(np.isfinite(obtained), obtained, np.nan).T
        due = Line("expected", expected[:, 0], expected[:, 1], "", colour)
        found = Line("yours", x, y, label, colour)
        self.lines += [due, found]
        if parts_at is not None:
            x, y = expected[parts_at]
            self.marks.append(Mark("ring", x, y, _("where they part")))
            self.parted.append((due, found))

    def ends(self, name: Literal["x", "y"]) -> tuple[float, float]:
        """Those of an axis, on its own scale."""
        axis: Axis = getattr(self, name)
        if axis.span:
            low, high = axis.scaled(axis.span)
            return low, high

        def values(yours: bool) -> Array:
            lines = (getattr(each, name) for each in self.lines if (each.style == "yours") == yours)
            scaled = axis.scaled(np.concatenate([[], *lines]))
            return scaled[np.isfinite(scaled)]

        known = found if (found := values(yours=False)).size else np.zeros(1)
        span = np.ptp(known) or max(1.0, abs(known[0]))
        reach = known.min() - _MOST_STRETCH * span, known.max() + _MOST_STRETCH * span
        both = np.append(known, values(yours=True)).clip(*reach)
        return float(both.min() - span / 20), float(both.max() + span / 20)


def parting(expected: Array, obtained: Array, rtol: float = 1e-3, atol: float = 0) -> int | None:
    """The first row at which two runs differ, among those that both have."""
    rows = min(len(expected), len(obtained))
    apart = np.argwhere(~np.isclose(obtained[:rows], expected[:rows], rtol, atol, equal_nan=True))
    return int(apart[0, 0]) if len(apart) else None


def finish(charts: Sequence[Chart]) -> list[str]:
    """Cross each of the student's curves where it is lost, and say what became of them."""
    curves = [(chart, *pair) for chart in charts for pair in chart.parted]
    names = {f.colour: f.label.partition(":")[0].strip() for *_rest, f in curves if f.label}
    fates: dict[str, str] = {}
    # A run that is drawn in two charts is told of once, where it has its label.
    for chart, due, found in sorted(curves, key=lambda curve: not curve[2].label):
        name = f" ({names[found.colour]})" if found.colour in names else ""
        if fate := _fate(chart, due, found, name):
            fates.setdefault(name, fate)
    ringed = [_("Your results differ from the expected ones, from the ring on.")] * bool(curves)
    return list(fates.values()) or ringed


def _fate(chart: Chart, expected: Line, yours: Line, name: str) -> str:
    low, high = np.transpose([chart.ends("x"), chart.ends("y")])
    due, found = (
        np.column_stack([chart.x.scaled(line.x), chart.y.scaled(line.y)])
        for line in (expected, yours)
    )
    inside, is_due = (((low <= xy) & (xy <= high)).all(axis=1) for xy in (found, due))
    broken = np.flatnonzero(np.isnan(found).any(axis=1))
    # Below a logarithmic axis is where a run that converges goes.
    sunk = not is_due[-1] and found[-1, 1] < low[1]
    if not broken.size and (inside[-1] or sunk):
        return ""
    whole = int(broken[0]) if broken.size else len(inside)
    lost = min(int(np.flatnonzero(inside[:whole]).max(initial=-1)) + 1, whole - 1)
    points = np.column_stack([yours.x, yours.y])
    x, y = points[lost] if whole else (-np.inf, np.inf)
    chart.marks.append(Mark("cross", x, y, _("where yours is lost"), yours.colour))
    if not whole:
        text = _("Your curve{name} is NaN or infinite from the start, so it cannot be drawn.")
    elif broken.size:
        text, x = _("Your curve{name} becomes NaN or infinite by {axis} = {x:g}."), points[whole, 0]
    elif inside.any():
        text = _("Your curve{name} leaves the plot by {axis} = {x:g}, and ends at {y:.3g}.")
    else:
        text = _("Your curve{name} lies wholly outside the plot.")
    return text.format(name=name, axis=chart.x.label, x=x, y=points[-1, 1])
