import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=5000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _plain_environment():
    """English messages, and this Python first for nbgrader, whose kernel runs a bare `python`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANGUAGE", "en")
        patch.delenv("NOX_CURRENT_SESSION", raising=False)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def grader():
    """Runs the real command, which must never end in a traceback."""

    def run(*arguments, cwd=None, **environment):
        done = subprocess.run(
            [sys.executable, "-P", "-m", "grader", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=cwd,
            env=os.environ | {"PYTHONUTF8": "1"} | environment,
            stdin=subprocess.DEVNULL,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """Puts a released course with that course.toml in a folder. Each is made once, then copied."""
    from grader.course.creation import init
    from grader.course.folder import Course

    @cache
    def made(settings):
        init(root := tmp_path_factory.mktemp("made") / "course", settings=settings)
        return root

    def copy(settings, root=None):
        root = root or tmp_path_factory.mktemp("copy") / "course"
        return Course.open(shutil.copytree(made(settings), root))

    return copy


@pytest.fixture(scope="session")
def fetched():
    from grader.browser import runtime

    try:
        for package in runtime.packages():
            package.contents()
    except runtime.Missing:
        pytest.skip("needs `nox -s runtime`")


@contextmanager
def _launched():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (executable := next(found, None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def chromium():
    """For a module with no other use for an event loop: Playwright's runs as long as this does."""
    with _launched() as browser:
        yield browser


@pytest.fixture
def page():
    """A page in a real browser."""
    with _launched() as browser:
        yield browser.new_page()
