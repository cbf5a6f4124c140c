"""From saving an exercise file to the gate's result."""

import shutil
from pathlib import Path

from benchmarks.timing import table, timed

_EXAMPLES = Path(__file__).parents[1] / "examples" / "exercises"
_LIBRARIES = {"Standardizer": "NumPy", "shop_summary": "pandas", "attention": "torch"}


def run(folder: Path) -> None:
    root = folder / "author"
    shutil.copytree(_EXAMPLES, root / "exercises")
    costs = (
        (name, library, timed("grader", "exercise", "test", name, cwd=root, repeats=3))
        for name, library in _LIBRARIES.items()
    )
    rows = ((f"`{name}`", library, cost.seconds, cost.megabytes) for name, library, cost in costs)
    table("`grader exercise test`", "Exercise | Library | s | MB", rows)
