"""The real nbgrader, in a course of ours."""

import asyncio
import csv
import getpass
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from playwright.sync_api import expect

from grader.course.grading.run import grade
from grader.nbgrader.hook import autograde
from tests.course.classroom import (
    CONDITIONING,
    HALF_STEP,
    MOMENTUM,
    RIGHT,
    STEPS,
    edited,
    gradebook,
    hand_in,
    mark_by_hand,
    nbgrader,
    notebook,
    put,
    totals,
)

WHERE = "    assert sys.platform == 'emscripten'\n    values ="
MARKUP = "</pre></script><img id=theirs src=x>\n\n<i id=theirs>[a](x)</i>"


def test_from_the_exchange_and_back(course, tmp_path):
    exchange, desk = tmp_path / "exchange", tmp_path / "desk"
    exchange.mkdir()
    desk.mkdir()
    shared = (f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}")
    ours = course.released_notebook("quiz").read_bytes()
    nbgrader(course.root, "generate_assignment", "quiz", "--force")
    assert course.released_notebook("quiz").read_bytes() == ours
    nbgrader(course.root, "release_assignment", "quiz", *shared)
    nbgrader(desk, "fetch_assignment", "quiz", "--course=course", *shared)
    put(
        desk / "quiz" / "quiz.ipynb",
        notebook(course, conditioning=HALF_STEP, steps_to_shrink=STEPS),
    )
    nbgrader(desk, "submit", "quiz", "--course=course", *shared)
    nbgrader(course.root, "collect", "quiz", *shared)
    nbgrader(course.root, "autograde", "quiz")
    nbgrader(course.root, "generate_feedback", "quiz")
    nbgrader(course.root, "release_feedback", "quiz", *shared)
    nbgrader(course.root, "export", "--to=export.csv")

    student = getpass.getuser()
    result = json.loads(course.result("quiz", student).read_text())
    (page,) = (path.read_text("utf-8") for path in exchange.glob("course/feedback/*.html"))
    assert f"Score: {result['points']} / 10.0" in page
    assert result["exercises"][0]["summary"] in page
    assert "eigenvalues" in page and "smallest</span>" not in page  # a name in the solution
    assert str(course.seed()) not in page
    with (course.root / "export.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["assignment"] == "quiz")
    assert (row["student_id"], float(row["score"])) == (student, result["points"])


def test_export_keeps_its_columns_and_gives_no_zero_for_a_missing_grade(course):
    def exported(*options):
        nbgrader(course.root, "export", *options)
        with (course.root / "grades.csv").open(encoding="utf-8", newline="") as file:
            return {(row["assignment"], row["student_id"]): row for row in csv.DictReader(file)}

    course = edited(course, append="due = 2027-02-01\nlate.percent_per_day = 10")
    for student in ("ada", '=Lee, "Zoé"', "gone"):
        hand_in(course, student, RIGHT)
    hand_in(course, "ada", "2027-02-02 12:00:00 UTC", "timestamp.txt")
    for student in ("broken", "broken and gone"):
        hand_in(course, student, "{", "quiz.ipynb")
    hand_in(course, "ada", f"# Mon idée\n{MOMENTUM}", name="essay")
    for name in course.assignments:
        grade(course, name)
    mark_by_hand(course, "ada", "conditioning", 1)
    for student in ("gone", "broken and gone"):
        shutil.rmtree(course.submitted("quiz", student))

    ours = exported()
    scores = {key: list(row.values())[-4:-1] for key, row in ours.items()}
    assert scores["quiz", "ada"] == ["5.0", "0.5", "4.5"]
    assert scores["quiz", '\'=Lee, "Zoé"'] == ["10.0", "0.0", "10.0"]
    for key in (("quiz", "broken"), ("quiz", "broken and gone"), ("essay", "ada")):
        assert scores[key] == ["", "", ""]
    same = exported("--exporter=nbgrader.plugins.CsvExportPlugin", "--student=gone")
    assert same == exported("--student=gone") == {key: ours[key] for key in same}
    assert len(same) == 2 and list(same["quiz", "gone"]) == list(ours["quiz", "gone"])

    edited(course, "conditioning = 6", "conditioning = 5")
    done = nbgrader(course.root, "export", check=False)
    assert done.returncode == 1 and "grader release" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_source_notebook_validates(course):
    assert "Success" in nbgrader(course.root, "validate", course.source_notebook("quiz")).stdout


def test_autograde_takes_student_and_force(course, tmp_path):
    for student in ("ada", "bob"):
        hand_in(course, student, RIGHT)
    command = ("autograde", "quiz", "--student=ada", f"--course-dir={course.root}")
    assert "1 graded" in nbgrader(tmp_path, *command).stderr
    assert totals(course) == {"ada": "10", "bob": ""}
    assert "1 graded" in nbgrader(tmp_path, *command, "--force").stderr


def test_without_linuxs_sandbox_autograde_turns_to_the_browser_as_grade_does(course, monkeypatch):
    hand_in(course, "ada", f"import sys\n{RIGHT}\n".replace("    values =", WHERE))
    monkeypatch.setenv("GRADER_SPAWN", "1")
    with monkeypatch.context() as patch:
        patch.setenv("GRADER_BROWSER", "no-such-browser")
        assert (
            "cannot be isolated" in nbgrader(course.root, "autograde", "quiz", check=False).stderr
        )
    if not (course.page("quiz").exists() and shutil.which("chromium")):
        pytest.skip("needs `grader runtime` and Chromium")

    async def as_formgrader_does():
        autograde(Autograde(CourseDirectory(root=str(course.root), assignment_id="quiz")))

    asyncio.run(as_formgrader_does())
    assert totals(course) == {"ada": "10"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("c = get_config()", "c = get_config(", "did not load"),
        ("nbgrader.hook", "gone", "ModuleNotFoundError"),
    ],
)
def test_a_broken_configuration_runs_no_student_code(course, old, new, message):
    witness = course.root / "ran"
    work = notebook(course, conditioning=f"open({str(witness)!r}, 'w')")
    hand_in(course, "ada", work, "quiz.ipynb")
    config = course.root / "nbgrader_config.py"
    put(config, config.read_text().replace(old, new))
    done = nbgrader(course.root, "autograde", "quiz", check=False)
    assert (done.returncode, message in done.stderr, witness.exists()) == (1, True, False)


def test_nbgraders_own_executor_gives_the_same_points(course):
    work = notebook(
        course, conditioning=CONDITIONING, steps_to_shrink=STEPS.replace("1 if", "0 if")
    )
    hand_in(course, "ada", work, "quiz.ipynb")
    config = course.root / "nbgrader_config.py"
    put(config, "c = get_config()")
    nbgrader(course.root, "autograde", "quiz")
    assert not course.results("quiz").exists()
    with gradebook(course) as book:
        by_kernel = book.find_submission("quiz", "ada").score
    grade(course, "quiz")
    assert 6 < by_kernel == float(totals(course)["ada"]) < 10


@contextmanager
def jupyter_server(course, home):
    folders = ("RUNTIME", "CONFIG", "DATA")
    variables = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in folders}
    options = ("--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root")
    with subprocess.Popen(
        [sys.executable, "-m", "jupyter_server", *options],
        cwd=course.root,
        env=os.environ | variables,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            while not (found := [f for f in home.glob("RUNTIME/*.json") if f.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.1)
            yield json.loads(found[0].read_text())
        finally:
            server.terminate()


def test_formgrader_in_a_browser(course, page, tmp_path):
    code = MOMENTUM.replace("    v =", f"    print({MARKUP!r}) if t == 1 else None\n    v =")
    work = notebook(course, "essay", momentum=code.replace("beta * ", "0.9 * "), large_beta=MARKUP)
    hand_in(course, "ada", work, "renamed.ipynb", "essay")
    hand_in(course, "bob", "{", "essay.ipynb", "essay")
    grade(course, "essay")
    (result,) = json.loads(course.result("essay", "ada").read_text())["exercises"]

    with jupyter_server(course, tmp_path) as server:
        page.set_extra_http_headers({"Authorization": f"token {server['token']}"})
        url = f"{server['url']}formgrader"
        page.route(lambda address: not address.startswith(server["url"]), lambda r: r.abort())
        page.goto(f"{url}/gradebook/essay/essay")
        expect(page.locator("tbody tr")).to_have_count(2, timeout=30_000)
        page.locator("tbody tr", has_text=f"{result['points']:g} / 14").filter(
            has_not=page.locator(".glyphicon-flag")
        ).get_by_text("Submission #").click()
        expect(page.locator("#momentum")).to_have_attribute(
            "placeholder", f"{result['points']:g}", timeout=30_000
        )
        advice = result["message"].splitlines()[-1]
        in_a_notebook = advice.replace("grader hint momentum", 'check.hint("momentum")')
        expect(page.locator("body")).to_contain_text(in_a_notebook)
        expect(page.locator(".rendered_html pre", has_text="theirs").first).to_have_text(MARKUP)
        assert page.locator("#theirs").count() == 0
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("#large_beta").fill("3")
            page.locator("#large_beta").blur()

        hand_in(
            course, "ada", notebook(course, "essay", momentum=MOMENTUM), "renamed.ipynb", "essay"
        )
        page.goto(f"{url}/manage_submissions/essay")
        page.locator("tbody tr", has_text="ada").locator(".autograde a").click()
        expect(page.locator("#success-modal")).to_contain_text("1 graded", timeout=60_000)
    assert totals(course, "essay") == {"ada": "13", "bob": ""}
