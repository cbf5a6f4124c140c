"""The manual's commands work as shown. The students' are run with the kit, in tests/bundles."""

import csv
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.learners import code
from tests.manual import ROOT, blocks_in, commands_in

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_demo(tmp_path):
    command = [sys.executable, ROOT / "examples" / "demo.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert "ε is inside the square root" in done.stdout
    with (tmp_path / "build/demo/course/results/week4/grades.csv").open() as file:
        totals = {row["student"]: row["total"] for row in csv.DictReader(file)}
    assert totals == {"blank": "0", "partly_wrong": "23", "right": "40"}


def test_the_readmes_diagnosis_is_the_real_one(grader):
    (shown,) = blocks_in("README.md", "text")
    done = grader("check", ROOT / "examples" / "partly_wrong.py", "-e", "adam")
    assert " ".join(shown.split()) in " ".join(done.stdout.split())


def test_from_init_to_export(grader, tmp_path):
    def follow(commands):
        for program, *arguments in commands:
            assert program == "grader"
            done = grader(*arguments, cwd=course if course.exists() else tmp_path)
            assert done.returncode == 0, done.stderr

    def uploaded_grade():
        with (course / "upload" / "grades.csv").open(encoding="utf-8-sig") as file:
            return float(next(csv.DictReader(file))["Grade"])

    course = tmp_path / "my-course"
    init, enter, *rest = commands_in("docs/instructors.md")
    follow([init])
    assert enter == ["cd", course.name]
    shutil.copy(ROOT / "tests/lms/samples/moodle-worksheet-en.csv", course / "grades.csv")
    with zipfile.ZipFile(course / "download.zip", "w") as download:
        member = "Éloïse Lefèvre_4101_assignsubmission_file/work.py"
        download.writestr(member, code("adam.textbook"))
    follow(rest)
    assert uploaded_grade() == 4  # 20 points of 100, out of 20

    (settings,) = blocks_in("docs/course-toml.md", "toml")
    (course / "course.toml").write_text(settings.replace("questions =", "# questions ="))
    by_files = [each for each in commands_in("docs/lms.md") if each[1] in ("grade", "export")]
    follow([["grader", "release"], *by_files])
    assert uploaded_grade() == 5  # a quarter of the points


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_sessions_exist(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    noxfiles = [ROOT / "noxfile.py", ROOT / "grader/course/bundles/templates/kit_noxfile.py"]
    defined = {name for file in noxfiles for name in re.findall(r"def (\w+)", file.read_text())}
    assert set(re.findall(r"nox -s (\w+)", text)) <= defined


def test_the_readmes_exercise_names_the_mistake_that_it_says(grader, tmp_path):
    (source,) = blocks_in("README.md", "python")
    (tmp_path / "exercises").mkdir()
    (tmp_path / "exercises" / "squared_error.py").write_text(source)
    (tmp_path / "answer.py").write_text(
        "def squared_error(p, y):\n    return ((p - y) ** 2).mean(), 2 * (p - y)\n"
    )
    assert grader("exercise", "test", cwd=tmp_path).returncode == 0
    told = grader("exercise", "test", "squared_error", "--answer", "answer.py", cwd=tmp_path)
    assert "the gradient is 4 times too large" in told.stdout
