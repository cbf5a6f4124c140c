"""The commands that take grades to an LMS."""

from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course


@click.command()
@click.argument("name")
@course_option
@click.option("--sheet", type=PATH, help="The grade sheet that you exported from the LMS.")
@click.option("--out", type=PATH, required=True, help="The folder for the files to upload.")
@click.option("--column", help="The sheet's column for this assignment, if it is not obvious.")
@click.option("--mapping", type=PATH, help="A file that tells namesakes apart.")
@click.option("--absent-zero", is_flag=True, help="Give 0 to those who handed nothing in.")
def export(
    name: str,
    course: Path,
    sheet: Path | None,
    out: Path,
    column: str | None,
    mapping: Path | None,
    absent_zero: bool,
) -> None:
    """Fill in the LMS's grade sheet, and write feedback.zip."""
    opened = open_course(course)
    from grader.lms.export import export

    export(opened, name, sheet, out, column, mapping, absent_zero)


COMMANDS = [export]
