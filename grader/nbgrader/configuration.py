"""The nbgrader_config files that send our assignments, and no others, through the engine."""

import json
import re
from contextlib import chdir
from pathlib import Path
from string import Template
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from grader.errors import UserError
from grader.nbgrader.generation import CLEAR_SOLUTIONS

_PYTHON, _JSON = "nbgrader_config.py", "nbgrader_config.json"
_FOLDERS = ("source_directory", "release_directory", "submitted_directory", "autograded_directory")


def is_nbgrader_course(root: Path) -> bool:
    marks = (_PYTHON, _JSON, "gradebook.db", "source/*/*.ipynb")
    return any(next(root.glob(pattern), None) for pattern in marks)


def new_files(name: str) -> dict[str, str]:
    template = Path(__file__).with_name(f"{_PYTHON}.in").read_text(encoding="utf-8")
    python = Template(template).substitute(
        course_id=json.dumps(re.sub(r"[^\w-]", "_", name)),
        clear_solutions=json.dumps(CLEAR_SOLUTIONS),
    )
    guard = {"Autograde": {"exporter_class": "grader.nbgrader.hook.GuardedExporter"}}
    return {_PYTHON: python, _JSON: json.dumps(guard, indent=2) + "\n"}


def files_to_join(root: Path) -> dict[str, str]:
    """nbgrader reads a JSON file after the instructor's own Python one, which stays as it is."""
    from nbgrader.coursedir import CourseDirectory

    config = Config()
    with chdir(root):
        for loader, name in ((PyFileConfigLoader, _PYTHON), (JSONFileConfigLoader, _JSON)):
            try:
                if (root / name).exists():
                    config.merge(loader(name, str(root)).load_config())
                folders = CourseDirectory(config=config)
            except Exception as error:
                raise UserError(f"{root / name} does not load: {error!r}") from None
        require_usual_layout(folders, root)
    if config.Autograde.has_key("exporter_class") or config.BaseConverter.has_key("exporter_class"):
        raise UserError(f"Descent needs Autograde.exporter_class, which {root / _PYTHON} sets.")
    file = root / _JSON
    content: dict[str, Any] = json.loads(file.read_bytes()) if file.exists() else {}
    content.setdefault("Autograde", {})["exporter_class"] = "grader.nbgrader.joined.Exporter"
    if not config.ExportApp.has_key("plugin_class"):
        plugin = "grader.nbgrader.export_plugin.CsvExport"
        content.setdefault("ExportApp", {})["plugin_class"] = plugin
    return {_JSON: json.dumps(content, indent=2) + "\n"}


def require_usual_layout(folders: Any, root: Path) -> None:
    """`folders` is nbgrader's CourseDirectory."""
    if Path(folders.root).resolve() != root.resolve():
        raise UserError(f"{root / _PYTHON} puts the course in {folders.root}. Use that folder.")
    usual = type(folders)(root=folders.root)
    gradebook = Path(folders.db_url.removeprefix("sqlite:///")).resolve()
    unusual = ["db_url"] * (gradebook != (root / "gradebook.db").resolve())
    for setting in ("directory_structure", *_FOLDERS):
        unusual += [setting] * (Path(getattr(folders, setting)) != Path(getattr(usual, setting)))
    if unusual:
        raise UserError(
            f"Descent needs nbgrader's default CourseDirectory.{unusual[0]}, "
            f"{getattr(usual, unusual[0])!r}. Restore it, or keep Descent in a course of its own."
        )
