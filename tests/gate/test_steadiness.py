"""The same code earns the same points, whatever the key and the speed of the machine."""

import itertools
import time

import pytest

from grader.author.stubs import reference_function
from tests.gate.judging import EXERCISES, PUBLIC, SEEDS, function_in, secret_key, verdict
from tests.learners import answers, code


def passed_checks(answer, key):
    name = answer["exercise"]
    result = verdict(name, function_in(answer["source"], name), key)
    return [check.id for check in result.checks if check.passed]


@pytest.mark.parametrize("name", EXERCISES)
def test_a_wrong_answer_passes_the_same_checks_under_every_key(name):
    keys = [secret_key(name, seed) for seed in SEEDS]
    for answer in answers():
        if answer["exercise"] == name and answer["verdict"] != "right":
            public = passed_checks(answer, PUBLIC[name])
            assert [passed_checks(answer, key) for key in keys] == [public] * len(keys), answer[
                "id"
            ]


@pytest.mark.parametrize("label", ["inverse_time.late_with_assert", "momentum.history"])
def test_a_slow_machine_gives_the_same_result(label, monkeypatch):
    name = label.partition(".")[0]
    function = function_in(code(label), name)
    quick = verdict(name, function, PUBLIC[name], headlines=True)
    with monkeypatch.context() as slow:
        for clock in ("time", "monotonic", "perf_counter", "process_time"):
            slow.setattr(time, clock, itertools.count().__next__)
        assert verdict(name, function, PUBLIC[name], headlines=True) == quick


@pytest.mark.parametrize(
    ("name", "position", "most"), [("inverse_time", 0, 1e6), ("momentum", 4, 2.5e6)]
)
def test_an_answer_that_loops_over_past_steps_has_little_to_do(name, position, most):
    steps = []

    def counting(*arguments, **options):
        steps.append(arguments[position])
        return reference_function(name)(*arguments, **options)

    assert verdict(name, counting, PUBLIC[name], headlines=True).status == "passed"
    assert sum(steps) < most
