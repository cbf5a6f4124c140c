"""The project as pip installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from grader.course.folder import Course
from tests.course.classroom import put, totals

PACKAGES = ("assignments", "grader", "reference")
CLIP = '''\
"""# Clipping"""
import numpy as np

from grader.author import exercise


def vectors(rng):
    """Long and short vectors"""
    yield {"g": rng.uniform(2, 5, 3)}
    yield {"g": rng.uniform(0.1, 0.3, 3)}


@exercise(points=5, checks=[vectors])
def clip(g):
    """Shorten g to length 1, if it is longer."""
    return g / max(1.0, np.linalg.norm(g))
'''


def shipped(root):
    files = (file for package in PACKAGES for file in root.glob(f"{package}/**/*"))
    files = (file for file in files if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(root): file.read_bytes() for file in files}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_from_a_git_url_or_a_wheel_it_runs_a_course_with_its_own_exercise(checkout, tmp_path):
    git = ["git", "-C", checkout, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)

    def pip(command, *arguments):
        plain = [sys.executable, "-m", "pip", command, "-q", "--no-deps"]
        subprocess.run([*plain, *arguments], cwd=tmp_path, check=True)

    pip("install", "--no-compile", "--target", "from-git", f"git+{checkout.as_uri()}")
    pip("wheel", checkout)
    pip("install", "--no-compile", "--target", "site", *tmp_path.glob("*.whl"))
    site = tmp_path / "site"
    assert shipped(site) == shipped(tmp_path / "from-git") == shipped(checkout)
    shutil.rmtree(checkout)

    root = tmp_path / "course"
    settings = '[assignments.week1]\nexercises = ["clip", "sgd"]\npoints = { sgd = 2 }\n'
    put(root / "exercises" / "clip.py", CLIP)
    put(root / "assignments" / "__init__.py", "raise SystemExit('mine')")
    put(root / "reference.py", "raise SystemExit('mine')")
    sgd = "def sgd(g, p, eta, state, t):\n    return p - eta * g, state\n"
    put(tmp_path / "class/ada.py", "def clip(g):\n    return g / max(1, sum(g**2) ** 0.5)\n" + sgd)
    put(tmp_path / "class/bob.py", "def clip(g):\n    return g / sum(g**2) ** 0.5\n")
    init = f"from grader.course.creation import *; init(Path(), settings={settings!r})"
    where = f"import grader; assert grader.__file__.startswith({str(site)!r})"
    for command in (
        [sys.executable, "-P", "-c", f"{where}; {init}"],
        [site / "bin" / "grader", "release"],
        [site / "bin" / "grader", "grade", "week1", tmp_path / "class"],
    ):
        subprocess.run(command, cwd=root, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert totals(Course(root, {}), "week1") == {"ada": "7", "bob": "0"}


@pytest.mark.parametrize("command", [["init", "new"], ["release"], ["grade", "week4"]])
def test_without_the_extra_a_command_says_what_to_install(grader, tmp_path, command):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['nbgrader'] = None")
    done = grader(*command, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    assert done.returncode == 2
    assert "descent-kit[instructor]" in done.stderr
    assert not (tmp_path / "new").exists()
