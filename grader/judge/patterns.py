"""Diagnoses that need no catalogue: how each wrong part of a result relates to the right one.

A pattern is named only if it holds wherever that part is wrong, and on enough values to rule out
a coincidence. So what a student reads is a fact about their results.
"""

# Each rule is tried as soon as it is yielded, so its test may read a loop's variable.
# ruff: noqa: B007, B023

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np

from grader.content.exercise import Exercise
from grader.i18n import _
from grader.judge.comparison import MALFORMED, Answer
from grader.judge.key import Known
from grader.judge.parts import PartedAnswer, Piece, agreeing
from grader.judge.phrases import PARTIAL, WHOLE
from grader.judge.values import Raised, Table, form_of, hashable, items_of, numbers, read, shown

Rule = tuple[str, dict[str, Any], Callable[[Piece], Any]]
"""The name of a pattern, what fills its title, and the test that each wrong piece must pass."""

NAMES = [*WHOLE, *PARTIAL]
KEPT_BESIDE_A_CAUSE = {*WHOLE, "not_finite", "constant_factor", "constant_offset"}
DISTORTIONS = ("wrong_sign", "constant_factor", "constant_offset", "clipped", "rounded")
"""These say something of any probe's output, which need not be the function's own result."""

_AFTER = re.compile("after|argument|input|unchanged|untouched")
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
_SIZE_FACTORS: list[tuple[str, str, Callable[[int], float]]] = [
    ("times_size", "", lambda n: n),
    ("over_size", "", lambda n: 1 / n),
    ("size_factor", "{n}/{m}", lambda n: n / (n - 1)),
    ("size_factor", "{m}/{n}", lambda n: (n - 1) / n),
    ("size_factor", "√{n}", math.sqrt),
    ("size_factor", "1/√{n}", lambda n: n**-0.5),
    ("size_factor", "√({n}/{m})", lambda n: math.sqrt(n / (n - 1))),
    ("size_factor", "√({m}/{n})", lambda n: math.sqrt((n - 1) / n)),
]


def patterns(answers: Sequence[PartedAnswer]) -> tuple[list[Known], bool]:
    """What each wrong part shows, and whether that says all that is wrong."""
    parts: dict[str, list[Piece]] = {}
    for piece in (piece for answer in answers for piece in answer.aligned if not piece.right):
        parts.setdefault(piece.part, []).append(piece)
    if len(parts) > 1 and all(map(_is_permuted, answers)):
        one, other, *more = (wrong[0] for wrong in parts.values())
        return [_known("permuted" if more else "swapped", one, other=other.label)], True
    found = [known for wrong in parts.values() for known in _first(wrong, _rules(wrong))]
    is_whole = sum(known.id in WHOLE for known in found) == len(parts)
    if any(answer.right for answer in answers):
        text = _("in some cases, {title}")
        found = [replace(known, title=text.format(title=known.title)) for known in found]
    # The same pattern in several parts is one fault, and the first part shows it.
    firsts = {known.id: known for known in reversed(found)}
    return list(firsts.values())[::-1][:3], is_whole


def distortion(answers: Sequence[Answer]) -> list[Known]:
    """The same for one of our exercises, whose probe returns one array."""
    pieces = [Piece(a.sample, "", "", a.sample.expected, a.values) for a in answers]
    if any(piece.comparable and not np.isfinite(piece.obtained).all() for piece in pieces):
        return [_known("not_finite", pieces[0])]
    if not all(piece.comparable for piece in pieces):
        return []
    return _first(pieces, (rule for rule in _alterations(pieces) if rule[0] in DISTORTIONS))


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


def _first(wrong: list[Piece], rules: Iterable[Rule]) -> list[Known]:
    """The first rule that holds for every piece. One that cannot be applied does not hold."""
    with suppress(*MALFORMED):
        for name, values, test in rules:
            with suppress(*MALFORMED, KeyError, AttributeError, ZeroDivisionError):
                if all(map(test, wrong)):
                    return [_known(name, wrong[0], **values)]
    return []


def _known(pattern: str, piece: Piece, /, **values: Any) -> Known:
    title, why = (WHOLE | PARTIAL)[pattern]
    return Known(pattern, _(title).format(part=piece.label, **values), why)


def _same(piece: Piece, one: Any, other: Any) -> bool:
    if not isinstance(one, np.ndarray | np.generic) or not isinstance(other, np.ndarray):
        return bool(hashable(one) == hashable(other))
    if not piece.sample.parted:
        return Answer(replace(piece.sample, expected=np.asarray(one)), other).right
    # A loose tolerance is for verdicts: under it, one pattern would pass for another.
    rtol = min(piece.sample.rtol, 1e-4)
    return one.shape == other.shape and bool(agreeing(one, other, rtol).all())


def _gives(change: Callable[[Any], Any]) -> Callable[[Piece], bool]:
    """The test that this change of the expected values gives the obtained ones."""
    return lambda piece: _same(piece, change(piece.expected + 0.0), piece.obtained)


def _given(piece: Piece, name: str) -> Any:
    return read(piece.sample.arguments.get(name))


def _is_permuted(answer: PartedAnswer) -> bool:
    """Whether each item of the result is a right one, if in another's place."""
    pieces = answer.pieces
    return len(pieces) < 10 and all(
        any(_same(piece, other.expected, piece.obtained) for other in pieces)
        and any(_same(piece, piece.expected, other.obtained) for other in pieces)
        for piece in pieces
    )


def _rules(wrong: list[Piece]) -> Iterator[Rule]:
    first = wrong[0]
    for name in first.sample.arguments:
        # `use` returns an argument, under a name that says so, to see that it is left as it was.
        if first.part == name or _AFTER.search(first.part):
            yield "argument_modified", {"name": name}, partial(_should_be_argument, name)
    yield "not_raised", {"name": shown(first.expected)}, lambda p: isinstance(p.expected, Raised)
    yield "part_none" if first.part else "nothing_returned", {}, lambda p: p.obtained is None
    yield "wrong_form", {}, lambda p: p.expected is not None and not _has_its_form(p)
    if all(piece.comparable for piece in wrong):
        yield from _in_values(wrong)
    elif all(map(_has_its_form, wrong)):
        yield from _in_layout(wrong)


def _should_be_argument(name: str, piece: Piece) -> bool:
    return bool(hashable(_given(piece, name)) == hashable(piece.expected))


def _has_its_form(piece: Piece) -> bool:
    return form_of(piece.expected) == form_of(piece.obtained)


def _in_layout(wrong: list[Piece]) -> Iterator[Rule]:
    """The forms agree, but there are no two arrays of one shape to compare."""
    first = wrong[0].expected
    if isinstance(first, str):
        yield "letter_case", {}, lambda p: _letters(p.expected) == _letters(p.obtained)
        return
    if isinstance(first, Table):
        names = {"names": shown(first.names)}
        yield "wrong_columns", names, lambda p: p.expected.names != p.obtained.names
        yield "wrong_index", {}, lambda p: _same(p, p.expected.columns, p.obtained.columns)
    if isinstance(first, dict) and set(first) == set(wrong[0].sample.fields):
        yield "wrong_keys", {"names": shown(list(first))}, lambda p: set(p.obtained) != set(first)
    if all(isinstance(x, np.ndarray) for p in wrong for x in (p.expected, p.obtained)):
        if any(min(piece.expected.shape, default=0) > 1 for piece in wrong):
            yield "transposed", {}, _gives(np.transpose)
        yield "reshaped", {}, lambda p: _same(p, p.expected.reshape(p.obtained.shape), p.obtained)
        if all(piece.expected.size and piece.obtained.size for piece in wrong):
            for reduce, axis in product((np.sum, np.mean), (None, 0, -1)):
                yield "not_reduced", {}, lambda p: _same(p, reduce(p.obtained, axis), p.expected)
                yield "reduced", {}, _gives(lambda x: reduce(x, axis))
        yield "wrong_shape", {}, lambda p: p.expected.ndim != p.obtained.ndim
    if isinstance(first, tuple):
        yield "wrong_form", {}, lambda p: len(p.expected) == len(first)
    yield from _in_items(wrong)
    yield "wrong_shape", {}, lambda p: p.expected.shape != p.obtained.shape


def _letters(text: str) -> str:
    return "".join(text.casefold().split())


def _in_items(wrong: list[Piece]) -> Iterator[Rule]:
    def items(test: Callable[[list[Any], list[Any]], bool]) -> Callable[[Piece], bool]:
        return lambda piece: test(items_of(piece.expected), items_of(piece.obtained))

    variety = [len(set(items_of(piece.expected))) for piece in wrong]
    if sum(variety) > 3 and not isinstance(wrong[0].expected, dict | frozenset):
        yield "reversed", {}, items(lambda e, o: o == e[::-1])
        yield "last_missing", {}, items(lambda e, o: o == e[:-1])
        yield "first_missing", {}, items(lambda e, o: o == e[1:])
        yield "extra_last", {}, items(lambda e, o: o[:-1] == e)
        yield "extra_first", {}, items(lambda e, o: o[1:] == e)
    if max(variety) > 2:  # Labels such as 0 and 1 may have the right counts by chance.
        yield "reordered", {}, items(lambda e, o: o != e and Counter(o) == Counter(e))
    yield "items_missing", {}, items(lambda e, o: Counter(o) < Counter(e))
    yield "extra_items", {}, items(lambda e, o: Counter(o) > Counter(e))


def _joined(pieces: list[Piece]) -> tuple[Any, Any]:
    """All the finite expected values, and the obtained ones in their places."""
    expected = np.concatenate([piece.expected.ravel() for piece in pieces]) + 0.0
    obtained = np.concatenate([piece.obtained.ravel() for piece in pieces]) + 0.0
    return expected[np.isfinite(expected)], obtained[np.isfinite(expected)]


def _in_values(wrong: list[Piece]) -> Iterator[Rule]:
    expected, obtained = _joined(wrong)
    yield "not_finite", {}, lambda p: not np.isfinite(obtained).all()
    variety = max(np.count_nonzero(np.unique(np.abs(each))) for each in (expected, obtained))
    if variety > 2:
        yield from _alterations(wrong)
    missed = np.concatenate([piece.expected[~piece.agreement] for piece in wrong])
    if len(missed) > 5 and variety > 1:
        yield "one_value", {"value": shown(missed[0].item())}, lambda p: len(np.unique(missed)) == 1
    if all(piece.expected.ndim for piece in wrong):
        is_long = any(len(piece.expected) > 2 for piece in wrong)
        for early, late in permutations((slice(-1), slice(1, None))):
            if is_long and variety > 5:
                yield "lagged", {}, lambda p: _same(p, p.expected[early], p.obtained[late])
        yield from _in_items(wrong)
        yield from _in_proportion(wrong)
        if is_long and len(wrong) > 2:
            yield "first_entry", {}, lambda p: p.expected.ndim == 1 and p.agreement[1:].all()
            yield "last_entry", {}, lambda p: p.expected.ndim == 1 and p.agreement[:-1].all()
    if variety > 2:
        yield "nearly", {}, lambda p: agreeing(p.expected, p.obtained, 2e-4).all()


def _alterations(wrong: list[Piece]) -> Iterator[Rule]:
    """Ways in which right values may have been altered at the very end, the plainest first."""
    yield from ((name, {}, _gives(function)) for name, function in _FUNCTIONS.items())

    expected, obtained = (values.real for values in _joined(wrong))
    factor = float(np.median(obtained[expected != 0] / expected[expected != 0]))
    text = f"{factor:.4g}" if abs(factor - 1) > 1e-3 else f"{factor:.6g}"
    scaled = {"factor": text}, _gives(lambda x: factor * x)
    for name, usual in _UNITS.items():
        if any(math.isclose(factor, x**power, rel_tol=1e-4) for x in usual for power in (1, -1)):
            yield name, *scaled
    # One case has one factor, however many values it has: two may fit a size by chance.
    if len(wrong) > 2 and wrong[0].sample.parted:
        yield from _by_a_size(wrong[0])
    if factor and abs(factor - 1) > 1e-4:
        yield "constant_factor", *scaled

    offset = float(np.median(obtained - expected))
    yield "constant_offset", {"offset": f"{offset:+.4g}"}, _gives(lambda x: x + offset)
    if (variety := len(np.unique(obtained))) > 2:  # Almost anything rounds to 0 or 1.
        yield "truncated", {}, _gives(np.trunc)
        yield "truncated", {}, _gives(np.floor)
        for digits in range(11):
            yield "rounded", {"n": digits}, _gives(lambda x: x.round(digits))
    if variety > 3:
        low, high = float(obtained.min()), float(obtained.max())
        limits = [low] * bool(expected.min() < low) + [high] * bool(expected.max() > high)
        values = {"limit": " / ".join(map(shown, limits))}
        yield "clipped", values, _gives(lambda x: x.clip(low, high))


def _by_a_size(first: Piece) -> Iterator[Rule]:
    """Factors that come from a size of an argument. Their titles quote the first case."""

    def size(piece: Piece) -> int:
        return math.prod(_shape(_given(piece, name))[axes])

    def fits(piece: Piece) -> bool:
        return _same(piece, piece.expected * of(size(piece)), piece.obtained)

    sizes = [
        (2, _("there are {n} rows"), slice(1)),
        (2, _("{name} has {n} columns"), slice(-1, None)),
        (1, _("{name} has {n} values"), slice(None)),
    ]
    for name, (least, text, axes) in product(first.sample.arguments, sizes):
        if len(_shape(_given(first, name))) >= least:
            n = size(first)
            values = {"n": n, "size": text.format(name=name, n=n)}
            for pattern, formula, of in _SIZE_FACTORS:
                values["factor"] = formula.format(n=n, m=n - 1)
                yield pattern, values, fits


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, Table):
        return (len(value.index), len(value.columns))[: 2 if value.names else 1]
    if (array := numbers(value)) is not None:
        return tuple(array.shape)
    return (len(value),) if isinstance(value, list | tuple | dict) else ()


def _in_proportion(wrong: list[Piece]) -> Iterator[Rule]:
    def fits(piece: Piece, axis: int | None) -> bool:
        e, o = piece.expected, piece.obtained
        factors = (e * o).sum(axis, keepdims=True) / (e * e).sum(axis, keepdims=True)
        fitted = e * np.where(np.isfinite(factors) & (factors != 0), factors, 1)
        return e.dtype.kind == "f" and _same(piece, fitted, o)

    is_spread = any(len(np.unique(np.abs(piece.expected))) > 1 for piece in wrong)
    for name, axis in (("proportional", None), ("row_factors", 1), ("column_factors", 0)):
        if is_spread and (axis is None or all(piece.expected.ndim == 2 for piece in wrong)):
            # A value that is alone in its row is in proportion to anything.
            counts = (np.count_nonzero(piece.expected, axis) for piece in wrong)
            if sum(np.maximum(count - 1, 0).sum() for count in counts) > 4:
                yield name, {}, lambda p: fits(p, axis)
