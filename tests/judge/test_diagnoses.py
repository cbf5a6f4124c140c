"""Diagnoses that no catalogue lists."""

import pytest

from grader.content.scheme import Scheme
from grader.handin.reading import from_cells
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.worker.messages import Limits
from grader.worker.runner import Runner
from tests.learners import code

MOMENTUM = """\
def momentum(g, p, eta, state, t, beta=0.9):
    v = g if state is None else beta * state + g
    return p - eta * v, v
"""


@pytest.mark.parametrize(
    ("old", "new", "status", "mistake"),
    [
        ("beta * state", "0.95 * state", "failed", "beta_ignored"),
        ("eta * v,", "0.001 * v,", "failed", "eta_ignored"),
        ("beta=0.9", "beta=0.99", "failed", "beta_default"),
        ("eta * v,", "0.7 * eta * v,", "failed", "constant_factor"),
        ("p - eta * v,", "(p - eta * v).astype('float32'),", "failed", "low_precision"),
        ("eta * v,", "eta * np.log(v),", "failed", "not_finite"),
        ("eta * v,", "eta * (v + np.random.normal()),", "failed", "not_repeatable"),
        ("v, v", "v", "failed", "wrong_form"),
        ("p - eta * v,", "(p - eta * v).ravel(),", "failed", "one_shape"),
        ("return p - eta * v, v", "print(v)", "failed", "wrong_form"),
        ("return p - eta * v, v", "raise p - eta * v", "error", "raise_for_return"),
        ("beta * state", "beta(state)", "error", "missing_times"),
        ("beta * state", "beta * stat", "error", "undefined_name"),
        ("g if state is None else ", "", "error", "none_used"),
        ("beta=0.9", "mu=0.9", "error", "undefined_name"),
        ("return p - eta * v, v", "return (p - eta * v, v", "error", "syntax_error"),
        (
            "    return",
            "    import torch; torch.tensor(v)\n    return",
            "error",
            "forbidden_import",
        ),
    ],
)
def test_named_without_a_catalogue(graded, old, new, status, mistake):
    result = graded("momentum", MOMENTUM.replace(old, new))
    assert (result.status, result.mistakes) == (status, [mistake])
    assert result.points < 10


@pytest.mark.parametrize(
    ("value", "mistake"),
    [
        ("-rate", "wrong_sign"),
        ("rate + 0.003", "constant_offset"),
        ("min(rate, 0.35)", "clipped"),
        ("round(rate, 7)", "rounded"),
    ],
)
def test_right_values_altered_at_the_end(graded, value, mistake):
    source = f"def brier(y, p):\n    rate = np.mean((p - y) ** 2)\n    return {value}"
    assert graded("brier", source).mistakes == [mistake]


@pytest.mark.parametrize(
    ("body", "mistake", "advice"),
    [
        ("0,5 * np.mean((p - y) ** 2)", "wrong_form", "write 0.5"),
        ("np.mean((p − y) ** 2)", "syntax_error", "pasted"),
        ("np.mean((p - y)²)", "syntax_error", "pasted"),
        ("np.mean((p\xa0- y) ** 2)", "syntax_error", "pasted"),
    ],
)
def test_typography_from_the_handout_is_explained(graded, body, mistake, advice):
    result = graded("brier", f"def brier(y, p):\n    return {body}")
    assert result.mistakes == [mistake]
    assert advice in result.message


def test_an_unknown_mistake_gets_no_name_but_the_first_step_that_differs(graded):
    result = graded("momentum", MOMENTUM.replace("beta * state", "beta * np.tanh(state)"))
    assert result.mistakes == []
    assert "first wrong step is step 2. It should move p by" in result.message


def test_equal_behaviour_is_recognised_whatever_the_code(graded):
    spellings = ["beta * np.tanh(state)", "np.tanh(state) * beta / 1", "beta * np.sin(state)"]
    first, same, other = (
        graded("momentum", MOMENTUM.replace("beta * state", text)).behaviour for text in spellings
    )
    assert first == same != other


def test_an_exception_shows_the_students_line_and_none_of_ours(graded):
    message = graded("momentum", code("momentum.array_truth")).message
    assert "line 5: old = 0.0 if not state else state" in message
    assert "probes" not in message


def test_a_fault_of_the_grader_withholds_the_grade(runner, tmp_path):
    engine = Engine(Scheme.of(["momentum"]), runner, public=Keys(tmp_path))
    result = engine.grade(from_cells([MOMENTUM], "answer"))
    assert result.points is None
    assert "momentum.key is missing or damaged" in result.withheld


def test_a_call_to_an_unwritten_function_points_at_its_line(graded):
    source = "def adam(*a): raise NotImplementedError\ndef adamw(*a, **k): return adam(*a)"
    result = graded("adamw", source)
    assert result.status == "todo"
    assert "line 1: def adam(" in result.message


@pytest.mark.parametrize(("imaginary", "status"), [("0j", "passed"), ("1j", "failed")])
def test_a_complex_number_counts_only_if_it_is_real(graded, imaginary, status):
    source = f"def brier(y, p):\n    return np.mean((p - y) ** 2) + {imaginary}"
    assert graded("brier", source).status == status


SLOWER_AT_EACH_STEP = """
import numpy as np

def adam(g, p, eta, state, t, b1=0.9, b2=0.999, eps=1e-8):
    past = [*(state or []), g]
    m = sum((1 - b1) * b1**age * old for age, old in enumerate(past[::-1]))
    v = sum((1 - b2) * b2**age * old**2 for age, old in enumerate(past[::-1]))
    return p - eta * m / (1 - b1**t) / (np.sqrt(v / (1 - b2**t)) + eps), past
"""


def test_an_answer_too_slow_for_the_long_runs_loses_only_their_checks():
    with Runner(Limits(seconds=1)) as runner:
        engine = Engine(Scheme({"adam": 10}), runner)
        result = engine.grade_exercise(from_cells([SLOWER_AT_EACH_STEP], "answer"), "adam")
    assert [check.id for check in result.checks if not check.passed] == ["parity", "arrival"]
    assert (result.points, result.mistakes) == (7, ["stopped_time"])
    assert "keep running totals" in result.message
