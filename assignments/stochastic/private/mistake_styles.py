"""One mistake may give other values in code that is written another, equally good, way."""

from collections.abc import Iterator
from dataclasses import replace

from grader.author import Mistake, Slips


def rare(name: str, title: str, why: str) -> Mistake:
    return Mistake(name, title, why, rare=True)


def spelled(mistake: Mistake, *styles: str) -> Iterator[Mistake]:
    """The mistake, then the same under the id `ID:STYLE` for each style."""
    yield mistake
    yield from (replace(mistake, id=f"{mistake.id}:{style}", rare=True) for style in styles)


def switches(slips: Slips) -> Slips:
    """The mistakes and their styles, as separate switches."""
    return frozenset(part for slip in slips for part in slip.split(":"))


def constant(slips: Slips, name: str, usual: float) -> float:
    """The number that is given as the style of the mistake `name`."""
    styles = (slip.partition(":")[2] for slip in slips if slip.startswith(f"{name}:"))
    return float(next(styles, usual))
