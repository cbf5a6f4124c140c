"""`grader grade`, and `grader runtime`, which fetches what it needs to use a browser."""

from pathlib import Path

import click

from grader.course.options import PATH, course_option, open_course


@click.command()
@click.argument("name")
@click.argument("submissions", type=PATH, required=False)
@course_option
@click.option(
    "--trust-submissions",
    is_flag=True,
    help="Run the students' code without isolation, with all your rights.",
)
def grade(name: str, submissions: Path | None, course: Path, trust_submissions: bool) -> None:
    """Grade an LMS's zip, a folder of hand-ins, or the course's submitted/."""
    opened = open_course(course)
    from grader.course.grading import run

    run.grade(opened, name, submissions, trust_submissions)


@click.command()
def runtime() -> None:
    """Fetch Python for the browser, once: for the kit's web page and `--isolation browser`."""
    from grader.browser.runtime import cache, fetch, packages

    for name in fetch(packages()):
        click.echo(f"Fetched {name}.")
    click.echo(f"Python for the browser is ready, in {cache()}.")


COMMANDS = [grade, runtime]
