"""Everything in a hand-in that a student may have written in, whatever its kind."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.course.submissions import EXCHANGE_FILES
from grader.errors import UserError
from grader.handin.archive import list_zip
from grader.handin.files import MAX_HANDIN_MB

_MOST_READ = 100
_NOT_THEIRS = re.compile(
    r"(^|/)(\.[^/]*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini|[^/]*\.whl"
    r"|handout\.html|kit\.json|noxfile\.py|requirements\.txt|test_checks\.py)(/|$)"
)


def contents(folder: Path) -> Iterator[tuple[str, bytes | None]]:
    """Each file's name and bytes, with zips opened. None if it is damaged or past the limits."""
    waiting: deque[tuple[str, int, Callable[[], bytes]]] = deque(
        (path.relative_to(folder).as_posix(), path.stat().st_size, path.read_bytes)
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.is_symlink()
    )
    reads, budget = _MOST_READ, 2 * MAX_HANDIN_MB * 2**20  # a zip counts, and so does its content
    while waiting:
        name, size, read = waiting.popleft()
        if not size or name in EXCHANGE_FILES or _NOT_THEIRS.search(name):
            continue
        if not reads or size > budget:
            yield name, None
            continue
        reads, budget = reads - 1, budget - size
        try:
            if name.lower().endswith(".zip"):
                members = list_zip(io.BytesIO(read()), name)
                waiting += ((f"{name}/{each.name}", each.size, each.read) for each in members)
            else:
                yield name, read()
        except (UserError, OSError):
            yield name, None
