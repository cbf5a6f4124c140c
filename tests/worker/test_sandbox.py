"""Each guard is shown by an action that succeeds without isolation and fails with it."""

import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest

from grader.worker.runner import SPAWN_VARIABLE, isolation_problem
from tests.worker.probes import failure, run, value

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox needs Linux.")


@pytest.fixture
def guarded(plain, sandboxed):
    def check(body, **arguments):
        assert failure(run(sandboxed, body, **arguments)).name == "PermissionError"
        assert value(run(plain, body, **arguments)) == 1

    return check


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) as process:
        yield process.pid
        process.kill()


@pytest.mark.parametrize(
    "body",
    [
        "open(key).read()",
        "open(key, 'a')",
        "open(key + '.new', 'w')",
        "os.open(key, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(key, 0)",
        "os.listdir(os.path.dirname(key))",
        "os.remove(key)",
        "os.rename(key, 'mine')",
        "os.link(key, 'mine')",
        "os.symlink(key, 'mine')",
        "os.chmod(key, 0o777)",
        "os.utime(key, (0, 0))",
        "open('../job', 'rb')",
    ],
)
def test_files_outside_the_scratch_folder_are_out_of_reach(guarded, tmp_path, body):
    key = tmp_path / "key"
    key.write_text("answers")
    guarded(body, key=str(key))


@pytest.mark.parametrize("package", ["reference", "grader", "psutil"])
def test_installed_packages_are_unreadable(guarded, package):
    guarded("open(path).read()", path=find_spec(package).origin)


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_the_network_is_out_of_reach(guarded, kind):
    with socket.socket(type=kind) as server:
        server.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            server.listen()
        body = "import socket; s = socket.socket(type=kind); s.connect(tuple(to)); s.send(b'x')"
        guarded(body, kind=int(kind), to=server.getsockname())


def test_unix_sockets_are_out_of_reach(guarded, tmp_path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(tmp_path / "s"))
        server.listen()
        guarded("import socket; socket.socket(socket.AF_UNIX).connect(to)", to=server.getsockname())


@pytest.mark.parametrize(
    "body",
    [
        "os.fork()",
        "import subprocess; subprocess.run(['/bin/true'])",
        "os.kill(pid, 15)",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "open(f'/proc/{pid}/cmdline').read()",
        "import resource; resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        """
        import ctypes
        if ctypes.CDLL(None, use_errno=True).process_vm_readv(pid, None, 0, None, 0, 0):
            raise OSError(ctypes.get_errno(), "")
        """,
    ],
)
def test_processes_are_out_of_reach(guarded, bystander, body):
    guarded(body, pid=bystander)


def test_only_the_streams_the_runs_three_files_and_one_pipe_are_open(sandboxed):
    assert value(run(sandboxed, "return sum(os.path.exists(fd) for fd in range(200))")) == 7


def test_writing_to_every_descriptor_is_a_crash_and_no_fault_of_ours(sandboxed):
    body = """
        for fd in range(3, 200):
            try:
                os.write(fd, b'{"fault": "forged"}\\n')
            except OSError:
                pass
        time.sleep(0.05)
    """
    assert run(sandboxed, body).stopped == "crash"
    assert value(run(sandboxed, "pass")) == 1


def test_honest_work_has_what_it_needs(sandboxed):
    body = """
        import bz2, dataclasses, decimal, hashlib, logging, statistics, tempfile
        from concurrent.futures import ThreadPoolExecutor
        from scipy import linalg, optimize, special, stats
        with tempfile.TemporaryDirectory() as folder:
            np.save(folder + "/x.npy", np.random.default_rng().normal(size=3))
        return [
            special.expit(0),
            stats.norm.cdf(0),
            optimize.minimize_scalar(lambda x: (x - 0.5) ** 2).x,
            linalg.eigvalsh(np.eye(200) / 2)[0],
            ThreadPoolExecutor().submit(statistics.mean, [0, 1]).result(),
        ]
    """
    assert value(run(sandboxed, body)) == pytest.approx([0.5] * 5)


def test_the_sandbox_is_tried_for_real(sandboxed, monkeypatch):
    assert isolation_problem() is None
    monkeypatch.setenv(SPAWN_VARIABLE, "1")
    assert "only on Linux" in isolation_problem()
