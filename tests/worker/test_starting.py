"""Judges of their own: started in odd places, as other users, or killed."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import time
import venv
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from grader.errors import GraderError
from grader.worker.runner import SPAWN_VARIABLE, Runner
from tests.worker.probes import run, value

ROOT = Path(__file__).parents[2]
PACKAGES = sysconfig.get_path("purelib")
NOBODY = 65534
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux.")


def judge(script, python=sys.executable, root=ROOT, packages=PACKAGES):
    """The command for a judge that finds everything through folders added to its path."""
    start = f"""
        import sys
        sys.path += {[str(root), str(packages), str(ROOT)]!r}
        from grader.worker.messages import Limits
        from grader.worker.runner import Runner
        from tests.worker.probes import failure, run, value
    """
    return [python, "-B", "-P", "-c", textwrap.dedent(start) + textwrap.dedent(script)]


def printed(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened.")


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def bare_python(tmp_path):
    venv.create(tmp_path / "bare", symlinks=os.name != "nt")
    return tmp_path / "bare" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@pytest.fixture(scope="module")
def public_python():
    """A Python that an ordinary user can run with our packages, which one under /root is not."""
    if sys.platform != "linux" or os.getuid() != 0:
        pytest.skip("Only root can change user.")
    for python in (sys.executable, "/usr/bin/python3"):
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run(judge("", python), user=NOBODY, check=True, capture_output=True)
            return python
    pytest.skip("No Python here is open to an ordinary user.")


@pytest.mark.parametrize("spawn", ["", "1"])
def test_a_students_files_shadow_nothing_in_a_kit(bare_python, tmp_path, spawn):
    kit = tmp_path / "mon dossier é"
    shutil.copytree(ROOT / "grader", kit / "grader", ignore=shutil.ignore_patterns("course", "lms"))
    script = """
        from pathlib import Path
        for name in ("grader", "numpy", "scipy", "psutil", "random", "json"):
            Path(name + ".py").write_text("raise SystemExit('shadowed')")
        import tempfile
        sys.path.insert(0, "")
        with Runner() as runner:
            print(value(run(runner, "import random, json, scipy")))
            body = "import grader; return 'dossier' in grader.__file__"
            print(value(run(runner, body, any_import=True)))
    """
    command = judge(script, bare_python, root=kit)
    # With the checkout on PYTHONPATH, the judge itself would not be the kit's.
    env = os.environ | {SPAWN_VARIABLE: spawn, "PYTHONPATH": ""}
    assert printed(command, cwd=kit, env=env) == ["1.0", "1.0"]


def test_the_worker_needs_nothing_that_windows_lacks(bare_python, tmp_path):
    # Every process of that Python runs this. psutil's Linux half needs `resource` to load.
    removal = f"""
        import os, signal, sys
        sys.path.append({PACKAGES!r})
        import psutil
        sys.modules["resource"] = None
        for name in ("fork", "setsid", "killpg", "SIGALRM", "alarm", "setitimer"):
            vars(os).pop(name, None), vars(signal).pop(name, None)
    """
    packages = next((tmp_path / "bare").rglob("site-packages"))
    (packages / "windows.pth").write_text(f"import sys; exec({textwrap.dedent(removal)!r})\n")
    script = """
        with Runner(Limits(seconds=0.4, memory_mb=30)) as runner:
            reply = run(runner, "import signal; print('hello'); os.fork or signal.SIGALRM")
            print(failure(reply).name, reply.output)
            print(failure(run(runner, "import resource; resource.getpagesize()")).kind)
            print(value(run(runner, "return x + 1", x=1)))
            print(failure(run(runner, "import psutil; psutil.Process()")).kind)
            for body in ("while 1: pass", "time.sleep(99)", "x = np.ones(10**7); time.sleep(99)"):
                print(run(runner, body).stopped)
    """
    assert printed(judge(script, bare_python), env=os.environ | {SPAWN_VARIABLE: "1"}) == [
        *("AttributeError", "hello", "import", "2.0", "import"),
        *("time", "sleep", "memory"),
    ]


@pytest.mark.parametrize("spawn", ["", "1"])
def test_nothing_outlives_a_killed_judge(tmp_path, spawn):
    script = """
        with Runner(Limits(seconds=100)) as runner:
            run(runner, "open('started', 'w').close(); time.sleep(100)")
    """
    environment = os.environ | {SPAWN_VARIABLE: spawn, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(judge(script), env=environment) as process:
        wait_until(lambda: list(tmp_path.glob("*/scratch/started")))
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(family) >= 2
    wait_until(lambda: all(map(is_gone, family)))
    assert list(tmp_path.iterdir()) == []


def test_a_dead_supervisor_is_our_fault_and_is_replaced():
    before = set(psutil.Process().children())
    with Runner() as runner:
        [supervisor] = set(psutil.Process().children()) - before
        supervisor.kill()
        with pytest.raises(GraderError, match="worker stopped"):
            run(runner, "pass")
        assert value(run(runner, "pass")) == 1
    assert set(psutil.Process().children()) == before


@linux_only
def test_no_process_survives_a_reset(plain):
    body = """
        import subprocess
        return int(subprocess.check_output("setsid sleep 60 >/dev/null & echo $!", shell=True))
    """
    stray = int(value(run(plain, body)))
    run(plain, "pass")
    assert not psutil.pid_exists(stray)


def test_the_sandbox_works_for_an_ordinary_user(public_python):
    script = """
        with Runner(isolation="sandbox") as runner:
            print(value(run(runner, "import scipy.special as s; return s.expit(0)")))
            print(failure(run(runner, "open('../job')")).name)
            print(run(runner, "os.mkdir('hidden', 0o300); open('hidden/a', 'w')").stopped)
            print(value(run(runner, "return len(os.listdir())")))
    """
    found = printed(judge(script, public_python), user=NOBODY, cwd="/", env={})
    assert found == ["0.5", "PermissionError", "disk", "0.0"]


def test_an_unprivileged_user_cannot_read_roots_key(public_python):
    script = """
        import tempfile
        with tempfile.NamedTemporaryFile() as key:
            with Runner() as runner:
                print(value(run(runner, "open(key).read()", key=key.name)))
            with Runner(isolation="user") as runner:
                for body in ("open(key).read()", "os.setuid(0)", "os.fork()"):
                    print(failure(run(runner, body, key=key.name)).name)
                print(value(run(runner, "import statistics; open('note', 'w').close()")))
    """
    assert printed(judge(script, public_python)) == ["1.0", *["PermissionError"] * 3, "1.0"]


def test_on_the_base_install_there_is_no_sandbox_but_user_mode_works(public_python):
    script = """
        import psutil
        from grader.worker.runner import isolation_problem
        print("py_landlock" in isolation_problem())
        with Runner(isolation="user") as runner:
            print(value(run(runner, "return os.getuid()")))
            body = "if stray := os.fork(): return stray\\nos.setsid(); time.sleep(60)"
            stray = int(value(run(runner, body)))
            run(runner, "pass")
            print(psutil.pid_exists(stray))
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        for name in ("numpy", "numpy.libs", "psutil"):
            Path(folder, name).symlink_to(Path(PACKAGES, name))
        python, *arguments = judge(script, public_python, packages=folder)
        found = printed([python, "-S", *arguments])
    assert found == ["True", f"{NOBODY}.0", "False"]
