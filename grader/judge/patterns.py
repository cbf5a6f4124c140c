"""Diagnoses for a course's own exercises: how each wrong part relates to the right one.

A pattern is named only if it holds wherever that part is wrong, and on enough values to rule out
a coincidence. So what a student reads is a fact about their results.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from grader.content.exercise import Exercise
from grader.i18n import _
from grader.judge.comparison import MALFORMED
from grader.judge.key import Known
from grader.judge.parts import (
    PartedAnswer,
    Piece,
    Raised,
    Table,
    agreeing,
    hashable,
    numbers,
    read,
    shown,
)
from grader.judge.phrases import PARTIAL, WHOLE

_AFTER = re.compile("after|argument|input|unchanged|untouched")
NAMES = [*WHOLE, *PARTIAL]

Change = Callable[[Piece], Any]
Finding = tuple[str, dict[str, Any]]
"""The name of a pattern, and what fills its title."""
KEPT_BESIDE_A_CAUSE = {*WHOLE, "not_finite", "constant_factor", "constant_offset"}


def patterns(answers: Sequence[PartedAnswer]) -> tuple[list[Known], bool]:
    """What each wrong part shows, and whether that says all that is wrong."""
    parts: dict[str, list[Piece]] = {}
    for piece in (piece for answer in answers for piece in answer.aligned if not piece.right):
        parts.setdefault(piece.part, []).append(piece)
    if len(parts) > 1 and all(map(_is_permuted, answers)):
        one, other, *more = (wrong[0] for wrong in parts.values())
        return [_known("permuted" if more else "swapped", one, other=other.label)], True
    found, unexplained = [], False
    for wrong in parts.values():
        finding = None
        with suppress(*MALFORMED):
            finding = next(_findings(wrong), None)
        unexplained |= finding is None or finding[0] in PARTIAL
        found += [_known(finding[0], wrong[0], **finding[1])] if finding else []
    if any(answer.right for answer in answers):
        text = _("in some cases, {title}")
        found = [replace(known, title=text.format(title=known.title)) for known in found]
    # The same pattern in several parts is one fault, and the first part shows it.
    firsts = {known.id: known for known in reversed(found)}
    return list(firsts.values())[::-1][:3], not unexplained


def whereabouts(exercise: Exercise, answers: Sequence[PartedAnswer], parts: bool) -> list[Known]:
    """The one check, or else the one part, to which the fault is confined."""
    pieces = [piece for answer in answers for piece in answer.aligned]
    failed = {answer.sample.check for answer in answers if not answer.right}
    checks = [check for check in exercise.checks if check.id in failed]
    if len(checks) == 1 < len(exercise.checks):
        return [_known("one_check", pieces[0], check=checks[0].title)]
    wrong = {piece.part: piece for piece in pieces if not piece.right}
    is_one = len(wrong) == 1 and "" not in wrong and len({piece.part for piece in pieces}) > 1
    return [_known("one_part", *wrong.values())] if parts and is_one else []


def _is_permuted(answer: PartedAnswer) -> bool:
    """Whether each item of the result is a right one, if in another's place."""
    pieces = answer.pieces
    return len(pieces) < 10 and all(
        any(_same(piece, other.expected, piece.obtained) for other in pieces)
        and any(_same(piece, piece.expected, other.obtained) for other in pieces)
        for piece in pieces
    )


def _known(pattern: str, piece: Piece, /, **values: Any) -> Known:
    title, why = (WHOLE | PARTIAL)[pattern]
    return Known(pattern, _(title).format(part=piece.label, **values), why)


def _same(piece: Piece, one: Any, other: Any) -> bool:
    if not isinstance(one, np.ndarray | np.generic) or not isinstance(other, np.ndarray):
        return bool(hashable(one) == hashable(other))
    # A loose tolerance is for verdicts: under it, one pattern would pass for another.
    rtol = min(piece.sample.rtol, 1e-4)
    return one.shape == other.shape and bool(agreeing(one, other, rtol).all())


def _holds(wrong: list[Piece], change: Change) -> bool:
    """Whether this change of the expected value gives the obtained one, each time."""
    try:
        return all(_same(piece, change(piece), piece.obtained) for piece in wrong)
    except (*MALFORMED, KeyError, ZeroDivisionError):
        return False


def _findings(wrong: list[Piece]) -> Iterator[Finding]:
    for name in wrong[0].sample.arguments:
        # `use` returns an argument, under a name that says so, to see that it is left as it was.
        is_named = wrong[0].part == name or _AFTER.search(wrong[0].part)
        if is_named and all(hashable(_given(p, name)) == hashable(p.expected) for p in wrong):
            yield "argument_modified", {"name": name}
    if all(isinstance(piece.expected, Raised) for piece in wrong):
        yield "not_raised", {"name": wrong[0].expected.name}
    elif all(piece.obtained is None for piece in wrong):
        yield "part_none" if wrong[0].part else "nothing_returned", {}
    elif all(piece.comparable for piece in wrong):
        yield from _in_values(wrong)
    elif all(form_of(piece.expected) != form_of(piece.obtained) for piece in wrong):
        if all(piece.expected is not None for piece in wrong):
            yield "wrong_form", {}
    elif all(form_of(piece.expected) == form_of(piece.obtained) for piece in wrong):
        yield from _in_layout(wrong)


def form_of(value: Any) -> object:
    if isinstance(value, Table):
        return Table, value.names is None
    return list if isinstance(value, list | tuple | np.ndarray) else type(value)


def _in_layout(wrong: list[Piece]) -> Iterator[Finding]:
    """The forms agree, but there are no two arrays of one shape to compare."""
    first = wrong[0].expected
    if isinstance(first, str):
        if all(_letters(piece.expected) == _letters(piece.obtained) for piece in wrong):
            yield "letter_case", {}
        return
    if isinstance(first, Table):
        if all(piece.expected.names != piece.obtained.names for piece in wrong):
            yield "wrong_columns", {"names": shown(first.names)}
        if all(hashable(p.expected.columns) == hashable(p.obtained.columns) for p in wrong):
            yield "wrong_index", {}
    arrays = all(isinstance(x, np.ndarray) for p in wrong for x in (p.expected, p.obtained))
    if arrays:
        if _holds(wrong, lambda p: p.expected.T) and max(min(p.expected.shape) for p in wrong) > 1:
            yield "transposed", {}
        if _holds(wrong, lambda p: p.expected.reshape(p.obtained.shape)):
            yield "reshaped", {}
        is_filled = all(piece.expected.size and piece.obtained.size for piece in wrong)
        for reduce in (np.sum, np.mean) if is_filled else ():
            for axis in (None, 0, -1):
                with suppress(*MALFORMED):
                    if all(_same(p, reduce(p.obtained, axis), p.expected) for p in wrong):
                        yield "not_reduced", {}
                    if all(_same(p, reduce(p.expected, axis), p.obtained) for p in wrong):
                        yield "reduced", {}
        if all(p.expected.ndim != p.obtained.ndim for p in wrong):
            yield "wrong_shape", {}
    if isinstance(first, tuple) and all(len(p.expected) == len(first) for p in wrong):
        yield "wrong_form", {}
    yield from _in_items(wrong)
    if arrays and all(p.expected.shape != p.obtained.shape for p in wrong):
        yield "wrong_shape", {}


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def items_of(value: Any) -> list[Any]:
    """The rows, the keys or the members."""
    if isinstance(value, Table):
        rows = zip(*hashable(value.columns), strict=True)
        is_counted = value.index == list(range(len(value.index)))
        return list(rows if is_counted else zip(value.index, rows, strict=True))
    return list(value if isinstance(value, dict | frozenset) else hashable(value))


def _in_items(wrong: list[Piece]) -> Iterator[Finding]:
    pairs = [(items_of(piece.expected), items_of(piece.obtained)) for piece in wrong]
    if not isinstance(wrong[0].expected, dict | frozenset):
        ends: dict[str, Callable[[list[Any], list[Any]], bool]] = {
            "reversed": lambda e, o: o == e[::-1],
            "last_missing": lambda e, o: o == e[:-1],
            "first_missing": lambda e, o: o == e[1:],
            "extra_last": lambda e, o: o[:-1] == e,
            "extra_first": lambda e, o: o[1:] == e,
        }
        if sum(len(set(e)) for e, _o in pairs) > 3:
            yield from ((name, {}) for name, fits in ends.items() if all(fits(*p) for p in pairs))
    counts = [(Counter(e), Counter(o)) for e, o in pairs]
    # Labels such as 0 and 1 may have the right counts by chance.
    if all(e == o for e, o in counts) and max(len(e) for e, _o in counts) > 2:
        if all(e != o for e, o in pairs):
            yield "reordered", {}
    elif all(o < e for e, o in counts):
        yield "items_missing", {}
    elif all(e < o for e, o in counts):
        yield "extra_items", {}


def _in_values(wrong: list[Piece]) -> Iterator[Finding]:
    expected = np.concatenate([piece.expected.ravel() for piece in wrong]) + 0.0
    obtained = np.concatenate([piece.obtained.ravel() for piece in wrong]) + 0.0
    if (np.isfinite(expected) & ~np.isfinite(obtained)).any():
        yield "not_finite", {}
    missed = np.concatenate([piece.expected[~piece.agreement] for piece in wrong])
    usable = np.isfinite(expected) & (expected != 0)
    variety = len(np.unique(np.abs(expected[usable])))
    if variety > 2:
        changes = _changes(wrong, expected[usable].real, obtained[usable].real)
        yield from ((name, values) for name, values, change in changes if _holds(wrong, change))
    if len(missed) > 5 and len(np.unique(missed)) == 1 and variety > 1:
        yield "one_value", {"value": shown(missed[0].item())}
    if all(piece.expected.ndim for piece in wrong):
        for early, late in permutations((slice(-1), slice(1, None))) if variety > 5 else ():
            if all(_same(p, p.expected[early], p.obtained[late]) for p in wrong):
                yield from [("lagged", {})] * any(len(piece.expected) > 2 for piece in wrong)
        yield from _in_items(wrong)
        yield from _in_places(wrong)
    if variety > 2 and all(agreeing(p.expected, p.obtained, 2e-4).all() for p in wrong):
        yield "nearly", {}


def _given(piece: Piece, name: str) -> Any:
    return read(piece.sample.arguments.get(name))


_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "wrong_sign": np.negative,
    "complement": lambda x: 1 - x,
    "absolute": np.abs,
    "squared": np.square,
    "rooted": np.sqrt,
    "exponential": np.exp,
    "logarithm": np.log,
    "inverted": np.reciprocal,
    "transposed": np.transpose,
}
_UNITS: dict[str, list[float]] = {
    "constant_factor": [2, 100],
    "log_base": [math.log(2), math.log(10), math.log2(10)],
    "angle_unit": [math.pi / 180],
}


def _changes(
    wrong: list[Piece], expected: Any, obtained: Any
) -> Iterator[tuple[str, dict[str, Any], Change]]:
    """Ways in which right values may have been altered at the very end, the plainest first."""

    def applying(function: Callable[[Any], Any]) -> Change:
        return lambda piece: function(piece.expected + 0.0)

    def scaling(factor: Change) -> Change:
        return lambda piece: piece.expected * factor(piece)

    yield from ((name, {}, applying(function)) for name, function in _FUNCTIONS.items())

    factor = float(np.median(obtained / expected))
    constant = {"factor": f"{factor:.4g}"}, applying(lambda x: factor * x)
    for name, usual in _UNITS.items():
        if any(math.isclose(factor, x**power, rel_tol=1e-4) for x in usual for power in (1, -1)):
            yield name, *constant
    # One case has one factor, however many values it has: two may fit a size by chance.
    for size, count in _sizes(wrong[0]) if len(wrong) > 2 else ():
        n = count(wrong[0])
        values = {"n": n, "size": size}
        yield "times_size", values, scaling(count)
        yield "over_size", values, scaling(lambda p: 1 / count(p))  # noqa: B023
        for formula, of in _SIZE_FACTORS.items():
            values = {"factor": formula.format(n=n, m=n - 1), "size": size}
            yield "size_factor", values, scaling(lambda p: of(count(p)))  # noqa: B023
    if factor and abs(factor - 1) > 1e-3:
        yield "constant_factor", *constant

    offset = float(np.median(obtained - expected))
    yield "constant_offset", {"offset": f"{offset:+.4g}"}, applying(lambda x: x + offset)
    if len(np.unique(obtained)) < 3:
        return  # Almost anything rounds to 0 or 1.
    yield "truncated", {}, applying(np.trunc)
    yield "truncated", {}, applying(np.floor)
    for digits in range(6):
        yield "rounded", {"n": digits}, applying(lambda x: np.round(x, digits))  # noqa: B023


_SIZE_FACTORS: dict[str, Callable[[int], float]] = {
    "{n}/{m}": lambda n: n / (n - 1),
    "{m}/{n}": lambda n: (n - 1) / n,
    "√{n}": math.sqrt,
    "1/√{n}": lambda n: n**-0.5,
    "√({n}/{m})": lambda n: math.sqrt(n / (n - 1)),
    "√({m}/{n})": lambda n: math.sqrt((n - 1) / n),
}


def _sizes(first: Piece) -> Iterator[tuple[str, Callable[[Piece], int]]]:
    """Each size of an argument: as it reads in the first case, and how to get it in any."""

    def shape(piece: Piece, name: str) -> tuple[int, ...]:
        value = _given(piece, name)
        if isinstance(value, Table):
            return (len(value.index), len(value.columns))[: 2 if value.names else 1]
        if (array := numbers(value)) is not None:
            return tuple(array.shape)
        return (len(value),) if isinstance(value, list | tuple | dict) else ()

    def counting(name: str, axes: slice) -> Callable[[Piece], int]:
        return lambda piece: math.prod(shape(piece, name)[axes])

    for name in first.sample.arguments:
        dimensions = len(shape(first, name))
        texts = [(_("{name} has {n} values"), slice(None))] if dimensions else []
        if dimensions > 1:
            texts.insert(0, (_("there are {n} rows"), slice(1)))
            texts.insert(1, (_("{name} has {n} columns"), slice(-1, None)))
        for text, axes in texts:
            count = counting(name, axes)
            yield text.format(name=name, n=count(first)), count


def _in_places(wrong: list[Piece]) -> Iterator[Finding]:
    """Where in an array the errors are, and what they share."""

    def fitted(piece: Piece, axis: int | None) -> Any:
        e, o = piece.expected + 0.0, piece.obtained
        factors = (e * o).sum(axis, keepdims=True) / (e * e).sum(axis, keepdims=True)
        return e * np.where(np.isfinite(factors) & (factors != 0), factors, 1)

    def varied(axis: int | None) -> bool:
        """Any two values alone in a row are in proportion to something."""
        counts = (np.count_nonzero(piece.expected, axis) for piece in wrong)
        spread = any(np.ptp(np.abs(piece.expected + 0.0)) > 0 for piece in wrong)
        return spread and sum(np.maximum(count - 1, 0).sum() for count in counts) > 4

    if all(piece.expected.dtype.kind == "f" for piece in wrong):
        for name, axis in (("proportional", None), ("row_factors", 1), ("column_factors", 0)):
            is_matrix = axis is None or all(piece.expected.ndim == 2 for piece in wrong)
            if is_matrix and varied(axis) and _holds(wrong, lambda p: fitted(p, axis)):  # noqa: B023
                yield name, {}
    if len(wrong) > 2 and max(len(piece.expected) for piece in wrong) > 2:
        if all(piece.expected.ndim == 1 and piece.agreement[1:].all() for piece in wrong):
            yield "first_entry", {}
        if all(piece.expected.ndim == 1 and piece.agreement[:-1].all() for piece in wrong):
            yield "last_entry", {}
