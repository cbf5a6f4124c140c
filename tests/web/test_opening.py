"""From a student's file to the editor's text."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.content.scheme import Scheme
from grader.errors import UserError
from grader.handin.answers import Question, as_script
from grader.student.task import Task
from grader.web.opening import opened

TASK = Task(Scheme.of(["sgd", "adam"]), "week")
SGD = "def sgd(g, p, eta, state, t):\n    return p - eta * g, None  # é\n"
SCRIPT = SGD + "\n\n" + as_script([Question("why", "Why?", "Say why.")], {"why": "Déjà vu."})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_script_from_windows_is_split_into_code_and_answers(tmp_path, encoding):
    (file := tmp_path / "week (1).py.txt").write_text(SCRIPT, encoding, newline="\r\n")
    work = opened(file, TASK)
    assert (work["code"], work["answers"]) == (SGD, {"why": "Déjà vu."})


def test_a_notebook_loses_its_check_cells(tmp_path):
    sources = [
        "import numpy as np\nfrom grader.student.notebook import checker\n"
        'check = checker(\n    {"sgd": 8},\n    language="en",\n)',
        SGD,
        'check("sgd")',
    ]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    (file := tmp_path / "week.ipynb").write_text(json.dumps({"cells": cells}))
    assert opened(file, TASK)["code"] == f"import numpy as np\n\n\n{SGD}"


def test_answers_in_a_file_that_is_left_out_are_pointed_out(tmp_path):
    (tmp_path / "week.py").write_text(SGD, "utf-8")
    (tmp_path / "old.py").write_text(SGD, "utf-8")
    work = opened(tmp_path, TASK)
    assert (work["name"], work["files"]) == ("week.py", {})
    assert "old.py" in work["notes"][0]


def test_the_editor_gets_the_answers_and_not_the_notebook_that_imports_them(tmp_path):
    cells = [{"cell_type": "code", "source": "from week import sgd"}]
    (tmp_path / "week.ipynb").write_text(json.dumps({"cells": cells}))
    (tmp_path / "week.py").write_text(SGD, "utf-8")
    assert opened(tmp_path, TASK)["code"] == SGD


@settings(max_examples=60)
@given(st.sampled_from([".py", ".ipynb", ".zip"]), st.integers(0, 500), st.binary(max_size=20))
def test_a_damaged_file_gives_work_or_a_clear_error(tmp_path_factory, suffix, cut, noise):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": SCRIPT}]})
    data = (SCRIPT if suffix == ".py" else notebook).encode()
    file = tmp_path_factory.mktemp("damaged") / f"week{suffix}"
    file.write_bytes(data[:cut] + noise + data[cut + len(noise) :])
    with suppress(UserError):
        assert "sgd" in opened(file, TASK)["code"]
