"""A course's own exercises: the files in exercises/, and the copy that was last released.

Grading reads only that copy, so an edit, or a slip, changes nothing until the next release.
"""

import hashlib
import json
import os
import re
import shutil
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.content import catalog
from grader.errors import UserError

if TYPE_CHECKING:
    from grader.author.exercise_file import Authored

FOLDER = "exercises"
RELEASED = "released-exercises"
_INDEX = "released.json"
_DECLARATION = re.compile(r"^@(?:\w+\.)*exercise\b.*?^(?:async def|def|class)\s+(\w+)", re.M | re.S)


@dataclass
class Sources:
    """The files behind the exercises that the catalog calls its own."""

    folder: Path = Path()
    digests: dict[str, str] = field(default_factory=dict)
    """By exercise. Each changes with its file, its data, its cases or their results."""
    public: str = ""
    """The drafts, as `catalog.packed` gives them."""
    loaded: dict[str, "Authored"] = field(default_factory=dict)

    def authored(self, name: str) -> "Authored":
        """Runs the exercise's file, the first time."""
        from grader.author.exercise_file import read

        if name not in self.loaded:
            paths = declared(self.folder).get(name, [])
            if len(paths) != 1:
                places = " and in ".join(map(str, paths)) or f"no file of {self.folder}"
                raise UserError(f"The exercise {name} is declared in {places}: one must hold it.")
            self.loaded[name] = read(paths[0], name)
        return self.loaded[name]

    def save(self) -> None:
        """Make these the released exercises."""
        released = self.folder.with_name(RELEASED)
        fresh = released.with_name(f".{RELEASED}~")
        shutil.rmtree(fresh, ignore_errors=True)
        if self.digests:
            shutil.copytree(self.folder, fresh, ignore=shutil.ignore_patterns(".*", "__pycache__"))
            index = {"exercises": self.public, "digests": self.digests}
            (fresh / _INDEX).write_text(json.dumps(index), encoding="utf-8")
            fresh.chmod(0o700)
        shutil.rmtree(released, ignore_errors=True)
        if self.digests:
            fresh.rename(released)


sources = Sources()


@cache
def engine_digest() -> str:
    """Of Descent's own files. A version number would miss an edited checkout."""
    digest = hashlib.sha256()
    for package in ("assignments", "grader", "reference"):
        for folder, folders, names in os.walk(catalog.FOLDER.with_name(package)):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
            for name in sorted(name for name in names if not name.startswith(".")):
                digest.update(Path(folder, name).read_bytes())
    return digest.hexdigest()


def declared(folder: Path) -> dict[str, list[Path]]:
    """The files that declare each id. None is run, and one that Python cannot read counts too."""
    found: dict[str, list[Path]] = {}
    for path in sorted(filter(Path.is_file, folder.glob("[!._]*.py"))):
        # Without its zeros, a file in UTF-16 is found, and so is told to be saved again.
        text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\0", "")
        if "grader.author" in text or "@exercise" in text:
            for name in dict.fromkeys(_DECLARATION.findall(text) or [path.stem]):
                found.setdefault(name, []).append(path)
    return found


def load(root: Path) -> set[str]:
    """Serve the released exercises. Returns the ids whose files are new, changed or gone since."""
    global sources
    sources = Sources(root.resolve() / RELEASED)
    try:
        index = json.loads((sources.folder / _INDEX).read_bytes())
        catalog.use(index["exercises"])
        sources.digests = {name: index["digests"][name] for name in catalog.own()}
    except (OSError, ValueError, KeyError, TypeError):
        catalog.use("")  # Every file then counts as new, and the next release writes it again.
    now, then = (
        {name: [path.read_bytes() for path in paths] for name, paths in declared(folder).items()}
        for folder in (root / FOLDER, sources.folder)
    )
    changed = {name for name in now | then if now.get(name) != then.get(name)}
    return changed | (now.keys() - sources.digests.keys())


def draft(root: Path, settings: str | None = None) -> Sources:
    """Serve today's files, for the ids that `settings` lists: by default, course.toml's text."""
    listed = _listed(root, settings)
    return draft_of(root, [name for name in declared(root / FOLDER) if name in listed])


def draft_of(root: Path, names: list[str], mutants: bool = True) -> Sources:
    """`mutants` take most of the time, and serve only to name wrong answers."""
    from grader.author.compiling import compiled, with_mutants

    global sources
    load(root)
    released = {digest: catalog.own()[name] for name, digest in sources.digests.items()}
    sources, drafts = Sources(root.resolve() / FOLDER), []
    for name in names:
        authored = sources.authored(name)
        catalog.serve([exercise := compiled(authored)])
        content = authored.path.read_bytes() + (catalog.packed([name]) + engine_digest()).encode()
        digest = sources.digests[name] = hashlib.sha256(content).hexdigest()
        if mutants:
            exercise = released.get(digest) or with_mutants(authored, exercise)
        drafts.append(exercise)
    catalog.serve(drafts)
    sources.public = catalog.packed(names)
    return sources


def _listed(root: Path, settings: str | None) -> list[object]:
    """Whatever is wrong with course.toml is for its own reader to say."""
    try:
        text = settings or (root / "course.toml").read_text("utf-8-sig")
        tables = tomllib.loads(text)["assignments"]
        return [name for table in tables.values() for name in table.get("exercises", [])]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
