"""`grader init` and `grader release`."""

from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course, require_extra
from grader.i18n import LANGUAGES


@click.command()
@click.argument("course", type=PATH)
@click.option("--lang", type=click.Choice(LANGUAGES), help="The students' language.")
def init(course: Path, lang: str | None) -> None:
    """Make an nbgrader course with the four topics, and release them."""
    require_extra()
    from grader.course import creation

    creation.init(course, lang)


@click.command()
@course_option
def release(course: Path) -> None:
    """Write the keys, notebooks and kits that course.toml describes."""
    opened = open_course(course)
    from grader.course.releasing.release import release

    release(opened)


COMMANDS = [init, release]
