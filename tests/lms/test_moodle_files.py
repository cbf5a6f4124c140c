"""A real Moodle's downloads and worksheets, from the zip to the sheet that goes back."""

import csv
import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from grader.course.grading.run import grade_class
from grader.course.marks import read_marks
from grader.course.submissions import read_submissions
from grader.lms.export import export
from tests.course.classroom import edited, gradebook, mark_by_hand, nbgrader, put, totals
from tests.lms.campus import pages, parse
from tests.lms.standin import REAL

THREE = {"eloise": "20.00", "siobhan": "5.00", "jean": "16.00"}
CLASS = THREE | {"wei": "0.00", "omar": "18.00", "over": "20.00", "ext": "20.00"}
GROUPS = {"eloise": 20, "siobhan": 20, "wei": 16, "jean": 16, "absent": 16, "omar": 18}
GROUPS |= {"reopen": 18, "over": 20, "ext": 20}
ELOISE, JEAN = "eloise@example.invalid", "jean@example.invalid"


def graded(course, case, name="week4"):
    return grade_class(course, name, REAL / case / "download.zip", trust=True)


def sent(course, sheet, name="week4", edit=lambda text: text):
    """The grades that go back, by mailbox or by participant."""
    folder = course.root.parent
    path = put(folder / "sheet.csv", edit((REAL / sheet).read_text("utf-8-sig")))
    export(course, name, path, folder / "out")
    header, *rows = parse((folder / "out" / "sheet.csv").read_text("utf-8-sig"))
    assert not any("comment" in title for title in header)
    grade = header.index("Grade" if "Grade" in header else "Note")
    return {row[2].partition("@")[0] if "@" in row[2] else row[0]: row[grade] for row in rows}


def nbgrader_scores(course):
    nbgrader(course.root, "export", "--to", "all.csv")
    with (course.root / "all.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {(row["assignment"], row["student_id"].split("@")[0]): row["score"] for row in rows}


@pytest.mark.parametrize(
    ("case", "grades", "last_step"),
    [
        ("4.5-english", CLASS, "Upload grading worksheet"),
        ("4.5-french", CLASS, "Upload grading worksheet"),
        ("5.0-french", CLASS, "Upload grading worksheet"),
        ("4.5-workflow", CLASS | {"reopen": "20.00"}, "Released"),
        ("4.5-automatic-attempts", THREE, "Upload grading worksheet"),
        ("4.5-comments", THREE, "Upload grading worksheet"),
        ("4.5-flat", THREE, "Upload grading worksheet"),
        ("4.5-moved-deadline", THREE | {"jean": "20.00"}, "Upload grading worksheet"),
    ],
)
def test_only_the_right_grades_go_back(case, grades, last_step, term, tmp_path, capsys):
    graded(term, case)
    assert sent(term, f"{case}/worksheet.csv") == grades
    steps = capsys.readouterr().out.partition("To upload:")[2]
    assert steps.index("feedback.zip") < steps.index("sheet.csv")
    assert last_step in steps.splitlines()[-1]
    assert ("Grade penalties" in steps) == (case != "4.5-moved-deadline")
    assert len(pages(tmp_path)) == len(grades)


def test_every_view_shows_the_grade_that_was_exported(term, tmp_path):
    graded(term, "4.5-comments")
    sent(term, "4.5-comments/worksheet.csv")
    assert graded(term, "4.5-comments").graded == 0
    assert totals(term, "week4")[JEAN] == "32"
    assert json.loads(term.result("week4", JEAN).read_bytes())["student"] == JEAN
    page = (term.results("week4") / "students" / f"{JEAN}.html").read_text("utf-8")
    assert "16/20" in page
    assert page in pages(tmp_path).values()
    with gradebook(term) as book:
        submission = book.find_submission("week4", JEAN)
        assert submission.score - submission.late_submission_penalty == 32
        assert (submission.student.email, len(book.students)) == (JEAN, 3)


def test_one_person_is_one_student_all_term(term):
    graded(term, "4.5-comments")
    mark_by_hand(term, "moodle-week4-58", "newton_leaves", 20, name="week4")
    graded(term, "4.5-moved-deadline", "week5")
    sent(term, "4.5-comments/worksheet.csv")
    term = edited(term, append='extensions."moodle-week4-55" = 2026-12-20')
    week4 = {("week4", "eloise"): "40.0", ("week4", "siobhan"): "30.0", ("week4", "jean"): "40.0"}
    scores = nbgrader_scores(term)
    assert {key: score for key, score in scores.items() if key[0] == "week4"} == week4
    assert scores["week5", "eloise"] == ""

    sent(term, "4.5-moved-deadline/worksheet.csv", "week5")
    with gradebook(term) as book:
        assert [len(student.submissions) for student in book.students] == [2, 2, 2]
    assert len(list((term.root / "submitted").iterdir())) == 3


def test_each_member_of_a_group_has_a_grade_and_the_group_is_nobody(term):
    graded(term, "4.5-groups")
    assert sent(term, "4.5-groups/worksheet.csv") == {k: f"{v}.00" for k, v in GROUPS.items()}
    scores = nbgrader_scores(term)
    assert {who: float(v) / 2 for (name, who), v in scores.items() if name == "week4"} == GROUPS
    assert "Omar Haddad 36" in read_marks(term, "week4")[0].concerns[0]


def test_blind_students_are_told_apart_and_stay_unnamed(term, capsys):
    assert len({mark.name for mark in graded(term, "4.5-blind").marks}) == 8
    grades = sent(term, "4.5-blind/worksheet.csv")
    assert (grades["Participant 32"], grades["Participant 28"]) == ("16.00", "20.00")
    assert "Reveal student identities" in capsys.readouterr().out.splitlines()[-1]


def test_a_reopening_is_no_time_of_hand_in(term, capsys):
    case = "4.5-automatic-attempts"
    graded(term, case)
    assert sent(term, f"{case}/worksheet-after-reopening.csv") == {}
    assert "Moodle has reopened the hand-in" in capsys.readouterr().out
    assert sent(term, f"{case}/worksheet.csv") == THREE
    assert sent(term, f"{case}/worksheet-after-reopening.csv") == THREE

    def with_nothing_on_the_new_attempt(text):
        return text.replace('"Saturday, 2 January 2027, 4:22 PM",\n', "-,\n")

    mark_by_hand(term, ELOISE, "inverse_time", 0, name="week4")
    again = sent(
        term, f"{case}/worksheet-after-reopening.csv", edit=with_nothing_on_the_new_attempt
    )
    assert again == {"eloise": "15.00"}


@pytest.mark.parametrize(
    ("status", "grade"),
    [("3 hours 2 mins late", "18.00"), ("3 days 1 hour late", "12.00"), ("2 days late", None)],
)
def test_moodles_lateness_counts_or_the_grade_waits(status, grade, term):
    graded(term, "4.5-comments")

    def moved(text):
        return text.replace("1 day 6 hours late", status)

    assert sent(term, "4.5-comments/worksheet.csv", edit=moved).get("jean") == grade
    if grade is None:
        assert totals(term, "week4")[JEAN] == ""
        term = edited(term, "2026-12-10T23:59", "2026-12-10T05:30")
        assert sent(term, "4.5-comments/worksheet.csv", edit=moved)["jean"] == "14.00"


def test_moodles_gradebook_serves_as_a_sheet(term, tmp_path):
    graded(term, "4.5-comments")
    sheet = put(
        tmp_path / "grades.csv",
        '"First name","Last name","ID number",Institution,"Email address","Quiz: q (Real)",'
        '"Assignment: Week 4 (Real)","COURSE TOTAL (REAL)","Last downloaded from this course"\n'
        f"Éloïse,Lefèvre,001,,{ELOISE},3.00,-,3.00,1798000000\n"
        "Siobhán,O'Brien,002,,s@example.invalid,-,-,-,1798000000\n"
        "Abe,Sent,003,,a@example.invalid,-,2.00,2.00,1798000000\n",
    )
    export(term, "week4", sheet, tmp_path / "out", maximum=100)
    assert [row[:-1] for row in parse((tmp_path / "out" / "grades.csv").read_text("utf-8"))] == [
        ["First name", "Last name", "ID number", "Email address", "Assignment: Week 4 (Real)"],
        ["Éloïse", "Lefèvre", "001", ELOISE, "100.00"],
        ["Siobhán", "O'Brien", "002", "s@example.invalid", "25.00"],
    ]


def dated_zip(path, files, day):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 12, day, 12, 0, 0)), content)
    return path


def test_going_back_to_an_earlier_file_is_a_later_attempt(term, tmp_path):
    right, wrong = "def inverse_time(t, eta0, tau):\n    return eta0 / (1 + t / tau)\n", "x = 1"
    folder = "Ann Lee_1_assignsubmission_file"

    def total(day, **files):
        named = {f"{folder}/{name}.py": code for name, code in files.items()}
        download = dated_zip(tmp_path / "download.zip", named, day)
        return grade_class(term, "week4", download, trust=True).marks[0].total

    assert [total(1, a=right), total(2, a=wrong), total(1, a=right)] == [10, 0, 0]
    assert [total(3, a=right), total(2, a=wrong)] == [10, 10]
    assert [total(4, b=wrong), total(5, a=right, b=wrong), total(4, b=wrong)] == [0, 10, 0]


def test_a_receipt_of_format_1_opens_whole(term):
    put(term.submitted("week4", "ada") / "a.py", "")
    put(term.submitted("week4", "ada") / "timestamp.txt", "2026-12-11 09:00:00.000000 UTC")
    identity = {"lms": "blackboard", "id": "ada", "name": "Ada", "prefix": "", "late": False}
    receipt = {
        "format": 1,
        "identity": identity | {"anonymous": False, "title": "Week 4"},
        "digest": "0",
        "timestamp": "2026-12-11 09:00:00.000000 UTC",
        "problem": None,
        "local_time": "2026-12-11 10:00:00",
        "superseded": ["1"],
        "downloaded": 0,
    }
    put(term.receipt("week4", "ada"), json.dumps(receipt))
    (submission,) = read_submissions(term, "week4")
    assert (submission.identity.title, submission.timestamp.hour) == ("Week 4", 9)
    assert submission.receipt.superseded == ["1"]


def test_export_needs_no_torch_and_no_utf8_locale(term, tmp_path):
    graded(term, "4.5-comments")
    code = "import sys; sys.modules['torch'] = None; from grader.cli import main; main()"
    sheet = REAL / "4.5-comments" / "worksheet.csv"
    command = [sys.executable, "-c", code, "export", "week4", "--sheet", sheet, "--out", "out"]
    windows = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    windows |= {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=term.root, env=os.environ | windows, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "Éloïse Lefèvre" in (term.root / "out" / "worksheet.csv").read_text("utf-8")


def enrol(course, student, **facts):
    with gradebook(course) as book:
        book.update_or_create_student(student, **facts)


def test_nbgraders_students_are_recognised_without_an_address(term):
    enrol(term, "s1", first_name="Eloise", last_name="Lefevre")
    enrol(term, "jean")
    enrol(term, "s3", first_name="Siobhán", last_name="O'Brien", email="another@example.invalid")
    graded(term, "4.5-comments")
    sent(term, "4.5-comments/worksheet.csv")
    assert totals(term, "week4") == {"s1": "40", "jean": "32", "siobhan@example.invalid": "10"}
    with gradebook(term) as book:
        assert len(book.students) == 4


def test_namesakes_in_nbgrader_are_listed_until_an_address_settles_it(term, capsys):
    for student in ("s1", "s2"):
        enrol(term, student, first_name="Éloïse", last_name="Lefèvre")
    graded(term, "4.5-comments")
    mark_by_hand(term, "moodle-week4-56", "newton_leaves", 0, name="week4")
    sent(term, "4.5-comments/worksheet.csv")
    assert "--last-name LAST`, and run this again:\n  s1\n  s2\n" in capsys.readouterr().out
    total = totals(term, "week4")[ELOISE]
    enrol(term, "s2", email=ELOISE)
    sent(term, "4.5-comments/worksheet.csv")
    assert "twice" not in capsys.readouterr().out
    assert totals(term, "week4")["s2"] == total != "40"
    with gradebook(term) as book:
        assert ELOISE not in [student.id for student in book.students]


def test_a_student_whom_nbgrader_meets_later_is_joined_by_their_address(term):
    graded(term, "4.5-comments")
    sent(term, "4.5-comments/worksheet.csv")
    enrol(term, "jdt7", email=JEAN)
    sent(term, "4.5-comments/worksheet.csv")
    assert totals(term, "week4")["jdt7"] == "32"
    with gradebook(term) as book:
        assert len(book.students) == 3


def test_a_resubmission_does_not_take_its_time_from_an_old_worksheet(term, tmp_path, capsys):
    graded(term, "4.5-comments")
    assert sent(term, "4.5-comments/worksheet.csv")["siobhan"] == "5.00"
    with zipfile.ZipFile(REAL / "4.5-comments/download.zip") as first:
        right = first.read(next(name for name in first.namelist() if "right.ipynb" in name))
    name = "Siobhán OBrien_58_assignsubmission_file/right.ipynb"
    with zipfile.ZipFile(tmp_path / "again.zip", "w") as again:
        again.writestr(zipfile.ZipInfo(name, (2027, 1, 3, 9, 0, 0)), right)
    grade_class(term, "week4", tmp_path / "again.zip", trust=True)
    assert sent(term, "4.5-comments/worksheet.csv").keys() == {"eloise", "jean"}
    assert re.search(r"Download the sheet again.*:\n  Siobhán", capsys.readouterr().out)

    def late(text):
        was = 'Graded -  - ",3.00,20.00,Yes,"Thursday, 10 December 2026, 11:58'
        now = was.replace("Graded", "23 hours 59 mins late").replace("Thursday, 10", "Friday, 11")
        return text.replace(was, now)

    assert sent(term, "4.5-comments/worksheet.csv", edit=late)["siobhan"] == "18.00"


def test_no_upload_is_proposed_when_no_grade_is_filled(term, capsys):
    graded(term, "4.5-comments")
    for path in term.root.glob("submitted/*/week4"):
        put(path / "new.py", "x = 1")
    assert sent(term, "4.5-comments/worksheet.csv") == {}
    assert "To upload" not in capsys.readouterr().out
