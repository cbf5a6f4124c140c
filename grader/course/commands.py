"""`grader init` and `grader release`."""

from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course, require_extra
from grader.i18n import LANGUAGES


@click.command()
@click.argument("course", type=PATH)
@click.option("--lang", type=click.Choice(LANGUAGES), help="The students' language.")
def init(course: Path, lang: str | None) -> None:
    """Make an nbgrader course, or join one, and release the four topics."""
    require_extra("torch")
    from grader.course import creation

    creation.init(course, lang)


@click.command()
@course_option
def release(course: Path) -> None:
    """Grade the solutions, then write the keys, notebooks, kits and web pages."""
    opened = open_course(course)
    from grader.course.release import release

    release(opened)


COMMANDS = [init, release]
