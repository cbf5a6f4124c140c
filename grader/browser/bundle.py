"""What a page gives worker.js to boot from."""

import io
import re
import zipfile
from base64 import b64encode
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from grader.browser import runtime
from grader.content.exercise import Exercise
from grader.worker.messages import Limits
from grader.worker.workspace import MAX_BYTES

_HERE = Path(__file__).parent
# Two thirds of NumPy's wheel, which only its own developers and compilers need.
_NEEDLESS = r"/(tests|f2py|include|_examples)/|_tests\.cpython|\.(pyi|pxd|a)$|/$"


def settings(limits: Limits) -> dict[str, object]:
    """What guest.js needs."""
    return {
        "worker": address((_HERE / "worker.js").read_bytes()),
        "memory_mb": limits.memory_mb,
        "output_bytes": limits.output_kb * 1024,
        "answer_bytes": MAX_BYTES,
    }


def address(script: bytes) -> str:
    """From a file on disk, browsers load workers and modules from no other kind of address."""
    return f"data:text/javascript;base64,{b64encode(script).decode()}"


def imports(exercises: Iterable[Exercise]) -> list[str]:
    """What a worker boots with. A probe that came later would be compiled after each reset."""
    modules = {"grader.browser.guest"}
    for exercise in exercises:
        headlines = (check.headline for check in exercise.checks if check.headline)
        modules |= {exercise.probe.__module__, *(each.probe.__module__ for each in headlines)}
    return sorted(modules)


def sources(*packages: str) -> dict[str, bytes]:
    """The Python files of these packages or modules, and of their parents, by path.

    A `private` folder holds answers, and is left out.
    """
    found = {}
    for name in packages:
        spec = find_spec(name)
        assert spec and spec.origin
        origin = Path(spec.origin)
        is_package = origin.name == "__init__.py"
        above = origin.parents[name.count(".") + is_package]
        parents = [folder / "__init__.py" for folder in origin.parents if above in folder.parents]
        for file in [*parents, *(origin.parent.rglob("*.py") if is_package else [origin])]:
            if "private" not in (path := file.relative_to(above)).parts:
                found[path.as_posix()] = file.read_bytes()
    return found


def files(python: Mapping[str, bytes]) -> dict[str, bytes]:
    """Pyodide's own files, each compiled module, and one zip of the rest of site-packages.

    Nothing is compressed here. Raises runtime.Missing.
    """
    given = runtime.files()
    site = dict(python)
    for wheel in [name for name in given if name.endswith(".whl")]:
        site |= members(given.pop(wheel), _NEEDLESS)
    given |= {name: site.pop(name) for name in sorted(site) if name.endswith(".so")}
    return given | {"site-packages.zip": archive(site)}


def archive(contents: Mapping[str, bytes]) -> bytes:
    """A zip that is not compressed, and that depends on its contents alone."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as opened:
        for name, data in sorted(contents.items()):
            opened.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def members(zipped: bytes, needless: str = "/$") -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(zipped)) as opened:
        return {n: opened.read(n) for n in opened.namelist() if not re.search(needless, n)}
