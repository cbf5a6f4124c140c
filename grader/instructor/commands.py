"""The instructor's commands. Each imports what it needs, so that the others start fast."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.errors import UserError
from grader.i18n import LANGUAGES

if TYPE_CHECKING:
    from grader.instructor.course.folder import Course

_PATH = click.Path(path_type=Path)
_course = click.option(
    "--course", type=_PATH, default=".", help="The course's folder. By default, the current one."
)


def _require_extra() -> None:
    if missing := [name for name in ("nbgrader", "torch", "pydantic") if not find_spec(name)]:
        raise UserError(
            f"This command needs the instructor extra ({', '.join(missing)} not found). Install "
            'descent-kit[instructor]: in the repository, run `pip install ".[instructor]"`.'
        )


def _open(path: Path) -> "Course":
    _require_extra()
    from grader.instructor.course.folder import Course

    return Course.open(path)


@click.command()
@click.argument("course", type=_PATH)
@click.option("--lang", type=click.Choice(LANGUAGES), help="The students' language.")
def init(course: Path, lang: str | None) -> None:
    """Make an nbgrader course with the four topics, and release them."""
    _require_extra()
    from grader.instructor.course import creation

    creation.init(course, lang)


@click.command()
@_course
def release(course: Path) -> None:
    """Write the keys, notebooks and kits that course.toml describes."""
    opened = _open(course)
    from grader.instructor.course.releasing.release import release

    release(opened)


@click.command()
@click.argument("name")
@click.argument("submissions", type=_PATH, required=False)
@_course
@click.option(
    "--trust-submissions",
    is_flag=True,
    help="Run the students' code without isolation, with all your rights.",
)
def grade(name: str, submissions: Path | None, course: Path, trust_submissions: bool) -> None:
    """Grade an LMS's zip, a folder of hand-ins, or the course's submitted/."""
    opened = _open(course)
    from grader.instructor.grading import run

    run.grade(opened, name, submissions, trust_submissions)


@click.command()
@click.argument("name")
@_course
@click.option("--sheet", type=_PATH, help="The grade sheet that you exported from the LMS.")
@click.option("--out", type=_PATH, required=True, help="The folder for the files to upload.")
@click.option("--column", help="The sheet's column for this assignment, if it is not obvious.")
@click.option("--mapping", type=_PATH, help="A file that tells namesakes apart.")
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
    opened = _open(course)
    from grader.instructor.lms.export import export

    export(opened, name, sheet, out, column, mapping, absent_zero)


COMMANDS = [init, release, grade, export]
