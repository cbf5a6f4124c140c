import shutil
from pathlib import Path
from textwrap import dedent

import pytest

from grader.author import own
from grader.content import catalog

EXERCISES = Path(__file__).with_name("exercises")


@pytest.fixture(autouse=True)
def _only_our_exercises_afterwards():
    yield
    catalog.use("")


@pytest.fixture
def course(tmp_path):
    """A folder that passes for a course, with the sample exercises."""
    shutil.copytree(EXERCISES, tmp_path / "exercises")
    (tmp_path / "course.toml").touch()
    return tmp_path


@pytest.fixture
def drafted(tmp_path):
    """Writes an exercise file, and compiles the exercise of that name."""

    def draft(name, text):
        (tmp_path / "exercises").mkdir(exist_ok=True)
        data = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
        (tmp_path / "exercises" / f"{name}.py").write_bytes(data)
        return own.draft_of(tmp_path, [name])

    return draft
