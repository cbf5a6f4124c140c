"""The class page and the students' pages, in a real browser."""

import re
import tomllib
from dataclasses import replace

import pytest

from grader.content import catalog
from grader.course.pages.feedback import feedback_page
from grader.course.pages.overview import class_page
from grader.result import Excerpt
from tests.pages.invented import assignment, exercise, mark

READ = '\nHandout: "Adam". For more: grader hint adam'
LATE = exercise(
    "adam",
    "failed",
    20,
    message="It should be 0.25. Use `t`." + READ,
    mistakes=["t_plus_one"],
    mistake_titles=["t is one too high"],
)


def raising(student, error):
    line = f"open(path)  # by {student}"
    return exercise(
        "adam",
        "error",
        20,
        source=f"def adam():\n    {line}",
        summary=error.partition("(")[0],
        message=f"work.py, line 4: {line}\n{error}{READ}",
        fault=Excerpt("work.py", 4, line),
    )


def unreadable(task):
    named = {"mistakes": ["syntax_error"], "mistake_titles": ["a syntax error"]}
    return [
        exercise(name, "error", most, summary="a syntax error", **named)
        for name, most in task.scheme.points.items()
    ]


@pytest.fixture
def show(page, tmp_path):
    def run(content, width=1280):
        (tmp_path / "page.html").write_bytes(content)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "page.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return run


def test_the_class_page(show):
    task = assignment('credit = { "sgd.sign_only" = { share = 0.25, comment = \'"Up" is down\' } }')
    waits = exercise("sgd", "waiting", 13, message="SciPy is missing here." + READ)
    marks = [
        mark(task, "ada"),
        mark(task, "ben", LATE),
        mark(task, "chloé", replace(LATE, code=[Excerpt("chloé.py", 1, "def adam(): t + 1")])),
        mark(task, "dan", raising("dan", "ValueError('<img src=x> dan')")),
        mark(task, "eve", raising("eve", "OSError()")),
        mark(task, "fay", raising("fay", "OSError()")),
        mark(task, "gus", *unreadable(task)),
        mark(task, "hal", waits, withheld="sgd waits."),
    ]
    page = show(class_page(task, marks), 390)
    assert page.locator("#attention a").all_inner_texts() == ["hal", "gus"]
    assert "SciPy is missing" in page.inner_text("#attention")
    assert page.locator("#errors summary b").all_inner_texts() == ["1"]
    titles = page.locator("#unnamed .title").all_inner_texts()
    assert titles == ["OSError()", "ValueError('<img src=x> dan')"]
    assert page.locator("img").count() == 0

    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator("#mistakes .who").all_inner_texts() == ["ben", "chloé"]
    assert "t + 1" in page.inner_text("#mistakes .versions")
    assert ["by eve" in line for line in page.locator(".fault").all_inner_texts()] == [1, 0, 0]
    assert tomllib.loads(page.inner_text("#mistakes .credit"))["credit"] == {
        "sgd.sign_only": {"share": 0.25, "comment": '"Up" is down'},
        "adam.t_plus_one": 0.5,
    }

    totals = page.locator("#students td:nth-child(2)")
    assert totals.all_inner_texts() == ["48", *["28"] * 5, "0", "waits"]
    page.click("#students th:has-text('Total')")
    assert totals.all_inner_texts()[-1] == "48"
    page.fill("#find", "CHLOE")
    assert page.locator("#students tbody tr:visible").all_inner_texts()[0].startswith("chloé")

    page.check("#hide")
    page.reload()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.is_checked("#hide")
    assert not {each.student for each in marks} & set(re.findall(r"\w+", page.inner_text("body")))


def test_every_exercise_of_a_whole_term_is_in_view(show):
    task = assignment(text=f"[assignments.td]\nexercises = {list(catalog.exercises())}\n")
    longest = dict.fromkeys(task.maxima, 10.25)
    page = show(class_page(task, [mark(task, "ada@example.org", manual=longest, name="Ada L")]))
    assert page.eval_on_selector(".wide", "box => box.scrollWidth <= box.clientWidth")


def test_a_student_sees_what_to_fix_first_beside_their_code(show):
    task = assignment(
        'language = "fr"\ncredit = { "adam.t_plus_one" = { share = 0.125, comment = "*Presque*" } }'
    )
    answers = {"large_beta": "$\\beta^2$ <b>"}
    marked = mark(task, "ada", LATE, answers=answers, made_with="notebook", name="Ada " * 12)
    page = show(feedback_page(replace(marked, lms_maximum=10)), 390)
    assert page.eval_on_selector_all(".card", "all => all.map(each => each.id)") == [
        *("adam", "large_beta", "sgd", "momentum")
    ]
    assert page.inner_text("#total") == "30,5/52"
    assert "5,87/10" in page.inner_text("body > .note")
    text = page.inner_text("#adam")
    assert all(part in text for part in ("◐ adam 2,5/20", "0,25", 'check.hint("adam")', "p - g"))
    assert "`" not in text and page.inner_text("#adam .note em") == "Presque"
    assert "–/4" in page.inner_text("#large_beta") and "<b>" in page.inner_text(".answer")
    assert page.locator(".answer msup").count() == 1
    assert not page.is_visible("#sgd .listing")


def test_signs_and_sums_follow_the_points_that_count(show):
    task = assignment()
    convention = exercise("momentum", "failed", 15, 7.5, convention=True)
    manual, comments = {"sgd": 0, "adam": 20, "large_beta": 0}, {"sgd": "Copied?"}
    page = show(
        feedback_page(mark(task, "ada", convention, LATE, manual=manual, comments=comments))
    )
    assert page.locator(".card h3").all_inner_texts() == [
        *("✗ sgd 0/13", "✗ large_beta 0/4", "◐ momentum 7.5/15", "✓ adam 20/20")
    ]
    assert "gave 13" in page.inner_text("#sgd") and "Copied?" in page.inner_text("#sgd")
    assert page.locator("#momentum li .points").all_inner_texts() == ["0/15", "+7.5"]
    assert "No answer" in page.inner_text("#large_beta")
    assert "nox -s hint -- adam" in page.inner_text("#adam")


def test_what_waits_is_never_shown_as_wrong():
    task, waits = assignment(), exercise("sgd", "waiting", 13, message="SciPy is missing.")
    held = feedback_page(mark(task, "ada", waits, withheld="sgd waits.")).decode()
    assert "–/13" in held and "SciPy is missing." in held and "not a zero" in held
    assert "0/13" not in held and "✗" not in held

    settled = mark(task, "ada", waits, withheld="sgd waits.", manual={"sgd": 13})
    assert settled.concerns == []
    assert b"48/52" in feedback_page(settled) and b"SciPy" not in feedback_page(settled)
