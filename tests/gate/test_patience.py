import itertools
import time

import pytest

from grader.author.building import trusted_output
from grader.author.stubs import reference_function
from grader.content import catalog
from grader.judge.evidence import calls
from grader.worker.probing import attempt
from tests.gate.judging import PUBLIC


@pytest.mark.parametrize("name", ["adam", "inverse_time"])
def test_on_a_slow_machine_a_students_run_is_cut_short_and_an_oracles_is_not(name, monkeypatch):
    call = calls(catalog.exercise(name), PUBLIC[name])[-1]
    whole = len(PUBLIC[name].published[-1].expected)
    monkeypatch.setattr(time, "process_time", itertools.count().__next__)
    functions = [reference_function(name)]
    assert len(attempt(functions, call)) < len(trusted_output(functions, call, "run")) == whole
