import ast
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import reference
from tests.learners import code
from tests.manual import commands_in


def test_from_the_zip_to_the_grade_with_nox_alone(course, grader, tmp_path):
    kit = tmp_path / "mes devoirs d'été"
    shutil.unpack_archive(course.root / "kits" / "week4.zip", kit)

    def run(*command, **environment):
        environment = os.environ | {"PYTHONUTF8": "1"} | environment
        return subprocess.run(
            command, cwd=kit, env=environment, capture_output=True, encoding="utf-8"
        )

    def nox(*arguments):
        return run(sys.executable, "-P", "-m", "nox", "-s", *arguments, PIP_NO_INDEX="1")

    first = run(sys.executable, "-P", "-m", "nox", "-s", "check")
    assert "Total: 0/20\n\nBegin with momentum" in first.stdout, first.stderr
    python = kit / ".venv" / "bin" / "python"
    for absent in ("torch", "nbgrader", "reference", "grader.course"):
        assert "No module named" in run(python, "-c", f"import {absent}").stderr

    stubs = (kit / "week4.py").read_text("utf-8")
    (kit / "week4.py").write_text(stubs + code("momentum.state_lost"), "utf-8")
    wrong = nox("check").stdout
    assert "the state is not carried" in wrong
    assert "nox -s hint -- momentum" in wrong
    assert "Hint 1 of 3" in nox("hint", "--", "momentum").stdout

    answers = code("momentum.moving_average", "inverse_time.reciprocal")
    (kit / "week4.py").write_text(stubs + answers, "utf-8")
    screens = [nox(*command[2:]).stdout for command in commands_in("docs/students.md")]
    checked, hinted, reported, submitted = screens
    assert "Total: 11/20" in checked
    assert "Hint 2 of 3" in hinted
    assert "Total: 5/10" in reported
    assert "Total: 11/20" in submitted
    assert "data:image/png" in (kit / "report.html").read_text("utf-8")
    tests = run(python, "-m", "pytest", "-rp", "--tb=line").stdout
    assert "PASSED test_checks.py::test_check[inverse_time-" in tests
    assert "the gradient is weighted by 1 − β" in tests

    (tmp_path / "class").mkdir()
    shutil.copy(kit / "hand-in.zip", tmp_path / "class" / "tidy.zip")
    shutil.move(kit, tmp_path / "class" / "whole_kit")
    grader("grade", "week4", tmp_path / "class", "--course", course.root)
    for student in ("tidy", "whole_kit"):
        result = json.loads(course.result("week4", student).read_bytes())
        assert (result["points"], result["notes"]) == (11, [])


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
