"""Nobody gets another's grade, and nothing is guessed."""

import pytest

from grader.errors import UserError
from tests.course.classroom import RIGHT
from tests.lms.campus import (
    NAMESAKES,
    OUT_OF_20,
    WORK,
    column,
    exported,
    pages,
    parse,
    sample_text,
    spell,
)

GRADES = [*OUT_OF_20.values(), ""]
MOODLE = sample_text("moodle-worksheet-en")
BRIGHTSPACE = sample_text("brightspace-grades")


def grades_at(rows, index):
    return [row[index] for row in rows[1:]]


def test_namesakes_stop_the_export_with_a_mapping_to_fill(graded, tmp_path):
    course = graded("brightspace-zip-members")
    with pytest.raises(UserError, match=r"Marie Martin.*mmartin2(.|\n)*--mapping"):
        exported(course, tmp_path, BRIGHTSPACE)
    assert not (tmp_path / "out").exists()
    path = course.results("quiz") / "mapping.csv"
    draft = parse(path.read_text("utf-8-sig"))
    assert [row[:4] for row in draft[1:]] == [
        ["brightspace-73004", "", "Marie Martin", "2026-10-04 18:30"],
        ["brightspace-73005", "", "Marie Martin", "2026-10-05 23:58"],
    ]

    draft[1][1] = "260005"
    path.write_text(spell(draft), encoding="utf-8")
    with pytest.raises(UserError, match=r"mapping-2\.csv"):
        exported(course, tmp_path, BRIGHTSPACE, mapping=spell(draft))
    assert parse(path.read_text("utf-8")) == draft

    draft[2][1] = "MMARTIN@example.edu"
    rows = exported(course, tmp_path, BRIGHTSPACE, mapping=spell(draft, delimiter=";"))
    assert grades_at(rows, 5)[3:5] == ["6.00", "10.00"]


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("brightspace-73004,nobody\n", "line 1: no row has the id 'nobody'"),
        ("73004,mmartin\n73005,mmartin\n", "another hand-in fits the same row"),
        ("someone,mmartin\n", "names none of this assignment's hand-ins"),
    ],
)
def test_a_faulty_mapping(mapping, message, graded, tmp_path):
    with pytest.raises(UserError, match=message):
        exported(graded("brightspace-zip-members"), tmp_path, BRIGHTSPACE, mapping=mapping)


def test_namesakes_with_one_row_left_are_not_guessed(graded, tmp_path):
    sheet = spell(row for row in parse(BRIGHTSPACE) if row[1] != "#mmartin2")
    course = graded("brightspace-zip-members")
    with pytest.raises(UserError, match="another hand-in fits the same row"):
        exported(course, tmp_path, sheet)
    rows = exported(course, tmp_path, sheet, mapping="73004,mmartin\n73005,-\n")
    assert grades_at(rows, 5) == ["20.00", "16.00", "14.00", "10.00", "4.00", ""]


def test_one_familiar_name_in_another_course_is_not_a_match(graded, tmp_path):
    sheet = spell(parse(BRIGHTSPACE)[:2])
    with pytest.raises(UserError, match="only the name fits"):
        exported(graded("brightspace-zip-members"), tmp_path, sheet)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (MOODLE.replace("Participant 41", "Participant 52"), "another assignment or course"),
        (
            MOODLE.replace("4101", "x").replace("4102", "4101").replace(" x", " 4102"),
            "another name",
        ),
        (
            sample_text("brightspace-grades").replace("#00260001", "4101"),
            "sheet is from Brightspace",
        ),
    ],
    ids=["other numbers", "the same numbers for other people", "another LMS"],
)
def test_a_sheet_from_elsewhere_is_refused(sheet, message, moodle, tmp_path):
    with pytest.raises(UserError, match=message):
        exported(moodle, tmp_path, sheet)
    assert not (tmp_path / "out").exists()


def test_one_changed_name_is_matched_by_id(moodle, tmp_path, capsys):
    rows = exported(moodle, tmp_path, MOODLE.replace("Lefèvre", "Garnier"))
    assert column(rows, "Grade") == GRADES
    assert "under another name:\n  moodle-quiz-4101: Éloïse Garnier" in capsys.readouterr().out


def test_an_unmatched_hand_in_is_named_and_bars_zeros(moodle, tmp_path, capsys):
    sheet = MOODLE.replace("4101", "4199")
    assert column(exported(moodle, tmp_path, sheet), "Grade") == ["", *GRADES[1:]]
    assert "5 filled, 2 absent, 1 unmatched" in capsys.readouterr().out
    assert len(pages(tmp_path)) == 5
    with pytest.raises(UserError, match="--absent-zero could give 0"):
        exported(moodle, tmp_path, sheet, absent_zero=True)


def test_blind_marking(grading, tmp_path):
    course = grading({"Participant_4102_assignsubmission_file/a.py": RIGHT})
    sheet = spell([row[0], *row[3:]] for row in parse(MOODLE))
    assert column(exported(course, tmp_path, sheet), "Grade")[:3] == ["", "16.00", ""]
    assert list(pages(tmp_path)) == ["Participant_4102_assignsubmission_file_feedback.html"]


def test_a_groups_grade_goes_to_its_members_not_to_whoever_has_its_number(grading, tmp_path):
    course = grading(
        {
            "Team A_4103_assignsubmission_file/a.py": WORK["elefevre"],
            "Default group_assignsubmission_file/a.py": WORK["xwang"],
        }
    )
    groups = ["Group", "Team_A", "Team_A", "Team B", "Team B", "Team B", "Default group", "Team B"]
    sheet = spell([*row, group] for row, group in zip(parse(MOODLE), groups, strict=True))
    rows = exported(course, tmp_path, sheet)
    assert column(rows, "Grade") == ["20.00", "20.00", "", "12.50", "", "4.00", ""]
    # Moodle reads the number in a feedback file's name as a group's, and the default has none.
    assert [name.split("_")[:2] for name in pages(tmp_path)] == [
        ["Team A", "4103"],
    ]
    with pytest.raises(UserError, match="several groups fit"):
        exported(course, tmp_path, sheet.replace("Team B", "Team-A"))
    with pytest.raises(UserError, match="is it a group's"):
        exported(course, tmp_path, sheet.replace("Team_A", "Team C"))


def test_a_canvas_group_takes_a_line_a_member(grading, tmp_path):
    course = grading({"teama_52003_9001_a.py": RIGHT})
    sheet = sample_text("canvas-gradebook")
    with pytest.raises(UserError, match="is it a group's"):
        exported(course, tmp_path, sheet, column="88123")
    mapping = "canvas-52003,52003\ncanvas-52003,elefevre\n"
    rows = exported(course, tmp_path, sheet, column="88123", mapping=mapping)
    assert grades_at(rows, 6)[2:5] == ["16.00", "16.00", ""]


def test_a_plain_folder_matches_by_any_id_or_a_unique_name(grading, tmp_path):
    stems = ["260001", "SObrien@example.edu", "Dupont-Morel Jean-Luc", "Marie Martin"]
    course = grading({f"{stem}.py": code for stem, code in zip(stems, WORK.values(), strict=False)})
    with pytest.raises(UserError, match="Marie Martin: several rows fit"):
        exported(course, tmp_path, BRIGHTSPACE)
    rows = exported(course, tmp_path, BRIGHTSPACE, mapping="Marie Martin,mmartin2\n")
    assert grades_at(rows, 5) == ["20.00", "16.00", "14.00", "12.5", "10.00", "", ""]


def test_a_mapping_is_read_by_its_headers(graded, tmp_path):
    course, sheet = graded("brightspace-zip-members"), sample_text("brightspace-grades")
    swapped = "ID_in_sheet;Student\nmmartin;brightspace-73004\nmmartin2;brightspace-73005\n"
    expected = exported(course, tmp_path, sheet, mapping=NAMESAKES)
    assert exported(course, tmp_path, sheet, mapping=swapped) == expected


@pytest.mark.parametrize("name", ["Иван", "Zoé", "王", "Ångström"])
def test_a_short_mapping_in_utf8_is_read_as_utf8(name, grading, tmp_path):
    mapping = f"student,id_in_sheet\n{name},nsmith\n"
    rows = exported(grading({f"{name}.py": RIGHT}), tmp_path, MOODLE, mapping=mapping)
    assert column(rows, "Grade")[-1] == "16.00"
