"""The files that a browser needs, fetched once from their makers into the user's cache.

A package of ours lists what it needs in its `runtime.toml`. The cache names each file by its
hash, so every version and every course share one, and a damaged file counts as missing.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import requests

from grader.errors import UserError

CACHE_VARIABLE = "GRADER_CACHE"
# Where Pyodide's makers publish it. It serves the files of any npm package to those without npm.
CDN = "https://cdn.jsdelivr.net/npm"
_TARGET = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")


class Missing(UserError):
    """The cache lacks a file of the runtime."""


@dataclass(frozen=True)
class Package:
    files: dict[str, str]
    """The SHA-256 of each: by its path in an npm package, or by the name of a wheel."""
    npm: str = ""
    pip: str = ""

    def contents(self) -> dict[str, bytes]:
        """Its files, from the cache."""
        found = {name: data for name, digest in self.files.items() if (data := _cached(digest))}
        if len(found) < len(self.files):
            raise Missing(
                "Python for the browser is not on this computer yet. Run `grader runtime` once, "
                "with a network connection."
            )
        return found


def cache() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("descent", False))


def packages(part: str = "*") -> list[Package]:
    lists = sorted(Path(__file__).parent.parent.glob(f"{part}/runtime.toml"))
    return [
        Package(**entry)
        for file in lists
        for entry in tomllib.loads(file.read_text("utf-8"))["package"]
    ]


def files() -> dict[str, bytes]:
    """Python's own, by name. Raises Missing, and fetches nothing."""
    return {name: data for each in packages("browser") for name, data in each.contents().items()}


def fetch(wanted: list[Package]) -> list[str]:
    """Fills the cache, and returns the names of the packages that it had to fetch."""
    fetched = []
    for package in wanted:
        if all(_cached(digest) for digest in package.files.values()):
            continue
        label = package.npm or package.pip
        cache().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache()) as folder:
            try:
                contents = _download(package, Path(folder))
            except (OSError, KeyError, tarfile.TarError) as error:
                raise UserError(f"{label} could not be fetched: {error}") from error
            for name, digest in package.files.items():
                if hashlib.sha256(contents[name]).hexdigest() != digest:
                    raise UserError(f"{name} of {label} is not the pinned file, so it was refused.")
                partial = Path(folder, digest)
                partial.write_bytes(contents[name])
                partial.replace(cache() / digest)
        fetched.append(label)
    return fetched


def _cached(digest: str) -> bytes:
    file = cache() / digest
    data = file.read_bytes() if file.is_file() else b""
    return data if hashlib.sha256(data).hexdigest() == digest else b""


def _download(package: Package, folder: Path) -> dict[str, bytes]:
    """The user's own pip and npm know their mirrors, proxies and certificates."""
    if package.pip:
        pip = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", "--no-deps"]
        _run([*pip, *_TARGET, "--dest", str(folder), package.pip])
        return {name: (folder / name).read_bytes() for name in package.files}
    if npm := shutil.which("npm"):
        _run([npm, "pack", "--ignore-scripts", "--pack-destination", str(folder), package.npm])
        with tarfile.open(next(folder.glob("*.tgz"))) as archive:
            members = {name: archive.extractfile(f"package/{name}") for name in package.files}
            return {name: member.read() if member else b"" for name, member in members.items()}
    return {name: _get(f"{CDN}/{package.npm}/{name}") for name in package.files}


def _get(address: str) -> bytes:
    response = requests.get(address, timeout=60)
    response.raise_for_status()
    return response.content


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise OSError("\n".join(done.stderr.strip().splitlines()[-5:]))
