import os
import sys

import numpy as np
import psutil
import pytest

from grader.worker.messages import Limits
from grader.worker.runner import Runner
from tests.worker.probes import run, value

TIGHT = Limits(seconds=0.3, output_kb=1)


@pytest.fixture(scope="module")
def hurried():
    with Runner(TIGHT) as runner:
        yield runner


@pytest.mark.parametrize(
    ("body", "stopped"),
    [
        ("while True: pass", "time"),
        ("sum(range(10**15))", "time"),
        ("time.sleep(1000)", "sleep"),
        ("while True: time.sleep(0.002)", "sleep"),
        ("while True: print('again')", "output"),
    ],
)
def test_endless_runs_are_told_apart(hurried, body, stopped):
    reply = run(hurried, f"print('so far')\n{body}")
    assert (reply.stopped, reply.outcomes) == (stopped, [])
    assert reply.output.startswith("so far\n")
    assert value(run(hurried, "pass")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Pins processes to a core.")
def test_waiting_for_a_busy_core_is_not_counted(hurried):
    core = min(os.sched_getaffinity(0))
    spin = [sys.executable, "-c", "while True: pass"]
    hogs = [psutil.Popen(spin, start_new_session=True) for _ in range(3)]
    body = """
        os.sched_setaffinity(0, [core])
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            pass
    """
    try:
        for hog in hogs:
            hog.cpu_affinity([core])
        assert value(run(hurried, body, core=core, seconds=1.8 * TIGHT.seconds)) == 1
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def test_memory_is_counted_on_top_of_the_baseline():
    with Runner(Limits(memory_mb=20)) as runner:
        assert value(run(runner, "x = np.ones(10**6); time.sleep(0.1)")) == 1
        assert run(runner, "x = np.ones(10**7); time.sleep(5)").stopped == "memory"


@pytest.mark.parametrize(
    ("body", "stopped"),
    [
        ("np.ones(10**14)", "memory"),
        ("open('big', 'wb').write(bytes(40 * 2**20))", "disk"),
        ("for n in range(5): open(str(n), 'wb').truncate(10 * 2**20)", "disk"),
        ("for n in range(1100): open(str(n), 'w').close()", "disk"),
        ("os._exit(0)", "crash"),
        ("os.abort()", "crash"),
        ("os.closerange(3, 100)", "crash"),
        ("return np.zeros(5 * 10**6)", "crash"),
    ],
)
def test_an_excess_costs_that_run_alone(runner, body, stopped):
    assert run(runner, body).stopped == stopped
    assert value(run(runner, "return len(os.listdir())")) == 0


def test_folders_nested_beyond_any_path_are_cleared(sandboxed):
    body = "for _ in range(1200): os.mkdir('deep'); os.chdir('deep')"
    assert run(sandboxed, body).stopped == "disk"
    assert value(run(sandboxed, "return len(os.listdir())")) == 0


def test_threads_are_bounded(sandboxed):
    body = """
        import threading
        threading.stack_size(2**17)
        for _ in range(100):
            threading.Thread(target=time.sleep, args=[5]).start()
        time.sleep(5)
    """
    assert run(sandboxed, body).stopped == "memory"


def test_a_thread_left_running_holds_nothing_up(runner):
    body = "import threading; threading.Thread(target=time.sleep, args=[1000]).start()"
    assert value(run(runner, body)) == 1


@pytest.mark.parametrize(
    "flood",
    ["print('x' * 10**5)", "sys.stderr.write('x' * 10**5)", "os.write(1, b'x' * 10**4)"],
)
def test_a_finite_flood_passes(runner, flood):
    reply = run(runner, f"for _ in range(500): {flood}")
    assert (value(reply), reply.output) == (1, "x" * 64 * 1024)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps the size of a file.")
def test_a_flood_that_outgrows_its_file_is_still_a_flood(runner):
    assert run(runner, "while True: os.write(2, bytes(2**26))").stopped == "output"


def test_printed_values_are_not_formatted_once_the_output_is_full(hurried):
    body = """
        import io
        formatted = []
        class Costly:
            def __str__(self):
                formatted.append(1)
                return "x" * 512
        for _ in range(15_000):
            print(Costly())
        own = io.StringIO()
        print("abc", file=own)
        return [len(formatted), len(own.getvalue()), f"{p}" != f"{p + 1e-6}"]
    """
    assert value(run(hurried, body, p=np.ones(2))) == [2, 4, 1]
