"""`grader marking`, `grader marks`, and marks typed into grades.csv."""

import csv
import html
import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.folder import Course
from grader.course.grading.run import grade_class
from grader.course.marking.merging import merge
from grader.course.marking.pages import write_pages
from grader.course.marks import read_marks
from grader.errors import UserError
from grader.lms.export import export
from tests.course.classroom import (
    MOMENTUM,
    SETTINGS,
    edited,
    gradebook,
    grades,
    hand_in,
    mark_by_hand,
    notebook,
    put,
)
from tests.lms.campus import zipped

HEADER = "student,item,points,comment\n"


def answer(course, student, text):
    work = notebook(course, "essay", momentum=MOMENTUM, large_beta=text)
    hand_in(course, student, work, "essay.ipynb", "essay")


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course(SETTINGS)
    for student in ("ada", "Chloé", "007"):
        answer(course, student, "Elle oscille.")
    grade_class(course, "essay")
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded, tmp_path / "course"))


def take(course, *texts, replace=False):
    files = [put(course.root / f"marks{n}.csv", text) for n, text in enumerate(texts)]
    merge(course, "essay", files, replace)


def manual(course):
    return {mark.student: mark.manual for mark in read_marks(course, "essay") if mark.manual}


def dump(course):
    with closing(sqlite3.connect(course.gradebook)) as database:
        return list(database.iterdump())


def test_two_markers_share_sixty_answers(new_course, tmp_path, grader, page):
    course = new_course(SETTINGS)
    due = {f"pupil{n:02}": n % 9 / 2 for n in range(60)}
    for n, student in enumerate(due):
        answer(course, student, f"Réponse {n} : $\\beta^2$ <img src=x>")
    hand_in(course, "script1", MOMENTUM, name="essay")
    hand_in(course, "script2", MOMENTUM, name="essay")
    grade_class(course, "essay")

    def run(*arguments):
        done = grader(*arguments, "--course", course.root, cwd=tmp_path)
        assert done.returncode == 0, done.stderr

    run("marking", "essay", "--out", "pages", "--markers", "ann,bob", "--hide-names")
    requests, seen = [], []
    page.on("request", lambda request: requests.append(request.url))
    for marker in ("ann", "bob"):
        path = tmp_path / "pages" / f"essay-{marker}.html"
        assert "pupil" not in path.read_text("utf-8")
        page.goto(path.as_uri())
        if page.is_visible("#empty"):
            page.click("#empty summary")
            page.wait_for_selector("#blanks input")
            page.click("#settle")
        commented = False
        while "Left to mark" in page.inner_text("#state"):
            n = int(page.inner_text("#answer").split()[1])
            seen.append(n)
            page.keyboard.type(f"{n % 9 / 2:g}".replace(".", ","))
            if n % 2 and commented:
                page.keyboard.press("a")
            elif n % 2:
                page.keyboard.press("Tab")
                page.keyboard.insert_text('- Précisez "β", svp')
                commented = True
            page.keyboard.press("Enter")
            if len(seen) == 10:
                page.reload()
        assert page.locator("#answer msup").count() + page.locator("#answer i").count() == 1
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        download.value.save_as(tmp_path / download.value.suggested_filename)
    assert sorted(seen) == list(range(60))
    assert all(url.endswith(".html") for url in requests)

    run("marks", "essay", "essay-ann.csv", "essay-bob.csv")
    run("grade", "essay")
    run("export", "essay", "--out", "upload")
    with (tmp_path / "upload" / "grades.csv").open(encoding="utf-8-sig") as file:
        totals = {row["student"]: float(row["total"]) for row in csv.DictReader(file)}
    assert totals == {name: 10 + due.get(name, 0) for name in [*due, "script1", "script2"]}
    for student, total in totals.items():
        drawn = (course.results("essay") / "students" / f"{student}.html").read_text("utf-8")
        assert f'"total">{total:g}/14<'.replace(".", ",") in drawn
    with gradebook(course) as book:
        for n, student in enumerate(due):
            place = "large_beta", "essay", "essay", student
            assert book.find_grade(*place).score == due[student]
            assert book.find_comment(*place).comment == ('- Précisez "β", svp' if n % 2 else None)
            assert not book.find_submission("essay", student).needs_manual_grade


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "Chloé,large_beta,2.5,Bien\n7,momentum,9,\nada,large_beta,,\n",
        "Notes\r\n\r\nPoints;Student;Item;Comment\r\n2,5;CHLOE; Large_Beta ;Bien\r\n"
        ";;;\r\n9/10;007;momentum",
        "student\titem\tpoints\tcomment\nChloé\tlarge_beta\t2.50\tBien\n'007\tmomentum\t9".encode(
            "utf-16"
        ),
    ],
)
def test_a_file_is_read_as_people_save_it(course, content):
    take(course, content)
    take(course, content, content)
    assert manual(course) == {"Chloé": {"large_beta": 2.5}, "007": {"momentum": 9}}
    assert [mark.comments for mark in read_marks(course, "essay")][1] == {"large_beta": "Bien"}
    assert grades(course, "essay")["Chloé"]["total"] == "12.5"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ada,large_beta,3,", "but 2 in"),
        ("zed,large_beta,3,", "no student"),
        ("007,large_bta,3,", "large_beta"),
        ("007,large_beta,4.5,", "from 0 to 4"),
        ("007,large_beta,nan,", "from 0 to 4"),
        ("007,large_beta,3/5,", "from 0 to 4"),
        ("007,large_beta,2,5", "cut a cell"),
        ("007,large_beta,2,5 good", "cut a cell"),
        ("007, large_beta, 2,5/4", "cut a cell"),
        ("007,large_beta,2,5,", "cut a cell"),
        ("007,large_beta,2,good, but short", "cut a cell"),
        ("Chloé,large_beta,3,", "--replace"),
    ],
)
def test_one_bad_line_is_named_and_nothing_changes(course, line, cause):
    take(course, HEADER + "Chloé,large_beta,1,")
    before = dump(course)
    with pytest.raises(UserError, match=rf"marks1.csv, line 3: .*{cause}"):
        take(course, HEADER + "ada,large_beta,2,Bien", f"{HEADER}\n{line}")
    assert dump(course) == before


def test_a_digit_after_whole_points_is_read_only_where_it_can_be_no_decimal(course):
    with pytest.raises(UserError, match="cut a cell"):
        take(course, 'student,item,comment,points,notes\nada,large_beta,"Good,\nshort",2,5')
    take(course, HEADER + 'ada,large_beta,2,"5 slips"\nChloé,large_beta,2.0,5 slips')
    take(
        course,
        "item,points,student\nlarge_beta,2,007",
        'student,item,points,comment\n"7","large_beta","2","5"',
    )
    assert manual(course) == {name: {"large_beta": 2} for name in ("007", "Chloé", "ada")}


def test_a_column_of_words_is_taken_or_named(course, capsys):
    take(course, "student,item,points,Commentaires,notes\nada,large_beta,2,Bien vu,Ask Bob\n")
    assert "Bien vu" in str(dump(course))
    assert "Ask Bob" not in str(dump(course))
    assert "Columns not read: 'notes'." in capsys.readouterr().out


def test_a_mark_is_replaced_when_asked(course):
    take(course, HEADER + "ada,large_beta,1,Non")
    take(course, HEADER + "ada,large_beta,3,Oui", replace=True)
    ada = read_marks(course, "essay")[2]
    assert (ada.manual, ada.comments) == ({"large_beta": 3}, {"large_beta": "Oui"})


def test_a_mark_for_work_that_has_changed_is_refused(course, tmp_path, page):
    write_pages(course, "essay", tmp_path, "ann", False)
    page.goto((tmp_path / "essay-ann.html").as_uri())
    page.keyboard.type("9\n")
    assert "0 to 4" in page.inner_text("#problem")
    page.fill("#points", "3")
    with page.expect_download() as download:
        page.click("#save")
    saved, typed = download.value.path().read_bytes(), HEADER + "007,large_beta,3,"

    answer(course, "007", "Elle diverge.")
    for _state in ("handed in", "graded"):
        for file in (saved, typed):
            with pytest.raises(UserError, match=r"line 2: .* has changed"):
                take(course, file)
        grade_class(course, "essay")
    write_pages(course, "essay", tmp_path, "ann", False)
    page.reload()
    assert page.input_value("#points") == ""
    with pytest.raises(UserError, match="has changed"):
        take(course, saved)
    take(course, typed)
    assert manual(course) == {"007": {"large_beta": 3}}


def test_a_new_comment_on_changed_work_replaces_the_old_one(course):
    take(course, HEADER + "007,large_beta,3,On the first text")
    answer(course, "007", "Elle diverge.")
    grade_class(course, "essay")
    take(course, HEADER + "007,large_beta,1,On the second")
    take(course, HEADER + "007,large_beta,,And a colleague's")
    (mark,) = (each for each in read_marks(course, "essay") if each.student == "007")
    assert mark.comments["large_beta"] == "On the second\n\nAnd a colleague's"


def test_any_file_gives_its_own_marks_or_a_clear_error(course):
    students = {"ada": "ada", " ADA": "ada", "7": "007", "Chloé": "Chloé"}
    points = {"1": 1, "2,5": 2.5, "0": 0, "3.25": 3.25, "2,5 good": None}
    # Mostly sound cells, or hardly any file would be taken.
    who = st.sampled_from([*students] * 5 + ["ad", "", "70"])
    line = st.tuples(who, st.sampled_from([*points] * 5 + ["", "-1", "1e9", "²", "=1"]))
    noise = st.sampled_from(["", "Bien"]) | st.text('";,\t\r\n\0é 5', max_size=4)
    tails = st.just(b"") | st.binary(max_size=2)

    @settings(max_examples=100)
    @given(st.lists(line, max_size=3), st.sampled_from(",;\t"), noise, tails)
    def check(lines, separator, comment, tail):
        rows = [HEADER.strip().split(","), *([who, "large_beta", p, comment] for who, p in lines)]
        before, had = dump(course), manual(course)
        try:
            take(course, "\n".join(map(separator.join, rows)).encode() + tail, replace=True)
        except UserError as error:
            assert "marks0.csv" in str(error) and dump(course) == before
            return
        meant = [(students.get(who), {"large_beta": points.get(p)}) for who, p in lines if p]
        if '"' in comment:  # It may take in the lines below it.
            assert all(mark in meant or mark in had.items() for mark in manual(course).items())
        else:
            assert manual(course) == had | dict(meant)

    check()


def test_marking_needs_no_torch(course):
    put(course.root / "m.csv", HEADER + "ada,large_beta,1,")
    code = "import sys; sys.modules['torch'] = None; from grader.cli import main; main()"
    for command in ("marking essay --out pages", "marks essay m.csv"):
        subprocess.run([sys.executable, "-c", code, *command.split()], cwd=course.root, check=True)


def type_in(course, old, new, separator=","):
    path = course.results("essay") / "grades.csv"
    assert old in path.read_text("utf-8")
    text = path.read_text("utf-8").replace(old, new)
    return put(path, text.replace(",", separator).replace(".", "," if separator == ";" else "."))


@pytest.mark.parametrize("recorded", [True, False], ids=["today's course", "first release's"])
def test_a_mark_typed_into_the_grades_is_taken(course, recorded):
    if not recorded:
        (course.results("essay") / ".grades").unlink()
    mark_by_hand(course, "Chloé", "momentum", 4, name="essay")
    typed = type_in(course, "ada,10,,10", "ada,9,2.5,11.5", ";").read_bytes()
    for _run in range(2):
        grade_class(course, "essay")
        assert manual(course) == {
            "Chloé": {"momentum": 4},
            "ada": {"momentum": 9, "large_beta": 2.5},
        }
    assert grades(course, "essay")["ada"]["total"] == "11.5"
    assert [path.read_bytes() for path in course.root.glob("replaced/**/grades.csv")] == [typed]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ada,10,,13", "total is computed"),
        ("ada,10,good,10", "from 0 to 4"),
        ("ada,10,2,5,10", "more cells"),
        ("ada,2,3,,", "more cells"),
        ("ada,10,2,5", "total is computed"),
        ("ada,10,,10\nzed,5,,5", "zed"),
        ("ada,7,,10", "8 in the gradebook"),
    ],
)
def test_what_cannot_be_taken_from_the_grades_stays_there(course, row, cause):
    mark_by_hand(course, "ada", "momentum", 8, name="essay")
    path = type_in(course, "ada,10,,10", row)
    typed, before = path.read_bytes(), dump(course)
    with pytest.raises(UserError, match=rf"grades.csv, line \d: .*{cause}"):
        grade_class(course, "essay")
    assert (path.read_bytes(), dump(course)) == (typed, before)


def test_any_typing_in_the_grades_gives_those_marks_or_a_clear_error(course):
    path, empty = course.results("essay") / "grades.csv", course.gradebook.read_bytes()
    cells = {"": None, "2": 2, " 3.5": 3.5, "2,5": 2.5, "0": 0, "11": None, "x": None, '"': None}
    typed = st.sampled_from(["", "", "2", *cells])

    @settings(max_examples=100)
    @given(st.permutations(["ada", "Chloé", "007"]), st.tuples(*[typed] * 3), st.sampled_from(",;"))
    def check(students, marks, separator):
        put(course.gradebook, empty)
        rows = [[who, "10", mark, "10"] for who, mark in zip(students, marks, strict=True)]
        header = ["student", "momentum", "large_beta", "total"]
        put(path, "\n".join(map(separator.join, [header, *rows])))
        try:
            found = manual(course)
        except UserError as error:
            assert "grades.csv, line" in str(error) and course.gradebook.read_bytes() == empty
            return
        assert found == {who: {"large_beta": cells[mark]} for who, _, mark, _ in rows if mark}

    check()


def test_a_renamed_column_of_the_grades_is_named(course, capsys):
    type_in(course, "large_beta", "Large beta")
    type_in(course, "ada,10,,10", "ada,10,3,10")
    assert manual(course) == {}
    assert "not read: 'large beta'" in capsys.readouterr().err


def test_an_unpenalised_total_is_not_passed_over(course):
    late = "points = 10\ndue = 2027-02-01\nlate.percent_per_day = 10"
    answer(course, "dan", "Elle oscille.")
    put(course.submitted("essay", "dan") / "timestamp.txt", "2027-02-02 08:00:00 UTC")
    grade_class(course := edited(course, "points = 10", late), "essay")
    type_in(course, "dan,10,,1,9", "dan,10,,1,10")
    with pytest.raises(UserError, match="total is computed"):
        manual(course)


def test_an_old_copy_of_the_grades_undoes_no_new_score(course):
    path = course.results("essay") / "grades.csv"
    left_open = path.read_bytes()
    hand_in(course, "ada", notebook(course, "essay"), "essay.ipynb", "essay")
    grade_class(course, "essay")
    put(path, left_open)
    with pytest.raises(UserError, match="old copy"):
        grade_class(course, "essay")


def test_marks_follow_a_student_whom_moodle_names_later(new_course, tmp_path):
    course = new_course(SETTINGS)
    work = json.dumps(notebook(course, "essay", momentum=MOMENTUM, large_beta="Elle oscille."))
    download = {"Ada L_41_assignsubmission_file/essay.ipynb": work}
    grade_class(course, "essay", zipped(tmp_path / "download.zip", download))
    write_pages(course, "essay", tmp_path, "1", False)
    type_in(course, "moodle-essay-41,10,", "moodle-essay-41,9,")
    sheet = (
        "Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade)\n"
        "Participant 41,Ada L,ada@example.org,,14,-\n"
    )
    export(course, "essay", put(tmp_path / "sheet.csv", sheet), tmp_path / "upload")
    take(course, HEADER + "moodle-essay-41,large_beta,3,")
    assert manual(course) == {"ada@example.org": {"momentum": 9, "large_beta": 3}}


def test_the_line_on_the_class_page_gives_credit_and_redraws_only_its_pages(course):
    wrong = notebook(course, "essay", momentum=MOMENTUM.replace("p - eta", "p + eta"))
    hand_in(course, "ada", wrong, "essay.ipynb", "essay")
    grade_class(course, "essay")
    folder = course.results("essay")
    (line,) = re.findall(r'class="credit">(.*)</pre>', (folder / "index.html").read_text("utf-8"))
    untouched = put(folder / "students" / "007.html", "as it was")
    mark_by_hand(course, "ada", "large_beta", 1, name="essay")
    grade_class(course, "essay")
    assert untouched.read_text() == "as it was"

    course = edited(course, "points = 10", f"points = 10\n{html.unescape(line)}")
    assert grade_class(course, "essay").graded == 0
    assert '"total">6/14<' in (folder / "students" / "ada.html").read_text("utf-8")
