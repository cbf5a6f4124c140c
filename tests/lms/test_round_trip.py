"""Each sample, from the download to every cell of the sheet that goes back."""

import ast
import io
import re
import shutil
import zipfile

import nbformat
import pytest

from grader.course.grading.run import grade_class
from grader.errors import UserError
from grader.lms.export import export
from tests.course.classroom import put
from tests.lms.campus import (
    NAMESAKES,
    OUT_OF_20,
    SAMPLES,
    WORK,
    as_notebook,
    download,
    exported,
    imported,
    pages,
    parse,
    sample_text,
    spell,
    zip_bytes,
    zipped,
)

POINTS = {
    "elefevre": (5, 3, 2),
    "sobrien": (5, 3, 0),
    "jl_dupont": (5, 0, 2),
    "mmartin": (5, 0, 0),
    "mmartin2": (0, 3, 0),
    "xwang": (0, 0, 2),
}
MOODLE_PAGES = [
    f"{name}_assignsubmission_file_feedback.html"
    for name in (
        *("Éloïse Lefèvre_4101", "Siobhán OBrien_4102", "Jean-Luc Dupont-Morel_4103"),
        *("Marie Martin_4104", "Marie Martin_4105", "小明 王_4106"),
    )
]
CANVAS_PAGES = [
    f"{prefix}_feedback.ipynb"
    for prefix in (
        *("lefèvreéloïse_52001_900317", "obriensiobhán_52002_900324"),
        *("dupontmoreljeanluc_LATE_52003_900338", "martinmarie_52004_900345"),
        *("martinmarie_52005_900352", "王小明_52006_900359"),
    )
]
BRIGHTSPACE_PAGES = [
    f"{prefix} - feedback.html"
    for prefix in (
        "73001-80640 - Éloïse Lefèvre - Oct 5, 2026 207 PM",
        "73002-80640 - Siobhán O'Brien - Oct 5, 2026 1041 PM",
        "73003-80640 - Jean-Luc Dupont-Morel - Oct 6, 2026 907 AM",
        "73004-80640 - Marie Martin - Oct 4, 2026 630 PM",
        "73005-80640 - Marie Martin - Oct 5, 2026 1158 PM",
        "73006-80640 - 小明 王 - Oct 5, 2026 1115 AM",
    )
]
LOGIN_PAGES = [f"{login}.html" for login in OUT_OF_20]
# The positions of the login, the grade and the comment, and the options that the sheet needs.
SHEETS = {
    "moodle-worksheet-en": (2, 4, None, {}),
    "moodle-worksheet-fr": (2, 4, None, {}),
    "canvas-gradebook": (3, 6, None, {"column": "problem set 1"}),
    "blackboard-gradecenter": (2, 6, 9, {}),
    "brightspace-grades": (1, 5, None, {}),
}


def comment_pattern(login):
    scores = zip(("conditioning", "steps_to_shrink", "sgd"), POINTS[login], (5, 3, 2), strict=True)
    lines = "".join(f"{name}: {got} / {most}( – [^<]+)? <br>" for name, got, most in scores)
    lines += f"Total before scaling: {sum(POINTS[login])} / 10 <br>"
    total = 2 * sum(POINTS[login])
    return rf"<p>Automatic feedback: {total} / 20 <br>{lines}\[[0-9a-f]{{8}}\]</p>"


def assert_every_cell(rows, sheet):
    login_at, grade_at, comment_at, _ = SHEETS[sheet]
    expected = parse(sample_text(sheet))
    for row, got in zip(expected, rows, strict=True):
        if (login := row[login_at].lstrip("#").partition("@")[0]) in OUT_OF_20:
            row[grade_at] = OUT_OF_20[login]
            if comment_at:
                assert re.fullmatch(
                    re.escape(row[comment_at]) + comment_pattern(login), got[comment_at]
                )
                row[comment_at] = got[comment_at]
    assert rows == expected


@pytest.mark.parametrize(
    ("sample", "sheet", "names"),
    [
        ("moodle-zip-members", "moodle-worksheet-en", MOODLE_PAGES),
        ("moodle-zip-members", "moodle-worksheet-fr", MOODLE_PAGES),
        ("canvas-zip-members", "canvas-gradebook", CANVAS_PAGES),
        ("blackboard-zip-members", "blackboard-gradecenter", LOGIN_PAGES),
        ("brightspace-zip-members", "brightspace-grades", BRIGHTSPACE_PAGES),
        ("plain", "moodle-worksheet-en", MOODLE_PAGES),
        ("plain", "canvas-gradebook", LOGIN_PAGES),
        ("plain", "blackboard-gradecenter", LOGIN_PAGES),
        ("plain", "brightspace-grades", LOGIN_PAGES),
    ],
)
def test_every_cell_and_feedback_name(sample, sheet, names, graded, tmp_path, capsys):
    content = (SAMPLES / f"{sheet}.csv").read_bytes()
    mapping = NAMESAKES if sample.startswith("brightspace") else None
    rows = exported(graded(sample), tmp_path, content, mapping=mapping, **SHEETS[sheet][3])
    assert_every_cell(rows, sheet)
    assert (tmp_path / "sheet.csv").read_bytes() == content
    assert (tmp_path / "out" / "sheet.csv").read_bytes()[:8] == content[:8]
    assert sorted(pages(tmp_path)) == sorted(names)
    for name, points in zip(names, POINTS.values(), strict=True):
        total = rf"\b({sum(points)}\s?/\s?10|feedback: {2 * sum(points)} / 20)\b"
        assert re.search(total, pages(tmp_path)[name])
    assert re.search(
        r"6 filled, 1 absent, 0 unmatched.*Smith.*To upload:\n  1\. ",
        capsys.readouterr().out,
        re.DOTALL,
    )


def test_two_commands_from_download_to_upload(grader, empty_course, tmp_path):
    course = shutil.copytree(empty_course, tmp_path / "course")
    handins = zipped(tmp_path / "download.zip", download("moodle-zip-members-flat"))
    sheet = SAMPLES / "moodle-worksheet-fr.csv"
    assert grader("grade", "quiz", handins, "--trust-submissions", cwd=course).returncode == 0
    done = grader("export", "quiz", "--sheet", sheet, "--out", tmp_path / "out", cwd=course)
    assert done.returncode == 0, done.stderr
    upload = parse((tmp_path / "out" / sheet.name).read_text("utf-8-sig"))
    assert_every_cell(imported(sheet, upload), sheet.stem)
    assert sorted(pages(tmp_path)) == sorted(MOODLE_PAGES)
    assert done.stdout.index("feedback.zip") < done.stdout.index("Upload grading worksheet")


def test_anonymous_ids_never_pass_for_user_ids(graded, tmp_path):
    course = graded("canvas-zip-members-anonymous")
    sheet = sample_text("canvas-gradebook")
    with pytest.raises(UserError, match="no anonymous ids"):
        exported(course, tmp_path, sheet.replace("52007", "40912"), column="88123")
    codes = ("k7Qp2", "Zx81m", "b4TTe", "40912", "Hn3vA", "pL9wd")
    mapping = spell(zip(codes, OUT_OF_20, strict=True))
    rows = exported(course, tmp_path, sheet, column="88123", mapping=mapping)
    assert_every_cell(rows, "canvas-gradebook")


def test_blackboards_xls_stays_tab_separated_utf16(graded, tmp_path):
    text = spell(parse(sample_text("blackboard-gradecenter")), delimiter="\t")
    sheet = put(tmp_path / "gc.xls", text.encode("utf-16"))
    export(graded("blackboard-zip-members"), "quiz", sheet, tmp_path / "out")
    rows = parse((tmp_path / "out" / "gc.xls").read_text("utf-16"), delimiter="\t")
    assert_every_cell(imported(sheet, rows), "blackboard-gradecenter")


def test_without_a_sheet(grading, tmp_path):
    files = download("moodle-zip-members")
    files = {name.replace("Éloïse Lefèvre", "=SUM(1,2)"): text for name, text in files.items()}
    export(grading(dict(list(files.items())[:2])), "quiz", None, tmp_path / "out")
    assert parse((tmp_path / "out" / "grades.csv").read_text("utf-8")) == [
        ["student", "name", "conditioning", "steps_to_shrink", "sgd", "total"],
        ["moodle-quiz-4101", "'=SUM(1,2)", "5", "3", "2", "10"],
        ["moodle-quiz-4102", "Siobhán OBrien", "5", "3", "0", "8"],
    ]
    assert list(pages(tmp_path))[1] == MOODLE_PAGES[1]


def test_canvas_feedback_opens_under_the_students_file_name(grading, tmp_path, capsys):
    code = WORK["sobrien"]
    files = {
        "lefèvreéloïse_52001_9001_hand-in.zip": zip_bytes({"a.py": code.encode()}),
        "obriensiobhán_52002_9002_a.ipynb": as_notebook(code),
        "martinmarie_52004_9003_a.pdf": "",
        "martinmarie_52004_9004_a.py": code,
    }
    exported(grading(files), tmp_path, sample_text("canvas-gradebook"), column="88123")
    with zipfile.ZipFile(tmp_path / "out" / "feedback.zip") as upload:
        archive, notebook, script = (upload.read(name) for name in upload.namelist())
        assert upload.namelist()[2] == "martinmarie_52004_9004_feedback.py"
    assert b"16/20" in zipfile.ZipFile(io.BytesIO(archive)).read("feedback.html")
    nbformat.validate(notebook := nbformat.reads(notebook.decode(), 4))
    assert "16 / 20" in notebook.cells[0].source
    assert (ast.parse(script).body, b"16 / 20" in script) == ([], True)


def test_an_older_canvas_zip_does_not_replace_newer_work(grading, tmp_path):
    course = grading({"leeann_5_9002_a-1.py": WORK["elefevre"]})
    older = zipped(tmp_path / "older.zip", {"leeann_5_9001_a.py": WORK["xwang"]})
    assert grade_class(course, "quiz", older, trust=True).marks[0].total == 10
    newer = zipped(tmp_path / "newer.zip", {"leeann_5_9003_a-2.py": WORK["xwang"]})
    assert grade_class(course, "quiz", newer, trust=True).marks[0].total == 2
