"""What goes into the cells, and what is left alone."""

import html
import json
import os
import re
import shutil
import zipfile
from datetime import datetime, timedelta

import pytest

from grader.course.folder import Course
from grader.course.grading import report
from grader.course.grading.run import grade_class
from grader.course.marks import read_marks
from grader.errors import UserError
from grader.lms import comments
from grader.lms.export import export
from tests.course.classroom import MOMENTUM, edited, mark_by_hand, notebook, put
from tests.lms.campus import (
    LATE_POLICY,
    as_notebook,
    column,
    download,
    exported,
    pages,
    parse,
    sample_text,
    spell,
    zipped,
)

MOODLE, FRENCH = sample_text("moodle-worksheet-en"), sample_text("moodle-worksheet-fr")
CANVAS, BLACKBOARD = sample_text("canvas-gradebook"), sample_text("blackboard-gradecenter")
SET_1 = "Problem Set 1 (88123)"
JEAN_LUC = "Tuesday, 6 October 2026, 9:07 AM"


def with_cell(sheet, row, index, value):
    rows = parse(sheet)
    rows[row][index] = value
    return spell(rows)


def with_times(*times):
    """Without the status, so that the times alone decide."""
    rows = parse(MOODLE)
    for row, time in zip(rows[1:], [*times, *["-"] * 7], strict=False):
        row[3], row[7] = "", time
    return spell(rows)


def test_manual_marks_count_and_comments_stay_text(graded, tmp_path):
    course = graded("plain")
    mark_by_hand(course, "xwang", "conditioning", 1.17, comment='<b>See</b> "x')
    rows = exported(course, tmp_path, BLACKBOARD.replace("20 Score", "15 Score"))
    assert rows[6][6] in ("4.75", "4.76")
    assert "Marks and feedback: " in rows[6][9]
    assert "Automatic" not in rows[6][9]
    assert "conditioning: 1.17 / 5" in rows[6][9]
    assert "&lt;b&gt;See&lt;/b&gt; &quot;x" in rows[6][9]


def test_extra_credit_is_cut_only_where_the_lms_would_skip_it(graded, tmp_path):
    course = graded("plain")
    mark_by_hand(course, "elefevre", "sgd", 3)
    assert exported(course, tmp_path, MOODLE)[1][4] == "20.00"
    assert exported(course, tmp_path, CANVAS, column=SET_1)[4][6] == "22.00"


@pytest.mark.parametrize("strips_markup", [False, True])
def test_exporting_a_filled_sheet_replaces_our_comment_only(strips_markup, graded, tmp_path):
    course = graded("plain")
    mark_by_hand(course, "mmartin", "sgd", 0, comment="a <b> c & d: see the automatic feedback")
    rows = exported(course, tmp_path, BLACKBOARD)
    assert exported(course, tmp_path, spell(rows)) == rows
    rows[4][9] += "<p>And see me.</p>"
    rows[1][9] = rows[1][9].replace("sgd: 2 / 2", "sgd: 2 / 2, very neat")
    for row in rows if strips_markup else ():
        row[9] = html.unescape(re.sub("<[^>]*>", "", row[9]))
    mark_by_hand(course, "mmartin", "sgd", 1)
    again = column(exported(course, tmp_path, spell(rows)), "Feedback to Learner")
    assert re.search(r"Good start.*And see me.*Marks and feedback: 12 / 20", again[3])
    assert [comment.count(" feedback: ") for comment in again] == [2, 1, 1, 1, 1, 1, 0]
    assert "very neat" in again[0]


def test_no_backslash_comes_before_a_quotation_mark(moodle, tmp_path):
    exported(moodle, tmp_path, MOODLE.replace("Lefèvre", "Lefèvre\\"))
    assert b'\\"' not in (tmp_path / "out" / "sheet.csv").read_bytes()


def test_locked_and_excused_rows_stay(graded, tmp_path, capsys):
    course = graded("plain")
    locked = with_cell(FRENCH, 4, 6, "Non")
    assert exported(course, tmp_path, locked)[4] == parse(locked)[4]
    assert len(pages(tmp_path)) == 5
    assert exported(course, tmp_path, CANVAS, column="Lab 0")[6][5] == "EX"
    said = capsys.readouterr().out
    assert "locked in Moodle:\n  Marie Martin (Participant4104)" in said
    assert "excused in Canvas:\n  Martin, Marie (52005)" in said
    assert "O'Brien, Siobhán (52002): 10 becomes 8" in said


def test_whatever_a_grade_replaces_is_listed(graded, tmp_path, capsys):
    sheet = with_cell(with_cell(BLACKBOARD, 1, 6, "Needs Grading"), 4, 6, "see me")
    exported(graded("plain"), tmp_path, sheet)
    assert re.findall(r": (.*) becomes", capsys.readouterr().out) == ["see me"]


def test_a_draft_is_graded_and_pointed_out(moodle, tmp_path, capsys):
    rows = exported(moodle, tmp_path, with_cell(FRENCH, 1, 3, "Brouillon (non remis) -  - "))
    assert rows[1][4] == "20.00"
    assert "a draft in Moodle:\n  Éloïse" in capsys.readouterr().out


def test_zero_goes_only_to_real_absentees_without_a_grade(graded, tmp_path):
    course = graded("plain")

    def zeroed(sheet, **options):
        return exported(course, tmp_path, sheet, absent_zero=True, **options)

    assert column(zeroed(CANVAS, column=SET_1), SET_1)[-3:] == ["0.00", "4.00", ""]
    assert zeroed(with_cell(CANVAS, 8, 6, "EX"), column=SET_1)[8][6] == "EX"
    assert zeroed(MOODLE)[7][4:] == ["0.00", "20.00", "Yes", "-", "-", ""]
    assert zeroed(with_cell(MOODLE, 7, 4, "11.00"))[7][4] == "11.00"
    assert zeroed(with_cell(MOODLE, 7, 7, JEAN_LUC))[7][4] == ""


def test_withheld_and_unmarked_work_gets_no_grade(grading, empty_course, tmp_path, capsys):
    answers = {"momentum": MOMENTUM, "large_beta": "It overshoots."}
    work = json.dumps(notebook(Course.open(empty_course), "essay", **answers))
    files = {"elefevre.ipynb": work, "sobrien.ipynb": work, "jl_dupont.ipynb": "{"}
    course = grading(files, "essay")
    mark_by_hand(course, "elefevre", "large_beta", 3, name="essay")
    rows = exported(course, tmp_path, FRENCH, name="essay", absent_zero=True)
    assert column(rows, "Note")[:3] == ["18.57", "", ""]
    comment = comments.with_feedback("", read_marks(course, "essay")[0])
    assert comment.startswith("<p>Notes et commentaires : 18,57 / 20 <br>momentum : 10")
    [page] = pages(tmp_path).values()
    assert 'lang="fr"' in page
    said = capsys.readouterr().out
    assert "withheld:\n  jl_dupont" in said
    assert "or formgrader:\n  sobrien (Siobhán O'Brien): large_beta" in said


@pytest.mark.parametrize("sheet", [MOODLE, FRENCH], ids=["en", "fr"])
def test_lateness_comes_from_the_worksheet(sheet, moodle, tmp_path):
    rows = exported(edited(moodle, append=LATE_POLICY), tmp_path, sheet)
    assert [row[4] for row in rows[1:]] == ["20.00", "16.00", "12.60", "10.00", "6.00", "4.00", ""]
    assert "Late penalty: 0.7" in next(
        page for name, page in pages(tmp_path).items() if "_4103_" in name
    )


@pytest.mark.parametrize(
    "times",
    [
        ("2026-10-06 09:07:00",),
        ("06/10/2026 09:07", "13/09/2026 10:00"),
        ("10/6/26 9:07 AM", "9/13/26 10:00 AM"),
        ("MARDI 6 OCT. 2026 À 09H07",),
        ("mardi 6 octobre 2026 a\u0300 09:07",),
    ],
)
def test_dates_that_a_spreadsheet_respelled(times, moodle, tmp_path):
    course = edited(moodle, append=LATE_POLICY)
    assert exported(course, tmp_path, with_times(*times))[1][4] == "18.00"


@pytest.mark.parametrize(
    ("time", "cause"),
    [
        ("06/10/2026 09:07", "day or its month"),
        ("2026-10-06", "not a date"),
        ("46301", "not a date"),
    ],
)
def test_an_unclear_date_matters_only_under_a_late_policy(time, cause, moodle, tmp_path):
    assert exported(moodle, tmp_path, with_times(time))[1][4] == "20.00"
    with pytest.raises(UserError, match=f"line 2: '{time}'.*{cause}"):
        exported(edited(moodle, append=LATE_POLICY), tmp_path, with_times(time))


@pytest.mark.parametrize(
    "sheet",
    [
        with_cell(MOODLE, 3, 3, f"Submitted - Extension granted until: {JEAN_LUC} -  - "),
        with_cell(
            FRENCH, 3, 3, "Remis - Prolongation accordée jusqu’au\xa0: 7 octobre 2026, 08:00"
        ),
        spell(
            [*r, JEAN_LUC if n else "Due date"]
            for n, r in enumerate(parse(with_times(*[JEAN_LUC] * 3)))
        ),
    ],
    ids=["extension", "prolongation", "override"],
)
def test_moodles_own_extensions_count(sheet, moodle, tmp_path):
    assert exported(edited(moodle, append=LATE_POLICY), tmp_path, sheet)[3][4] == "14.00"


def test_canvas_late_flag_is_told_and_not_guessed_at(canvas, tmp_path, capsys):
    course = edited(canvas, append=LATE_POLICY)
    assert exported(course, tmp_path, CANVAS, column=SET_1)[3][6] == "14.00"
    [file] = re.findall(r"NOT penalised.*\n.*: (submitted/.*)", capsys.readouterr().out)
    put(course.root / file, "2026-10-07T09:30+02:00")
    assert exported(course, tmp_path, CANVAS, column=SET_1)[3][6] == "11.20"


def test_the_input_is_never_replaced(moodle, tmp_path):
    sheet = put(tmp_path / "in" / "sheet.csv", MOODLE)
    (tmp_path / "link").symlink_to(sheet.parent)
    with pytest.raises(UserError, match="another folder"):
        export(moodle, "quiz", sheet, tmp_path / "link")
    assert [path.read_text("utf-8") for path in sheet.parent.iterdir()] == [MOODLE]
    with pytest.raises(UserError, match="Cannot write"):
        export(moodle, "quiz", sheet, put(tmp_path / "a file", ""))


def test_the_courses_own_grades_are_not_exported_over(moodle, tmp_path):
    with pytest.raises(UserError, match="another folder"):
        export(moodle, "quiz", put(tmp_path / "grades.csv", MOODLE), moodle.results("quiz"))


def test_an_extension_that_fits_nobody_is_told_at_export(moodle, tmp_path, capsys):
    extension = 'extensions."Jean-Luc Dupont" = 2026-10-09'
    exported(edited(moodle, append=LATE_POLICY + extension), tmp_path, MOODLE)
    assert "Extension not applied:\n  Jean-Luc Dupont: " in capsys.readouterr().out


def test_an_older_moodle_download_does_not_undo_a_resubmission(moodle, tmp_path):
    files = download("moodle-zip-members")
    older = zipped(tmp_path / "older.zip", files)
    newer = zipped(tmp_path / "newer.zip", files | {next(iter(files)): as_notebook("x = 1")})
    run = grade_class(moodle, "quiz", newer, trust=True)
    assert [who for who, why in report.attention(run) if "replaced/" in why] == ["Éloïse Lefèvre"]
    run = grade_class(moodle, "quiz", older, trust=True)
    assert (run.graded, run.marks[0].total) == (0, 0)
    assert [student for student, _why in run.filed.left_out] == ["moodle-quiz-4101"]

    moodle.submitted("quiz", "moodle-quiz-4101").rename(tmp_path / "removed")
    assert grade_class(moodle, "quiz", older, trust=True).marks[0].total == 10


def test_work_handed_in_after_the_download_holds_the_grade_back(moodle, tmp_path, capsys):
    def grades_with_a_zip_of(moment):
        path = zipped(tmp_path / "dated.zip", download("moodle-zip-members"))
        os.utime(path, (0, datetime.fromisoformat(moment).timestamp()))
        grade_class(moodle, "quiz", path, trust=True)
        return column(exported(moodle, tmp_path, sheet), "Grade")[:3]

    shutil.rmtree(moodle.root / "receipts")
    os.utime(moodle.root / "secret-seed", (0, datetime(2021, 1, 1).timestamp()))
    sheet = with_times("2021-03-15 13:30", "2021-03-15 12:30", "2999-01-01 00:00")
    assert grades_with_a_zip_of("1980-01-01T00:00Z") == ["20.00", "16.00", "14.00"]
    assert grades_with_a_zip_of("2021-03-15T12:00Z") == ["", "16.00", "14.00"]
    assert "again since your download" in capsys.readouterr().out
    assert grades_with_a_zip_of("2021-03-15T12:00Z")[0] == ""
    assert grades_with_a_zip_of("2021-03-15T12:31Z")[0] == "20.00"
    assert grades_with_a_zip_of("2021-03-15T12:00Z")[0] == "20.00"


def test_a_withdrawn_hand_in_does_not_escape_its_penalty(moodle, tmp_path, capsys):
    sheet = with_cell(with_cell(MOODLE, 3, 3, "No submission -  - "), 3, 7, "-")
    course = edited(moodle, append=LATE_POLICY)
    assert column(exported(course, tmp_path, sheet), "Grade")[1:3] == ["16.00", ""]
    assert "has left Moodle" in capsys.readouterr().out


@pytest.mark.parametrize("server_zone", [0, -5.5, 9])
def test_a_copied_zip_does_not_hide_a_resubmission(grading, tmp_path, capsys, server_zone):
    def graded_with(uploads, saved, files):
        with zipfile.ZipFile(path := tmp_path / "copy.zip", "w") as archive:
            for (name, content), minutes in zip(files.items(), uploads, strict=False):
                date = datetime(2021, 3, 15, 12) + timedelta(hours=server_zone, minutes=minutes)
                archive.writestr(zipfile.ZipInfo(name, date.timetuple()[:6]), content)
        os.utime(path, (0, datetime(2021, 4, saved).timestamp()))
        grade_class(course, "quiz", path, trust=True)
        return column(exported(course, tmp_path, sheet), "Grade")[:3]

    work = {n: c for n, c in download("moodle-zip-members").items() if n.endswith(".ipynb")}
    first = next(iter(work))
    course = grading({first: as_notebook("x = 1")})
    shutil.rmtree(course.root / "submitted"), shutil.rmtree(course.root / "receipts")
    sheet = with_times("2021-03-16 12:00", "2021-03-15 12:11", "2021-03-15 12:20")
    old = work | {first: as_notebook("x = 2")}
    assert graded_with([0, 10, 20], 1, old) == ["", "16.00", "14.00"]
    assert "again since your download" in capsys.readouterr().out
    assert graded_with([0, 10, 20], 1, old)[0] == ""
    # Had she only pressed "Submit" a day later, a new download would have the same files.
    assert graded_with([0, 10, 20], 2, old)[0] == "0.00"
    edited(course, append=LATE_POLICY)
    assert graded_with([24 * 60, 10, 20], 3, work)[0] == "20.00"
