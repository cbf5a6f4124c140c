"""Nothing is lost, and nothing is done twice."""

import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from grader.course.grading import report
from grader.course.grading.run import grade, grade_class
from grader.course.marks import read_marks
from grader.course.release import release
from grader.errors import GraderError, UserError
from grader.worker.runner import SPAWN_VARIABLE, Runner
from tests.course.classroom import (
    CONDITIONING,
    MOMENTUM,
    RIGHT,
    edited,
    gradebook,
    grades,
    hand_in,
    mark_by_hand,
    notebook,
    put,
    script,
    snapshot,
    start_grading,
    totals,
)

LATE = "due = 2027-02-01T23:59:00\nlate.percent_per_day = 10\n"


def test_a_rerun_grades_only_what_changed(course):
    for student in ("ada", "bob"):
        hand_in(course, student, script(CONDITIONING))
    assert grade_class(course, "quiz").graded == 2
    before = snapshot(course.root)
    code = (
        "import sys, pathlib; from grader.course.grading.run import Course, grade;"
        "grade(Course.open(pathlib.Path(sys.argv[1])), 'quiz');"
        "assert not {'torch', 'nbgrader', 'nbformat', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    assert b"0 graded" in subprocess.check_output([sys.executable, "-c", code, course.root])
    assert snapshot(course.root) == before

    mark_by_hand(course, "ada", "conditioning", 6, "Neatly done.")
    assert grade_class(course, "quiz").graded == 0
    assert "Neatly done." in next(course.results("quiz").rglob("ada.html")).read_text("utf-8")

    hand_in(course, "bob", RIGHT)
    assert grade_class(course, "quiz").graded == 1
    assert totals(course) == {"ada": "6", "bob": "10"}
    put(course.result("quiz", "ada"), '{"format": 1')
    assert grade_class(course, "quiz").graded == 1
    assert grade_class(edited(course, append="limits.seconds = 5"), "quiz").graded == 2


def test_a_fault_of_the_grader_is_withheld_then_retried(course, monkeypatch):
    def fail(*arguments):
        raise GraderError("no space left")

    hand_in(course, "ada", RIGHT)
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "run", fail)
        assert "no space left" in grade_class(course, "quiz", trust=True).marks[0].withheld
    assert grade_class(course, "quiz", trust=True).marks[0].total == 10
    with gradebook(course) as book:
        assert not book.find_submission_notebook("quiz", "quiz", "ada").flagged


def test_without_isolation_grading_stops_unless_trusted(course, monkeypatch):
    monkeypatch.setenv(SPAWN_VARIABLE, "1")
    monkeypatch.setenv("GRADER_BROWSER", "no-such-browser")
    hand_in(course, "ada", RIGHT)
    with pytest.raises(UserError, match=r"WSL.*--trust-submissions"):
        grade(course, "quiz")
    assert not course.results("quiz").exists()
    grade(course, "quiz", trust=True)
    assert totals(course) == {"ada": "10"}


def test_a_killed_run_resumes_and_two_at_once_share_the_work(course):
    slow = RIGHT.replace("    values =", "    sum(range(50_000))\n    values =")
    students = [f"s{number:02}" for number in range(24)]
    for student in students:
        hand_in(course, student, slow)
    with start_grading(course) as killed:
        while killed.poll() is None and not any(course.results("quiz").glob("s*.json")):
            time.sleep(0.005)
        killed.kill()
    left = 24 - len(list(course.results("quiz").glob("s*.json")))
    assert 0 < left < 24
    assert sum(mark.withheld is not None for mark in read_marks(course, "quiz")) == left

    rivals = [start_grading(course), start_grading(course)]
    headlines = {rival.communicate()[0].partition(",")[0] for rival in rivals}
    assert headlines == {f"quiz: {left} graded", "quiz: 0 graded"}
    assert totals(course) == dict.fromkeys(students, "10")
    with gradebook(course) as book:
        assert [each.score for each in book.assignment_submissions("quiz")] == [10] * 24


def test_manual_marks_survive_changes_of_scheme(course):
    hand_in(course, "ada", f"{RIGHT}\n{MOMENTUM}")
    grade(course, "quiz")
    mark_by_hand(course, "ada", "conditioning", 5, "Name your variables.")
    with gradebook(course) as book:
        book.find_grade("steps_to_shrink", "quiz", "quiz", "ada").extra_credit = 0.5
    assert read_marks(course, "quiz")[0].total == 9.5

    first = 'conditioning", "steps_to_shrink"]\npoints = { conditioning = 6, steps_to_shrink = 4'
    second = 'momentum", "steps_to_shrink"]\npoints = { momentum = 1, steps_to_shrink = 2'
    course = edited(course, first, second)
    for command in (grade, read_marks):
        with pytest.raises(UserError, match=r"exercises, points.*grader release"):
            command(course, "quiz")
    release(course)
    assert "grader grade quiz" in read_marks(course, "quiz")[0].withheld
    grade(course, "quiz")
    assert grades(course)["ada"] == {"momentum": "1", "steps_to_shrink": "2.5", "total": "3.5"}

    release(course := edited(course, second, first))
    (mark,) = grade_class(course, "quiz").marks
    assert mark.scores == {"conditioning": 5, "steps_to_shrink": 4.5}
    assert mark.comments == {"conditioning": "Name your variables."}
    with gradebook(course) as book:
        submission = book.find_submission("quiz", "ada")
        assert (submission.score, submission.max_score) == (9.5, 10)


def test_a_manual_score_on_replaced_work_is_kept_and_pointed_out(course):
    hand_in(course, "ada", "{", "quiz.ipynb")
    grade(course, "quiz")
    mark_by_hand(course, "ada", "conditioning", 3)
    assert read_marks(course, "quiz")[0].total is None
    mark_by_hand(course, "ada", "steps_to_shrink", 1)
    run = grade_class(course, "quiz")
    assert (run.marks[0].total, report.attention(run)) == (4, [])

    hand_in(course, "ada", notebook(course), "quiz.ipynb")
    run = grade_class(course, "quiz")
    assert run.marks[0].total == 4
    assert "Changed since its manual score" in report.attention(run)[0][1]

    hand_in(course, "ada", notebook(course, conditioning=CONDITIONING), "quiz.ipynb")
    why = report.attention(grade_class(course, "quiz"))[0][1]
    assert "conditioning (3, though the checks now give 6), steps_to_shrink." in why


def test_penalties_follow_deadlines_and_marks_without_regrading(course):
    times = {"ada": "2027-02-01 22:59:00.0 UTC", "bob": "2027-02-03 01:30:00 +0100", "cyd": "soon"}
    for student, moment in (times | {"dan": times["bob"]}).items():
        hand_in(course, student, RIGHT)
        hand_in(course, student, moment, "timestamp.txt")
    grade(course := edited(course, append=LATE), "quiz")
    assert totals(course) == {"ada": "10", "bob": "8", "cyd": "10", "dan": "8"}

    course = edited(course, append="extensions = {bob = 2027-02-03, bobb = 2027-02-03}")
    mark_by_hand(course, "dan", "conditioning", 1)
    with gradebook(course) as book:
        book.grant_extension("quiz", "dan", days=1)
    run = grade_class(course, "quiz")
    assert (run.graded, totals(course)) == (
        0,
        {"ada": "10", "bob": "10", "cyd": "10", "dan": "4.5"},
    )
    assert {"bobb", "cyd"} <= dict(report.attention(run)).keys()
    assert run.marks == read_marks(course, "quiz")
    assert replace(run.marks[2], timestamp=datetime(2027, 2, 1, 23, 30, tzinfo=UTC)).total == 9
    with gradebook(course) as book:
        dan = book.find_submission("quiz", "dan")
        assert (dan.late_submission_penalty, dan.total_seconds_late) == (0.5, 91 * 60)


def test_a_download_is_filed_without_losing_earlier_work(course, tmp_path):
    folder = tmp_path / "download"
    put(folder / "ada" / "quiz.py", script(CONDITIONING))
    put(folder / "ada" / "timestamp.txt", "2020-01-01 00:00:00 UTC")
    put(folder / "bob.ipynb", "{")
    assert grade_class(course, "quiz", folder).marks[0].timestamp is None
    assert totals(course) == {"ada": "6", "bob": ""}

    put(folder / "ada" / "quiz.py", RIGHT)
    hand_in(course, "bob", notebook(course), "bob.ipynb")
    grade(course, "quiz", folder)
    assert totals(course) == {"ada": "10", "bob": "0"}
    (earlier,) = (course.root / "replaced").rglob("*.py")
    assert earlier.read_text() == script(CONDITIONING)
    before = snapshot(course.root)
    grade(course, "quiz", folder)
    assert snapshot(course.root) == before


def test_an_lms_gives_the_time_and_an_older_download_does_not_win(course, tmp_path):
    def download(time, code):
        with zipfile.ZipFile(path := tmp_path / "download.zip", "w") as archive:
            archive.writestr(f"Quiz_ada_attempt_{time}_quiz.py", code)
        return path

    course = edited(course, append=LATE)
    grade(course, "quiz", download("2027-02-02-00-30-00", RIGHT))
    run = grade_class(course, "quiz", download("2027-02-01-10-00-00", script(CONDITIONING)))
    (mark,) = run.marks
    assert (mark.identity.lms, mark.total) == ("blackboard", 9)
    assert mark.timestamp == datetime(2027, 2, 1, 23, 30, tzinfo=UTC)
    assert "A later hand-in" in dict(report.attention(run))["ada"]


def test_a_damaged_member_costs_its_owner_alone(course, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "download.zip", "w") as archive:
        archive.writestr("ada.py", RIGHT)
        archive.writestr("bob.py", f"# intact\n{RIGHT}")
    put(path, path.read_bytes().replace(b"intact", b"broken"))
    grade(course, "quiz", path)
    assert totals(course) == {"ada": "10", "bob": ""}


def test_a_question_may_get_its_points_after_the_hand_in(course):
    release(course := edited(course, "questions", "# questions"))
    work = notebook(course, "essay", momentum=MOMENTUM, large_beta="Mon idée")
    hand_in(course, "ada", work, "essay.ipynb", "essay")
    assert grade_class(course, "essay").assignment.maximum == 10
    release(course := edited(course, "# questions", "questions"))
    assert grade_class(course, "essay").marks[0].unmarked == ["large_beta"]
    assert "Mon idée" in course.autograded_notebook("essay", "ada").read_text("utf-8")
    with gradebook(course) as book:
        assert book.find_submission("essay", "ada").max_written_score == 4


def test_written_answers_wait_for_a_mark_unless_plainly_blank(course):
    blank = notebook(course, "essay", momentum=MOMENTUM)
    stray = {"cell_type": "markdown", "source": "Mon idée \ud83d"}
    hand_in(course, "blank", blank, "essay.ipynb", "essay")
    hand_in(course, "stray", blank | {"cells": [*blank["cells"], stray]}, "essay.ipynb", "essay")
    hand_in(course, "script", script("# Mon idée", MOMENTUM), name="essay")
    answered = notebook(course, "essay", momentum=MOMENTUM, large_beta="Mon idée")
    hand_in(course, "tidy", answered, "essay.ipynb", "essay")
    grade(course, "essay")
    mark_by_hand(course, "tidy", "large_beta", 3, name="essay")
    assert {
        m.student: (m.total, m.assignment.maximum, m.unmarked) for m in read_marks(course, "essay")
    } == {
        "blank": (10, 14, []),
        "script": (10, 14, ["large_beta"]),
        "stray": (10, 14, ["large_beta"]),
        "tidy": (13, 14, []),
    }
    for student in ("script", "stray", "tidy"):
        assert "Mon idée" in course.autograded_notebook("essay", student).read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "path", "message"),
    [
        ("quizz", None, "Did you mean quiz"),
        ("quiz", None, "no hand-in"),
        ("quiz", "missing.zip", "missing.zip"),
        ("quiz", ".", "the course itself"),
    ],
)
def test_bad_usage_changes_nothing(course, name, path, message):
    before = snapshot(course.root)
    with pytest.raises(UserError, match=message):
        grade(course, name, path and course.root / path)
    assert snapshot(course.root) == before


def test_a_time_zone_that_is_set_later_applies_to_filed_work(course, tmp_path):
    download = put(tmp_path / "class" / "Quiz_ada_attempt_2027-02-01-23-30-00_a.py", RIGHT).parent
    grade(course := edited(course, "timezone", "# timezone"), "quiz", download)
    course = edited(course, "# timezone", "timezone", LATE)
    for given in (None, download, None):
        run = grade_class(course, "quiz", given)
        assert (run.marks[0].total, report.attention(run)) == (10, [])

    hand_in(course, "ada", "2027-02-01 20:00:00 UTC", "timestamp.txt")
    assert grade_class(course, "quiz", download).marks[0].timestamp.hour == 20


def test_a_repair_outlives_a_change_in_the_files_label(course, tmp_path):
    file = put(tmp_path / "class" / "leeann_LATE_5_900_quiz.ipynb", "{")
    grade(course, "quiz", file.parent)
    hand_in(course, "canvas-5", notebook(course, conditioning=CONDITIONING), "quiz.ipynb")
    file.rename(file.with_name(file.name.replace("LATE_", "")))
    (mark,) = grade_class(course, "quiz", file.parent).marks
    assert (mark.total, mark.identity.late) == (6, False)


def test_looking_at_a_hand_in_does_not_change_it(course):
    hand_in(course, "ada", RIGHT)
    grade(course, "quiz")
    mark_by_hand(course, "ada", "conditioning", 5)
    for trace in (".DS_Store", ".ipynb_checkpoints/work-checkpoint.py", "__pycache__/work.pyc"):
        hand_in(course, "ada", "x", trace)
    run = grade_class(course, "quiz")
    assert (run.graded, report.attention(run)) == (0, [])


def test_the_size_limit_holds_in_submitted_as_in_a_download(course):
    hand_in(course, "ada", RIGHT)
    data = hand_in(course, "ada", bytes(51 * 2**20), "data.bin")
    assert "larger than 50 MB" in grade_class(course, "quiz").marks[0].withheld
    data.unlink()
    assert grade_class(course, "quiz").marks[0].total == 10
