"""The key: an exercise's inputs, the oracle's outputs and the trace of each known mistake."""

import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from grader.content import catalog
from grader.errors import GraderError
from grader.worker import wire
from grader.worker.messages import Arguments, Array

FORMAT = 1
PUBLIC_SEED = 0
PUBLIC_FOLDER = catalog.FOLDER / "keys"
_REPAIR = "Rebuild it with `grader release` in a course, or `nox -s generate` in the repository."


@dataclass(frozen=True)
class Sample:
    check: str
    rtol: float
    arguments: Arguments
    expected: Array

    # For a course's own exercise, whose arguments and results are the trees of `worker.plain`.
    parted: bool = False
    names: list[str] = field(default_factory=list)
    """The name of each item, if the result is a tuple."""
    fields: list[str] = field(default_factory=list)
    """The keys and columns that every result has, and that are parts in their own right."""
    atol: dict[str, float] = field(default_factory=dict)
    """A further absolute error that is allowed, by part."""
    loose: bool = False
    """The author chose the tolerance, so it holds for whole numbers too."""


@dataclass(frozen=True)
class Known:
    """A mistake as a student is told of it. `{name}` in its English texts stands for `subject`."""

    id: str
    title: str
    why: str
    convention: bool = False
    subject: str = ""
    derived: bool = False
    """It comes from a mutation of the solution, so anything that is seen directly goes first."""

    @property
    def name(self) -> str:
        """Ids such as `guard:1e-6` and `guard:1e-8` are one mistake, written in two ways."""
        return self.id.partition(":")[0]


@dataclass(frozen=True)
class Key:
    seeded: list[Sample]
    published: list[Sample]
    data: dict[str, Arguments]
    """What each headline's `read` needs, by check."""
    defaults: dict[str, float]
    mistakes: list[Known]
    combinations: list[list[int]]
    """Sets of mistakes made together, as indices into `mistakes`, smallest first."""
    traces: Array
    """A row for each combination, a column for each seeded sample."""
    results: list[list[Array]] = field(default_factory=list)
    """The outcomes behind each row, where the tolerance is too loose for traces."""

    def to_bytes(self) -> bytes:
        return _packed(asdict(self))

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Key":
        for name, kind in (("seeded", Sample), ("published", Sample), ("mistakes", Known)):
            stored[name] = [kind(**fields) for fields in stored[name]]
        return cls(**stored)

    def save(self, path: Path) -> None:
        store(path, asdict(self))


def _packed(content: dict[str, Any]) -> bytes:
    return zlib.compress(wire.pack({"format": FORMAT, "content": content}))


def store(path: Path, content: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_packed(content))


def restore(path: Path, data: bytes = b"") -> dict[str, Any]:
    """`data` stands for the file's content."""
    try:
        stored = wire.unpack(zlib.decompress(data or path.read_bytes()))
    except (OSError, ValueError, zlib.error) as error:
        raise GraderError(f"The key {path} is missing or damaged. {_REPAIR}") from error
    if stored["format"] != FORMAT:
        raise GraderError(f"The key {path} comes from another version of Descent. {_REPAIR}")
    return dict(stored["content"])


class Keys:
    """A folder of keys, each read when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[tuple[str, bytes], Key] = {}

    @classmethod
    def public(cls) -> "Keys":
        return cls(PUBLIC_FOLDER)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.key"

    def experiment_path(self, name: str) -> Path:
        """Where a public key keeps the reference's outputs for an experiment, by run label."""
        return self.folder / "experiments" / f"{name}.key"

    def __getitem__(self, name: str) -> Key:
        exercise = catalog.exercise(name)
        # A course's own exercise carries its public key with it.
        carried = exercise.public_key if self.folder == PUBLIC_FOLDER else b""
        if (name, carried) not in self._loaded:
            key = Key.of(restore(self.path(name), carried))
            if {sample.check for sample in key.seeded} != {check.id for check in exercise.checks}:
                raise GraderError(f"The key {self.path(name)} is out of date. {_REPAIR}")
            self._loaded[name, carried] = key
        return self._loaded[name, carried]
