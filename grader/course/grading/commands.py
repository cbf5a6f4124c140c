"""`grader grade`, and `grader runtime`, which fetches what it needs to use a browser."""

from pathlib import Path
from typing import Literal

import click

from grader.course.options import PATH, course_option, open_course


@click.command()
@click.argument("name")
@click.argument("submissions", type=PATH, required=False)
@course_option
@click.option(
    "--isolation",
    type=click.Choice(["sandbox", "browser"]),
    help="Where the students' code runs: in Linux's sandbox, or in an installed Chrome, Edge or "
    "Chromium. By default, the first that works.",
)
@click.option(
    "--trust-submissions",
    is_flag=True,
    help="Run the students' code without isolation, with all your rights.",
)
def grade(
    name: str,
    submissions: Path | None,
    course: Path,
    isolation: Literal["sandbox", "browser"] | None,
    trust_submissions: bool,
) -> None:
    """Grade an LMS's zip, a folder of hand-ins, or the course's submitted/."""
    if isolation and trust_submissions:
        raise click.UsageError("Give either --isolation or --trust-submissions, not both.")
    opened = open_course(course)
    from grader.course.grading import run

    run.grade(opened, name, submissions, trust_submissions, isolation)


@click.command()
def runtime() -> None:
    """Fetch Python for the browser, once: for the kit's web page and `--isolation browser`."""
    from grader.browser.runtime import cache, fetch, packages

    for name in fetch(packages()):
        click.echo(f"Fetched {name}.")
    click.echo(f"Python for the browser is ready, in {cache()}.")


COMMANDS = [grade, runtime]
