"""`grader grade`, and `grader runtime`, which fetches what it needs to use a browser."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.course.options import PATH, course_option, open_course

if TYPE_CHECKING:
    from grader.course.grading.isolation import Isolation


def isolation_options(command: Callable[..., None]) -> Callable[..., None]:
    """Two options, which reach the command as one argument: `isolation`."""

    @click.option(
        "--isolation",
        type=click.Choice(["sandbox", "browser"]),
        help="Where the students' code runs: in Linux's sandbox, or in an installed Chrome, Edge "
        "or Chromium. By default, the first that works.",
    )
    @click.option(
        "--trust-submissions",
        is_flag=True,
        help="Run the students' code without isolation, with all your rights.",
    )
    @wraps(command)
    def merged(isolation: str | None, trust_submissions: bool, **others: object) -> None:
        if isolation and trust_submissions:
            raise click.UsageError("Give either --isolation or --trust-submissions, not both.")
        command(isolation="none" if trust_submissions else isolation, **others)

    return merged


@click.command()
@click.argument("name")
@click.argument("submissions", type=PATH, required=False)
@course_option
@isolation_options
def grade(name: str, submissions: Path | None, course: Path, isolation: "Isolation | None") -> None:
    """Grade an LMS's zip, a folder of hand-ins, or the course's submitted/."""
    opened = open_course(course)
    from grader.course.grading.isolation import Sandbox

    with Sandbox(opened.assignment(name), isolation) as sandbox:  # It starts during the imports.
        from grader.course.grading import report, run

        graded = run.grade_in(sandbox, opened, name, submissions)
    report.show(graded)


@click.command()
def runtime() -> None:
    """Fetch Python for the browser, once: for the kit's web page and `--isolation browser`."""
    from grader.browser.runtime import cache, fetch, packages

    for name in fetch(packages()):
        click.echo(f"Fetched {name}.")
    click.echo(f"Python for the browser is ready, in {cache()}.")


COMMANDS = [grade, runtime]
