"""Stand-ins for what code written in a notebook expects to find around it."""

from collections.abc import Iterable
from types import ModuleType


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


BUILTINS = {"display": _display, "breakpoint": _do_nothing}
MODULES = {
    "IPython": ModuleType("IPython"),
    "IPython.display": _DisplayModule("IPython.display"),
    **dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.notebook"), ModuleType("tqdm")),
}
vars(MODULES["tqdm"]).update(tqdm=_without_bar, trange=_range_without_bar)
vars(MODULES["IPython"]).update(display=MODULES["IPython.display"])
vars(MODULES["IPython.display"]).update(display=_display, clear_output=_do_nothing)
