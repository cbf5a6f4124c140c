"""No function that students get is an answer to an exercise."""

import ast
import inspect
import io
import zipfile
from functools import cache
from importlib import import_module
from itertools import permutations

import numpy as np
import pytest

from grader.author.stubs import reference_function
from grader.content import catalog
from grader.course.bundles.wheel import student_wheel
from grader.judge.comparison import Answer, observed
from grader.worker.messages import Call
from grader.worker.probing import attempt
from tests.gate.judging import EXERCISES, PUBLIC

# Calling these with stray numbers would close files, signal processes or confine this one.
SYSTEM_MODULES = {"ctypes", "os", "psutil", "resource", "signal", "socket", "subprocess", "sys"}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


@cache
def shipped():
    """Each top-level function of the kit's wheel, by its dotted name."""
    wheel, found = zipfile.ZipFile(io.BytesIO(student_wheel()[1])), {}
    for file in wheel.namelist():
        if not file.endswith(".py") or file.endswith("__main__.py"):
            continue
        tree = ast.parse(wheel.read(file))
        if file.startswith("assignments/") or SYSTEM_MODULES.isdisjoint(imported(tree)):
            module = file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            for node in tree.body:
                if isinstance(node, ast.FunctionDef):
                    found[f"{module}.{node.name}"] = getattr(import_module(module), node.name)
    return found


def earns_points(name, function):
    exercise = catalog.exercise(name)

    def right(sample):
        outcome = attempt([function], Call(exercise.probe, sample.arguments))
        return Answer(sample, observed(exercise, sample, outcome)).right

    with np.errstate(all="ignore"):
        return any(
            all(right(sample) for sample in PUBLIC[name].seeded if sample.check == check.id)
            for check in exercise.checks
        )


def disguises(name, function):
    """The function as it is and, if it takes few arguments, with them in any order."""
    yield function
    count = len(inspect.signature(function).parameters)
    if 1 < count == len(inspect.signature(reference_function(name)).parameters) <= 3:
        for order in permutations(range(count)):
            yield lambda *arguments, order=order: function(*(arguments[i] for i in order))


def answering(name, functions):
    return [
        label
        for label, function in functions.items()
        if any(earns_points(name, disguise) for disguise in disguises(name, function))
    ]


@pytest.mark.parametrize("name", EXERCISES)
def test_no_shipped_function_earns_a_point(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assignments.boosting.headline.f1" in shipped()
    assert answering(name, shipped()) == []


def test_an_answer_in_disguise_would_be_found():
    functions = {"rate": lambda eta0, tau, t: eta0 * tau / (tau + t), "other": lambda x: x}
    assert answering("inverse_time", functions) == ["rate"]
