"""What the student's own check found. `submit` packs it, and a check cell leaves it in its output.

A student can write one, so it never gives points: it can only make a grade wait.
"""

import hashlib
import io
import json
import platform
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from grader.handin.documents import cells_of
from grader.result import ExerciseResult, Result
from grader.worker.replies import printable

UPLOAD = "hand-in.zip"
RECORD = "descent-record.json"
OUTPUT_TYPE = "application/vnd.descent.check+json"
FORMAT = 1
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Check:
    """Of one exercise, on the student's computer."""

    exercise: str
    code: str
    """The digest of the function's definition."""
    status: str
    versions: str


@dataclass(frozen=True)
class Record:
    paths: list[str]
    """Of the file that is to count: in the upload, and beside it if a whole folder came in."""
    in_browser: bool
    checks: list[Check]


@cache
def versions() -> str:
    from importlib import metadata

    found = f"Python {platform.python_version()}, NumPy {np.__version__}"
    with suppress(metadata.PackageNotFoundError):
        found += f", SciPy {metadata.version('scipy')}"
    return found


def digest(result: ExerciseResult) -> str:
    """Without comments and blank lines, which two Pythons may cut differently from a file."""
    start = re.compile(rf"^(def|class) +{result.id}\b", re.MULTILINE)
    own = [each for each in result.code if start.search(each.source)][-1:] or result.code
    lines = (line.partition("#")[0].rstrip() for each in own for line in each.source.split("\n"))
    text = "\n".join(filter(None, lines))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def noted(result: ExerciseResult) -> dict[str, object]:
    check = Check(result.id, digest(result), result.status, versions())
    return {"format": FORMAT, **vars(check), "points": result.points}


def packed(files: Mapping[str, bytes], counted: str, result: Result) -> bytes:
    """The zip to upload."""
    record = {
        "format": FORMAT,
        "file": counted,
        "platform": sys.platform,
        "checks": list(map(noted, result.exercises)),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**files, RECORD: json.dumps(record, indent=1).encode()}.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_record(path: str, data: bytes) -> Record | None:
    with suppress(*_MALFORMED):
        record = json.loads(data)
        checks = list(map(_check, record["checks"]))
        upload = posixpath.dirname(path)
        paths = [posixpath.join(f, record["file"]) for f in (upload, posixpath.dirname(upload))]
        return Record(paths, record["platform"] == "emscripten", checks)
    return None


def checks_in(notebook: dict[str, Any]) -> Iterator[Check]:
    for cell in cells_of(notebook):
        with suppress(*_MALFORMED):
            bundles = (output.get("data", {}) for output in cell["outputs"])
            yield from (_check(each[OUTPUT_TYPE]) for each in bundles if OUTPUT_TYPE in each)


def _check(noted: dict[str, Any]) -> Check:
    return Check(*(printable(noted[name][:100]) for name in Check.__annotations__))
