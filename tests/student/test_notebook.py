"""The check cell in a real kernel, with no notebook on disk, as on Colab."""

import nbformat
from nbclient import NotebookClient

from grader.handin.record import OUTPUT_TYPE
from tests.learners import code

SET_UP = """\
from grader.student.notebook import checker
check = checker({"momentum": 10, "adam": 5}, language="en", convention_share=0.5)
"""


def test_a_check_cell_shows_the_verdict_and_the_plots_and_returns_the_points(tmp_path):
    cells = [
        SET_UP,
        'check("momentum")',
        code("momentum.last_gradient"),
        'check("momentum")',
        "%time x = 1\n" + code("momentum.in_place"),
        'check("momentum")',
        "check.hint(momentum)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()

    blank, wrong, right = (cell.outputs for cell in notebook.cells[1:6:2])
    assert [out[-1].data["text/plain"] for out in (blank, wrong, right)] == ["0.0", "1.0", "10.0"]
    assert "the last gradient is remembered" in wrong[0].data["text/html"]
    assert wrong[0].data["text/plain"].endswith('check.hint("momentum")')
    assert notebook.cells[-1].outputs[0].text.startswith("Hint 1 of 3")
    assert "Arrival at step 1580 (expected 1580)" in right[0].data["text/html"]
    assert "data:image/svg+xml" in right[1].data["text/html"]
    assert all(output.output_type != "stream" for output in [*blank, *wrong, *right])


def test_a_check_without_an_exercise_lists_them_and_shows_no_traceback(tmp_path):
    cells = [SET_UP, "check()", 'check("Adam")']
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    for cell in notebook.cells[1:]:
        assert ['"momentum", "adam".' in output.text for output in cell.outputs] == [True]


def test_the_cell_says_when_the_saved_file_would_get_other_points(tmp_path, monkeypatch):
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    set_up = SET_UP.replace('"momentum": 10', '"brier": 10')
    answer = "def brier(y, p):\n    return math.fsum((p - y) ** 2) / len(y)"
    cells = [set_up, 'check("brier")', "import math", answer, 'check("brier")']
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    saved = nbformat.v4.new_notebook(cells=[c for c in notebook.cells if c.source != "import math"])
    nbformat.write(saved, tmp_path / "work.ipynb")
    NotebookClient(notebook).execute(cwd=tmp_path)

    restarted, unsaved = (notebook.cells[n].outputs[0].data for n in (1, 4))
    assert "run the cell that defines it" in restarted["text/plain"]
    assert "As it is saved, work.ipynb gets 0/10" in unsaved["text/html"]
    assert "name 'math' is not defined" in unsaved["text/plain"]
    assert unsaved[OUTPUT_TYPE]["points"] == 10
    assert unsaved[OUTPUT_TYPE]["versions"].startswith("Python 3.")
