"""A headline check's curve as an SVG image, with words for the part that cannot be drawn.

A class's pages need hundreds of these, which Matplotlib would take longer to draw than the
class takes to grade.
"""

import math
from base64 import b64encode
from functools import lru_cache

import numpy as np

from grader.content.wording import decimals
from grader.i18n import _, speaking
from grader.result import Curve
from grader.student.rendering import template
from grader.worker.messages import Array

_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 382, 28, 200
# A run that blows up may stretch the axis this many times the expected range, and no further.
_MOST_STRETCH = 1.5


@lru_cache(maxsize=512)
def chart(curve: Curve, language: str) -> str:
    """A data URL."""
    expected, obtained, low, high = _heights(curve)
    last = max(curve.x[-1], 2)

    def across(x: Array | float) -> Array:
        return np.asarray(_LEFT + (_RIGHT - _LEFT) * x / last).round(1)

    def up(y: Array | float, overshoot: float = 0) -> Array:
        share = np.clip(np.subtract(y, low) / (high - low), -overshoot, 1 + overshoot)
        return np.round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    def path(values: Array) -> str:
        """The pen is lifted at a gap, and a lone value is a dot."""
        steps, drawing = [], False
        for x, y in zip(across(np.array(curve.x)).tolist(), up(values, 1).tolist(), strict=True):
            if not math.isnan(y):
                steps.append(f"L{x},{y}" if drawing else f"M{x},{y}h0")
            drawing = not math.isnan(y)
        return "".join(steps)

    parting = cross = None
    if curve.parts_at is not None:
        height = float(np.interp(curve.parts_at, curve.x, expected))
        parting = None if math.isnan(height) else (across(curve.parts_at), up(height))
    if (lost := _first_lost(curve)) is not None:
        seen = obtained[: lost + 1][~np.isnan(obtained[: lost + 1])]
        cross = across(curve.x[lost]), up(seen[-1] if seen.size else high)
    with speaking(language):
        x_ticks, y_ticks = _ticks(0, last), _ticks(low, high)
        if curve.log_y:
            y_ticks = _log_ticks(low, high)
        image = template("chart.svg").render(
            curve=curve,
            box=(_LEFT, _RIGHT, _TOP, _BOTTOM),
            expected=path(expected),
            obtained=path(obtained),
            parting=parting,
            cross=cross,
            x_ticks=zip(map(across, x_ticks), _labels(x_ticks), strict=True),
            y_ticks=zip(
                map(up, np.log10(y_ticks) if curve.log_y else y_ticks),
                _labels(y_ticks),
                strict=True,
            ),
        )
    return f"data:image/svg+xml;base64,{b64encode(image.encode()).decode()}"


def fate(curve: Curve) -> str:
    """What became of the student's curve where the chart shows a cross. Empty if it is whole."""
    if (lost := _first_lost(curve)) is None:
        return ""
    if (value := curve.obtained[lost]) is not None:
        text = _("Your curve leaves the chart at {x:g}, where it is worth {value:.4g}.")
    elif all(each is None for each in curve.obtained):
        text = _("Your run gave no finite number, so only the expected curve is drawn.")
    else:
        text = _("Your curve breaks off by {x:g}: the run diverged, gave NaN or ended there.")
    return text.format(x=curve.x[lost], value=value)


@lru_cache(maxsize=512)
def _first_lost(curve: Curve) -> int | None:
    expected, obtained, low, high = _heights(curve)
    missing = np.isnan(obtained) & ~np.isnan(expected)
    lost = np.flatnonzero(missing | (np.isfinite(expected) & (obtained < low)) | (obtained > high))
    return int(lost[0]) if lost.size else None


def _heights(curve: Curve) -> tuple[Array, Array, float, float]:
    """The expected and the obtained curve on the axis's scale, and the ends of that axis."""
    series = np.array([curve.expected, curve.obtained], dtype=float)
    with np.errstate(divide="ignore"):
        expected, obtained = np.log10(series.clip(0)) if curve.log_y else series
    known = expected[np.isfinite(expected)] if np.isfinite(expected).any() else np.zeros(1)
    span = float(np.ptp(known)) or max(1.0, abs(known[0]))
    reach = known.min() - _MOST_STRETCH * span, known.max() + _MOST_STRETCH * span
    both = np.concatenate([known, obtained[np.isfinite(obtained)]]).clip(*reach)
    return expected, obtained, float(both.min() - span / 20), float(both.max() + span / 20)


def _ticks(low: float, high: float) -> list[float]:
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * k for k in (1, 2, 5, 10, 20) if (high - low) / (unit * k) <= 5)
    return [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    low, high = max(low, -300), min(high, 300)
    if high - low < 1:
        return _ticks(10**low, 10**high)
    if high - low < 2.5:
        rounds = (k * 10.0**n for n in range(math.floor(low), math.ceil(high)) for k in (1, 2, 5))
        return [value for value in rounds if low <= math.log10(value) <= high]
    return [10.0**power for power in _ticks(low, high) if power == int(power)]


def _labels(ticks: list[float]) -> list[str]:
    """Ticks are round numbers, so every digit of theirs is shown, and no two read alike."""
    return [decimals(f"{tick:.10g}") for tick in ticks]
