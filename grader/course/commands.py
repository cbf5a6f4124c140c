"""`grader init`, `release`, `marking` and `marks`."""

import sys
from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course, require_extra
from grader.i18n import LANGUAGES


def _import_quickly() -> None:
    """nbgrader's jsonschema does without this, which builds a parser as it is imported."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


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


@click.command()
@click.argument("name")
@click.option("--out", type=PATH, required=True, help="The folder for the pages.")
@click.option("--markers", default="1", help="How many share the work, or their names: ann,bob.")
@click.option("--hide-names", is_flag=True, help="Leave the students' names and ids out.")
@course_option
def marking(name: str, out: Path, markers: str, hide_names: bool, course: Path) -> None:
    """Write an offline page for each marker, with the written answers that wait for a mark."""
    opened = open_course(course)
    from grader.course.marking.pages import write_pages

    write_pages(opened, name, out, markers, hide_names)


@click.command()
@click.argument("name")
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Replace marks and comments entered earlier.")
@course_option
def marks(name: str, files: tuple[Path, ...], replace: bool, course: Path) -> None:
    """Take CSV files with the columns student,item,points,comment into the gradebook."""
    opened = open_course(course)
    from grader.course.marking.merging import merge

    merge(opened, name, files, replace)


COMMANDS = [init, release, marking, marks]
