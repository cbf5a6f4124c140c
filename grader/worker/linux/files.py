"""The Landlock rules: which files student code may read and write."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs

from grader.worker.imports import library_specs

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_ARRANGE = (
    AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_STANDARD_LIBRARY = Path(os.__file__).parent


class Ruleset:
    def __init__(self, scratch: Path, libraries: tuple[str, ...]) -> None:
        self._has_libraries = bool(libraries)
        self._known = get_supported_fs(landlock.get_abi_version())
        self._ruleset = landlock.create_ruleset(landlock.RulesetAttr(self._known))
        self._allow(scratch, _READ | _WRITE | _ARRANGE)
        self._allow(Path(os.devnull), AccessFs.READ_FILE | _WRITE)
        self._allow(_STANDARD_LIBRARY, AccessFs.READ_DIR)  # Imports need the names in it.
        for path in _python_code(libraries):
            self._allow(path, _READ if path.is_dir() else AccessFs.READ_FILE)
        for path in (Path("/etc/ld.so.cache"), Path("/dev/urandom"), *_shared_libraries()):
            self._allow(path, AccessFs.READ_FILE)

    def apply(self) -> None:
        if self._has_libraries:  # scikit-learn looks there for its thread pools.
            self._allow(Path("/proc/self/maps"), AccessFs.READ_FILE)
        landlock.restrict_self(self._ruleset, None)

    def _allow(self, path: Path, access: AccessFs) -> None:
        try:
            descriptor = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            return
        landlock.add_rule(self._ruleset, landlock.PathBeneathAttr(access & self._known, descriptor))
        os.close(descriptor)


def _python_code(libraries: tuple[str, ...]) -> Iterator[Path]:
    """Entry by entry, since site-packages, which holds the answers, may lie among them."""
    yield from (path for path in _STANDARD_LIBRARY.iterdir() if not path.name.endswith("-packages"))
    yield from (Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload")
    for spec in library_specs(libraries).values():
        for package in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
            yield from (package, package.with_suffix(".libs"))


def _shared_libraries() -> set[Path]:
    """File by file: in conda and on some systems, their folder holds site-packages too."""
    mappings = Path("/proc/self/maps").read_text().splitlines()
    loaded = {Path(line.split(maxsplit=5)[-1]) for line in mappings}
    folders = {path.parent for path in loaded if path.match("lib*.so*")}
    folders.add(Path(sys.base_prefix, "lib"))
    folders.update(map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))))
    return {path for folder in folders for path in folder.glob("lib*.so*") if path.is_file()}
