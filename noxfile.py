"""Tasks for this repository. Only nox need be installed: `nox --list` shows them."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

import nox

nox.options.sessions = ["lint", "tests"]
nox.options.reuse_venv = "yes"
nox.options.default_venv_backend = "virtualenv"

# One release for everybody: the shipped keys hold its outputs.
TORCH = "torch==2.13.0"
FULL = (TORCH, "-e", ".[instructor,test,lint]")


def install(session: nox.Session, *requirements: str) -> None:
    """Skips pip while nothing changed, so that later runs start at once and need no network."""
    stamp = Path(session.virtualenv.location) / "installed"
    wanted = repr((requirements, Path.cwd(), Path("pyproject.toml").read_bytes()))
    digest = hashlib.sha256(wanted.encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        session.install(*requirements)
        stamp.write_text(digest)


@nox.session
def check(session: nox.Session) -> None:
    """Check student_template/, or the file or folder given after --."""
    install(session, "-e", ".")
    session.run("grader", "check", *session.posargs, env={"GRADER_PATH": "student_template"})


@nox.session
def hint(session: nox.Session) -> None:
    """Show the next hint for the exercise given after --."""
    install(session, "-e", ".")
    session.run("grader", "hint", *session.posargs)


@nox.session
def runtime(session: nox.Session) -> None:
    """Put the browser's Python in the user's cache, for the web page and the browser sandbox."""
    install(session, "click", "platformdirs", "requests")
    session.run("python", "-m", "grader", "runtime")


@nox.session
def demo(session: nox.Session) -> None:
    """Make a course and grade a small invented class."""
    install(session, TORCH, "-e", ".[instructor]")
    session.run("grader", "runtime", success_codes=[0, 2])  # Without it, there is just no page.
    session.run("python", "-m", "examples.demo", *session.posargs)


@nox.session
def tests(session: nox.Session) -> None:
    """Run the tests."""
    install(session, *FULL)
    session.run("grader", "runtime", success_codes=[0, 2])  # Offline, the browser's tests skip.
    session.run("pytest", *(session.posargs or ["-n", "auto"]))


@nox.session
def lint(session: nox.Session) -> None:
    """Check style, types and the boundaries between packages."""
    install(session, *FULL)
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def generate(session: nox.Session) -> None:
    """Rebuild student_template/ and the public keys: all, or those of the exercises after --."""
    install(session, TORCH, "-e", ".[instructor]")
    session.run("python", "-m", "grader.author", *session.posargs)


@nox.session
def bench(session: nox.Session) -> None:
    """Time every command beside nbgrader. `-- --help` lists the parts."""
    install(session, *FULL)
    session.run("python", "-m", "benchmarks", *session.posargs)


@nox.session(python=["3.11", "3.12", "3.13"])
def portable(session: nox.Session) -> None:
    """Test the student half on the base install, with workers started as on Windows."""
    install(session, "-e", ".", "hypothesis", "ipykernel", "nbclient", "playwright", "pytest-xdist")
    parts = ["tests/handin", "tests/judge", "tests/student"]
    session.run("pytest", "-n", "auto", *parts, *session.posargs, env={"GRADER_SPAWN": "1"})


@nox.session
def instructor(session: nox.Session) -> None:
    """Test the instructor's half with what every system can run."""
    install(session, *FULL)
    session.run("grader", "runtime")
    session.run("pytest", "tests/project/test_term.py", *session.posargs)


@nox.session
def wine(session: nox.Session) -> None:
    """Test the instructor's half on Windows Python. Needs Wine, micromamba and MinGW's ld."""
    install(session, "uv")
    root = Path(session.virtualenv.location).resolve()
    python = root / "windows" / "python" / "python.exe"  # Any higher, it would adopt this venv.
    packages = python.parent / "Lib" / "site-packages"
    if not python.exists():
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "--platform", "win-64"]
        session.run(*create, "-p", python.parent, "python=3.12", external=True)
        shutil.rmtree(python.parent / "lib", ignore_errors=True)  # Wine would take it for Lib.
    # Wine 8 lacks a function that _wmi calls, and the DLL from which Rust takes random bytes.
    (python.parent / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    (exports := root / "random.def").write_text("EXPORTS ProcessPrng=advapi32.SystemFunction036\n")
    link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", str(exports), "-o"]
    session.run(*link, python.parent / "bcryptprimitives.dll", external=True)
    if not (packages / "torch").exists():
        windows = ["--platform", "win_amd64", "--python-version", "3.12", "--only-binary=:all:"]
        session.install(*windows, "--no-deps", "--no-compile", "--target", str(packages), TORCH)
    # Unlike pip, uv can follow the requirements that hold on another system.
    uv = ["uv", "pip", "install", "-q", "--python-platform", "windows", "--python-version", "3.12"]
    ours = ["--reinstall-package", "descent-kit", ".[marking]", "hypothesis", "pytest"]
    for_torch = ["fsspec", "networkx", "setuptools", "sympy"]
    session.run(*uv, "--target", packages, *ours, *for_torch, env={"UV_NATIVE_TLS": "1"})
    variables = {
        "WINEPREFIX": str(root / "prefix"),
        "WINEDEBUG": "-all",
        # NumPy aborts on Wine's own ucrtbase.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winedbg.exe=",
        "WINEPATH": str(python.parent / "Library" / "bin"),
        "KMP_AFFINITY": "disabled",  # Wine cannot tell torch how the cores are laid out.
        "LC_ALL": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    tests = session.posargs or ["tests/project/test_term.py"]
    # Windows Python starts only with pipes on all three streams.
    done = subprocess.run(
        ["wine", python, "-P", "-m", "pytest", "-p", "no:cacheprovider", *tests],
        env=os.environ | variables,
        input=b"",
        capture_output=True,
    )
    print((done.stdout + done.stderr).decode(errors="replace"))
    if done.returncode:
        session.error("The tests failed under Wine.")
