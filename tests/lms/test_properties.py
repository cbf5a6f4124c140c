"""Any name or sheet gives a result or a clear error, and never another student's file or grade."""

import csv
import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from babel.dates import format_datetime
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.folder import Course
from grader.course.identity import Identity
from grader.errors import UserError
from grader.lms.dates import readings
from grader.lms.downloads import open_class
from grader.lms.matching import Roster, match
from grader.lms.sheet import choose, read_sheet
from grader.lms.systems import FORMATS
from tests.course.classroom import put
from tests.lms.campus import OUT_OF_20, SAMPLES, exported, pages, parse, sample_text, spell, zipped

SHEETS = st.sampled_from(sorted(path.stem for path in SAMPLES.glob("*.csv")))
NAMES = st.text("abÉé王श\u093e -.", min_size=1, max_size=8).map(lambda name: f"n{name}n")
FILES = st.lists(st.sampled_from(["a", "_", "12", "_345_", " - ", "LATE", "é", "-1", " "])).map(
    lambda parts: f"f{''.join(parts[:8])}.ipynb"
)
LOGINS = st.text("ab7_.", min_size=1, max_size=5)
LAYOUTS = [
    "{name}_{id}_assignsubmission_file/{file}",
    "{name}_{id}_assignsubmission_file_/{file}",
    "{name}_{id}_assignsubmission_file_{file}",
    "{letters}_{id}_900{id}_{file}",
    "{letters}_LATE_{id}_900{id}_{file}",
    "{id}-77 - {name} - Oct 5, 2026 207 PM - {file}",
    "{id}-77 - {name} - Oct 5, 2026 207 PM/{file}",
    "{id}/{file}",
]
GRADE = {"moodle-worksheet-en": "Grade", "moodle-worksheet-fr": "Note"}
PIECES = [
    *("/", "..", "\\", ".", "_", "a", "7", "900", " - ", "\n", "é", "*", ".py", "anon_abcde_"),
    *("_assignsubmission_file", "_attempt_2026-13-05-14-07-31", "1-2 - b - Oct 5, 2026 207 PM"),
]


def letters(name):
    return re.sub("[ .-]", "", name).lower()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@given(
    st.sampled_from(LAYOUTS),
    st.dictionaries(st.integers(1, 10**7), st.tuples(NAMES, FILES), min_size=2, max_size=4),
    st.sampled_from(["", "all/"]),
)
def test_each_file_reaches_its_own_student(folder, layout, students, outer):
    files = {
        outer + layout.format(id=n, name=name, letters=letters(name), file=f): f"{n}"
        for n, (name, f) in students.items()
    }
    with open_class(zipped(folder / "class.zip", files)) as found:
        received = {
            int(each.identity.id): {path: int(file.read()) for path, file in each.files.items()}
            for each in found.deliveries
        }
    assert received == {number: {file: number} for number, (_, file) in students.items()}


@given(NAMES | FILES, st.dictionaries(LOGINS, FILES, min_size=1, max_size=4))
def test_each_blackboard_file_reaches_its_own_username(folder, title, students):
    files = {}
    for login, file in students.items():
        attempt = f"{title}_{login}_attempt_2026-10-05-14-07-31"
        files |= {f"{attempt}.txt": f"Name: Ann (B) Lee ({login})\n", f"{attempt}_{file}": login}
    with open_class(zipped(folder / "class.zip", files)) as found:
        received = {
            each.identity.id: {path: file.read().decode() for path, file in each.files.items()}
            for each in found.deliveries
        }
    assert received == {login: {file: login} for login, file in students.items()}


@settings(max_examples=200)
@given(st.sets(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join), max_size=5))
def test_any_names_stay_inside_their_students_folder(folder, names):
    path = zipped(folder / "class.zip", dict.fromkeys(sorted(names), ""))
    with TemporaryDirectory() as scratch, suppress(UserError), open_class(path) as found:
        root = Path(scratch, "submitted")
        for each in found.deliveries:
            assert re.fullmatch(r"[\w-][^/\\*\n]*", each.student)
            each.copy_to(root / each.student)
            copied = [file for file in (root / each.student).rglob("*") if file.is_file()]
            assert len(copied) == len(each.files)
        assert len(list(root.iterdir())) == len(found.deliveries)
        assert list(root.parent.iterdir()) == [root]


@given(
    SHEETS,
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([str, str.upper, str.lower, " {} ".format]),
    st.sampled_from(["", "sep=;\n", "Grades, week 4\n\n"]),
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([[], [""] * 4])), max_size=3),
)
def test_a_spreadsheets_copy_comes_out_as_the_lms_wrote_it(
    folder, sample, separator, encoding, ending, quoting, case, title, blanks
):
    header, *rows = parse(sample_text(sample))
    copy = [[cell if re.search(r"\d", cell) else case(cell) for cell in header], *rows]
    for position, blank in blanks:
        copy.insert(position, blank)
    text = title + spell(copy, delimiter=separator, lineterminator=ending, quoting=quoting)
    sheet = read_sheet(put(folder / "sheet.csv", text.encode(encoding)), FORMATS)
    assert [row.cells for row in sheet.preamble + sheet.students] == rows
    written = sheet.to_bytes(choose(sheet, None, "Problem Set 1", set(), 10), sheet.students)
    assert set(parse(written.decode("utf-8-sig"))[0]) <= set(header)
    assert choose(sheet, None, "Problem Set 1", set(), 10).maximum == 20


DAMAGE = st.lists(
    st.tuples(
        st.integers(0, 1300),
        st.integers(0, 60),
        st.sampled_from([b"", b'"', b",", b";", b"\n", b"\0", b"\xff", b"\\", b"0", b"#"]),
    ),
    min_size=1,
    max_size=3,
)


def damaged(content, edits):
    for start, length, inserted in edits:
        content = content[:start] + inserted + content[start + length :]
    return content


@settings(max_examples=200)
@given(SHEETS, DAMAGE)
def test_a_damaged_sheet_is_refused_or_comes_out_rectangular(folder, sample, edits):
    content = damaged((SAMPLES / f"{sample}.csv").read_bytes(), edits)
    with suppress(UserError):
        sheet = read_sheet(put(folder / "sheet.csv", content), FORMATS)
        written = sheet.to_bytes(choose(sheet, None, "Problem Set 1", set(), 10), sheet.students)
        assert len(set(map(len, parse(written.decode())))) == 1


@pytest.fixture(scope="module")
def moodle_copy(shared_course, folder):
    return Course.open(shutil.copytree(shared_course("moodle-zip-members").root, folder / "course"))


@settings(max_examples=30)
@given(st.sampled_from(["moodle-worksheet-en", "moodle-worksheet-fr"]), DAMAGE)
def test_a_damaged_worksheet_never_gets_a_classmates_grade(moodle_copy, folder, sample, edits):
    earned = {str(number): grade for number, grade in enumerate(OUT_OF_20.values(), 4101)}
    content = damaged((SAMPLES / f"{sample}.csv").read_bytes(), edits)
    with suppress(UserError):
        header, *rows = exported(moodle_copy, folder, content)
        grades = {row[0][-4:]: row[header.index(GRADE[sample])] for row in rows}
        for number in (name.split("_")[1] for name in pages(folder)):
            assert grades[number] == earned[number]


@given(st.permutations(range(6)), st.sets(st.integers(0, 5), min_size=1))
def test_renumbered_rows_never_get_a_classmates_grade(folder, numbers, handed_in):
    names = ["Ann Lee", "Ann Leeds", "Bob Roy", "小明 王", "四 李", "Zoé Fox"]
    rows = [[f"Participant {n}", name, "", "-"] for n, name in zip(numbers, names, strict=True)]
    header = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    sheet = read_sheet(put(folder / "sheet.csv", spell([header, *rows])), FORMATS)
    people = {names[n]: Identity("moodle", str(n), names[n]) for n in handed_in}
    found = match(Roster(sheet), people, {})
    assert {name: each.rows[0].name for name, each in found.items() if not each.doubt} == {
        names[n]: names[n] for n in handed_in if numbers[n] == n
    }


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from([("en", "EEEE, d MMMM y, h:mm a"), ("fr", "EEEE d MMMM y, HH:mm")]),
)
def test_moodles_dates_read_back(time, style):
    text = format_datetime(time, style[1], locale=style[0])
    assert set(readings(text).values()) == {time.replace(second=0, microsecond=0)}
