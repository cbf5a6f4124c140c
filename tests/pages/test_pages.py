"""The class page and a feedback page, in a real browser."""

import pytest

from grader.course.creation import init
from grader.course.folder import Course
from grader.course.grading.run import grade
from tests.course.classroom import MOMENTUM, SETTINGS, gradebook, hand_in, mark_by_hand, notebook
from tests.learners import code

ODD = code("rmsprop.in_place").replace("g * g", "g ** 4")
HOSTILE = "def rmsprop(*a, **k):\n    raise ValueError('<img src=x onerror=alert(1)>')"
CLASS = {
    "ada.py": code("rmsprop.in_place"),
    "ben.py": code("rmsprop.adagrad"),
    "chloé.py": code("rmsprop.adagrad"),
    "dan.py": code("rmsprop.eps_in_root"),
    "eve.py": ODD,
    "fay.py": ODD.replace("g ** 4", "(g * g) ** 2"),
    "gus.py": HOSTILE,
    "hal.ipynb": "{",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """An invented class, in a course taught in French."""
    folder = tmp_path_factory.mktemp("pages")
    settings = 'language = "fr"\n[assignments.td1]\nexercises = ["rmsprop"]\npoints = 20\n'
    init(folder / "course", settings=settings)
    (folder / "class").mkdir()
    for name, content in CLASS.items():
        (folder / "class" / name).write_text(content)
    course = Course.open(folder / "course")
    grade(course, "td1", folder / "class")
    return (course.results("td1") / "index.html").as_uri()


def column(page, table, number):
    return page.locator(f"#{table} td:nth-child({number})").all_inner_texts()


def test_the_class_page(page, index):
    page.goto(index)
    assert column(page, "exercises", 2) == ["14%"]
    assert column(page, "mistakes", 4) == ["ben, chloé", "dan"]
    assert "AdaGrad" in column(page, "mistakes", 3)[0]
    assert column(page, "unnamed", 4) == ["eve, fay", "gus"]
    assert "<img src=x" in page.inner_text("#unnamed")
    assert page.locator("img").count() == 0
    assert column(page, "attention", 1) == ["hal"]

    assert column(page, "students", 3) == ["20", "10", "0", "0", "0", "0", "0", "withheld"]
    page.click("#students th:text('Total')")
    assert column(page, "students", 3)[-3:] == ["0", "10", "20"]

    page.check("#hide")
    words = page.inner_text("body").replace(".", " ").replace(",", " ").split()
    assert not {name.partition(".")[0] for name in CLASS} & set(words)


def test_a_students_page_is_in_the_courses_language(page, index):
    page.goto(index)
    page.click("#students a:text('chloé')")
    assert page.inner_text("#total") == "0/20"
    assert page.get_attribute("html", "lang") == "fr"
    assert "AdaGrad" in page.inner_text("#rmsprop")
    assert "Mistake" not in page.inner_text("#rmsprop")
    assert page.eval_on_selector("#rmsprop img", "image => image.naturalWidth") > 0


def test_a_written_question_is_listed_with_the_exercises_once_it_is_marked(page, tmp_path):
    init(tmp_path / "course", settings=SETTINGS)
    course = Course.open(tmp_path / "course")
    work = notebook(course, "essay", momentum=MOMENTUM, large_beta="Mon idée")
    for student in ("ada", "bob"):
        hand_in(course, student, work, "essay.ipynb", "essay")
    grade(course, "essay")
    mark_by_hand(course, "ada", "large_beta", 3, name="essay")
    with gradebook(course) as book:
        book.find_comment("large_beta", "essay", "essay", "ada").manual_comment = "<b>Précisez."
    grade(course, "essay")

    page.goto((course.results("essay") / "students" / "ada.html").as_uri())
    assert page.inner_text("#total") == "13/14"
    assert page.locator("td.number").all_inner_texts() == ["10/10", "3/4"]
    assert page.locator("#large_beta .note").all_inner_texts() == ["<b>Précisez."]
    assert page.locator("body > .note").count() == 0

    page.goto((course.results("essay") / "students" / "bob.html").as_uri())
    assert page.locator("td.number").all_inner_texts() == ["10/10"]
    assert page.inner_text("body > .note").startswith("large_beta (")
