"""`grader init`: a new nbgrader course, released and ready to grade."""

import json
import re
import secrets
import sys
import textwrap
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from grader.content import catalog, handout
from grader.course.folder import SEED, SETTINGS, Course
from grader.course.releasing import release
from grader.errors import UserError
from grader.i18n import locale_language
from grader.nbgrader.generation import CLEAR_SOLUTIONS

_TEMPLATES = Path(__file__).with_name("templates")
_GUARD = {"Autograde": {"exporter_class": "grader.nbgrader.hook.GuardedExporter"}}


def init(path: Path, language: str | None = None, settings: str | None = None) -> None:
    """`settings` is the text of a course.toml, to use in place of one assignment a topic."""
    path = path.resolve()
    release.require_plain_path(str(path))
    if (path / SETTINGS).exists():
        raise UserError(f"{path} is already a course. To apply its settings, run `grader release`.")
    if settings is None:
        settings = _default_settings(language or locale_language())
    try:
        # Built aside and then moved in, so that a failure leaves nothing.
        nearest = next(folder for folder in (path, *path.parents) if folder.exists())
        with TemporaryDirectory(prefix=".new-course-", dir=nearest) as scratch:
            _write_files(Path(scratch), path.name, settings)
            course = Course.open(Path(scratch))
            print("Computing the secret keys, then the notebooks and kits...", file=sys.stderr)
            release.build(course)
            _move_in(sorted(Path(scratch).iterdir()), path)
    except OSError as error:
        raise UserError(f"Cannot make a course in {path}: {error.strerror}.") from None
    print(f"Made a course in {path}. After editing its {SETTINGS}, run `grader release` there.")
    print(release.summary(Course.open(path)))


def _fill(template: str, **values: str) -> str:
    return Template((_TEMPLATES / template).read_text(encoding="utf-8")).substitute(values)


def _default_settings(language: str) -> str:
    tables = []
    for topic, exercises in catalog.topics().items():
        if names := [exercise.id for exercise in exercises]:
            listed = textwrap.fill(f"exercises = {json.dumps(names)}", 96, subsequent_indent="    ")
            tables.append(f"\n[assignments.{topic}]\n{listed}\n")
            if questions := ", ".join(f"{name} = 5" for name in handout.questions(names)):
                tables.append(f"# questions = {{ {questions} }}\n")
    return _fill("course.toml.in", language=language, assignments="".join(tables))


def _write_files(folder: Path, name: str, settings: str) -> None:
    (folder / SEED).touch(mode=0o600)
    (folder / "keys").mkdir(mode=0o700)
    config = _fill(
        "nbgrader_config.py.in",
        course_id=json.dumps(re.sub(r"[^\w-]", "_", name)),
        clear_solutions=json.dumps(CLEAR_SOLUTIONS),
    )
    for file, text in {
        SETTINGS: settings,
        SEED: f"{secrets.randbits(128)}\n",
        "nbgrader_config.py": config,
        "nbgrader_config.json": json.dumps(_GUARD, indent=2) + "\n",
    }.items():
        (folder / file).write_text(text, encoding="utf-8", newline="")


def _move_in(entries: list[Path], path: Path) -> None:
    if taken := [entry.name for entry in entries if (path / entry.name).exists()]:
        raise UserError(f"{path} already holds {', '.join(taken)}. Choose a new folder.")
    path.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        entry.rename(path / entry.name)
