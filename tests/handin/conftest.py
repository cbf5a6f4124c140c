"""Grades hand-ins for real, on exercises whose functions take nothing and must return 1."""

import numpy as np
import pytest

from grader.content import catalog
from grader.content.exercise import Check, Exercise
from grader.content.scheme import Scheme
from grader.judge.engine import Engine
from grader.judge.key import Key, Sample
from grader.worker.runner import Runner
from tests.handin.helpers import call_once

NAMES = ["f", "g", "above", "below"]
KEY = Key([Sample("one", 1e-9, {}, np.array(1.0))], [], {}, {}, [], [], np.empty((0, 1)))


@pytest.fixture(scope="package")
def runner():
    with Runner() as runner:
        yield runner


@pytest.fixture(scope="module")
def grade(runner):
    def grade(handin, *names, backend=runner, secret=False):
        scheme = Scheme(dict.fromkeys(names or ["f"], 1))
        keys = dict.fromkeys(NAMES, KEY)
        result = Engine(scheme, backend, keys if secret else None, public=keys).grade(handin)
        assert result.exercises, result.withheld
        return result

    check = Check("one", "One", 1, lambda rng: ())
    catalog.serve(Exercise(name, name, 1, call_once, [check], []) for name in NAMES)
    yield grade
    catalog.serve([])


@pytest.fixture(scope="module")
def verdict(grade):
    return lambda handin, name="f": grade(handin, name).exercises[0]
