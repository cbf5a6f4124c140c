"""What student code may import. This gives a clear verdict; the sandbox is what enforces it."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from grader.worker.messages import Program

LIBRARIES = ("numpy", "scipy")
ANY = "*"
# Any other module that cannot be imported is more likely a file that was left at home.
WELL_KNOWN = re.compile(
    "torch|tensorflow|keras|jax|optax|autograd|sklearn|xgboost|lightgbm|pandas|polars|numba|sympy"
    "|matplotlib|seaborn|statsmodels|reference|grader|assignments"
)
_SCIPY_PACKAGES = re.compile(
    r"\b(?:integrate|interpolate|linalg|ndimage|optimize|signal|sparse|spatial|special|stats)\b"
)


def is_allowed(module: str, libraries: Collection[str] = ()) -> bool:
    package = module.partition(".")[0]
    return (
        package in sys.stdlib_module_names
        or package in LIBRARIES
        or package in libraries
        or package.startswith("_sysconfigdata")  # Standard, but named after the platform.
    )


def slow_imports(program: Program) -> set[str]:
    """Those worth making ahead of the run. A wrong guess costs time and changes no result."""
    files = (program.main, *program.modules.values())
    source = "\n".join(fragment.source for fragments in files for fragment in fragments)
    named = _SCIPY_PACKAGES.findall(source) if "scipy" in source else []
    found = {f"scipy.{name}" for name in named}
    for library in set(program.libraries) - {ANY}:
        found |= {library, *re.findall(rf"\bfrom ({re.escape(library)}\.[a-z]\w*)\b", source)}
    # torch's optimisers import its compiler, which takes seconds.
    return found | ({"torch._dynamo"} if "torch" in found and "optim" in source else set())


@cache
def library_specs(libraries: tuple[str, ...]) -> dict[str, ModuleSpec]:
    """Where these, NumPy, SciPy and all that they need are. A sandboxed process cannot look."""
    names = {*LIBRARIES, *libraries, *(_needed_by(libraries) if libraries else ())}
    return {name: spec for name in filter(str.isidentifier, names) if (spec := find_spec(name))}


def _needed_by(libraries: tuple[str, ...]) -> Iterator[str]:
    from importlib import metadata

    def plain(requirement: str) -> str:
        return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()

    providers = metadata.packages_distributions()
    projects = {plain(name) for library in libraries for name in providers.get(library, ())}
    installed = {plain(name) for names in providers.values() for name in names}
    pending = list(projects)
    while pending:
        required = (each for each in metadata.requires(pending.pop()) or () if "extra" not in each)
        pending += (new := set(map(plain, required)) & installed - projects)
        projects |= new
    projects.discard("descent-kit")  # It holds the answers.
    return (package for package, names in providers.items() if projects & set(map(plain, names)))


class _AllowedOnly:
    def __init__(self, libraries: dict[str, ModuleSpec]) -> None:
        self._libraries = libraries
        self._finders = [*sys.meta_path]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._libraries:
            return self._libraries[name]
        if not is_allowed(name, self._libraries):
            return None
        specs = (finder.find_spec(name, path, target) for finder in self._finders)
        return next(filter(None, specs), None)


@cache
def _allowed_modules(libraries: tuple[str, ...]) -> set[str]:
    """Those seen so far, which spares each run a look at hundreds."""
    return set()


@contextmanager
def restricted(libraries: tuple[str, ...]) -> Iterator[None]:
    """Inside the block, other modules look as if they were not installed, the loaded ones too."""
    finders, hidden = [*sys.meta_path], {}
    if ANY not in libraries:
        specs = library_specs(libraries)
        sys.meta_path[:] = [_AllowedOnly(specs)]
        allowed = _allowed_modules(libraries)
        allowed.update(name for name in sys.modules.keys() - allowed if is_allowed(name, specs))
        for name in sys.modules.keys() - allowed:
            # Modules without a spec are `__main__` and Cython's shared state.
            if getattr(sys.modules[name], "__spec__", None):
                hidden[name] = sys.modules.pop(name)
    try:
        yield
    finally:
        sys.meta_path[:] = finders
        sys.modules.update(hidden)
