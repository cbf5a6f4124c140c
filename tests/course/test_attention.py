import os
import subprocess
import sys
from dataclasses import replace

from grader.course.grading import report
from grader.course.grading.run import grade_class
from grader.course.identity import Identity
from grader.course.release import release
from grader.course.submissions import digest_of
from grader.lms.export import export
from tests.course.classroom import RIGHT, edited, grades, hand_in, mark_by_hand, notebook, put


def test_a_manual_score_above_a_new_maximum_is_held_back_until_resolved(course, tmp_path, capsys):
    def exported():
        export(course, "quiz", None, tmp_path / "out")
        return (tmp_path / "out" / "grades.csv").read_text().splitlines()[1]

    hand_in(course, "ada", RIGHT)
    grade_class(course, "quiz")
    mark_by_hand(course, "ada", "conditioning", 5.5)
    assert exported() == "ada,5.5,4,9.5"
    assert grades(course)["ada"]["total"] == "9.5"

    release(course := edited(course, "conditioning = 6", "conditioning = 5"))
    ((_, why),) = report.attention(grade_class(course, "quiz"))
    assert "exceeds the maximum: conditioning 5.5/5" in why
    assert exported() == "ada,5.5,4,"
    assert "ada: conditioning 5.5/5" in capsys.readouterr().out
    mark_by_hand(course, "ada", "conditioning", 5.5)
    assert exported() == "ada,5.5,4,9.5"


def test_blank_undated_work_and_namesakes_are_pointed_out(course, tmp_path, capsys):
    late = 'due = 2027-02-01\nlate.percent_per_day = 10\nextensions."Li Wei" = 2027-02-08'
    hand_in(course, "ada", notebook(course), "quiz.ipynb")
    run = grade_class(course := edited(course, append=late), "quiz")
    assert "wrong file" in dict(report.attention(run))["ada"]
    assert grades(course)["ada"]["late_penalty"] == ""
    export(course, "quiz", None, tmp_path / "out")
    assert "wrong file:\n  ada" in capsys.readouterr().out

    names = ["Li Wei"] * 2 + [""] * 98
    crowd = [
        replace(run.marks[0], student=f"s{n}", identity=Identity(id=f"s{n}", name=name))
        for n, name in enumerate(names)
    ]
    items = dict(report.attention(replace(run, marks=crowd)))
    assert len(items) < 20 and "85 more" in items
    assert items["Li Wei"].endswith("s0 or s1.")


def test_a_grade_that_waits_comes_with_the_way_to_settle_it(course):
    hand_in(course, "ada", "{", "quiz.ipynb")
    advice = dict(report.attention(grade_class(course, "quiz")))["1 of 1"]
    assert "submitted/STUDENT/quiz/" in advice and "results/quiz/grades.csv" in advice


def test_a_digest_is_the_same_in_any_locale(tmp_path):
    put(tmp_path / "été.py", RIGHT)
    code = (
        "import pathlib; from grader.course.submissions import digest_of;"
        "print(digest_of(pathlib.Path()))"
    )
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=plain)
    assert printed.decode().strip() == digest_of(tmp_path)
