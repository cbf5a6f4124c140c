"""`grader marking` and `grader marks`."""

from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course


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


COMMANDS = [marking, marks]
