"""Builds keys in a second process, while a release makes its notebooks and kits.

It only saves time: whatever it fails to build, the release builds itself, and says what is wrong.
"""

import gc
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import psutil

from grader.author.keys import is_current, write_keys
from grader.content import catalog

_WORTH_A_PROCESS = 8


@contextmanager
def building_keys(folder: Path, names: list[str], seed: int) -> Iterator[None]:
    """When the block ends without an error, `folder` has these keys."""
    ours = [n for n in names if n not in catalog.own() and not is_current(folder, n, seed)]
    if len(ours) < _WORTH_A_PROCESS:
        yield
    else:
        command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), str(folder), *ours]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as helper:
            try:
                assert helper.stdin
                helper.stdin.write(b"%d" % seed)  # Other users can read a command line.
                helper.stdin.close()
                yield
                helper.wait()
            finally:
                helper.kill()
    write_keys(folder, names, seed)


def _end_with(parent: psutil.Process, folder: Path) -> None:
    parent.wait()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


if __name__ == "__main__":
    gc.disable()
    pid, path, *wanted = sys.argv[1:]
    seed = int(sys.stdin.read())
    Thread(target=_end_with, args=(psutil.Process(int(pid)), Path(path)), daemon=True).start()
    write_keys(Path(path), wanted, seed)
    os._exit(0)  # Unloading torch takes most of a second.
