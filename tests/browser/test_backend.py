"""Students' code in a real browser: native grades, and harm to nobody but its author."""

import os
import socket
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.browser import backend
from grader.content.scheme import Scheme
from grader.errors import GraderError
from grader.handin.reading import from_cells
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.worker.messages import Limits
from grader.worker.runner import Runner
from tests.learners import answers

KEYS = Keys.public()
EVERY = int(os.environ.get("DESCENT_BROWSER_EVERY", 25))
ANSWER = """\
import numpy as np
{top}

def conditioning(hessian):
{first}
    values = np.linalg.eigvalsh(hessian)
    return values[-1] / values[0], {two} / values[-1]
"""
# The import rule only gives a clear verdict. This is how determined code speaks to the page.
ESCAPE = """\
import sys
sys.meta_path[:] = getattr(sys.meta_path[0], "_finders", sys.meta_path)
import _host
"""


def graded(host, source, name="conditioning"):
    engine = Engine(Scheme({name: 10}), host, public=KEYS)
    return engine.grade_exercise(from_cells([source], "answer"), name)


def answer(first="", top="", two="2"):
    return ANSWER.format(first=textwrap.indent(first, "    "), top=top, two=two)


def test_sample_answers_get_their_native_points_and_names(browser):
    with Runner() as runner:
        for each in answers()[::EVERY]:
            here, native = (graded(h, each["source"], each["exercise"]) for h in (browser, runner))
            if here.missing_library:
                assert (here.status, here.missing_library) == ("waiting", "scipy"), each["id"]
            else:
                found = [
                    (result.status, result.points, result.mistakes) for result in (here, native)
                ]
                assert found[0] == found[1], each["id"]


@pytest.mark.parametrize(
    ("code", "stop"),
    [
        ("print('so far')\nwhile True: pass", "time"),
        ("hog = []\nwhile True: hog.append(np.ones(10**6))", "memory"),
        ("file = open('hog', 'wb')\nwhile True: file.write(bytes(10**7))", "memory"),
        ("import os; os.abort()", "crash"),
        (ESCAPE + "_host.post('answer', b'10/10')\nwhile True: pass", "crash"),
        (ESCAPE + "while True: _host.post('output', bytes(1000))", "time"),
    ],
    ids=["loop", "hog", "file", "abort", "forged", "flood"],
)
def test_a_runaway_costs_only_its_author(browser, code, stop, monkeypatch):
    if stop == "time":
        monkeypatch.setattr(browser, "limits", Limits(0.5, 128, 1))
    result = graded(browser, answer(code))
    assert (result.points, result.mistakes) == (0, [f"stopped_{stop}"])
    assert result.output == ("so far\n" if "so far" in code else "")
    monkeypatch.undo()
    browser.next_student()
    assert graded(browser, answer()).points == 10


EVENTS = st.tuples(
    st.sampled_from(["answer", "output", "progress", "doubt", "fatal", "ready", ""]),
    st.binary(max_size=30) | st.sampled_from([b"0 0", b"99 999999999", b"overflow"]),
)


@settings(max_examples=max(4, settings().max_examples // 25))
@given(st.lists(EVENTS, min_size=1, max_size=4))
def test_made_up_news_gets_a_result_and_never_the_next_students(browser, events):
    posts = "".join(f"_host.post{event!r}\n" for event in events)
    assert graded(browser, answer(ESCAPE + posts + "return 0, 0")).points == 0
    browser.next_student()
    result = graded(browser, answer())
    assert (result.points, result.output) == (10, "")
    browser.next_student()


def test_files_and_the_network_are_out_of_reach(browser, tmp_path):
    (dummy := tmp_path / "dummy.txt").write_text("dummy")
    assert "FileNotFoundError" in graded(browser, answer(f"open({str(dummy)!r})")).message
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        for code in (
            f"import urllib.request; urllib.request.urlopen({address!r}, timeout=0.1)",
            f"import ctypes; ctypes.CDLL(None).emscripten_run_script(b'fetch(`{address}`)')",
        ):
            assert graded(browser, answer(code)).points == 0
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_reset_forgets_python_and_a_new_worker_forgets_all(browser):
    spoil = "open('note', 'w').close(); np.linalg.eigvalsh = lambda matrix: np.ones(2)"
    assert graded(browser, answer(spoil)).points < 10
    assert graded(browser, answer("import os; assert not os.path.exists('note')")).points == 10

    graded(browser, answer("open(np.__file__, 'w').close()"))
    needs_it = answer("assert open(np.__file__).read()")
    assert graded(browser, needs_it).points == 0
    browser.next_student()
    assert graded(browser, needs_it).points == 10


def test_scratch_work_costs_nothing(browser):
    top = "TWO = float('2')\nwhile True: pass\nsum(range(10**9))\nTWO = float(TWO)"
    assert graded(browser, answer(top=top, two="TWO")).points == 10


@pytest.mark.parametrize(
    "two",
    [
        "(np.arange(100_000).sum() / 2_499_975_000)",
        "(np.arange(1, 15).cumprod()[-1] / 43_589_145_600)",
        "(2 ** np.arange(41)[-1] / 2**39)",
        "(np.sum([50_000]) * 50_000 / 1_250_000_000)",
        "(np.array([2**40])[0] / (np.arange(1) + 2**39)[0])",
        "__import__('concurrent.futures').futures.ThreadPoolExecutor().submit(int, 2).result()",
        "__import__('scipy.special').special.exp2(1)",
    ],
)
def test_what_only_an_installed_python_can_run_waits(browser, two):
    with Runner() as runner:
        assert graded(runner, answer(two=two)).points == 10
    assert graded(browser, answer(two=two)).status == "waiting"


def test_code_that_catches_a_floating_point_error_waits(browser):
    code = "np.seterr(all='raise')\ntry: return np.log(0)\nexcept FloatingPointError: pass"
    assert graded(browser, answer(code)).status == "waiting"


def test_an_overflow_leaves_full_marks_and_true_errors_alone(browser):
    assert graded(browser, answer("np.arange(100_000).sum()")).points == 10
    assert "negative integer powers" in graded(browser, answer("2 ** -np.arange(3)")).message
    assert graded(browser, answer(two="np.arange(2).sum()")).status == "failed"


def test_the_guards_notice_an_open_network(browser, monkeypatch):
    monkeypatch.setattr(backend, "POLICY", "")
    monkeypatch.setattr(backend, "FLAGS", [f"{backend.FLAGS[0]}, EXCLUDE 127.0.0.1"])
    monkeypatch.setattr(backend, "OFFLINE", False)
    with backend.BrowserBackend(Limits()) as leaky:
        assert leaky.problem() == "The browser lets code reach the network."


def test_a_worker_that_falls_silent_is_stopped(browser, monkeypatch):
    monkeypatch.setattr(backend, "_SILENCE_SECONDS", 4)
    mute = answer("import os; os.remove('/dev/host'); open('/dev/host', 'w').close()")
    assert graded(browser, mute).mistakes == ["stopped_sleep"]
    monkeypatch.undo()
    assert graded(browser, answer()).points == 10


def test_a_page_that_is_ended_from_outside_is_nobodys_fault(browser):
    assert graded(browser, answer()).points == 10
    browser._renderer.kill()
    with pytest.raises(GraderError):
        graded(browser, answer())
    assert graded(browser, answer()).points == 10
