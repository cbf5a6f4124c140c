"""The kit's commands: see README.md. There is nothing to change here."""

import subprocess
import sys
from pathlib import Path

import nox

nox.options.sessions = ["check"]
# All the commands share .venv, so that one download is enough, and editors find it.
nox.options.default_venv_backend = "none"

ENVIRONMENT = Path(__file__).with_name(".venv")
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def install(session: nox.Session) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        session.error("Python 3.11 or later is needed. Il faut Python 3.11 ou plus récent.")
    requirements, stamp = Path("requirements.txt"), ENVIRONMENT / "installed.txt"
    if not (PYTHON.exists() and stamp.exists() and stamp.read_text() == requirements.read_text()):
        session.run(sys.executable, "-I", "-m", "virtualenv", "-q", ENVIRONMENT, external=True)
        session.run(PYTHON, "-I", "-m", "pip", "install", "-q", "-r", requirements, external=True)
        stamp.write_text(requirements.read_text())


def grader(session: nox.Session, command: str) -> None:
    install(session)
    # Not session.run, which would report an unfinished exercise as if it were a crash.
    if status := subprocess.call([PYTHON, "-P", "-m", "grader", command, *session.posargs]):
        sys.exit(status)


@nox.session
def check(session: nox.Session) -> None:
    """Check your answers."""
    grader(session, "check")


@nox.session
def hint(session: nox.Session) -> None:
    """Show the next hint for an exercise."""
    grader(session, "hint")


@nox.session
def submit(session: nox.Session) -> None:
    """Write the file to upload."""
    grader(session, "submit")


@nox.session
def notebook(session: nox.Session) -> None:
    """Open the notebook in JupyterLab."""
    install(session)
    session.run(PYTHON, "-I", "-m", "pip", "install", "-q", "jupyterlab", external=True)
    session.run(PYTHON, "-P", "-m", "jupyterlab", *session.posargs, external=True)
