"""For diagnoses and headline checks: numbers as text, and runs as curves."""

import re

import numpy as np

from grader.i18n import current_language
from grader.result import Curve
from grader.worker.messages import Arguments, Array

_CURVE_POINTS = 80
_LARGEST = 1e100
_SHOWN_VALUES = 8
_DECIMAL = re.compile(r"(?<![\w.])(\d+)\.(\d+)(?!\.?\d)")


def decimals(text: str) -> str:
    """With the decimal sign of the reader's language. For prose, not for quoted Python."""
    return _DECIMAL.sub(r"\1,\2", text) if current_language() == "fr" else text


def contrast(expected: float, obtained: float) -> dict[str, str]:
    """Both numbers, with just enough digits to tell them apart."""
    digits = next((n for n in range(4, 17) if f"{expected:.{n}g}" != f"{obtained:.{n}g}"), 4)
    # Adding zero turns -0.0 into 0.0.
    return {
        "expected": f"{expected + 0.0:.{digits + 1}g}",
        "obtained": f"{obtained + 0.0:.{digits + 1}g}",
    }


def shown(value: object) -> str:
    """A short Python-like spelling of a number or an array."""
    if isinstance(value, np.ndarray) and value.size > _SHOWN_VALUES:
        return f"array(shape={value.shape})"
    if isinstance(value, np.ndarray):
        return shown(value.tolist())
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def shown_arguments(arguments: Arguments) -> str:
    return ", ".join(f"{name}={shown(value)}" for name, value in arguments.items())


def curve(
    x_label: str,
    y_label: str,
    expected: Array,
    obtained: Array,
    *,
    log_y: bool = False,
    rtol: float = 1e-6,
) -> Curve:
    """Two series counted from 1, which may differ in length, and the point where they part."""
    common = min(len(expected), len(obtained))
    apart = np.flatnonzero(~np.isclose(obtained[:common], expected[:common], rtol=rtol, atol=0))
    length = max(len(expected), len(obtained))
    kept = np.unique(np.linspace(0, length - 1, _CURVE_POINTS).round().astype(int))
    # A run that breaks off, perhaps within a few steps, keeps its last values and its first gap.
    end = int(np.append(np.abs(obtained) < _LARGEST, False).argmin())
    kept = np.union1d(kept, np.arange(max(end - 8, 0), end + 1)) if end < length else kept

    def thinned(series: Array) -> tuple[float | None, ...]:
        values = series[kept[kept < len(series)]].tolist()
        drawn = [float(f"{value:.4g}") if abs(value) < _LARGEST else None for value in values]
        return (*drawn, *[None] * (len(kept) - len(drawn)))

    return Curve(
        x_label,
        y_label,
        tuple((kept + 1).tolist()),
        thinned(expected),
        thinned(obtained),
        parts_at=int(apart[0]) + 1 if apart.size else None,
        log_y=log_y,
    )
