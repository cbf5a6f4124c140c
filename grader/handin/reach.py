"""The one graph search that the analysis needs."""

from collections.abc import Callable, Iterable


def reachable(start: Iterable[str], next_from: Callable[[str], Iterable[str]]) -> set[str]:
    """The names in `start`, and all that they lead to."""
    found = set(start)
    pending = list(found)
    while pending:
        new = set(next_from(pending.pop())) - found
        found |= new
        pending += new
    return found
