"""Plain values as trees that `wire` can carry, and the probe of a course's own exercises.

None, booleans, numbers, strings and numeric arrays stand for themselves. Anything else is a list
that starts with its kind, such as `["tuple", 1, 2]`.
"""

import __future__

import dataclasses
import datetime
import math
import numbers
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from functools import lru_cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType
from typing import Any

import numpy as np

from grader.worker import wire
from grader.worker.messages import Arguments, Array, Function

Tree = Any
_LONGEST_ITERATOR = 100_000
_NARROWED = {"g": float, "G": complex}
"""A long double differs from one computer to another, so it cannot travel."""


def call(function: Function, arguments: Arguments, positional: list[str], use: Tree) -> Array:
    """Calls the answer, or `use` on it."""
    given = {name: decode(tree) for name, tree in arguments.items()}
    # By position, so that a student may rename the parameters.
    leading = [given.pop(name) for name in positional]
    result = decode(use)(function, *leading, **given) if use else function(*leading, **given)
    return outcome_of(encode(result, _described))


def outcome_of(tree: Tree) -> Array:
    """A reply holds only floats, so the tree's bytes travel as such."""
    data = wire.pack(tree)
    return np.frombuffer(data + b"\1" + b"\0" * (7 - len(data) % 8), np.float64)


def result_in(outcome: Array) -> Tree:
    """The tree that `call` returned. Raises ValueError if a student's code forged it."""
    return wire.unpack(outcome.tobytes().rstrip(b"\0")[:-1])


def _described(value: Any) -> Tree:
    """A result need not come back as it was: it is only compared."""
    if isinstance(value, Iterator | MappingView | range | deque):
        return encode(list(islice(value, _LONGEST_ITERATOR)), _described)  # type: ignore[arg-type]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [field.name for field in dataclasses.fields(value)]
        return encode({name: getattr(value, name) for name in names}, _described)
    if hasattr(value, "toarray"):
        return value.toarray()
    if isinstance(value, numbers.Number):
        return float(value)  # type: ignore[arg-type]
    if hasattr(value, "tolist"):
        return encode(value.tolist(), _described)
    return ["object", type(value).__name__]


def encode(value: Any, other: Callable[[Any], Tree]) -> Tree:
    """A copy of the value as it is now. `other` encodes what is not plain."""

    def each(items: Any) -> list[Tree]:
        return [encode(item, other) for item in items]

    if isinstance(value, np.ndarray):
        if value.dtype.kind in "biufc":
            return np.array(value, _NARROWED.get(value.dtype.char))
        items = value.astype(str) if value.dtype.kind == "M" else value
        return ["array", value.dtype.str, encode(items.tolist(), other)]
    if isinstance(value, np.float32 | np.float16 | np.complexfloating | complex):
        return ["scalar", np.array(value)]
    if isinstance(value, np.float64 | np.integer | np.bool_ | np.str_):
        return encode(value.item(), other)
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Mapping):
        return ["dict", each(value.keys()), each(value.values())]
    if isinstance(value, Set) and not isinstance(value, MappingView):
        kind = "frozenset" if isinstance(value, frozenset) else "set"
        return [kind, *sorted(each(value), key=repr)]
    if isinstance(value, tuple | list):
        return ["tuple" if isinstance(value, tuple) else "list", *each(value)]
    return _from_a_library(value, other) or other(value)


def _from_a_library(value: Any, other: Callable[[Any], Tree]) -> Tree:
    # A library that is not loaded has made no value.
    torch, pandas = sys.modules.get("torch"), sys.modules.get("pandas")
    if torch and isinstance(value, torch.Tensor):
        return ["tensor", np.array(value.numpy(force=True)), value.requires_grad]
    if torch and isinstance(value, torch.Generator):
        return ["torch.Generator", value.get_state().numpy()]
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return ["scalar", np.array(math.nan)]
    if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
        return _table(value, other)
    if isinstance(value, np.random.Generator):
        return ["Generator", encode(value.bit_generator.state, other)]
    if isinstance(value, np.random.RandomState):
        return ["RandomState", encode(value.get_state(), other)]
    if isinstance(value, random.Random):
        return ["Random", encode(value.getstate(), other)]
    if isinstance(value, datetime.date):
        return ["datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat()]
    if isinstance(value, datetime.timedelta):
        return ["timedelta", value.total_seconds()]
    if isinstance(value, bytes):
        return ["bytes", value.decode("latin-1")]
    return None


def _table(table: Any, other: Callable[[Any], Tree]) -> Tree:
    def label(value: Any) -> Tree:
        is_pandas = type(value).__module__.startswith("pandas")  # An interval, or a period.
        return str(value) if is_pandas else other(value)

    def column(values: Any) -> Tree:
        is_numeric = isinstance(values.dtype, np.dtype) and values.dtype.kind in "biufc"
        items = values.to_numpy() if is_numeric else values.tolist()
        order = None
        if values.dtype.name == "category":
            order = [encode(values.dtype.categories.tolist(), label), values.dtype.ordered]
        return [encode(items, label), str(values.dtype), order]

    index = [column(table.index), encode(list(table.index.names), label)]
    if table.ndim == 1:
        return ["Series", index, encode(table.name, label), column(table)]
    columns = [column(values) for _name, values in table.items()]
    return ["DataFrame", index, encode(table.columns.tolist(), label), columns]


def decode(tree: Tree) -> Any:
    """The value again. This imports libraries and runs code, so the tree must be trusted."""
    match tree:
        case np.ndarray():
            return tree.copy()
        case [kind, *items] if kind in _CONTAINERS:
            return _CONTAINERS[kind](map(decode, items))
        case ["dict", keys, values]:
            return dict(zip(map(decode, keys), map(decode, values), strict=True))
        case ["array", dtype, items]:
            return np.array(decode(items), dtype)
        case ["scalar", array]:
            return array[()]
        case ["tensor", array, requires_grad]:
            return import_module("torch").tensor(array, requires_grad=requires_grad)
        case ["Series" | "DataFrame", *_]:
            return _decoded_table(*tree)
        case ["code", name, source, scope]:
            namespace = {"__name__": __name__} | {key: decode(each) for key, each in scope.items()}
            exec(_compiled(source), namespace)
            return namespace[name]
        case [kind, content]:
            return _MAKERS[kind](decode(content))
    return tree


@lru_cache
def _compiled(source: str) -> CodeType:
    code: CodeType = compile(source, "<exercise>", "exec", __future__.annotations.compiler_flag)
    return code


def _decoded_table(kind: str, index: Tree, names: Tree, columns: Tree) -> Any:
    pandas = import_module("pandas")

    def series(items: Tree, dtype: str, order: Tree) -> Any:
        kind = pandas.CategoricalDtype(decode(order[0]), order[1]) if order else dtype
        return pandas.Series(decode(items), dtype=kind)

    labels, levels = series(*index[0]), decode(index[1])
    if kind == "Series":
        table = series(*columns).rename(decode(names))
    else:
        table = pandas.DataFrame(dict(enumerate(series(*c) for c in columns)), labels.index)
        table.columns = decode(names)
    if len(levels) > 1:
        table.index = pandas.MultiIndex.from_tuples(labels, names=levels)
    else:
        table.index = pandas.Index(labels).rename(levels[0])
    return table


def _generator(state: dict[str, Any]) -> np.random.Generator:
    bits = getattr(np.random, state["bit_generator"])(0)
    bits.state = state
    return np.random.Generator(bits)


def _restored(generator: Any, setter: str, state: Any) -> Any:
    getattr(generator, setter)(state)
    return generator


def _torch_generator(state: Array) -> Any:
    torch = import_module("torch")
    return torch.Generator().set_state(torch.tensor(state))


_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_MAKERS: dict[str, Callable[[Any], Any]] = {
    "Generator": _generator,
    "RandomState": lambda state: _restored(np.random.RandomState(0), "set_state", state),
    "Random": lambda state: _restored(random.Random(0), "setstate", state),
    "torch.Generator": _torch_generator,
    "datetime": datetime.datetime.fromisoformat,
    "date": datetime.date.fromisoformat,
    "timedelta": lambda seconds: datetime.timedelta(seconds=seconds),
    "bytes": lambda text: text.encode("latin-1"),
    "partial": lambda parts: partial(parts[0], *parts[1], **parts[2]),
    "range": lambda bounds: range(*bounds),
    "sparse": lambda parts: resolve_name(f"scipy.sparse:{parts[0]}")(parts[1]),
    "path": Path,
    "import": resolve_name,
}
