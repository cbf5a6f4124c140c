"""What is right in plain Python gets full marks, and scratch work takes none away."""

import signal
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.content import catalog
from grader.handin.reading import read_handin
from grader.judge import readings
from grader.worker.jobs import pack_job
from grader.worker.messages import Call, Program
from grader.worker.replies import unpack_reply
from grader.worker.runner import SPAWN_VARIABLE, Runner
from grader.worker.session import Session
from tests.handin.helpers import call_once, cells, returning, write

CONSTANTS = [
    "K = 1",
    "K = float('1')",
    "K = 3\nK -= 2",
    "C = {'a': {}}\nalias = C['a']\nalias['k'] = 1\nK = C['a']['k']",
    "K = None\nif __name__ == '__main__':\n    K = 1",
    "def setup():\n    global K\n    K = 1\nsetup()",
    "K = 0\nfor i in range(4):\n    K += 0.25",
    "try:\n    from absent import K\nexcept ImportError:\n    K = 1",
]
HELPERS = [
    "def h(): return K",
    "h = lambda: K",
    "class H:\n    def __call__(self): return K\nh = H()",
    "class H: pass\ndef get(self): return K\nH.get = get\nh = H().get",
    "import functools\n@functools.cache\ndef h(): return K",
    "def first(): return K\nh = first",
    "import os\nos.makedirs('logs', exist_ok=True)\ndef h():\n    open('logs/a', 'w').close()\n"
    "    return K",
]
ANSWERS = [
    "def f(): return h()",
    "def f(): return 0\ndef f(): return h()",
    "def f(): raise NotImplementedError\ndef mine(): return h()\nf = mine",
    "if __name__ == '__main__':\n    def f(): return h()",
    "if h():\n    def f(): return h()\nelse:\n    def f(): raise NotImplementedError",
    "def f(): return 0\nclass A:\n    def step(self): return h()\nf = A().step",
    "def twice(g): return lambda: 2 * g()\n@twice\ndef f(): return h() / 2",
]
SCRATCH = [
    "print(f())",
    "f = 0.9",
    "for f in (0.5, 0.9): print(f)",
    "del f",
    "1 / 0",
    "print('a'",
    "x = input()\ny = int(x)",
    "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
    "import torch\nf = torch.optim.Adam([])",
    "import time\ntime.sleep(1000)",
    "import sys\nsys.stdout.close()",
    "import numpy as np\nnp.seterr(all='raise')",
    "import numpy as np\nbig = np.ones(10**14)",
    "while True: pass",
    "import sys\nsys.exit(1)\ndef f(): return 0",
    "import os\nos._exit(1)",
]
NEEDS_THE_WHOLE_FILE = "for K in [1]: pass\n" + returning("K")


@pytest.fixture(scope="module")
def _hurried():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(readings, "SCRATCH_SECONDS", (0.1, 0.1, 0.1))
        yield


@settings(max_examples=150)
@given(*map(st.sampled_from, (CONSTANTS, HELPERS, ANSWERS)), st.data())
def test_composed_programs(_hurried, verdict, tmp_path_factory, constant, helper, answer, data):
    parts = [*data.draw(st.permutations([constant, helper])), answer]
    plain = {"__name__": "__main__"}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("program"))
        exec("\n".join(parts), plain)
        assert plain["f"]() == 1
    parts += data.draw(st.lists(st.sampled_from(SCRATCH), max_size=4))
    write(folder, {"mine/work.py": "\n".join(parts)})
    result = verdict(read_handin(folder / "mine", ["f"]))
    assert result.status == "passed", result.message


@pytest.mark.parametrize(
    "scratch",
    [
        "sum(range(10**15))",
        "import os; os.abort()",
        "import threading; threading.Event().wait()",
        "while True:\n    try:\n        while True: pass\n    except:\n        pass",
        "for n in range(9): open(str(n), 'wb').truncate(10**7)\nimport threading as t\n"
        "t.Event().wait()",
        "while True:\n    import math, matplotlib",
        "while True: pass\n" * 40,
        "sum(range(10**15))\n" * 40,
    ],
)
def test_scratch_work_that_must_be_stopped_costs_nothing(_hurried, verdict, scratch):
    assert verdict(cells(f"{NEEDS_THE_WHOLE_FILE}{scratch}")).status == "passed"


def test_what_a_stopped_statement_did_stays_and_later_ones_run(_hurried, grade, monkeypatch):
    source = "def main():\n    global J\n    J = 1\n    while True: pass\nmain()\nK = int(J)\n"
    assert grade(cells(source + returning("K"))).points == 1
    monkeypatch.setenv(SPAWN_VARIABLE, "1")
    with Runner() as spawning:
        assert grade(cells(source + returning("K")), backend=spawning).points == 1


class Counting:
    def __init__(self, runner):
        self.runner, self.limits, self.reset, self.wholes = runner, runner.limits, runner.reset, 0

    def run(self, program, calls):
        self.wholes += program.scratch_seconds is not None
        return self.runner.run(program, calls)


@pytest.mark.parametrize(
    "answer", ["K = list([1])\n" + returning("K[0]"), "K = 2\n" + returning("K")]
)
def test_scratch_work_is_not_run_when_it_could_change_nothing(grade, runner, answer):
    grade(cells(answer + "while True: print(f())"), backend=(counting := Counting(runner)))
    assert counting.wholes == 0


def test_a_file_runs_once_for_all_its_exercises(grade):
    source = "import os\nos.runs = getattr(os, 'runs', 0) + 1\nif True: K = os.runs\n"
    assert grade(cells(source + returning("K") + returning("K", "g")), "f", "g").points == 2


def test_a_wrong_function_spoils_no_other(grade):
    spoiler = "import math\ndef f():\n    math.cos = None\n    return 0\n"
    assert grade(cells(spoiler + returning("math.cos(0)", "g")), "f", "g").points == 1


def test_a_long_chain_of_functions_and_calls(verdict):
    links = "".join(f"def g{n}(): return K{n - 1}\nK{n} = g{n}()\n" for n in range(1, 3000))
    assert verdict(cells("K0 = 1\n" + links + returning("K2999"))).points == 1


def test_a_library_that_is_allowed_but_absent_makes_the_grade_wait(grade, monkeypatch):
    monkeypatch.setitem(catalog.own(), "f", replace(catalog.exercise("f"), imports=["absent"]))
    result = grade(cells("from absent import one\n" + returning("one()")))
    assert (result.points, result.exercises[0].missing_library) == (None, "absent")


def test_a_loop_of_imports_is_interrupted_like_any_other(_hurried, verdict):
    source = "def main():\n    global K\n    K = 1\n    while True: import math, torch\nmain()\n"
    assert verdict(cells(source + returning("K"))).status == "passed"


def test_statements_are_interrupted_where_there_is_no_alarm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.delattr(signal, "setitimer", raising=False)
    script = cells("J = 0\nwhile True: J = 1\nK = int(J)\n" + returning("K")).scripts[0]
    main = tuple(statement.fragment for statement in script.statements)
    job = pack_job(Program(("f",), main, scratch_seconds=0.05), [Call(call_once, {})])
    reply = unpack_reply(Session(len, lambda statement, seconds: None).answer(job), 1)
    assert (reply.outcomes, reply.skipped) == ([1], {2: ""})


@pytest.mark.parametrize("scratch", ["sum(range(10**15))\n" * 2, "while True: pass\n" * 40])
def test_slow_scratch_work_above_an_answer_spares_its_set_up(_hurried, verdict, scratch):
    assert verdict(cells(scratch + NEEDS_THE_WHOLE_FILE)).status == "passed"


def test_what_a_wrong_function_changed_does_not_fail_another_on_the_secret_inputs(grade):
    source = "if True: C = [1]\n" + returning("C[0]") + "def g():\n    C[0] = 2\n    return 0"
    assert grade(cells(source), "f", "g", secret=True).points == 1
