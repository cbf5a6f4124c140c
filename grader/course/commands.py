"""`grader init` and `grader release`."""

import gc
import sys
from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course, require_extra
from grader.i18n import LANGUAGES


def _import_quickly() -> None:
    """Half of the time that nbgrader takes to import goes to things that a release never needs."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # jsonschema's option
    gc.set_threshold(100_000)


@click.command()
@click.argument("course", type=PATH)
@click.option("--lang", type=click.Choice(LANGUAGES), help="The students' language.")
def init(course: Path, lang: str | None) -> None:
    """Make an nbgrader course, or join one, and release the four topics."""
    require_extra("torch")
    _import_quickly()
    from grader.course import creation

    creation.init(course, lang)


@click.command()
@course_option
def release(course: Path) -> None:
    """Grade the solutions, then write the keys, notebooks, kits and web pages."""
    _import_quickly()
    opened = open_course(course)
    from grader.course.release import release

    release(opened)


COMMANDS = [init, release]
