"""The student half as a wheel. Only what is listed here goes in."""

import ast
import hashlib
import io
import json
import stat
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from grader.content import catalog
from grader.errors import UserError
from grader.i18n import LANGUAGES, catalogue
from grader.judge.key import Keys

Files = dict[str, bytes]

_ROOT = catalog.FOLDER.parent
_ALLOWED = (
    "grader/*.py",
    *(f"grader/{part}/**/*.py" for part in ("content", "handin", "judge", "student", "worker")),
    "grader/author/__init__.py",
    "grader/content/handout.*",
    "grader/student/templates/*",
    "assignments/*/handout.*.md",
    "assignments/keys/**/*.key",
)
_DECLARATIONS = ("__init__.py", "*/__init__.py", "*/exercises.py", "*/experiments.py")


@cache
def student_wheel() -> tuple[str, bytes]:
    """Its file name and its bytes. One wheel serves every assignment."""
    for name in catalog.exercises().keys() - catalog.own().keys():
        Keys.public()[name]  # A missing key is the author's to hear of, not the student's.
    paths = {path for pattern in _ALLOWED for path in _ROOT.glob(pattern)} | _declarations()
    files = {path.relative_to(_ROOT).as_posix(): path.read_bytes() for path in sorted(paths)}
    for language in LANGUAGES[1:]:
        files[f"grader/locale/{language}.json"] = json.dumps(catalogue(language)).encode()
    # pip replaces an installed wheel only if the version differs.
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    version = f"{metadata.version('descent-kit')}+student.x{digest}"
    return f"descent_kit-{version}-py3-none-any.whl", zipped(files | _dist_info(files, version))


def requirements() -> list[str]:
    """Those of the student half. Its texts come ready, so it needs no Babel to read them."""
    base = [each for each in metadata.requires("descent-kit") or [] if "extra ==" not in each]
    return [each for each in base if not each.startswith("babel")]


def zipped(files: Files) -> bytes:
    """The bytes depend on the content alone."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.create_system, member.external_attr = 3, (stat.S_IFREG | mode) << 16  # Unix
            is_packed = name.endswith((".whl", ".key"))
            archive.writestr(member, content, None if is_packed else zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _declarations() -> set[Path]:
    """The declarations, and the modules of `assignments` that they import."""
    found: set[Path] = set()
    pending = {path for pattern in _DECLARATIONS for path in catalog.FOLDER.glob(pattern)}
    pending = {path for path in pending if not _is_private(path)}
    while pending:
        found.add(path := pending.pop())
        for module in _imports(path):
            if module.is_relative_to(_ROOT / "reference") or _is_private(module):
                raise UserError(f"{path} goes to students, so it must not import {module}.")
            if module.is_relative_to(catalog.FOLDER) and module not in found:
                pending.add(module)
    return found


def _is_private(path: Path) -> bool:
    return "private" in path.relative_to(_ROOT).parts


def _imports(path: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        base, names = _ROOT, []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else _ROOT
            module = node.module or ""
            names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
        for name in filter(None, names):
            stem = base.joinpath(*name.split("."))
            yield from filter(Path.is_file, (stem.with_suffix(".py"), stem / "__init__.py"))


def _dist_info(files: Files, version: str) -> Files:
    project = metadata.metadata("descent-kit")
    texts = {
        "METADATA": [
            "Metadata-Version: 2.1",
            "Name: descent-kit",
            f"Version: {version}",
            f"Requires-Python: {project['Requires-Python']}",
            *(f"Requires-Dist: {requirement}" for requirement in requirements()),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
        "entry_points.txt": ["[console_scripts]", "grader = grader.cli:main"],
    }
    folder = f"descent_kit-{version}.dist-info"
    info = {f"{folder}/{name}": "\n".join([*lines, ""]).encode() for name, lines in texts.items()}
    record = [
        f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in (files | info).items()
    ]
    return info | {f"{folder}/RECORD": "".join([*record, f"{folder}/RECORD,,\n"]).encode()}


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
