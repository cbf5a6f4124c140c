import ast
import io
import json
import os
import shutil
import site
import subprocess
import sys
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path

import pytest

import reference
from grader.course.bundles.kit import pytest_file
from tests.learners import code
from tests.manual import commands_in

WITH_SCIPY = """
from scipy.linalg.blas import daxpy


def momentum(g, p, eta, state, t, beta=0.9):
    v = g if state is None else beta * state + g
    return daxpy(v.ravel(), p.ravel().copy(), a=-eta).reshape(p.shape), v
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache é")


class Kit:
    def __init__(self, course, folder, cache, name="week4"):
        shutil.unpack_archive(course.kit(name), folder)
        self.folder, self.python = folder, folder / ".venv" / "bin" / "python"
        self.variables = {"PYTHONUTF8": "1", "XDG_CACHE_HOME": str(cache)}

    def run(self, *command, **variables):
        variables = os.environ | self.variables | variables
        return subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8"
        )

    def nox(self, *arguments, online=False):
        offline = {} if online else {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
        return self.run(sys.executable, "-P", "-m", "nox", "-s", *arguments, **offline)

    def version_of(self, module):
        return self.run(self.python, "-c", f"import {module}; print({module}.__version__)").stdout


def megabytes(*folders):
    files = (file for folder in folders for file in folder.rglob("*"))
    return sum(file.lstat().st_blocks * 512 for file in files) / 1e6


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache as on Linux")
def test_from_the_zip_to_the_grade_with_nox_alone(course, grader, cache, tmp_path):
    kit = Kit(course, tmp_path / "mes devoirs d'été", cache)
    offline = kit.nox("check")
    assert "Check your connection" in offline.stderr and "Traceback" not in offline.stderr

    # As after `pip install --user nox`: a bare Python, with nox in the user's own site-packages.
    user = tmp_path / "user"
    (packages := user / "lib" / f"python3.{sys.version_info.minor}" / "site-packages").mkdir(
        parents=True
    )
    (packages / "nox.pth").write_text(site.getsitepackages()[0])
    first = kit.run(sys._base_executable, "-m", "nox", "-s", "check", PYTHONUSERBASE=str(user))
    assert "Total: 0/20\n\nBegin with momentum" in first.stdout, first.stderr
    assert len(first.stderr.splitlines()) < 5
    assert megabytes(kit.folder, cache) < 130
    assert kit.version_of("numpy").strip() == version("numpy")
    for absent in ("scipy", "matplotlib", "torch", "nbgrader", "reference", "grader.course"):
        assert "No module named" in kit.run(kit.python, "-c", f"import {absent}").stderr

    script = kit.folder / "week4.py"
    stubs = script.read_text("utf-8")
    script.write_text(stubs + code("momentum.state_lost"), "utf-8")
    wrong = kit.nox("check").stdout
    assert "the state is not carried" in wrong
    assert "nox -s hint -- momentum" in wrong
    assert "Indice 1 sur 3" in kit.nox("hint", "--", "momentum", "--lang", "fr").stdout

    script.write_text(stubs + WITH_SCIPY, "utf-8")
    assert "? momentum" in kit.nox("check").stdout
    assert "Total: 10/20" in kit.nox("check", online=True).stdout
    assert kit.version_of("scipy").strip() == version("scipy")

    script.write_text(stubs + code("momentum.moving_average", "inverse_time.reciprocal"), "utf-8")
    commands = commands_in("docs/students.md")
    checked, hinted, reported, submitted = (kit.nox(*c[2:], online=True).stdout for c in commands)
    assert "Total: 11/20" in checked
    assert "Hint 2 of 3" in hinted
    assert "Total: 5/10" in reported
    assert "Total: 11/20" in submitted
    assert "data:image/" in (kit.folder / "report.html").read_text("utf-8")
    tests = kit.run(kit.python, "-m", "pytest", "-rp").stdout
    assert "PASSED test_checks.py::test_inverse_time\n" in tests
    assert "the gradient is weighted by 1 − β" in tests

    # A later kit, with another engine, needs no download and leaves the first as it was.
    later = Kit(course, tmp_path / "later", cache)
    (wheel,) = later.folder.glob("engine/*.whl")
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("grader/newer.py", "__version__ = 2")
    assert "Total: 0/20" in later.nox("check").stdout
    assert (later.version_of("grader.newer"), kit.version_of("grader.newer")) == ("2\n", "")

    # On a Python that the course's NumPy was not built for, any NumPy will do.
    description = json.loads((later.folder / "kit.json").read_bytes())
    description["libraries"]["versions"]["numpy"] = "1.19.5"
    (later.folder / "kit.json").write_text(json.dumps(description))
    assert "Total: 0/20" in later.nox("check", online=True).stdout

    (tmp_path / "class").mkdir()
    shutil.copy(kit.folder / "hand-in.zip", tmp_path / "class" / "tidy.zip")
    shutil.move(kit.folder, tmp_path / "class" / "whole_kit")
    grader("grade", "week4", tmp_path / "class", "--course", course.root)
    for student in ("tidy", "whole_kit"):
        result = json.loads(course.result("week4", student).read_bytes())
        assert (result["points"], result["notes"]) == (11, [])


def test_pytest_picks_one_exercise_by_its_name(tmp_path):
    (tmp_path / "test_checks.py").write_text(pytest_file(["adam", "adamw", "sgd"]))

    def picked(words):
        command = [sys.executable, "-m", "pytest", "--co", "-q", "-k", words]
        listed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
        return [line.partition("::test_")[2] for line in listed.splitlines() if "::" in line]

    assert picked("adam") == ["adam"]
    assert picked("not (test_adam)") == ["adamw", "sgd"]


def unpacked(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            data = archive.read(name)
            if name.endswith(".whl"):
                yield from unpacked(data)
            else:
                yield name, zlib.decompress(data) if name.endswith(".key") else data


def solution_lines():
    """The statements of `reference/` that compute something, without their spaces."""
    for path in Path(reference.__file__).parent.glob("*.py"):
        source = path.read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Return | ast.Assign) and node.value:
                line = "".join(ast.get_source_segment(source, node).split())
                if len(line) > 14 and any(isinstance(n, ast.BinOp) for n in ast.walk(node)):
                    yield line.encode()


def test_nothing_that_students_get_holds_a_solution_or_a_secret(course):
    def leaks(content):
        squeezed = b"".join(content.split())
        return [text for text in forbidden if text in squeezed]

    forbidden = [*solution_lines(), b"BEGINSOLUTION", str(course.seed()).encode()]
    files = dict(unpacked((course.root / "kits" / "week4.zip").read_bytes()))
    files["released"] = course.released_notebook("week4").read_bytes()
    assert len(leaks(course.source_notebook("week4").read_bytes())) > 3
    assert {name: found for name, data in files.items() if (found := leaks(data))} == {}
    folders = {part for name in files for part in name.split("/")}
    assert not folders & {"private", "reference", "course", "lms", "nbgrader"}
    secret = zlib.decompress((course.keys / "momentum.key").read_bytes())
    assert files["assignments/keys/momentum.key"] != secret
