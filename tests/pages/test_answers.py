import ast
import json

from hypothesis import given
from hypothesis import strategies as st

from grader.handin.answers import (
    Question,
    as_script,
    read_answers,
    still_blank,
    without_answers,
    without_questions,
)

QUESTIONS = [Question("why", "Why?", 'Is $\\beta$ """large"""?', 4), Question("how", "How?", "")]
CODE = "def f():\n    return 1\n\n\n"
PIECES = ['"', '"""', "'", "\\", "\\N", "\n", "\r", "\0", "\ud800", "é", " ", "x", "%time"]
MARKS = ['r"""[answer how]', '"""  # [end of answer]', "\ndef f():\n    return 2\n"]


@given(st.lists(st.sampled_from(PIECES + MARKS)).map("".join))
def test_whatever_is_filled_in_stays_text_and_under_its_question(answer):
    script = CODE + as_script(QUESTIONS, {"why": answer, "how": "So."})
    assert [type(node) for node in ast.parse(script).body] == [ast.FunctionDef, ast.Expr, ast.Expr]
    read = read_answers(script.encode())
    assert read["how"] == "So."
    assert without_questions(script).strip() == CODE.strip()
    kept = answer.replace("\0", "").replace("\ud800", "?").replace("\\", "")
    assert read["why"].replace("\\", "").split() == kept.split()


def test_an_answer_comes_back_as_it_was_typed():
    answer = 'It\'s $\\beta$:\n\n    v = """x"""\n\n- a list'
    assert read_answers(as_script(QUESTIONS, {"why": answer})) == {"why": answer, "how": ""}


def test_quotes_typed_into_the_kits_script_are_read_and_can_be_taken_out():
    typed = 'I said """no""".\ndef f(): return 2'
    script = CODE + as_script(QUESTIONS).replace("[answer why]\n", f"[answer why]\n{typed}")
    assert read_answers(script.replace("\n", "\r\n"))["why"] == typed
    cleared = without_answers(script)
    assert len(ast.parse(cleared).body) == 3
    assert cleared.count("\n") == script.count("\n")


def test_a_deleted_second_mark_swallows_no_code():
    script = 'r"""[answer why] Because.\n"""\n' + CODE
    assert read_answers(script) == {"why": "Because."}
    assert CODE in without_answers(script)


def test_a_question_is_blank_until_some_file_answers_it():
    roles = {"nbgrader": {"grade_id": "how", "grade": True, "solution": True}}
    cells = [
        {"cell_type": "markdown", "id": "question-why", "source": ["*Votre réponse :*\n"]},
        {"cell_type": "markdown", "id": "x1", "metadata": roles, "source": "*Your answer:*\nSo."},
        None,
    ]
    files = {"a.ipynb": json.dumps({"cells": cells}).encode(), "a.py": b"\xff"}
    assert read_answers(files["a.ipynb"]) == {"why": "", "how": "So."}
    assert still_blank(["why", "how"], files) == ["why"]
    assert still_blank(["why"], files | {"b.py": as_script(QUESTIONS, {"why": "0"}).encode()}) == []
