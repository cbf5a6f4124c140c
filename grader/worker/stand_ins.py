"""What students' code expects to find around it, and does not find in a worker."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import NoReturn

import numpy as np


class Unavailable:
    """Stands for a module that cannot be imported, and for anything taken from it.

    A plot or a torch setting beside an answer then costs nothing. The import's error is raised
    once it is used as a value, or called by the graded function.
    """

    def __init__(self, error: ImportError, is_loading: Callable[[], bool]) -> None:
        self._error, self._is_loading = error, is_loading

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **options: object) -> object:
        return self if self._is_loading() else self.fail()

    def __instancecheck__(self, instance: object) -> bool:
        return False

    def fail(self, *arguments: object, **options: object) -> NoReturn:
        raise ModuleNotFoundError(str(self._error), name=self._error.name)


_OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]
_USES = "array bool float index int iter len getitem setitem neg abs lt le gt ge mro_entries"
for _name in [*_USES.split(), *_OPERATORS, *(f"r{name}" for name in _OPERATORS)]:
    setattr(Unavailable, f"__{_name}__", Unavailable.fail)


def _display(*values: object, **options: object) -> None:
    print(*values, sep="\n")


def _do_nothing(*values: object, **options: object) -> None:
    pass


def _without_bar(iterable: Iterable[object], *rest: object, **options: object) -> Iterable[object]:
    return iterable


def _range_without_bar(*bounds: int, **options: object) -> range:
    return range(*bounds)


class _DisplayModule(ModuleType):
    def __getattr__(self, name: str) -> object:
        """`Markdown(text)` and its like are shown as their text."""
        if not name[0].isupper():
            raise AttributeError(name)
        return lambda data="", *rest, **options: data


class _Pylab(ModuleType):
    def __getattr__(self, name: str) -> object:
        """NumPy's names, without those that would hide Python's own."""
        names: dict[str, object] = {"np": np, "numpy": np}
        for module in (np, np.random, np.linalg):
            names |= {
                each: getattr(module, each) for each in module.__all__ if each in vars(module)
            }
        public = [each for each in names if each not in ("bytes", "max", "min", "round", "bool")]
        if name != "__all__" and name not in names:
            raise AttributeError(name)
        return names.get(name, public)


BUILTINS = {"display": _display, "breakpoint": _do_nothing}
MODULES = {
    "pylab": _Pylab("pylab"),
    "IPython": ModuleType("IPython"),
    "IPython.display": _DisplayModule("IPython.display"),
    **dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.notebook"), ModuleType("tqdm")),
}
vars(MODULES["tqdm"]).update(tqdm=_without_bar, trange=_range_without_bar)
vars(MODULES["IPython"]).update(display=MODULES["IPython.display"])
vars(MODULES["IPython.display"]).update(display=_display, clear_output=_do_nothing)
RUN_MARK = ".__run__"
"""`from x.__run__ import *` stands in for `%run x.py`, which gives private names too."""
