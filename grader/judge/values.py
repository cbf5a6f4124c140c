"""Inputs and results as the judge sees them, and as a student is shown them.

The trees come from a student's process, so they are read into plain stand-ins: nothing is
imported, and no code runs.
"""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.worker.plain import Tree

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


def form_of(value: Any) -> object:
    if isinstance(value, Table):
        return Table, value.names is None
    return list if isinstance(value, list | tuple | np.ndarray) else type(value)


def items_of(value: Any) -> list[Any]:
    """The rows, the keys or the members."""
    if isinstance(value, Table):
        rows = zip(*hashable(value.columns), strict=True)
        is_counted = value.index == list(range(len(value.index)))
        return list(rows if is_counted else zip(value.index, rows, strict=True))
    return list(value if isinstance(value, dict | frozenset) else hashable(value))


def spelt(value: Any) -> str:
    """The same in every process, which the order of a set is not."""
    if isinstance(value, frozenset):
        return f"{{{sorted(map(spelt, value))}}}"
    if isinstance(value, tuple):
        return f"({','.join(map(spelt, value))})"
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
            return f"{{{each(sorted(value, key=spelt))}}}" if value else "set()"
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
