"""`grader init`: a course that is released and ready to grade, new or beside nbgrader material."""

import json
import os
import secrets
import sys
import textwrap
from collections.abc import Collection
from pathlib import Path
from string import Template

from grader.author import own
from grader.content import catalog, handout
from grader.course import release
from grader.course.folder import SEED, SETTINGS, Course, write_if_changed
from grader.course.privacy import ignore_private_files
from grader.errors import UserError
from grader.i18n import locale_language
from grader.nbgrader import configuration


def init(path: Path, language: str | None = None, settings: str | None = None) -> None:
    """`settings` is the text of a course.toml, to use in place of one assignment a topic."""
    path = path.resolve()
    release.require_plain_path(path)
    if (path / SETTINGS).exists():
        raise UserError(f"{path} is already a course. To apply its settings, run `grader release`.")
    nearest = next(folder for folder in (path, *path.parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UserError(f"Cannot make a course in {path}: {nearest} is no folder to write in.")
    joins = configuration.is_nbgrader_course(path)
    files = configuration.files_to_join(path) if joins else configuration.new_files(path.name)
    empty = Course(path, {})
    text = settings or default_settings(language or locale_language(), release.nbgraders_own(empty))
    seed = empty.seed() if (path / SEED).exists() else secrets.randbits(128)
    print("Computing the secret keys, then the notebooks and kits...", file=sys.stderr)
    made = release.prepare(path, text, seed)

    # Nothing was written so far, so a run that fails or is killed leaves nothing.
    path.mkdir(parents=True, exist_ok=True)
    (path / own.FOLDER).mkdir(exist_ok=True)
    ignore_private_files(path)
    with empty.locked():
        if not (path / SEED).exists():
            (path / SEED).touch(mode=0o600)
            (path / SEED).write_text(f"{seed}\n")
        for name, content in (files | {SETTINGS: text}).items():
            write_if_changed(path / name, content.encode())
        release.write(made)
    done = f"Joined the nbgrader course in {path}" if joins else f"Made a course in {path}"
    print(f"{done}. After editing its {SETTINGS}, run `grader release` there.")
    print(release.summary(made.course))


def default_settings(language: str, taken: Collection[str] = ()) -> str:
    """An assignment for each topic. `taken` are the names that the course already uses."""
    catalog.use("")
    tables = []
    for topic, exercises in catalog.topics().items():
        if names := [exercise.id for exercise in exercises]:
            listed = textwrap.fill(f"exercises = {json.dumps(names)}", 96, subsequent_indent="    ")
            tables.append(f"\n[assignments.{'descent-' * (topic in taken)}{topic}]\n{listed}\n")
            if questions := ", ".join(f"{name} = 5" for name in handout.questions(names)):
                tables.append(f"# questions = {{ {questions} }}\n")
    template = Path(__file__).with_name("course.toml.in").read_text(encoding="utf-8")
    return Template(template).substitute(language=language, assignments="".join(tables))
