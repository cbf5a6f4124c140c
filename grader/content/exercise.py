"""How an exercise is declared. These declarations go to students, so they hold no answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.content.drawing import Chart
from grader.result import Curve
from grader.worker.messages import Arguments, Array, Call, Probe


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
    """What else `read` needs. The key holds it, and no worker."""


@dataclass(frozen=True)
class Check:
    """Passes when every seeded case agrees with the oracle, and its headline, if any, holds."""

    id: str
    title: str
    weight: float
    cases: Callable[[np.random.Generator], Iterable[Case]] = lambda rng: ()
    """A course's own are in the keys alone: the code that draws them stays with the instructor."""
    headline: Headline | None = None


@dataclass(frozen=True)
class Exercise:
    id: str
    """The name of the function or class, in the solution and in the student's file."""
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

    # The rest is compiled from a course's exercise file. Ours keep it in `assignments/`.
    text: str = ""
    """The handout's section, in Markdown."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """Written questions in Markdown, by name."""
    stub: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Data that answers find in their working folder, by relative POSIX path."""
    calling: Arguments = field(default_factory=dict)
    """What `worker.plain.call` needs besides a case: `use`, and which arguments go by position."""
    public_key: bytes = b""

    def call(self, arguments: Arguments) -> Call:
        if self.calling:
            return Call(self.probe, {"arguments": arguments, **self.calling})
        return Call(self.probe, arguments)


@dataclass(frozen=True)
class Experiment:
    """A long run of the student's functions that is drawn and never graded.

    `probe` receives the functions named in `needs`, in that order, once for each of `runs`.
    `draw` receives the student's outputs and the reference's, by run label.
    """

    id: str
    title: str
    caption: str
    needs: Sequence[str]
    probe: Probe
    runs: Callable[[], Mapping[str, Arguments]]
    draw: Callable[[Mapping[str, Trial]], Sequence[Chart]]
