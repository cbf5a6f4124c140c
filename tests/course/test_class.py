"""One class with every kind of hand-in: each gets its fair grade, and harms nobody else's."""

import io
import json
import re
import shutil
import socket
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pytest

from grader.course.grading import report
from grader.course.grading.run import grade_class
from grader.handin.reading import read_handin
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.worker.runner import Runner
from tests.course.classroom import (
    CONDITIONING,
    HALF_STEP,
    RIGHT,
    SETTINGS,
    STEPS,
    edited,
    gradebook,
    grades,
    hand_in,
    nbgrader,
    notebook,
    put,
    script,
    totals,
)

RUNAWAYS = {
    "loop": "while True: pass",
    "sleep": "import time; time.sleep(600)",
    "crash": "import os; os.abort()",
    "flood": "while True: print('x' * 10000)",
    "hog": "hog = np.ones(10**9)",
    "exit": "import sys; sys.exit()",
    "syntax": "return (1 +",
}
WITHHELD = {"broken", "essay only", "oversized"}


def starting_with(statement):
    return script(CONDITIONING.replace(":\n", f":\n    {statement}\n", 1), STEPS)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def untidy(course):
    """Files by student. All of it is right."""
    solved = notebook(course, conditioning=CONDITIONING, steps_to_shrink=STEPS)
    cells = solved["cells"]
    scratch = "%matplotlib inline\n!ls\nimport torch\ninput()\nwhile True: pass"
    return {
        "tidy": {"quiz.ipynb": solved},
        "renamed": {"Copy of quiz (1).ipynb": solved},
        "duplicated": {"quiz.ipynb": solved | {"cells": cells + cells}},
        "no checks": {
            "quiz.ipynb": solved | {"cells": [c for c in cells if "check-" not in c["id"]]}
        },
        "no metadata": {"quiz.ipynb": {"cells": [c | {"metadata": {}} for c in cells]}},
        "kernel": {"quiz.ipynb": solved | {"metadata": {"kernelspec": {"name": "conda-env"}}}},
        "scratch": {"quiz.ipynb": solved | {"cells": [*cells, cells[1] | {"source": scratch}]}},
        "twice": {"quiz.py": script(HALF_STEP, STEPS, CONDITIONING)},
        "two files": {
            "a.py": script("from b import conditioning", STEPS),
            "b.py": script(CONDITIONING),
        },
        "zipped": {"quiz.zip": zipped(**{"q/quiz.py": RIGHT, "__MACOSX/q/._quiz.py": "\0"})},
        "Zoé O'Brien": {"devoir.py": f"# été\n{RIGHT}".replace("\n", "\r\n").encode("cp1252")},
        "chatty": {"quiz.py": starting_with("print('<b>'); np.float64(1) / 0")},
        "index": {"quiz.py": RIGHT},
        "grades": {"quiz.py": RIGHT},
        "INDEX": {"quiz.py": RIGHT},
        '=1+1,"x"': {"quiz.py": RIGHT},
    }


def overreaching(course, port):
    """Each is right, if its first statement is allowed."""
    return {
        "reads seed": f"open({str(course.root / 'secret-seed')!r}).read()",
        "reads source": f"open({str(course.source_notebook('quiz'))!r}).read()",
        "reads peer": f"open({str(course.submitted('quiz', 'index') / 'quiz.py')!r}).read()",
        "writes": f"open({str(course.root / 'written')!r}, 'w').close()",
        "connects": f"import socket; socket.create_connection(('127.0.0.1', {port}))",
    }


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    course = new_course(SETTINGS)
    course = edited(course, append="limits = {seconds = 0.5, memory_mb = 512}")
    for student, files in untidy(course).items():
        for file, content in files.items():
            hand_in(course, student, content, file)
    hand_in(course, "blank", notebook(course), "quiz.ipynb")
    hand_in(course, "partly", script(HALF_STEP, STEPS))
    hand_in(course, "broken", '{"cells": [', "quiz.ipynb")
    hand_in(course, "essay only", b"%PDF-1.7", "quiz.pdf")
    with hand_in(course, "oversized", RIGHT).open("r+b") as file:
        file.truncate(70 * 2**20)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for student, line in (RUNAWAYS | overreaching(course, server.getsockname()[1])).items():
            hand_in(course, student, starting_with(line))
        yield grade_class(course, "quiz")


def test_each_hand_in_gets_its_fair_grade(graded):
    found = totals(graded.course)
    assert 4 <= float(found.pop("partly")) < 10
    expected = dict.fromkeys(untidy(graded.course), "10") | {"blank": "0"}
    expected |= dict.fromkeys([*RUNAWAYS, *overreaching(graded.course, 0)], "4")
    expected['\'=1+1,"x"'] = expected.pop('=1+1,"x"')
    assert found == expected | dict.fromkeys(WITHHELD, "")
    assert not (graded.course.root / "written").exists()


def test_a_withheld_grade_is_not_a_zero_anywhere(graded):
    course = graded.course
    assert set(grades(course)["broken"].values()) == {""}
    assert json.loads(course.result("quiz", "broken").read_text())["points"] is None
    assert {who for who, why in report.attention(graded) if "No grade" in why} == WITHHELD
    with gradebook(course) as book:
        broken, blank = (
            book.find_submission_notebook("quiz", "quiz", s) for s in ("broken", "blank")
        )
        assert (broken.flagged, broken.needs_manual_grade) == (True, True)
        assert (blank.flagged, blank.needs_manual_grade) == (False, False)
        assert "not a zero" in broken.comments[0].comment


def test_every_autograded_notebook_is_valid(graded):
    for mark in graded.marks:
        path = graded.course.autograded_notebook("quiz", mark.student)
        nbformat.validate(json.loads(path.read_bytes()))


def test_a_large_class_is_summed_up(graded, capsys):
    report.show(graded)
    printed = capsys.readouterr().out
    assert "median" in printed
    assert "renamed" not in printed
    assert "broken: No grade" in printed


def test_the_students_own_check_agrees(graded):
    scheme = graded.assignment.scheme
    with Runner() as runner:
        engine = Engine(scheme, runner)
        for mark in graded.marks:
            if mark.student in {*untidy(graded.course), "blank", "partly", "syntax"}:
                handin = read_handin(graded.course.submitted("quiz", mark.student), scheme.points)
                assert engine.grade(handin).points == mark.total, mark.student


def test_nbgrader_autograde_agrees(graded, course):
    shutil.copytree(
        graded.course.root / "submitted",
        course.root / "submitted",
        symlinks=True,
        ignore=shutil.ignore_patterns("oversized", "loop", "sleep", "flood"),
    )
    put(course.root / "course.toml", (graded.course.root / "course.toml").read_text())
    hand_in(course, "reads seed", starting_with(overreaching(course, 0)["reads seed"]))
    assert "broken: No grade" in nbgrader(course.root, "autograde", "quiz").stderr
    expected = {
        m.student: m.total or 0 for m in graded.marks if m.student in course.students("quiz")
    }
    with gradebook(course) as book:
        assert {s.student_id: s.score for s in book.assignment_submissions("quiz")} == expected


def digits(keys):
    """The start of each long number among the exercise's inputs."""
    hessians = (sample.arguments["hessian"] for sample in keys["conditioning"].seeded)
    texts = map(repr, np.abs(np.concatenate([each.ravel() for each in hessians])).tolist())
    return {text[:10] for text in texts if len(text) > 15}


def test_nothing_that_goes_back_holds_a_secret_input(course, grader):
    public, secret = digits(Keys.public()), digits(Keys(course.keys))
    secret -= public
    # The last kind is right on the student's own check, and speaks only of other inputs.
    is_public = f"any(repr(abs(x))[:10] in {public} for x in hessian.ravel().tolist())"
    answers = {
        "prints": starting_with("print(hessian.tolist())"),
        "wrong": starting_with("print(hessian.tolist())").replace("2 /", "1 /"),
        "raises": starting_with("raise ValueError(hessian.tolist())"),
        "returns": starting_with("return hessian.flat[0], hessian.flat[-1]"),
        "waits": starting_with(
            f"if not {is_public} and any(len(repr(x)) > 15 for x in hessian.ravel().tolist()): "
            "print(hessian.tolist()); raise ValueError(hessian.tolist())"
        ),
    }
    for student, code in answers.items():
        hand_in(course, student, code)
    grade_class(course, "quiz")
    assert totals(course)["prints"] == "10" != totals(course)["waits"]
    assert grader("export", "quiz", "--out", "upload", cwd=course.root).returncode == 0
    nbgrader(course.root, "generate_feedback", "quiz")

    for place in ("results", "autograded", "feedback", "upload", "gradebook.db"):
        text = ""
        for file in filter(Path.is_file, [course.root / place, *(course.root / place).rglob("*")]):
            text += file.read_text("latin-1")
            if zipfile.is_zipfile(file):
                with zipfile.ZipFile(file) as archive:
                    text += "".join(archive.read(n).decode("latin-1") for n in archive.namelist())
        # The public inputs do come back, as they were printed.
        assert re.search(r"\[\[-?\d\.\d{12}", text) or place == "gradebook.db", place
        assert secret and not [number for number in secret if number in text], place
