"""What the instructor's commands share. Each imports the rest itself, so that all start fast."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.course.privacy import ignore_private_files
from grader.errors import UserError

if TYPE_CHECKING:
    from grader.course.folder import Course

PATH = click.Path(path_type=Path)


def _protected(context: click.Context, option: click.Parameter, path: Path) -> Path:
    if (path / "course.toml").is_file():
        ignore_private_files(path)
    return path


course_option = click.option(
    "--course",
    type=PATH,
    default=".",
    callback=_protected,
    help="The course's folder. By default, the current one.",
)


def require_extra(*more: str) -> None:
    if missing := [
        name for name in ("nbgrader", "pydantic", "filelock", *more) if not find_spec(name)
    ]:
        raise UserError(
            f"This command needs the instructor extra ({', '.join(missing)} not found). Install "
            'descent-kit[instructor]: in the repository, run `pip install ".[instructor]"`.'
        )


def open_course(path: Path) -> "Course":
    require_extra()
    from grader.course.folder import Course

    return Course.open(path)
