"""The commands that bring hand-ins from an LMS and take grades to it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.course.grading.commands import isolation_options
from grader.course.options import PATH, course_option, open_course

if TYPE_CHECKING:
    from grader.course.grading.isolation import Isolation


@click.command()
@click.argument("name")
@course_option
@click.option("--sheet", type=PATH, help="The grade sheet that you exported from the LMS.")
@click.option("--out", type=PATH, required=True, help="The folder for the files to upload.")
@click.option("--column", help="The sheet's column for this assignment, if it is not obvious.")
@click.option("--mapping", type=PATH, help="A file that tells namesakes apart.")
@click.option("--absent-zero", is_flag=True, help="Give 0 to those who handed nothing in.")
@click.option(
    "--maximum",
    type=click.FloatRange(0, 1e6, min_open=True),
    help="What the assignment is out of in the LMS, for a sheet that does not say.",
)
def export(course: Path, **options: Any) -> None:
    """Fill in the LMS's grade sheet, and write feedback.zip."""
    opened = open_course(course)
    from grader.lms.export import export

    export(opened, **options)


@click.command()
@click.argument("name")
@course_option
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--yes", "-y", is_flag=True, help="Send without asking.")
@click.option("--overwrite-grades", is_flag=True, help="Replace grades that a teacher gave too.")
def push(name: str, course: Path, dry_run: bool, yes: bool, overwrite_grades: bool) -> None:
    """Send grades, comments and feedback pages to Moodle.

    It asks for a teacher's login once, or takes a token from MOODLE_TOKEN.
    """
    opened = open_course(course)
    from grader.lms.moodle.sync import push

    agrees = None if yes else lambda: click.confirm("Send these? Students will see them")
    push(opened, name, agrees, dry_run, overwrite_grades)


@click.command()
@click.argument("name")
@course_option
@isolation_options
def pull(name: str, course: Path, isolation: "Isolation | None") -> None:
    """Fetch from Moodle the hand-ins that have changed, and grade them.

    It asks for a teacher's login once, or takes a token from MOODLE_TOKEN.
    """
    opened = open_course(course)
    from grader.course.grading import report, run
    from grader.lms.moodle.sync import pull

    filed = pull(opened, name)
    if opened.students(name):
        graded = run.grade_class(opened, name, isolation=isolation)
        report.show(replace(graded, filed=filed))


COMMANDS = [export, pull, push]
