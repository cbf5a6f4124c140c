import shutil
import stat
import unicodedata
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from grader.course.grading.run import grade_class
from grader.course.identity import Identity
from grader.course.marks import read_marks
from grader.errors import UserError
from grader.lms.downloads import open_class
from tests.lms.campus import as_notebook, download, members, unzipped, zip_bytes, zipped

MOODLE = [f"moodle-quiz-{number}" for number in range(4101, 4107)]
STUDENTS = {
    "moodle-zip-members": MOODLE,
    "moodle-zip-members-flat": MOODLE,
    "canvas-zip-members": [f"canvas-{number}" for number in range(52001, 52007)],
    "canvas-zip-members-anonymous": [
        f"canvas-quiz-{code}" for code in ("40912", "Hn3vA", "Zx81m", "b4TTe", "k7Qp2", "pL9wd")
    ],
    "blackboard-zip-members": ["elefevre", "jl_dupont", "mmartin", "mmartin2", "sobrien", "xwang"],
    "brightspace-zip-members": [f"brightspace-{number}" for number in range(73001, 73007)],
}
ANN, BOB = "Ann Lee_1_assignsubmission_file", "Bob Roy_2_assignsubmission_file"


def opened(path, assignment="quiz"):
    with open_class(path, assignment) as found:
        return {each.student: each for each in found.deliveries}, dict(found.unplaced)


def from_names(folder, *names):
    return opened(zipped(folder / "class.zip", dict.fromkeys(names, "")))


def files_of(deliveries):
    return {student: sorted(delivery.files) for student, delivery in deliveries.items()}


@pytest.mark.parametrize("sample", STUDENTS)
def test_a_download_is_the_same_zipped_unzipped_and_zipped_again(sample, tmp_path):
    files = download(sample)
    wrapped = {"hw/": "", "hw/.DS_Store": "", "__MACOSX/hw/._x.py": ""} | {
        unicodedata.normalize("NFD", f"hw/all/{name}"): text for name, text in files.items()
    }
    first, unplaced = opened(zipped(tmp_path / "a.zip", files))
    assert list(first) == STUDENTS[sample]
    assert list(unplaced) == ["index.html"] * sample.startswith("brightspace")
    assert [delivery.problem for delivery in first.values()] == [None] * 6
    for path in (unzipped(tmp_path / "b", files), zipped(tmp_path / "c.zip", wrapped)):
        again, _ = opened(path)
        assert files_of(again) == files_of(first)
        assert [d.identity for d in again.values()] == [d.identity for d in first.values()]


@pytest.mark.parametrize(
    ("sample", "student"),
    [("blackboard-zip-members", "elefevre"), ("brightspace-zip-members", "brightspace-73001")],
)
def test_only_the_latest_attempt_is_copied(sample, student, tmp_path):
    path = zipped(tmp_path / "a.zip", {name: name for name in reversed(members(sample))})
    with open_class(path) as found:
        delivery = next(each for each in found.deliveries if each.student == student)
        delivery.copy_to(tmp_path / "copy")
    assert delivery.timestamp.replace(second=0) == datetime(2026, 10, 5, 14, 7)
    [copy] = (tmp_path / "copy").iterdir()
    assert copy.name == "ps1.ipynb"
    assert "10-05" in copy.read_text("utf-8") or "Oct 5" in copy.read_text("utf-8")


def test_brightspace_flat_and_in_french(tmp_path):
    found, _ = from_names(
        tmp_path,
        "7-80 - Ann Lee - Sep 30, 2026 1205 AM - old.py",
        "7-80 - Ann Lee - Oct 1, 2026 907 PM - PS1 - final 2026 - b.py",
        "8-80 - Bob - Roy - 5 févr. 2027 1407 - tp.py",
        "9-80 - Cy Fox - 3. Okt. 2026 1000 - a.py",
        "9-80 - Cy Fox - 4. Okt. 2026 1000 - a.py",
    )
    ann, bob, cy = found.values()
    assert list(ann.files) == ["PS1 - final 2026 - b.py"]
    assert ann.timestamp == datetime(2026, 10, 1, 21, 7)
    assert (bob.identity.name, bob.timestamp) == ("Bob - Roy", datetime(2027, 2, 5, 14, 7))
    assert "latest attempt cannot be told" in cy.problem


def test_moodle_old_blind_and_group_names(tmp_path):
    found, unplaced = from_names(
        tmp_path,
        f"{ANN}_/a.py",
        "Participant_2_assignsubmission_file/src/b.py",
        "Participant_2_assignsubmission_onlinetext/onlinetext.html",
        ". Solo_3_assignsubmission_file__c.py",
        "Default group_assignsubmission_file/d.py",
        "notes.pdf",
    )
    assert files_of(found) == {
        "moodle-quiz": ["d.py"],
        "moodle-quiz-1": ["a.py"],
        "moodle-quiz-2": ["onlinetext.html", "src/b.py"],
        "moodle-quiz-3": ["_c.py"],
    }
    assert list(unplaced) == ["notes.pdf"]


def test_a_moodle_number_is_not_the_same_student_in_another_assignment(tmp_path):
    path = zipped(tmp_path / "a.zip", {f"{ANN}/a.py": ""})
    assert opened(path, "week1")[0].keys().isdisjoint(opened(path, "week2")[0])


def test_canvas_late_renamed_and_text_entries(tmp_path):
    found, _ = from_names(
        tmp_path,
        "leeann_LATE_7_9001_utils-2.py",
        "leeann_LATE_7_9002_work_12_345.ipynb",
        "roybob_8_9003_lab-1.py",
        "roybob_8_9004_lab-2.py",
        "foxcy_9_text.html",
    )
    assert files_of(found) == {
        "canvas-7": ["utils.py", "work_12_345.ipynb"],
        "canvas-8": ["lab-1.py", "lab-2.py"],
        "canvas-9": ["text.html"],
    }
    assert found["canvas-7"].identity == Identity(
        "canvas", "7", "leeann", "leeann_LATE_7_9002", late=True, file="work_12_345.ipynb"
    )


def test_a_blackboard_receipt_settles_where_the_username_starts(tmp_path):
    start = "Set_1_jl_dupont_attempt_2026-10-06-09-07-31"
    files = {f"{start}.txt": "Name: Jean-Luc Dupont (jl_dupont)\r\n", f"{start}_a.py": ""}
    found, _ = opened(zipped(tmp_path / "a.zip", files))
    who = Identity("blackboard", "jl_dupont", "Jean-Luc Dupont", title="Set_1")
    assert found["jl_dupont"].identity == who


@pytest.mark.parametrize("outer", ["", "class/", "Downloads/week 1/"])
def test_one_file_or_folder_per_student(outer, tmp_path):
    names = ["a.py", "a.ipynb", "jean.dupont.py", "Zoé O'Neil/x/y.py", "empty/", "marks.csv"]
    found, unplaced = from_names(tmp_path, *(outer + name for name in names))
    assert files_of(found) == {
        "Zoé O'Neil": ["x/y.py"],
        "a": ["a.ipynb", "a.py"],
        "empty": [],
        "jean.dupont": ["jean.dupont.py"],
    }
    assert list(unplaced) == [f"{outer}marks.csv"]


def test_a_class_of_one(tmp_path):
    folder = unzipped(tmp_path / "class", {"ann/a.py": "", "ann/b.py": ""})
    assert files_of(opened(folder)[0]) == {"ann": ["a.py", "b.py"]}
    assert files_of(opened(folder / "ann" / "a.py")[0]) == {"a": ["a.py"]}


def test_the_zip_that_submit_makes_is_one_student(tmp_path):
    names = ["descent-record.json", "quiz.py", "utils.py"]
    found, _ = opened(zipped(tmp_path / "ann.zip", dict.fromkeys(names, "")))
    assert files_of(found) == {"ann": names}


def test_plain_names_that_look_like_canvas_are_not_merged(tmp_path):
    found, _ = from_names(tmp_path, "hw_2027_0105_ann.py", "hw_2027_0105_bob.py")
    assert list(found) == ["hw_2027_0105_ann", "hw_2027_0105_bob"]


def test_a_double_suffix_is_no_part_of_a_name(tmp_path):
    found, _ = from_names(tmp_path, "ann.tar.gz", "bob.py.txt", "j.doe.zip")
    assert list(found) == ["ann", "bob", "j.doe"]


def test_student_names_are_safe_and_stay_apart(tmp_path):
    found, _ = from_names(tmp_path, "a*.py", "a?.py", "=b,c.py", "Eve.py", "eve.py")
    assert len({student.lower() for student in found}) == 5
    assert not set("*?=,") & set("".join(found))


@pytest.mark.parametrize(
    ("member", "problem"),
    [
        (f"{BOB}/../../evil.py", "leaves"),
        (f"{BOB}_../evil.py", "leaves"),
        (f"{BOB}/{'n' * 300}.py", "too long"),
        (f"{BOB}/b.py/c.py", "Two files"),
    ],
)
def test_a_bad_path_is_its_students_problem(member, problem, tmp_path):
    found, unplaced = from_names(tmp_path, f"{ANN}/a.py", f"{BOB}/b.py", member, "../x.py", "/y.py")
    ann, bob = found.values()
    assert (ann.problem, list(ann.files), bob.files) == (None, ["a.py"], {})
    assert problem in bob.problem
    assert list(unplaced) == ["../x.py", "/y.py"]


def test_oversized_damaged_and_linked_files_spare_the_class(tmp_path):
    path = zipped(tmp_path / "a.zip", {"ann.py": "x = 1", "big/data.bin": bytes(51 * 2**20)})
    link = zipfile.ZipInfo("link/work.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(link, "../ann.py")
        archive.writestr("damaged.py", "sound")
    path.write_bytes(path.read_bytes().replace(b"sound", b"SOUND"))
    found, _ = opened(path)
    assert found["ann"].problem is None
    assert "50 MB" in found["big"].problem
    assert "cannot be unzipped" in found["damaged"].problem
    assert "is a link" in found["link"].problem


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    folder = unzipped(tmp_path / "class", {"ann.py": "", "cy/a.py": ""})
    (folder / "bob.py").symlink_to(folder / "ann.py")
    (folder / "cy" / "python").symlink_to(folder / "ann.py")
    found, _ = opened(folder)
    assert files_of(found) == {"ann": ["ann.py"], "bob": [], "cy": ["a.py"]}
    assert "is a link" in found["bob"].problem


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_MEMBERS", 1, "more than 1 files"), ("MAX_UNPACKED_GB", 0, "more than 0 GB")],
)
def test_an_archive_past_a_limit_is_refused(limit, value, message, tmp_path, monkeypatch):
    monkeypatch.setattr(f"grader.handin.archive.{limit}", value)
    with pytest.raises(UserError, match=message):
        opened(zipped(tmp_path / "a.zip", {"a.py": "1", "b.py": "2"}))


def test_what_is_no_download(tmp_path):
    unzipped(tmp_path, {"cut.zip": b"PK\x03\x04", "sheet.csv": "a,b"})
    causes = {"cut.zip": "cannot be unzipped", "sheet.csv": "no hand-in", "absent": "no file"}
    for name, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            opened(tmp_path / name)


def test_a_script_called_index_is_somebodys_work(tmp_path):
    folder = unzipped(tmp_path / "class", {"index.py": "", "ann.py": "", "index.html": ""})
    with open_class(folder) as found:
        assert [delivery.student for delivery in found.deliveries] == ["ann", "index"]


ANSWER = "def sgd(g, p, eta, state, t):\n    return p - eta * g, None\n"


def packed(*names):
    return zip_bytes(dict.fromkeys(names, ANSWER.encode()))


@pytest.fixture(params=["folder", "zip"])
def given(request, tmp_path):
    if request.param == "folder":
        return lambda files: opened(unzipped(tmp_path / "class", files))
    return lambda files: opened(zipped(tmp_path / "class.zip", files))


@pytest.mark.parametrize("others", [["bob/2027-01-01-10-00-00/a.py"], []])
def test_dated_folders_are_attempts(others, given):
    dates = ["2027-01-01-10-00-00/old.py", "2027-01-02-09-00-00/new.py"]
    dates.append("2027-01-02-09-00-00.ceg/execution.txt")
    names = ["Report.txt", *(f"ann/{name}" for name in dates), *others]
    found, unplaced = given(dict.fromkeys(names, ANSWER))
    assert (len(found), list(unplaced)) == (1 + len(others), ["Report.txt"])
    assert (list(found["ann"].files), found["ann"].timestamp) == (
        ["new.py"],
        datetime(2027, 1, 2, 9),
    )


@pytest.mark.parametrize(
    ("earlier", "later", "time"),
    [
        ("2027-01-01", "2027-01-02", None),
        ("20270101_100000", "20270102_090000", datetime(2027, 1, 2, 9)),
        ("2027_01_02 08h30", "2027.01.02 09.00", datetime(2027, 1, 2, 9)),
        ("2027-01-01T10-00-00Z", "2027-01-02T09-00-00Z", datetime(2027, 1, 2, 9, tzinfo=UTC)),
    ],
)
def test_attempts_however_they_are_dated_and_with_papers_beside_them(earlier, later, time, given):
    names = [f"{later}/new.py", f"{earlier}/old.py", "answers.pdf"]
    found, _ = given({f"{who}/{name}": ANSWER for who in ("ann", "bob") for name in names})
    assert files_of(found) == {who: ["answers.pdf", "new.py"] for who in ("ann", "bob")}
    assert found["ann"].timestamp == time


@pytest.mark.parametrize("ids", [["20230115", "20230116"], ["2023-0115", "2023-0116"]])
def test_students_numbers_are_not_dates(ids, given):
    found, _ = given({f"class/{number}/a.py": ANSWER for number in ids})
    assert list(found) == ids


def test_a_class_inside_other_folders(given):
    names = ["Sheet 1.csv", "notes.pdf", "Submissions/Roe_101/a.py", "Submissions/Poe_102/b.py"]
    found, _ = given({f"Sheet 1/{name}": ANSWER for name in names})
    assert files_of(found) == {"Poe_102": ["b.py"], "Roe_101": ["a.py"]}


@pytest.mark.parametrize(
    "files",
    [
        dict.fromkeys(["week4/ann.py", "week4/bob.py"], ANSWER),
        {f"A/2027-01-0{n}-10-00/{who}/a.py": ANSWER for n in (1, 2) for who in ("ann", "bob")},
        dict.fromkeys(["A/ann/a.py", "A/bob/a.py", "B/cy/a.py", "B/dan/a.py"], ANSWER),
        {"all.zip": zip_bytes({"ann/a.py": ANSWER.encode(), "bob/a.py": ANSWER.encode()})},
        dict.fromkeys(["solution.py", "all/ann.py", "all/bob.py"], ANSWER),
        dict.fromkeys(["solution.py", "all/ann/quiz.py", "all/bob/quiz.py"], ANSWER),
        {"solution.py": ANSWER, "all.zip": packed("ann.py", "bob.py")},
        {"A.zip": packed("ann.py", "bob.py"), "B.zip": packed(f"{ANN}/a.py", f"{BOB}/a.py")},
        {"A.zip": zip_bytes({"ann.zip": packed("quiz.py"), "bob.zip": packed("quiz.py")})},
        dict.fromkeys(["A/ann.py", "A/bob.py", "A/cy.py", "B/dan.py"], ANSWER),
        dict.fromkeys(
            [f"{n // 3}/{n}.ipynb" for n in range(3, 7)], as_notebook(f"x = 1\n{ANSWER}")
        ),
    ],
)
def test_a_class_is_never_taken_for_one_student(files, tmp_path):
    with pytest.raises(UserError, match="several students"):
        opened(unzipped(tmp_path / "class", files))


@pytest.mark.parametrize(
    "names",
    [
        ["optimizers.py", "optimizers (2).py", "quiz.ipynb"],
        ["ann.py", "ann_old.py", "ann.ipynb"],
        ["v1/a.py", "final/a.py"],
        ["a.py", "project/a.py", "sgd.py", "lee_a_project.py"],
    ],
)
def test_versions_of_one_work_are_no_class(names, tmp_path):
    folder = unzipped(tmp_path / "class", {f"ann/{name}": ANSWER for name in names})
    assert files_of(opened(folder)[0]) == {"ann": sorted(names)}


def test_a_student_without_code_is_still_one(given):
    found, _ = given({"ann/a.py": "", "ann/b.py": "", "bob/essay.pdf": ""})
    assert list(found) == ["ann", "bob"]


def test_a_tar_of_the_class_is_no_student(tmp_path):
    folder = unzipped(tmp_path / "class", {"ann.py": ANSWER, "bob.py": ANSWER})
    with pytest.raises(UserError, match="several students"):
        opened(Path(shutil.make_archive(tmp_path / "all", "gztar", folder)))


def test_one_doubtful_entry_waits_alone_until_a_file_is_removed(grading):
    names = ["ann.py", "bob.py", "cy.py", "pair/dan/a.py", "pair/eve/a.py"]
    course = grading(dict.fromkeys(names, ANSWER))
    *others, pair = read_marks(course, "quiz")
    assert [mark.total for mark in others] == [2, 2, 2]
    assert "answered in pair/dan/a.py, pair/eve/a.py" in pair.withheld
    (course.submitted("quiz", "pair") / "eve/a.py").unlink()
    assert grade_class(course, "quiz", trust=True).marks[-1].total == 2


def test_a_students_own_helpers_and_zip_are_no_class(given):
    helper = "def f(x):\n    return x\n"
    files = {"ann/a.py": ANSWER + helper, "ann/b.py": helper, "ann/hand-in.zip": packed("quiz.py")}
    found, _ = given(files | {"bob.zip": packed("quiz/quiz.py", "quiz/quiz.ipynb")})
    assert [each.problem for each in found.values()] == [None, None]


def test_two_files_of_one_student_are_compared_as_anywhere(grading):
    files = {
        "ann/a.py": ANSWER,
        "ann/b.py": ANSWER,
        "bob/a.py": ANSWER,
        "bob/b.py": "def sgd(): 1/0",
    }
    ann, bob = read_marks(grading(files), "quiz")
    assert (ann.total, "for different points" in bob.withheld) == (2, True)
