"""A course's own exercises: the files in exercises/, and the copy that was last released.

Grading reads only that copy, so an edit, or a slip, changes nothing until the next release.
"""

import hashlib
import json
import re
import shutil
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from grader.content import catalog
from grader.errors import UserError

if TYPE_CHECKING:
    from grader.author.compiling import Compiled
    from grader.author.exercise_file import Authored

FOLDER = "exercises"
RELEASED = "released-exercises"
_INDEX = "released.json"
_DECLARATION = re.compile(r"^@(?:\w+\.)*exercise\b.*?^(?:def|class)\s+(\w+)", re.M | re.S)


@dataclass
class Sources:
    """The files behind the exercises that the catalog calls its own."""

    folder: Path = Path()
    digests: dict[str, str] = field(default_factory=dict)
    """By exercise. Each changes with its file or its data."""
    public: str = ""
    """The drafts, as `catalog.packed` gives them."""
    loaded: dict[str, "Authored"] = field(default_factory=dict)
    compiled: dict[str, "Compiled"] = field(default_factory=dict)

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
            stamps = {each.stamp: name for name, each in self.compiled.items()}
            index = {"exercises": self.public, "digests": self.digests, "stamps": stamps}
            (fresh / _INDEX).write_text(json.dumps(index), encoding="utf-8")
            fresh.chmod(0o700)
        shutil.rmtree(released, ignore_errors=True)
        if self.digests:
            fresh.rename(released)


sources = Sources()


def declared(folder: Path) -> dict[str, list[Path]]:
    """The files that declare each id. None is run, and one that Python cannot read counts too."""
    found: dict[str, list[Path]] = {}
    for path in sorted(filter(Path.is_file, folder.glob("[!._]*.py"))):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if "grader.author" in text or "@exercise" in text:
            for name in dict.fromkeys(_DECLARATION.findall(text) or [path.stem]):
                found.setdefault(name, []).append(path)
    return found


def load(root: Path) -> set[str]:
    """Serve the released exercises. Returns the ids whose files are new, changed or gone since."""
    global sources
    sources = Sources(root.resolve() / RELEASED)
    catalog.use("")
    # Without a sound copy, every file counts as new, and the next release writes it again.
    with suppress(OSError, ValueError, KeyError, TypeError):
        index = json.loads((sources.folder / _INDEX).read_bytes())
        catalog.use(index["exercises"])
        sources.digests = index["digests"]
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


def draft_of(root: Path, names: list[str], quick: bool = False) -> Sources:
    """If `quick`, an exercise that is slow to run gets fewer mutants."""
    global sources
    released = {}
    # The gate wants the mutants themselves. A release can keep what an earlier one learnt of them.
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        index = {} if quick else json.loads((root / RELEASED / _INDEX).read_bytes())
        catalog.use(index["exercises"])
        released = {stamp: catalog.own()[name] for stamp, name in index["stamps"].items()}
    sources = Sources(root.resolve() / FOLDER)
    catalog.use("")
    if names:
        from grader.author.compiling import QUICK, THOROUGH, compiled

        effort = QUICK if quick else THOROUGH
        sources.compiled = {
            name: compiled(sources.authored(name), effort, released) for name in names
        }
        catalog.serve(each.exercise for each in sources.compiled.values())
    sources.public = catalog.packed(names)
    for name in names:
        authored = sources.authored(name)
        public = catalog.packed([name]).encode()
        sources.digests[name] = hashlib.sha256(authored.path.read_bytes() + public).hexdigest()
    return sources


def _listed(root: Path, settings: str | None) -> list[object]:
    """Whatever is wrong with course.toml is for its own reader to say."""
    try:
        text = settings or (root / "course.toml").read_text("utf-8-sig")
        tables = tomllib.loads(text)["assignments"]
        return [name for table in tables.values() for name in table.get("exercises", [])]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []
