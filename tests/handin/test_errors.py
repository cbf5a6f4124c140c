"""An error costs only the functions that need its statement, and is reported at its own line."""

import pytest

from grader.handin.reading import from_cells, read_handin
from grader.result import Excerpt
from tests.handin.helpers import returning, write

ABOVE = 'K = [\n1,\n]\ndef above():\n    """Doc."""\n    return K[0]\n\n'
BELOW = (
    "\n# A comment (\nL = 1\n"
    '@(lambda g: g)\ndef below():\n    """\n    It\'s.\n    """\n    return L\n'
)
BROKEN = {
    "missing colon": "def f()\n    return 1\n",
    "open bracket": "def f():\n    return (1 +\n",
    "open signature": "def f(a,\n    return 1\n",
    "extra bracket": "def f():\n    return 1)\n",
    "open string": "def f():\n    return 'a\n",
    "open docstring": 'def f():\n    """Doc.\n    return 1\n',
    "two open docstrings": 'def f():\n    """Doc.\n    return 1\ndef g():\n    """Doc.\n    pass\n',
    "misspelt def": "deff f():\n    return 1\n",
    "capital def": "Def f(\n    a=(),\n) -> int:  # Doc.\n    return 1\n",
    "missing def": "f():\n    return 1\n",
    "no body": "def f():\n",
    "body at the margin": "def f():\nreturn 1\n",
    "line at the margin": "def f():\n    a = 1\nb = 2\n    return a\n",
    "return at the margin": "def f():\n    a = 1\nreturn a\n",
    "half indented": "def f():\n    a = 1\n  b = 2\n    return a\n",
    "indented def": " def f():\n    return 1\n",
    "tabs": "def f():\n    a = 1\n\treturn a\n",
    "null byte": "def f():\n    return 1\0\n",
    "deep brackets": "def f():\n    return " + "(" * 500 + "1" + ")" * 500 + "\n",
    "deep operators": "def f():\n    return " + "-" * 20_000 + "1\n",
    "no-break space": "def f():\n    return\xa01\n",
    "caught by the compiler": "def f(a, a):\n    return 1\n",
    "decorated": "@staticmethod\ndef f(:\n    return 1\n",
    "old code in a string": 'def f():\n    """\ndef above():\n    return 0\n    """\n    1 = = 1\n',
}


def script(folder, source):
    return read_handin(write(folder, {"work.py": source}), ["f"])


@pytest.mark.parametrize("case", BROKEN)
def test_a_broken_function_costs_only_itself(grade, case, tmp_path):
    handin = script(tmp_path, ABOVE + BROKEN[case] + BELOW)
    above, broken, below = grade(handin, "above", "f", "below").exercises
    assert above.points == below.points == 1
    assert (broken.mistakes, broken.fault.file) == (["syntax_error"], "work.py")
    assert 8 <= broken.fault.line <= 7 + BROKEN[case].count("\n")


@pytest.mark.parametrize(
    "scratch",
    [
        "print('a'",
        "print 'a'",
        "K = (2",
        "  print(1)",
        "for x in y\n    print(x)",
        "else:\n    pass",
        "<<<<<<< HEAD",
        "for x in y:\n    return x",
        "print(1)\nreturn 2",
        "above(1):\n    print(2)",
        "\ufeffdef g():\n    return 2",
        "\0\0\0",
        '"""Never closed',
        '"""\ndef above():\n    return 0\n"""\n)',
        '"""\ndef above():\n    """Doc."""\n    return 0\n"""',
    ],
)
def test_broken_scratch_work_costs_nothing(grade, scratch, tmp_path):
    assert grade(script(tmp_path, ABOVE + scratch + BELOW), "above", "below").points == 2


@pytest.mark.parametrize(
    ("needed", "cause"),
    [
        ("K = 1 / 0", "ZeroDivisionError"),
        ("K = (1", "SyntaxError"),
        ("def K(:\n    pass", "SyntaxError"),
        ("from absent import *", "needs absent"),
        ("J = 1 / 0\nK = J", "ZeroDivisionError"),
        ("K = int(open('lost.txt').read())", "so it did not set K"),
    ],
)
def test_a_missing_name_is_traced_to_the_statement_that_failed(verdict, needed, cause, tmp_path):
    result = verdict(script(tmp_path, f"\n{needed}\n" + returning("K")))
    assert cause in result.message
    assert result.fault == Excerpt("work.py", 2, needed.split("\n")[0])


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("K = None\nK = open('lost.txt')\n", "line 2, which sets K, failed and was skipped: File"),
        ("def setup(): global K; K = 1 / 0\nsetup()\n", "line 2, which sets K, failed"),
        ("K = 0\nwhile True:\n    K = K + 2\n", "line 2, which sets K, ran too long"),
    ],
)
def test_the_student_is_told_of_a_skipped_statement_that_matters(verdict, source, told, tmp_path):
    message = verdict(script(tmp_path, source + "J = 1 / 0\n" + returning("K + 0"))).message
    assert told in message
    assert "sets J" not in message


def test_a_dangling_backslash_spares_the_next_function(verdict, tmp_path):
    assert verdict(script(tmp_path, "def g():\n    return 1 / \\\n" + returning(1))).points == 1


@pytest.mark.parametrize("below", ["deff g():\n    return 2", "if K:\n    return 2"])
def test_a_function_that_returns_in_branches_is_complete(verdict, below, tmp_path):
    source = "def f():\n    if 0:\n        return 0\n    else:\n        return 1\n"
    assert verdict(script(tmp_path, source + below)).points == 1


def test_a_typo_is_not_blamed_on_another_failure(verdict, tmp_path):
    result = verdict(script(tmp_path, "K = 1 / 0\n" + returning("typo + K")))
    assert (result.mistakes, result.fault.line) == (["undefined_name"], 3)


@pytest.mark.parametrize("use", ["from h import g", "from h import *", "import h\ng = h.g"])
def test_an_error_in_a_second_file_is_reported_there(verdict, use, tmp_path):
    write(tmp_path, {"h.py": "A = 1\ndef g(:\n    pass\n"})
    result = verdict(script(tmp_path, f"{use}\n" + returning("g()")))
    assert result.fault == Excerpt("h.py", 2, "def g(:")


def test_lines_keep_their_numbers(verdict):
    cell = "%%time\nif __name__ == '__main__':\n  print(\n1)\n  def f():\n    import os\n    1 / 0"
    assert verdict(from_cells(["", cell], "a.ipynb")).fault == Excerpt(
        "a.ipynb, cell 2", 7, "1 / 0"
    )


def test_a_helper_called_grader_shadows_nothing_of_ours(verdict, tmp_path):
    write(tmp_path, {"grader.py": "K = 1"})
    assert verdict(script(tmp_path, "import grader\n" + returning("grader.K"))).points == 1


def test_conflict_markers_in_a_function_are_named(verdict, tmp_path):
    source = "def f():\n<<<<<<< HEAD\n    k = 1\n=======\n    k = 2\n>>>>>>> main\n    return k\n"
    assert "git's conflict markers" in verdict(script(tmp_path, source)).message


def test_a_typo_is_not_blamed_on_a_plotting_library(verdict, tmp_path):
    result = verdict(script(tmp_path, "from matplotlib.pyplot import *\n" + returning("typo")))
    assert result.mistakes == ["undefined_name"]
    assert "No module named 'matplotlib'" in result.message
