"""How an exercise is declared. These declarations go to students, so they hold no answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.result import Curve
from grader.worker.messages import Arguments, Array, Probe

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Case:
    """One input: the keyword arguments of a probe, and the relative error that is allowed."""

    def __init__(self, rtol: float = 1e-9, /, **arguments: Any) -> None:
        self.rtol = rtol
        self.arguments: Arguments = arguments

    def and_varied(self, **others: Any) -> list["Case"]:
        """This case, then one for each changed argument. Such twins expose an ignored argument."""
        changed = ({**self.arguments, name: value} for name, value in others.items())
        return [self, *(Case(self.rtol, **arguments) for arguments in changed)]


@dataclass(frozen=True)
class Trial:
    """A case after it has run."""

    arguments: Arguments
    expected: Array
    obtained: Array


@dataclass(frozen=True)
class Reading:
    passed: bool
    figure: str
    curve: Curve | None = None


@dataclass(frozen=True)
class Headline:
    """A run on the lesson's published inputs. `read` measures its outputs, in the judge."""

    probe: Probe
    cases: Callable[[], Iterable[Case]]
    read: Callable[[Sequence[Trial], Arguments], Reading]
    data: Callable[[], Arguments] = dict
    """What else `read` needs. It is computed when the key is built, and no worker gets it."""


@dataclass(frozen=True)
class Check:
    """Passes when every seeded case agrees with the oracle, and its headline, if any, holds."""

    id: str
    title: str
    weight: float
    cases: Callable[[np.random.Generator], Iterable[Case]]
    headline: Headline | None = None


@dataclass(frozen=True)
class Exercise:
    id: str
    """The name of the function, in `reference/` and in the student's file."""
    title: str
    """The heading of its section in the handout."""
    points: float
    probe: Probe
    checks: Sequence[Check]
    hints: Sequence[str]
    observe: Callable[[Arguments, Array], Array] | None = None
    """Where answers are free to differ: reduces a probe's output to what they must share."""
    explain: Callable[[Trial, tuple[int, ...] | None], str] | None = None
    """Words a failed trial, given the first index that differs (None: the shapes differ)."""
    imports: Sequence[str] = ()
    """The libraries that answers may use besides NumPy and SciPy."""


@dataclass(frozen=True)
class Experiment:
    """A long run of the student's functions that is drawn and never graded.

    `probe` receives the functions named in `needs`, in that order, once for each of `runs`.
    `draw` receives the student's outputs and the reference's, by run label, and a figure.
    """

    id: str
    title: str
    caption: str
    needs: Sequence[str]
    probe: Probe
    runs: Callable[[], Mapping[str, Arguments]]
    draw: Callable[["Figure", Mapping[str, Trial]], None]
