"""Compares a result of any plain shape with the expected one, part by part.

Lists, tuples, arrays and tensors with the same numbers are equal.
"""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from grader.i18n import _
from grader.judge.comparison import MALFORMED, NO_VALUE, Answer, trace_of
from grader.judge.key import Sample
from grader.judge.values import Raised, Table, Thing, hashable, numbers, read, spelt
from grader.worker.messages import Failure
from grader.worker.plain import result_in

# A value that cancels to nearly zero keeps the rounding error of its larger neighbours.
_FLOOR_SHARE = 0.1
_FORGED = (*MALFORMED, KeyError, RecursionError)
"""What a forged reply may raise. It is merely wrong, and no fault of ours."""


def agreeing(expected: Any, obtained: Any, rtol: float, atol: float = 0) -> Any:
    """Which values of two arrays agree. NaN and infinity agree with themselves."""
    expected = expected + np.float64(0)
    sizes = np.where(np.isfinite(expected), np.abs(expected), 0)
    allowed = rtol * (sizes + (_FLOOR_SHARE * sizes.max(initial=0) or 1e-3)) + atol
    same = (obtained == expected) | (np.isnan(obtained) & np.isnan(expected))
    return same | (np.abs(obtained - expected) <= allowed)


@dataclass(frozen=True)
class Piece:
    """An array of a result, or a value that cannot be taken apart like the expected one."""

    sample: Sample
    part: str
    """Its name, its number in a tuple, or nothing for the whole result."""
    where: str
    """Its place in that part, as `[2]['a']`."""
    expected: Any
    obtained: Any
    labels: Sequence[Any] = ()
    """For a dict's values or a column: the key of each."""

    @cached_property
    def comparable(self) -> bool:
        both = isinstance(self.expected, np.ndarray) and isinstance(self.obtained, np.ndarray)
        return both and self.expected.shape == self.obtained.shape

    @cached_property
    def agreement(self) -> Any:
        atol = self.sample.atol.get(self.part, 0)
        close = agreeing(self.expected, self.obtained, self.sample.rtol, atol)
        if self.expected.dtype.kind in "biu" and not self.sample.loose:
            # A count or an index is exact, however large.
            return close & (np.round(self.obtained.real + 0) == self.expected)
        return close

    @cached_property
    def right(self) -> bool:
        if self.comparable:
            return bool(self.agreement.all())
        if isinstance(self.expected, np.ndarray):
            # An empty list cannot say that its rows would have three values.
            is_empty = isinstance(self.obtained, np.ndarray) and self.obtained.shape == (0,)
            return is_empty and self.expected.shape[:1] == (0,)
        if isinstance(self.expected, Table | dict):
            return False
        return bool(hashable(self.expected) == hashable(self.obtained))

    @property
    def label(self) -> str:
        if self.part.startswith("#"):
            return _("item {number} of the result").format(number=self.part[1:])
        if not self.part:
            return _("the result")
        # "the gradient" and "the loss", but not "the scaled" or "the q_grad".
        is_noun = re.fullmatch(r"[a-z]{3,}(?<!ed)(?<![^s]s)", self.part)
        return (_("the {name}") if is_noun else _("`{name}`")).format(name=self.part)


def _pieces(sample: Sample, part: str, where: str, expected: Any, obtained: Any) -> Iterator[Piece]:
    def whole(labels: Sequence[Any] = ()) -> Piece:
        return Piece(sample, part, where, expected, obtained, labels)

    def under(key: Any, one: Any, other: Any) -> Iterator[Piece]:
        if key in sample.fields:
            return _pieces(sample, key, where, one, other)
        return _pieces(sample, part, f"{where}[{key!r}]", one, other)

    if isinstance(expected, Table):
        alike = isinstance(obtained, Table) and obtained.names == expected.names
        if not (alike and obtained.index == expected.index):
            yield whole()
            return
        names = expected.names or [None]
        for name, one, other in zip(names, expected.columns, obtained.columns, strict=False):
            if name in sample.fields:
                yield Piece(sample, name, where, one, other, expected.index)
            else:
                place = f"{where}[{name!r}]" if expected.names else where
                yield Piece(sample, part, place, one, other, expected.index)
    elif isinstance(expected, dict):
        if not (isinstance(obtained, dict) and obtained.keys() == expected.keys()):
            yield whole()
            return
        one, other = (numbers([each[key] for key in expected]) for each in (expected, obtained))
        is_flat = one is not None and one.ndim == 1 and np.shape(other) == one.shape
        if is_flat and expected.keys().isdisjoint(sample.fields):
            yield Piece(sample, part, where, one, other, list(expected))
        else:
            for key in expected:
                yield from under(key, expected[key], obtained[key])
    elif (array := _as_one_array(expected, is_nested=bool(part or where))) is not None:
        found = numbers(obtained)
        yield Piece(sample, part, where, array, obtained if found is None else found)
    elif isinstance(expected, tuple | list):
        if isinstance(obtained, Table) and obtained.names is None:
            obtained = obtained.columns[0]
        has_items = isinstance(obtained, list | tuple) or getattr(obtained, "ndim", 0) > 0
        is_words = isinstance(expected, list) and all(isinstance(x, str) for x in expected)
        if is_words or not has_items or len(obtained) != len(expected):
            yield whole()
            return
        for n, (one, other) in enumerate(zip(expected, obtained, strict=True)):
            other = np.asarray(other) if isinstance(other, np.generic) else other
            if isinstance(expected, tuple) and not (part or where) and len(sample.names) > n:
                yield from _pieces(sample, sample.names[n], "", one, other)
            else:
                yield from under(n, one, other)
    else:
        yield whole()


def _as_one_array(expected: Any, is_nested: bool) -> Any:
    """The items of a record such as (index, score) stay apart, each held to its own scale."""
    if isinstance(expected, tuple) and not (is_nested and len(expected) > 4):
        return None
    array = numbers(expected)
    has_tuples = isinstance(expected, list) and any(isinstance(x, tuple) for x in expected)
    return None if has_tuples and array is not None and array.dtype.kind == "f" else array


def _reorderings(expected: Table, table: Table) -> Iterator[Table]:
    """The table's rows in the expected order: by their index or, if that only counts, a column."""
    if hashable(table.columns) == hashable(expected.columns):
        return
    is_counted = expected.index == table.index == list(range(len(table.index)))
    columns = zip(expected.columns, table.columns, strict=True)
    for one, other in map(hashable, columns if is_counted else [(expected.index, table.index)]):
        if len(set(one)) == len(other) and set(one) == set(other):
            places = {key: n for n, key in enumerate(other)}
            order = [places[key] for key in one]
            moved = [
                c[order] if isinstance(c, np.ndarray) else [c[n] for n in order]
                for c in table.columns
            ]
            yield Table(expected.index, table.names, moved)


@lru_cache(maxsize=1024)
def _expected(data: bytes) -> Any:
    return read(result_in(np.frombuffer(data)))


class PartedAnswer(Answer):
    """An answer to a sample of a course's own exercise."""

    @cached_property
    def expected(self) -> Any:
        return _expected(self.sample.expected.tobytes())

    @property
    def obtained(self) -> Any:
        outcome = self.outcome
        return Raised(outcome.name) if isinstance(outcome, Failure) else read(result_in(outcome))

    @cached_property
    def pieces(self) -> list[Piece]:
        with suppress(*_FORGED):
            return list(_pieces(self.sample, "", "", self.expected, self.obtained))
        return [Piece(self.sample, "", "", self.expected, Thing("object"))]

    @cached_property
    def aligned(self) -> list[Piece]:
        """The pieces with a table's rows in the right order, so that one fault shows as one."""
        if not self.right and isinstance(self.expected, Table):
            with suppress(*_FORGED, AttributeError):
                for table in _reorderings(self.expected, self.obtained):
                    pieces = list(_pieces(self.sample, "", "", self.expected, table))
                    if all(piece.right for piece in pieces):
                        return [Piece(self.sample, "", "", self.expected, self.obtained)]
                    # If it spoils a column that was right, it is another column that has moved.
                    if all(a.right <= b.right for a, b in zip(self.pieces, pieces, strict=False)):
                        return pieces
        return self.pieces

    @cached_property
    def right(self) -> bool:
        return self.content == self.sample.expected.tobytes() or all(p.right for p in self.pieces)

    @cached_property
    def trace(self) -> float:
        if self.right:
            return 0.0
        if isinstance(self.outcome, Failure):
            return NO_VALUE
        wrong = [(n, piece) for n, piece in enumerate(self.pieces, 2) if not piece.right]
        return sum((1 + math.sqrt(n) % 1) * (1 + _trace(piece)) for n, piece in wrong) / len(wrong)


def wrong_values(answers: Sequence[PartedAnswer]) -> set[Any]:
    values: set[Any] = set()
    for piece in (piece for answer in answers for piece in answer.pieces if not piece.right):
        if isinstance(piece.obtained, np.ndarray):
            wrong = piece.obtained[~piece.agreement] if piece.comparable else piece.obtained
            values |= set(wrong[np.isfinite(wrong)].ravel()[:20].tolist())
        elif not isinstance(piece.obtained, Thing):
            values.add(hashable(piece.obtained))
    return values


def has_digits(values: set[Any]) -> bool:
    """Whether they are so particular that two slips do not give them by chance."""
    return sum(isinstance(v, float) and v != round(v, 3) for v in values) > 1


def _trace(piece: Piece) -> float:
    if isinstance(piece.obtained, np.ndarray):
        values = piece.obtained.real + 0.7 * piece.obtained.imag
        expected = np.abs(piece.expected + 0.0) if piece.comparable else np.ones(1)
        shape = math.sqrt(values.ndim + sum(values.shape[:1]))
        return trace_of(values.astype(float), np.where(expected < np.inf, expected, 0)) + shape
    return zlib.crc32(spelt(hashable(piece.obtained)).encode()) / 2**16
