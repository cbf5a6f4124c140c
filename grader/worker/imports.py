"""What student code may import. This gives a clear verdict; the sandbox is what enforces it."""

import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from grader.worker.messages import Program

LIBRARIES = ("numpy", "scipy")
_SCIPY_PACKAGES = re.compile(
    r"\b(?:integrate|interpolate|linalg|ndimage|optimize|signal|sparse|spatial|special|stats)\b"
)


def is_allowed(module: str) -> bool:
    package = module.partition(".")[0]
    return (
        package in sys.stdlib_module_names
        or package in LIBRARIES
        or package.startswith("_sysconfigdata")  # Standard, but named after the platform.
    )


def scipy_packages(program: Program) -> set[str]:
    """Those worth importing ahead of the run. A wrong guess costs time and changes no result."""
    files = (program.main, *program.modules.values())
    source = "\n".join(fragment.source for fragments in files for fragment in fragments)
    named = _SCIPY_PACKAGES.findall(source) if "scipy" in source else []
    return {f"scipy.{name}" for name in named}


@cache
def library_specs() -> dict[str, ModuleSpec]:
    """Found ahead of time, because a sandboxed process cannot list site-packages."""
    return {name: spec for name in LIBRARIES if (spec := find_spec(name))}


class _AllowedOnly:
    def __init__(self) -> None:
        self._libraries = library_specs()
        self._finders = [*sys.meta_path]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._libraries:
            return self._libraries[name]
        if not is_allowed(name):
            return None
        specs = (finder.find_spec(name, path, target) for finder in self._finders)
        return next(filter(None, specs), None)


def restrict_imports() -> None:
    """From now on, other modules look as if they were not installed, the loaded ones too."""
    sys.meta_path[:] = [_AllowedOnly()]
    for name in [name for name in sys.modules if not is_allowed(name)]:
        # Modules without a spec are `__main__` and Cython's shared state.
        if getattr(sys.modules[name], "__spec__", None):
            del sys.modules[name]
