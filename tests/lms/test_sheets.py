"""Sheets that went through a spreadsheet, and files that are no sheet."""

import pytest

from grader.errors import UserError
from grader.lms.sheet import choose, read_sheet
from grader.lms.systems import FORMATS
from tests.course.classroom import put
from tests.lms.campus import OUT_OF_20, column, exported, parse, sample_text, spell, uploaded

MOODLE, CANVAS = sample_text("moodle-worksheet-en"), sample_text("canvas-gradebook")
BLACKBOARD, BRIGHTSPACE = sample_text("blackboard-gradecenter"), sample_text("brightspace-grades")


def chosen(folder, text, wanted=None, assignment="quiz", titles=()):
    return choose(
        read_sheet(put(folder / "sheet.csv", text), FORMATS), wanted, assignment, set(titles), 10
    )


def test_windows_encoding_and_decimal_commas(moodle, tmp_path):
    rows = parse(MOODLE.replace("20.00", '"20,00"'))
    rows[7][4] = "17,5"
    content = spell(rows, delimiter=";").encode("cp1252", errors="replace")
    rows = exported(moodle, tmp_path, content)
    assert column(rows, "Grade") == [*OUT_OF_20.values(), "17,5"]
    assert len(uploaded(tmp_path)) == 7
    assert rows[1][1] == "Éloïse Lefèvre"


def test_names_read_in_the_wrong_encoding_still_agree(canvas, tmp_path, capsys):
    exported(canvas, tmp_path, CANVAS.encode().decode("cp1252", "replace"), column="88123")
    said = capsys.readouterr().out
    assert "6 filled" in said
    assert "another name" not in said


def test_ids_that_became_numbers(grading, tmp_path):
    course = grading({"Problem Set 1_0042_attempt_2026-10-05-14-07-31_a.py": "x = 1"})
    rows = exported(course, tmp_path, BLACKBOARD.replace("elefevre", "42.0"))
    assert (rows[1][2], rows[1][6]) == ("0042", "0.00")


def test_canvas_gets_back_only_this_column_and_these_rows_in_order(canvas, tmp_path):
    text = spell([*reversed(row), ""] for row in parse(CANVAS.replace("52001", "52001.0")))
    exported(canvas, tmp_path, text, column="88123")
    rows, given = uploaded(tmp_path), parse(CANVAS)
    assert [row[:5] for row in rows] == [row[:5] for row in [*given[:8], given[9]]]
    assert [row[5:] for row in rows[:4]] == [
        [given[0][6]],
        ["Manual Posting"],
        ["20.00"],
        ["14.00"],
    ]


def test_rows_about_nobody_are_not_copied(moodle, tmp_path, capsys):
    exported(moodle, tmp_path, f"{MOODLE}Average,,,,12.5\n{MOODLE.splitlines()[0]}\n")
    assert len(uploaded(tmp_path)) == 7
    assert "no student:\n  line 9\n  line 10" in capsys.readouterr().out


def test_the_column_is_asked_for_unless_it_is_obvious(tmp_path):
    with pytest.raises(
        UserError, match=r"--column.*\n  Lab 0 \(88100\)\n  Problem Set 1 \(88123\)"
    ):
        chosen(tmp_path, CANVAS)
    assert chosen(tmp_path, CANVAS, assignment="problem-set-1").grade == 6
    assert chosen(tmp_path, CANVAS, "lab 0").maximum == 10
    with pytest.raises(UserError, match="Which column"):
        chosen(tmp_path, CANVAS, "Final Score")
    with pytest.raises(UserError, match="Which column"):
        chosen(tmp_path, BLACKBOARD, titles=["Problem Set 2"])


def test_a_blackboard_comment_column_belongs_to_the_grade_before_it(tmp_path):
    sheet = BLACKBOARD.replace('"Availability"', '"Lab [Total Pts: 5] |7"')
    assert chosen(tmp_path, sheet, "Lab").comment is None
    assert chosen(tmp_path, sheet, titles=["Problem Set 1"]).comment == 9


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"", "not a grade sheet"),
        (MOODLE.replace("Identifier", "ID-Nummer"), "in English or French"),
        (MOODLE.splitlines()[0], "lists no student"),
        (MOODLE.replace("4102", "4101"), "lines 2 and 3 have the same id"),
        (MOODLE.replace("Participant 4102", "Participant4102"), "line 3.*not an id"),
        (CANVAS.replace("52001", "5.2E+04"), "line 5.*not an id"),
        (CANVAS.replace('"Martin, Marie"', "Martin, Marie"), "line 6 has more cells"),
        (MOODLE.replace('4105"', "4105"), "line 6: a quotation mark"),
        (MOODLE.replace("Status", "Grade"), "two columns called Grade"),
        (MOODLE.replace("Maximum grade", "Scale"), "not with a scale"),
        (MOODLE.replace("20.00", '"1,000"'), "'1,000' as the maximum"),
        (BLACKBOARD.replace("20 Score", "20 Letter"), "does not state the maximum"),
        (BRIGHTSPACE.replace("MaxPoints:20", "MaxPoints:0"), "'0' as the maximum"),
        (BRIGHTSPACE.replace("Points Grade", "Subtotal"), "no column for an assignment"),
        (CANVAS.replace("Lab 0 (88100)", "Notes").replace("Problem Set", "Final Grade"), "totals"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_bad_sheet_gets_a_message_that_names_the_cause(content, message, tmp_path):
    with pytest.raises(UserError, match=message):
        chosen(tmp_path, content)


def test_a_sheet_past_the_limit_or_missing(tmp_path):
    with pytest.raises(UserError, match="larger than 20 MB"):
        chosen(tmp_path, b"," * (20 * 2**20 + 1))
    with pytest.raises(UserError, match="Cannot read"):
        read_sheet(tmp_path / "absent.csv", FORMATS)
