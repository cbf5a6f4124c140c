"""The kit's commands: see README.md. There is nothing to change here."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nox

nox.options.sessions = ["check"]
nox.options.default_venv_backend = "none"  # The engine makes .venv itself.

KIT = Path(__file__).resolve().parent


def run(session: nox.Session, *command: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        session.error("Python 3.11 or later is needed. Il faut Python 3.11 ou plus récent.")
    try:
        description = json.loads((KIT / "kit.json").read_bytes())
        wheel = (KIT / description["wheel"]).resolve(strict=True)
    except (OSError, ValueError, KeyError):
        session.error("Unzip the whole kit again. Décompressez de nouveau tout le kit.")
    sys.path.insert(0, str(wheel))
    from grader.errors import UserError
    from grader.student.environment import prepare

    try:
        python = prepare(KIT, description)
    except (UserError, OSError) as error:
        session.error(str(error))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The libraries are compiled as they are used.
    # Not session.run, which would report an unfinished exercise as if it were a crash.
    if status := subprocess.call([python, "-P", "-m", *command, *session.posargs]):
        sys.exit(status)


@nox.session
def check(session: nox.Session) -> None:
    """Check your answers."""
    run(session, "grader", "check")


@nox.session
def hint(session: nox.Session) -> None:
    """Show the next hint for an exercise."""
    run(session, "grader", "hint")


@nox.session
def submit(session: nox.Session) -> None:
    """Write the file to upload."""
    run(session, "grader", "submit")


@nox.session
def notebook(session: nox.Session) -> None:
    """Open the notebook in JupyterLab."""
    run(session, "grader.student.environment")
