"""The one style of every plot: the student's thin line over a broad, pale, expected one."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from grader.content.wording import decimals
from grader.i18n import _
from grader.worker.messages import Array

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
"""Chosen to stay apart for colour-blind readers."""
GUIDE = "#555555"
"""For thresholds and their notes."""

_RING: dict[str, Any] = {"marker": "o", "fillstyle": "none", "markersize": 9}
_CROSS: dict[str, Any] = {"marker": "X", "markersize": 9, "markeredgecolor": "white"}
# Matplotlib's arithmetic overflows well before the largest float.
_LARGEST = 1e30
# A run that blows up may stretch an axis this many times the expected range, and no further.
_MOST_STRETCH = 1.5
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class _Parted:
    """A curve of the student's that differs from the expected one."""

    expected: Array
    obtained: Array
    name: str
    colour: str


_parted: "WeakKeyDictionary[Axes, list[_Parted]]" = WeakKeyDictionary()


def panels(figure: "Figure", count: int = 1, height: float = 2.8) -> list["Axes"]:
    """Fill the figure with a row of axes, `height` inches tall."""
    figure.set_size_inches(9, height)
    row = [figure.add_subplot(1, count, place + 1) for place in range(count)]
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e8e8e8", linewidth=0.6)
        axes.set_axisbelow(True)
    return row


def parting(expected: Array, obtained: Array, rtol: float = 1e-3, atol: float = 0) -> int | None:
    """The first row at which two runs differ, among those that both have."""
    rows = min(len(expected), len(obtained))
    apart = np.argwhere(~np.isclose(obtained[:rows], expected[:rows], rtol, atol, equal_nan=True))
    return int(apart[0, 0]) if len(apart) else None


def compare(
    axes: "Axes",
    expected: Array,
    obtained: Array,
    *,
    x: Array | None = None,
    label: str = "",
    colour: str = COLOURS[0],
    rtol: float = 1e-3,
    atol: float = 0,
) -> None:
    """Draw two series, which may differ in length, against `x`: by default 1, 2, 3..."""
    x = np.arange(1.0, max(len(expected), len(obtained)) + 1) if x is None else x
    paths = [np.column_stack([x[: len(y)], y[: len(x)]]) for y in (expected, obtained)]
    row = parting(paths[0][:, 1], paths[1][:, 1], rtol, atol)
    compare_paths(axes, *paths, parts_at=row, label=label, colour=colour)


def compare_paths(
    axes: "Axes",
    expected: Array,
    obtained: Array,
    *,
    parts_at: int | None,
    label: str = "",
    colour: str = COLOURS[0],
) -> None:
    """Draw two arrays of (x, y) rows, and ring the expected one at the row `parts_at`.

    Up to any colon, `label` also names the curve if there is something to say of it.
    """
    obtained = np.where(np.isfinite(obtained), obtained, np.nan)
    axes.plot(*expected.T, color=colour, linewidth=5, alpha=0.22)
    axes.plot(*obtained.clip(-_LARGEST, _LARGEST).T, color=colour, linewidth=1.3, label=label)
    if parts_at is not None:
        axes.plot(*expected[parts_at], color="black", zorder=5, **_RING)
        name = label.partition(":")[0].strip()
        _parted.setdefault(axes, []).append(_Parted(expected, obtained, name, colour))


def finish(figure: "Figure") -> list[str]:
    """Add the legend and the ticks, and say what became of the student's curves."""
    curves = [(axes, curve) for axes in figure.axes for curve in _parted.get(axes, [])]
    names = {curve.colour: curve.name for _axes, curve in curves if curve.name}
    for axes in figure.axes:
        _keep_expected_legible(axes)
        _label_ticks(axes.xaxis)
        _label_ticks(axes.yaxis)
    fates: dict[str, str] = {}
    # A run that is drawn in two panels is told of once, where it has its label.
    for axes, curve in sorted(curves, key=lambda pair: not pair[1].name):
        name = curve.name or names.get(curve.colour, "")
        if fate := _fate(axes, curve):
            fates.setdefault(name, decimals(fate.format(name=f" ({name})" if name else "")))
    _lay_out(figure, _legend(figure, bool(curves), bool(fates)))
    ringed = [_("Your results differ from the expected ones, from the ring on.")] * bool(curves)
    return list(fates.values()) or ringed


def _keep_expected_legible(axes: "Axes") -> None:
    if axes in _parted and axes.get_autoscaley_on():
        scale = axes.yaxis.get_transform()
        known = scale.transform(np.concatenate([each.expected[:, 1] for each in _parted[axes]]))
        reach = _MOST_STRETCH * (np.ptp(known) or 1)
        axes.set_ymargin(0)
        ends = scale.transform(np.array(axes.get_ylim()))
        ends = ends.clip(known.min() - reach, known.max() + reach)
        axes.set_ylim(*scale.inverted().transform(ends + np.ptp(ends) * np.array([-0.05, 0.05])))


def _fate(axes: "Axes", curve: _Parted) -> str:
    """Marks where the curve is last seen, if it is lost. `{name}` is left for the caller."""
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    inside, due = (
        ((low <= xy) & (xy <= high)).all(axis=1) for xy in (curve.obtained, curve.expected)
    )
    broken = np.flatnonzero(np.isnan(curve.obtained).any(axis=1))
    # Below a logarithmic axis is where a run that converges goes.
    sunk = not due[-1] and curve.obtained[-1, 1] < low[1]
    if not broken.size and (inside[-1] or sunk):
        return ""
    whole = int(broken[0]) if broken.size else len(inside)
    lost = min(int(np.flatnonzero(inside[:whole]).max(initial=-1)) + 1, whole - 1)
    point = curve.obtained[lost].clip(low, high) if whole else (low[0], high[1])
    axes.plot(
        *point, color=curve.colour, zorder=6, clip_on=False, scalex=False, scaley=False, **_CROSS
    )
    if not whole:
        text = _("Your curve{name} is NaN or infinite from the start, so it cannot be drawn.")
    elif broken.size:
        text = _("Your curve{name} becomes NaN or infinite by {axis} = {x:g}.")
    elif inside.any():
        text = _("Your curve{name} leaves the plot by {axis} = {x:g}, and ends at {y:.3g}.")
    else:
        text = _("Your curve{name} lies wholly outside the plot.")
    x = curve.obtained[whole if broken.size else lost, 0]
    return text.format(name="{name}", axis=axes.get_xlabel(), x=x, y=curve.obtained[-1, 1])


def _label_ticks(axis: "Axis") -> None:
    """In plain text: setting powers of ten as mathematics takes longer than all the rest."""
    from matplotlib.ticker import FuncFormatter, NullLocator

    def label(value: float, _place: int) -> str:
        if axis.get_scale() == "log" and not 0.01 <= value <= 1e5:
            return f"10{str(round(math.log10(value))).translate(_SUPERSCRIPTS)}"
        # Ticks are round numbers, so every digit of theirs is shown, and no two read alike.
        return f"{round(value, 14) + 0.0:.10g}".replace("-", "−")

    axis.set_major_formatter(FuncFormatter(lambda *tick: decimals(label(*tick))))
    axis.set_minor_locator(NullLocator())


def _legend(figure: "Figure", rings: bool, crosses: bool) -> int:
    """One legend under the figure: each label once, then what the styles mean. Counts its rows."""
    from matplotlib.lines import Line2D

    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    entries[_("yours")] = Line2D([], [], color=GUIDE, linewidth=1.3)
    entries[_("expected")] = Line2D([], [], color=GUIDE, linewidth=5, alpha=0.22)
    for shown, text, style in [
        (rings, _("where they part"), _RING),
        (crosses, _("where yours is lost"), _CROSS),
    ]:
        if shown:
            entries[text] = Line2D([], [], color="black", linestyle="none", **style)
    # The figure is some 120 characters wide, and a sample of the line takes 9.
    columns = min(len(entries), 120 // (9 + max(map(len, entries))))
    figure.legend(entries.values(), entries, loc="lower center", ncols=columns, frameon=False)
    return math.ceil(len(entries) / columns)


def _lay_out(figure: "Figure", legend_rows: int) -> None:
    """Fixed margins, since fitting them to the texts would draw the figure twice."""
    from matplotlib.text import Text

    below = 0.65 + 0.22 * legend_rows
    above = 0.35 if any(axes.get_title() for axes in figure.axes) else 0.12
    figure.set_figheight(height := figure.get_figheight() + below + above)
    figure.subplots_adjust(0.095, below / height, 0.98, 1 - above / height, wspace=0.25)
    holders = [*figure.legends, *(part for axes in figure.axes for part in axes.get_children())]
    for holder in (each for each in holders if not hasattr(each, "get_major_ticks")):
        for text in holder.findobj(Text):
            text.set_text(decimals(text.get_text()))
