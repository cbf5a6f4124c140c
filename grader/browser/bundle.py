"""What a page gives worker.js to boot from."""

import io
import re
import zipfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from grader.browser import runtime

_HERE = Path(__file__).parent
# Two thirds of NumPy's wheel, which only its own developers and compilers need.
_NEEDLESS = re.compile(r"/(tests|f2py|include|_examples)/|_tests\.cpython|\.(pyi|pxd|a)$|/$")


def script() -> str:
    return (_HERE / "worker.js").read_text("utf-8")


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
        with zipfile.ZipFile(io.BytesIO(given.pop(wheel))) as archive:
            names = [name for name in archive.namelist() if not _NEEDLESS.search(name)]
            site |= {name: archive.read(name) for name in names}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in sorted(site.items()):
            if name.endswith(".so"):
                given[name] = data
            else:
                archive.writestr(zipfile.ZipInfo(name), data)
    return given | {"site-packages.zip": packed.getvalue()}
