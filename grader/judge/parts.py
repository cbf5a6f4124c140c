"""Compares a result of any plain shape with the expected one, part by part.

Lists, tuples, arrays and tensors with the same numbers are equal. The trees come from a student's
process, so they are read into plain stand-ins: nothing is imported, and no code runs.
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
from grader.worker.messages import Failure
from grader.worker.plain import Tree, result_in

# A value that cancels to nearly zero keeps the rounding error of its larger neighbours.
_FLOOR_SHARE = 0.1
_SHOWN_VALUES = 16
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class Table:
    """A DataFrame, or a Series as one column without a name."""

    index: list[Any]
    names: list[Any] | None
    columns: list[Any]


@dataclass(frozen=True)
class Thing:
    """What has a name and no values, such as a function or a random generator."""

    text: str


@dataclass(frozen=True)
class Raised:
    name: str


def read(tree: Tree) -> Any:
    match tree:
        case np.ndarray() if tree.size or math.prod(filter(None, tree.shape)) < 10**6:
            return tree
        case None | int() | float() | str():
            return tree
        case ["list", *items]:
            return [read(item) for item in items]
        case ["tuple", *items]:
            return tuple(read(item) for item in items)
        case ["set" | "frozenset", *items]:
            return frozenset(hashable(read(item)) for item in items)
        case ["dict", keys, values]:
            return {hashable(read(k)): read(v) for k, v in zip(keys, values, strict=True)}
        case ["array", _, items] | ["scalar" | "timedelta" | "bytes", items] | ["tensor", items, _]:
            return read(items)
        case ["Series", [index, _], _, column]:
            return _table(index, None, [column])
        case ["DataFrame", [index, _], names, columns]:
            return _table(index, list(hashable(read(names))), columns)
        case ["date" | "datetime", str(text)]:
            return text.removesuffix("T00:00:00")
        case ["sparse", [_, _, array]]:
            return read(array)
        case ["range", [_, int(start), int(stop), int(step)]]:
            return Thing(f"range({start}, {stop}, {step})")
        case ["partial", _]:
            return Thing("partial")
        case ["raises", str(name)]:
            return Raised(name)
        case ["code", str(name), str(source), _]:
            return Thing(source.partition(" = ")[2] if name == "function" else name)
        case ["object" | "import" | "path", str(name)]:
            return Thing(re.sub(r"[^\w./-]", ".", name))
        case [str(kind), _] if kind.endswith(("Generator", "RandomState", "Random")):
            return Thing("Generator")
    raise ValueError("No probe returns this.")


def _table(index: Tree, names: list[Any] | None, columns: Tree) -> Table:
    def column(tree: Tree) -> Any:
        values = read(tree[0])
        if isinstance(values, np.ndarray):
            return values
        # pandas has several spellings of a missing value.
        items = [None if hashable(item) == "nan" and item != "nan" else item for item in values]
        found = numbers([math.nan if item is None else item for item in items])
        return items if found is None else found

    table = Table(list(hashable(read(index[0]))), names, [column(each) for each in columns])
    if len(columns) != (1 if names is None else len(names)) or any(
        len(each) != len(table.index) for each in table.columns
    ):
        raise ValueError("No table has this shape.")
    return table


def hashable(value: Any) -> Any:
    """Equal for values that differ only in their container's type, or by rounding."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    if isinstance(value, dict):
        return frozenset((key, hashable(item)) for key, item in value.items())
    if isinstance(value, Table):
        return hashable([value.index, value.names, value.columns])
    if isinstance(value, float) and not value.is_integer():
        return "nan" if math.isnan(value) else float(f"{value:.9g}")
    return value


def numbers(value: Any) -> Any:
    """The value as one numeric array, or None if it is no such thing."""
    if isinstance(value, Table):
        array = numbers(value.columns)
        return array if array is None else array[0] if value.names is None else array.T
    if not isinstance(value, np.ndarray | list | tuple | int | float):
        return None
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "biufc" else None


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


@lru_cache(maxsize=1024)
def _expected(data: bytes) -> Any:
    return read(result_in(np.frombuffer(data)))


class PartedAnswer(Answer):
    """An answer to a sample of a course's own exercise."""

    @cached_property
    def expected(self) -> Any:
        return _expected(self.sample.expected.tobytes())

    @cached_property
    def pieces(self) -> list[Piece]:
        try:
            if isinstance(self.outcome, Failure):
                obtained = Raised(self.outcome.name)
            else:
                obtained = read(result_in(self.outcome))
            return list(_pieces(self.sample, "", "", self.expected, obtained))
        except (*MALFORMED, KeyError, RecursionError):
            # The reply was forged, which must not pass for a fault of ours.
            return [Piece(self.sample, "", "", self.expected, Thing("object"))]

    @cached_property
    def aligned(self) -> list[Piece]:
        """The pieces with a table's rows in the right order, so that one fault shows as one."""
        expected = self.expected
        if self.right or isinstance(self.outcome, Failure) or not isinstance(expected, Table):
            return self.pieces
        with suppress(*MALFORMED, KeyError, AttributeError, RecursionError):
            table = read(result_in(self.outcome))
            if hashable(table.columns) == hashable(expected.columns):
                return self.pieces
            is_counted = expected.index == table.index == list(range(len(table.index)))
            keys = zip(expected.columns, table.columns, strict=True)
            for one, other in keys if is_counted else [(expected.index, table.index)]:
                one, other = hashable(one), hashable(other)
                if len(set(one)) == len(other) and set(one) == set(other):
                    order = list(map({key: n for n, key in enumerate(other)}.__getitem__, one))
                    columns = [
                        np.asarray(each)[order]
                        if isinstance(each, np.ndarray)
                        else [each[n] for n in order]
                        for each in table.columns
                    ]
                    aligned = Table(expected.index, table.names, columns)
                    pieces = list(_pieces(self.sample, "", "", expected, aligned))
                    is_order = all(piece.right for piece in pieces)
                    return [Piece(self.sample, "", "", expected, table)] if is_order else pieces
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
        return trace_of(values.astype(float), np.nan_to_num(expected, posinf=0)) + shape
    return zlib.crc32(_spelt(hashable(piece.obtained)).encode()) / 2**16


def _spelt(value: Any) -> str:
    """The same in every process, which the order of a set is not."""
    if isinstance(value, frozenset):
        return f"{{{sorted(map(_spelt, value))}}}"
    if isinstance(value, tuple):
        return f"({','.join(map(_spelt, value))})"
    return f"{value + 0.0:.6g}" if isinstance(value, float) or value in (0, 1) else ascii(value)


def shown(value: Any) -> str:
    """A short spelling, in Python's own words."""
    text = _shown(value)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _shown(value: Any) -> str:
    def each(items: Any) -> str:
        return ", ".join(map(_shown, list(items)[:_SHOWN_CHARACTERS]))

    match value:
        case np.ndarray() if value.size > _SHOWN_VALUES or (value.ndim > 1 and not value.size):
            return f"array(shape={value.shape})"
        case np.ndarray():
            return _shown(value.tolist())
        case list():
            return f"[{each(value)}]"
        case tuple():
            return f"({each(value)})"
        case frozenset():
            return f"{{{each(sorted(value, key=_spelt))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{_shown(k)}: {_shown(v)}' for k, v in value.items())}}}"
        case Table(index, None, [column]):
            return f"Series({_shown(column)}, index={_shown(index)})"
        case Table(index, names, columns) if len(index) * len(columns) <= _SHOWN_VALUES:
            content = dict(zip(names or [], columns, strict=True))
            return f"DataFrame({_shown(content)}, index={_shown(index)})"
        case Table(index, names, _):
            return f"DataFrame(columns={_shown(names)}, len={len(index)})"
        case Thing(text) | Raised(text):
            return text
        case float() | complex():
            return f"{value:.6g}"
    return repr(value)
