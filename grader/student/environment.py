"""A kit's Python environment: what checking needs at first, other libraries when first used.

The libraries are in the user's cache, where the kits of a course share them. A kit's own `.venv`
holds only its engine and a pointer to them, so editors find it and kits of different releases do
not disturb each other. The kit's noxfile imports this from the wheel, before anything is installed.
"""

import hashlib
import importlib
import json
import logging
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

from grader.errors import UserError

_RECORD = "descent.json"
_OFFLINE = {
    "en": "{names} could not be installed. Check your connection, then try again.",
    "fr": "Impossible d'installer {names}. Vérifiez votre connexion, puis réessayez.",
}
# Not in a catalogue, since reading one takes a library that is yet to be installed.
_INSTALLING = {
    "en": "Installing {names}, once for this course...",
    "fr": "Installation de {names}, une seule fois pour ce cours...",
}


class Libraries(TypedDict):
    """As kit.json lists them."""

    first: list[str]
    """pip's requirements for checking."""
    later: dict[str, str]
    """By the name that is imported, pip's requirement for each other library."""
    versions: dict[str, str]
    """By pip's name, the versions that the course grades with."""


class _Record(Libraries):
    shared: str
    wheel: str
    language: str


def prepare(kit: Path, description: dict[str, Any]) -> Path:
    """Sets up what kit.json's `description` asks for, and returns the kit's Python."""
    import platformdirs

    wheel = kit / description["wheel"]
    libraries: Libraries = description["libraries"]
    python = (sys.version, sys.base_prefix, libraries["versions"]["numpy"])
    digest = hashlib.sha256(repr(python).encode()).hexdigest()[:12]
    shared = platformdirs.user_cache_path("descent", False) / f"kits-{digest}"
    language = description["marking"]["language"]
    record = _Record(**libraries, shared=str(shared), wheel=wheel.name, language=language)

    installed = shared / "installed.txt"
    if not (installed.exists() and _python(shared).exists()):
        _create(shared, "--no-setuptools")
        installed.touch()
    if not set(installed.read_text().splitlines()) >= set(libraries["first"]):
        if not _install(record, libraries["first"], "NumPy", libraries["versions"]):
            raise UserError(_OFFLINE[language].format(names="NumPy"))
        with installed.open("a") as file:
            print(*libraries["first"], sep="\n", file=file)

    own = kit / ".venv"
    stamp, wanted = own / _RECORD, json.dumps(record)
    if not (_python(own).exists() and stamp.exists() and stamp.read_text() == wanted):
        _create(own, "--no-seed")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(_packages(own))
        # Editors follow only a plain path, and Python reads this file in the locale's encoding.
        folder = str(_packages(shared))
        lines = [folder] * folder.isascii() + [f"import site; site.addsitedir({folder!a})"]
        (_packages(own) / "shared.pth").write_text("\n".join(lines) + "\n")
        stamp.write_text(wanted)
    return _python(own)


def provide(*modules: str) -> bool:
    """In a kit, installs those of its libraries that are missing. True if they are all there."""
    if (record := _record()) is None:
        return False
    importlib.invalidate_caches()
    later = record["later"]
    if missing := [name for name in modules if name in later and not find_spec(name)]:
        names, wanted = ", ".join(missing), [later[name] for name in missing]
        versions = {name: each for name, each in record["versions"].items() if name != "numpy"}
        if not _install(record, wanted, names, versions):
            print(_OFFLINE[record["language"]].format(names=names), file=sys.stderr)
        importlib.invalidate_caches()
    return all(name in later and find_spec(name) for name in modules)


def provide_imported(cell: str) -> None:
    """A notebook runs a cell's imports itself, before any check can see them."""
    provide(*dict.fromkeys(re.findall(r"^[ \t]*(?:import|from)[ \t]+(\w+)", cell, re.MULTILINE)))


def open_notebook(arguments: list[str]) -> int:
    """Runs JupyterLab, whose pages and kernels lie beside the shared libraries."""
    if not (provide("jupyterlab") and (record := _record())):
        return 2
    data = Path(record["shared"], "share", "jupyter")
    variables = {
        "JUPYTERLAB_DIR": str(data / "lab"),
        "JUPYTER_PATH": str(data),
        "JUPYTER_CONFIG_PATH": str(Path(record["shared"], "etc", "jupyter")),
    }
    command = [sys.executable, "-P", "-m", "jupyterlab", *arguments]
    return subprocess.call(command, env=os.environ | variables)


def _record() -> _Record | None:
    file = Path(sys.prefix, _RECORD)
    record: _Record | None = json.loads(file.read_bytes()) if file.exists() else None
    return record


def _create(folder: Path, *options: str) -> None:
    """With the virtualenv that nox brings, wherever that was installed."""
    from virtualenv import cli_run

    for library in ("virtualenv", "distlib"):
        logging.getLogger(library).setLevel(logging.ERROR)  # nox shows every level.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        plain = ["--clear", "--activators", "", "--no-periodic-update", "--app-data", scratch]
        cli_run([str(folder), *plain, *options], setup_logging=False)


def _install(record: _Record, wanted: list[str], names: str, versions: dict[str, str]) -> bool:
    """The course's versions, or else, on a Python that they were not built for, any that fit."""
    print(_INSTALLING[record["language"]].format(names=names), file=sys.stderr, flush=True)
    shared = Path(record["shared"])
    pins = shared / "versions.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()))
    pip = [str(_python(shared)), "-I", "-m", "pip", "install", "--quiet", "--no-user", *wanted]
    pip += ["--no-compile", "--no-cache-dir", "--no-input", "--disable-pip-version-check"]
    for options in (["--only-binary=:all:", "-c", pins.name], ["--prefer-binary"]):
        done = subprocess.run(
            [*pip, *options], cwd=shared, stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode == 0:
            return True
    print(*done.stderr.decode(errors="replace").splitlines()[-3:], sep="\n", file=sys.stderr)
    return False


def _python(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _packages(environment: Path) -> Path:
    return Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))


if __name__ == "__main__":
    sys.exit(open_notebook(sys.argv[1:]))
