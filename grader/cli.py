"""The `grader` command."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

import click

from grader.errors import GraderError, UserError
from grader.student.spelling import spell_out_symbols

_PACKAGES = ("student", "author", "course", "course.grading", "lms")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def commands() -> None:
    """Descent: exercises on gradient descent and boosting, with feedback that names the mistake."""


def main() -> None:
    # The arrays are tiny: more threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects are the libraries' own, and last until the end: searching them is wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    spell_out_symbols()
    # A student's kit has only the first of these.
    for package in _PACKAGES:
        if Path(__file__).parent.joinpath(*package.split("."), "commands.py").exists():
            for command in import_module(f"grader.{package}.commands").COMMANDS:
                commands.add_command(command)
    try:
        commands(prog_name="grader")
    except (UserError, GraderError, OSError) as error:
        click.echo(error, err=True)
        sys.exit(2)
