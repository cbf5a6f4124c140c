import doctest
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import ClearSolutions

import reference
from grader.author import stubs
from grader.content import catalog
from grader.errors import UserError
from grader.i18n import LANGUAGES, catalogue, speaking

NAMES = list(catalog.exercises())
TEMPLATE = Path(__file__).parents[2] / "student_template"

NEW_MODULE = r'''
from math import sqrt

from .validation import brier

SCALE = sqrt(4)


def _root(value: float) -> float:
    return sqrt(value)


def doubled_rmse(y: "Array", p: "Array", floor: float = 1e-9) -> float:
    r"""Compute 2\sqrt{B}."""
    return max(SCALE * _root(brier(y, p)), floor)
'''


def defined(source, name):
    namespace = {"np": np}
    exec(source, namespace)
    return namespace[name]


@pytest.fixture(params=LANGUAGES)
def language(request):
    with speaking(request.param):
        yield request.param


def test_the_committed_template_is_the_generated_one(tmp_path):
    with speaking("fr"):
        stubs.write_template(tmp_path)
    committed, generated = (
        {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.py")}
        for folder in (TEMPLATE, tmp_path)
    )
    assert committed == generated, "student_template/ is stale: run `nox -s generate`"


def test_every_stub_runs_and_raises(language):
    source = stubs.stub_file(NAMES)
    assert max(map(len, source.splitlines())) <= 100
    for name in NAMES:
        function = defined(source, name)
        assert not function.__annotations__
        assert function.__defaults__ == stubs.reference_function(name).__defaults__
        with pytest.raises(NotImplementedError):
            function(*[None] * function.__code__.co_argcount)


def test_each_solution_passes_its_own_example_with_numpy_alone(language):
    for name in NAMES:
        function = defined(stubs.solution(name), name)
        parser = doctest.DocTestParser()
        example = parser.get_doctest(function.__doc__, function.__globals__, name, None, 0)
        failed, attempted = doctest.DocTestRunner().run(example)
        assert attempted and not failed, name


def test_nbgrader_clears_each_solution_into_its_stub(language):
    metadata = {"nbgrader": {"solution": True}}
    cells = [new_code_cell(stubs.solution(name), metadata=metadata) for name in NAMES]
    clear = ClearSolutions(code_stub={"python": stubs.CODE_STUB})
    notebook, _resources = clear.preprocess(new_notebook(cells=cells), {})
    assert [cell.source for cell in notebook.cells] == [stubs.stub(name) for name in NAMES]


def test_a_french_stub_translates_the_prose_and_keeps_the_equations():
    with speaking("fr"):
        text = stubs.stub("adam")
    assert text.startswith("def adam(g, p, eta, state, t, b1=0.9, b2=0.999, eps=1e-8):\n")
    assert "Renvoyez le couple" in text and "Return" not in text
    assert "        p ← p − η·m̂/(√v̂ + ε)\n" in text


def test_translations_quote_the_same_code():
    for message in stubs.messages():
        english, french = (re.findall("`.*?`", t) for t in (message, catalogue("fr")[message]))
        assert sorted(english) == sorted(french)


def test_a_new_module_is_found_and_its_solution_carries_what_it_uses(tmp_path, monkeypatch):
    (tmp_path / "extra.py").write_text(NEW_MODULE, encoding="utf-8")
    monkeypatch.setattr(reference, "__path__", [*reference.__path__, str(tmp_path)])
    source = stubs.solution("doubled_rmse")
    del sys.modules["reference.extra"], reference.extra
    function = defined(source, "doubled_rmse")
    assert function(np.ones(1), np.array([0.75])) == 0.5
    assert function.__doc__.strip() == r"Compute 2\sqrt{B}."


def test_an_exercise_without_a_reference_function_is_named():
    with pytest.raises(UserError, match=r"define lion\(\) in reference/"):
        stubs.stub("lion")
