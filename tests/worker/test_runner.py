import time
import warnings
from dataclasses import replace

import numpy as np
import pytest

from grader.errors import GraderError
from grader.worker.messages import Call, Failure, Fragment, Program
from grader.worker.probing import attempt
from grader.worker.runner import Runner
from tests.worker.probes import direct, failure, program, run, value


def test_each_call_has_its_outcome(runner):
    source = """
        def f(x, beta=0.9, n=3, name="a", flag=True):
            return x[1] * beta
    """
    calls = [Call(direct, {"x": np.ones(size)}) for size in (2, 1, 3)]
    reply = runner.run(program(source), calls)
    first, second, third = reply.outcomes
    assert first == third == 0.9
    assert (second.kind, second.name) == ("raised", "IndexError")
    assert (second.file, second.line, second.source) == ("answer.py", 2, "return x[1] * beta")
    assert reply.defaults == {"beta": 0.9, "n": 3}


@pytest.mark.parametrize(
    ("body", "kind", "name", "line"),
    [
        ("raise NotImplementedError", "todo", "", 3),
        ("return None", "form", "numbers", 0),
        ("sys.exit(0)", "raised", "SystemExit", 3),
        ("raise KeyboardInterrupt", "raised", "KeyboardInterrupt", 3),
        ("input()", "raised", "EOFError", 3),
        ("f()", "raised", "RecursionError", 3),
        ("np.linalg.inv(np.zeros((2, 2)))", "raised", "LinAlgError", 3),
        ("class Odd(Exception): __str__ = None\nraise Odd", "raised", "Odd", 4),
        ("import numpy.absent", "raised", "ModuleNotFoundError", 3),
    ],
)
def test_failures_point_at_the_students_line(plain, body, kind, name, line):
    found = failure(run(plain, body))
    assert (found.kind, found.name, found.line) == (kind, name, line)


def test_a_syntax_error_fails_every_call(plain):
    broken = Program(("f",), (Fragment("answer.py", 7, "def f():\n    return 1 +* 2"),))
    first, second = plain.run(broken, [Call(direct, {})] * 2).outcomes
    assert first == second
    assert (first.kind, first.file, first.line) == ("syntax", "answer.py", 8)
    assert first.source == "return 1 +* 2"


def test_student_texts_are_tamed(plain):
    reply = run(plain, r"print('é\x1b[31m\a!'); raise ValueError('\x1b[2J\ud800a' * 10**5)")
    assert reply.output == "é!\n"
    assert failure(reply).text.startswith("aaa")
    assert len(failure(reply).text) <= 500


def test_a_call_gets_fresh_arguments_and_no_warnings():
    def spoil(x, rows):
        x /= 0
        rows[0][0] = 9
        warnings.warn("old", DeprecationWarning, stacklevel=1)
        return x

    arguments = {"x": np.ones(1), "rows": [[1]]}
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        outcome = attempt([spoil], Call(direct, arguments))
    assert not isinstance(outcome, Failure)
    assert (outcome[0], arguments["x"][0], arguments["rows"]) == (np.inf, 1, [[1]])


def test_nothing_is_left_after_a_reset(runner):
    litter = """
        np.left = 1
        print("first")
        os.mkdir("locked", 0o500)
        open("note", "w").close()
    """
    assert value(run(runner, litter)) == 1
    reply = run(runner, "return [hasattr(np, 'left'), len(os.listdir())]")
    assert (value(reply), reply.output) == ([0, 0], "")


def test_the_judges_environment_stays_behind(monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "1")
    with Runner() as runner:
        assert value(run(runner, "return 'COURSE_SECRET' in os.environ")) == 0


@pytest.mark.parametrize(
    ("body", "module"),
    [
        ("import torch; torch.ones(1)", "torch"),
        ("from sklearn.metrics import brier_score_loss as b; b()", "sklearn"),
        ("import reference; reference.adam + 1", "reference"),
        ("from grader.worker import wire; wire.pack(1)", "grader"),
        ("__import__('psutil').Process()", "psutil"),
        ("import importlib; importlib.import_module('assignments.boosting')", "assignments"),
    ],
)
def test_other_libraries_are_refused_by_name(runner, body, module):
    found = failure(run(runner, body))
    assert (found.kind, found.name, found.line) == ("import", module, 3)


def test_a_refused_library_looks_absent(runner):
    body = """
        import importlib.util
        try:
            import torch
        except ImportError:
            return importlib.util.find_spec("torch") is None
        return 0
    """
    assert value(run(runner, body)) == 1


def test_any_import_lifts_the_refusal(plain):
    assert value(run(plain, "import psutil; psutil.Process()", any_import=True)) == 1


def test_a_probe_that_cannot_be_imported_is_our_fault(plain):
    def lost(function):
        return np.ones(1)

    with pytest.raises(GraderError, match="lost"):
        plain.run(program("def f(): pass"), [Call(lost, {})])
    lost.__module__ = "absent_probes"
    with pytest.raises(GraderError, match="absent_probes"):
        plain.run(program("def f(): pass"), [Call(lost, {})])
    assert value(run(plain, "pass")) == 1


@pytest.mark.parametrize(
    "body",
    [
        "display('a')",
        "breakpoint(); print('a')",
        "from IPython.display import Markdown, display; display(Markdown('a'))",
        "from IPython import display; display.clear_output(wait=True); display.display('a')",
        "import IPython.display; IPython.display.display('a')",
    ],
)
def test_notebook_habits_cost_nothing(runner, body):
    reply = run(runner, body)
    assert (value(reply), reply.output.strip()) == (1, "a")


def test_a_program_finds_its_own_data_files_and_no_earlier_ones(runner):
    reader = program("def f(): return float(open('my data/eps.txt').read())")
    with_data = replace(reader, data={"my data/eps.txt": b"0.5", "empty": b""})
    assert value(runner.run(with_data, [Call(direct, {})])) == 0.5
    runner.reset()
    assert failure(runner.run(reader, [Call(direct, {})])).name == "FileNotFoundError"


def test_scipy_is_loaded_ahead_only_for_the_programs_that_name_it(sandboxed):
    loaded = "any(name.endswith('y.spec' + 'ial') for name in sys.modules)"
    spoil = "import scipy.special; scipy.special.expit = None"
    assert value(run(sandboxed, f"before = {loaded}; {spoil}; return before")) == 1
    assert value(run(sandboxed, f"return {loaded}")) == 0
    assert value(run(sandboxed, "from scipy import special; return special.expit(0)")) == 0.5
    # A part that nothing announced is still imported by the program itself.
    body = "import scipy.special; return getattr(scipy, 'sta' + 'ts').norm.cdf(0)"
    with Runner(isolation="sandbox") as fresh:
        assert value(run(fresh, body)) == 0.5
        assert (
            failure(run(fresh, "import scipy.signal, filelock; filelock.FileLock('a')")).kind
            == "import"
        )


def test_what_a_thread_prints_late_reaches_no_later_student(runner):
    body = """
        import threading
        threading.Timer(0.01, os.write, [1, b"secret"]).start()
    """
    assert value(run(runner, body)) == 1
    time.sleep(0.1)
    assert run(runner, "pass").output == ""


@pytest.mark.parametrize(
    ("library", "body"),
    [
        (
            "torch",
            """
            import torch
            w = torch.nn.Parameter(torch.ones(3, dtype=torch.float64))
            step = torch.optim.SGD([w], lr=0.25)
            (w @ w).backward()
            step.step()
            return w[0].item()
            """,
        ),
        (
            "pandas",
            """
            import pandas as pd
            days = pd.to_datetime(["2027-01-01", "2027-01-01"])
            return pd.DataFrame({"d": days, "x": [0, 1]}).groupby("d").x.mean().iloc[0]
            """,
        ),
        (
            "sklearn",
            """
            from sklearn.cluster import KMeans
            import sklearn.linear_model as models
            centre = KMeans(1).fit([[0.0], [1.0]]).cluster_centers_
            return models.LinearRegression().fit([[0], [1]], [0, 1]).predict(centre)[0]
            """,
        ),
    ],
)
def test_an_exercises_libraries_work_in_the_sandbox(sandboxed, library, body):
    pytest.importorskip(library)
    assert value(run(sandboxed, body, libraries=(library,))) == pytest.approx(0.5)
    other = run(sandboxed, "import reference; reference.adam()", libraries=(library,))
    assert failure(other).kind == "import"
