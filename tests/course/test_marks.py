import ast
import re
from dataclasses import replace
from pathlib import Path

import pytest

import grader
from grader.course import stored
from grader.course.grading.publishing import publish
from grader.course.grading.run import grade_class
from grader.course.marks import read_marks
from grader.course.submissions import read_submissions
from tests.course.classroom import (
    CONDITIONING,
    HALF_STEP,
    RIGHT,
    STEPS,
    edited,
    gradebook,
    hand_in,
    mark_by_hand,
    script,
    totals,
)

NEWER_THAN_SQLITE_3_34 = re.compile(
    r"ON CONFLICT\s+DO|\bRETURNING\b|DROP COLUMN|MATERIALIZED|\)\s*STRICT|->>|(RIGHT|FULL) "
    r"(OUTER )?JOIN|DISTINCT FROM|unixepoch"
)


def test_no_sql_is_newer_than_the_sqlite_of_rhel_9():
    statements = [
        ast.unparse(node).replace("\\n", " ")
        for path in Path(grader.__file__).parent.rglob("*.py")
        if "sqlite3" in (source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant | ast.JoinedStr)
    ]
    assert any("INSERT INTO submitted_assignment" in each for each in statements)
    assert [each for each in statements if NEWER_THAN_SQLITE_3_34.search(each)] == []


def rewritten(course, change):
    """Ann's mark, once her stored result has gone through `change`."""
    quiz, submissions = course.assignment("quiz"), read_submissions(course, "quiz")
    graded = stored.load(course, quiz, submissions)["ann"]
    graded = replace(graded, result=change(graded.result))
    stored.save(course, quiz, submissions[0], graded)
    return publish(course, quiz, submissions, {"ann": graded})[0]


def test_a_manual_score_on_the_exercise_that_waits_lifts_the_hold(course):
    def one_waits(result):
        first, second = result.exercises
        exercises = [first, replace(second, status="waiting", points=0.0)]
        return replace(result, exercises=exercises, withheld="Another NumPy.")

    hand_in(course, "ann", RIGHT)
    grade_class(course, "quiz")
    mark = rewritten(course, one_waits)
    assert (mark.scores, mark.total, totals(course)) == ({"conditioning": 6}, None, {"ann": ""})
    with gradebook(course) as book:
        scores = [
            book.find_grade(n, "quiz", "quiz", "ann").auto_score for n in mark.assignment.maxima
        ]
        assert scores == [6, None]
    mark_by_hand(course, "ann", "steps_to_shrink", 3)
    (mark,) = read_marks(course, "quiz")
    assert (mark.total, mark.is_final, mark.manual) == (9, True, {"steps_to_shrink": 3})


def test_a_hold_on_the_whole_hand_in_scores_nothing(course):
    hand_in(course, "ann", RIGHT)
    grade_class(course, "quiz")
    mark = rewritten(course, lambda result: replace(result, withheld="Which file?"))
    assert (mark.scores, mark.total) == ({}, None)


def test_credit_reaches_every_view_without_regrading(course):
    hand_in(course, "ann", script(HALF_STEP, STEPS))
    hand_in(course, "bob", script(CONDITIONING))
    before = grade_class(course, "quiz").marks[0]
    (mistake,) = before.result.exercises[0].mistakes
    line = f'credit = {{ "conditioning.{mistake}" = {{ share = 0.75, comment = "So close" }} }}'
    course = edited(course, append=line)
    run = grade_class(course, "quiz")
    assert (run.graded, totals(course)) == (0, {"ann": "8.5", "bob": "6"})
    assert (run.marks[0].checked, run.marks[0].manual) == (before.scores, {})
    with gradebook(course) as book:
        assert book.find_submission("quiz", "ann").score == 8.5
        comment = book.find_comment("conditioning-answer", "quiz", "quiz", "ann")
        assert "So close" in comment.auto_comment
    mark_by_hand(course, "ann", "conditioning", 1)
    assert read_marks(course, "quiz")[0].total == 5


@pytest.mark.parametrize(("others", "points"), [([], 4.5), (["other"], 0)])
def test_a_second_mistake_never_raises_a_grade(course, others, points):
    def with_others(result):
        first, second = result.exercises
        titles = first.mistake_titles + others
        first = replace(first, points=0.0, mistakes=first.mistakes + others, mistake_titles=titles)
        return replace(result, exercises=[first, second])

    hand_in(course, "ann", script(HALF_STEP))
    (mistake,) = grade_class(course, "quiz").marks[0].result.exercises[0].mistakes
    course = edited(course, append=f"credit.conditioning.{mistake} = 0.75")
    assert rewritten(course, with_others).total == points
