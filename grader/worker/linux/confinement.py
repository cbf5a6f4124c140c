"""Prepared once in the supervisor, and entered by each child that it forks."""

import os
import resource
import signal
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import psutil

from grader.worker.imports import library_specs, restricted
from grader.worker.linux import prctl
from grader.worker.messages import Isolation, Limits
from grader.worker.watch import MAX_THREADS
from grader.worker.workspace import MAX_BYTES, Workspace

NOBODY = 65534
# Address space that is reserved and never used: SciPy's libraries, BLAS buffers, thread stacks.
# The watch holds the real limit; the kernel's stops what is too sudden for it.
_SPARE_ADDRESSES = 512 * 2**20
_MAX_OPEN_FILES = 32


class Confinement:
    def __init__(
        self, workspace: Workspace, limits: Limits, libraries: tuple[str, ...], isolation: Isolation
    ) -> None:
        with restricted(libraries):  # What it looks up is then known to each child.
            pass
        self._limits = limits
        self._isolation = isolation
        self._ruleset = self._filter = None
        # Orphans then come to us rather than to init, so that `end_strays` finds them all.
        prctl.prctl(prctl.SET_CHILD_SUBREAPER, 1)
        if isolation == "sandbox":
            from grader.worker.linux.files import Ruleset
            from grader.worker.linux.syscalls import Filter

            self._ruleset, self._filter = Ruleset(workspace.scratch, libraries), Filter()
        elif isolation == "user":
            workspace.root.chmod(0o711)
            workspace.scratch.chmod(0o777)
            # pyseccomp raises RuntimeError where libseccomp is missing.
            with suppress(ImportError, RuntimeError, OSError):
                from grader.worker.linux.syscalls import Filter

                self._filter = Filter()

    def enter(self, keep_open: Sequence[int]) -> None:
        os.setsid()
        addresses = psutil.Process().memory_info().vms + _SPARE_ADDRESSES
        _lower(resource.RLIMIT_AS, addresses + self._limits.memory_mb * 2**20)
        _lower(resource.RLIMIT_FSIZE, MAX_BYTES)
        _lower(resource.RLIMIT_CORE, 0)
        if self._isolation == "user":
            _become_nobody()
        prctl.prctl(prctl.SET_PDEATHSIG, signal.SIGKILL)  # A change of user would clear it.
        prctl.prctl(prctl.SET_NO_NEW_PRIVS, 1)
        if self._ruleset:
            self._ruleset.apply()
        for kept, next_kept in pairwise([2, *sorted(keep_open), os.sysconf("SC_OPEN_MAX")]):
            os.closerange(kept + 1, next_kept)
        _lower(resource.RLIMIT_NOFILE, _MAX_OPEN_FILES)
        if self._filter:
            try:
                self._filter.apply()
            except OSError:
                if self._isolation == "sandbox":
                    raise

    def end_strays(self) -> None:
        """Ends every process that a run left behind. The run's own must have been waited for."""
        with suppress(ChildProcessError):  # Raised once we have no children.
            while True:
                if os.waitpid(-1, os.WNOHANG)[0] == 0:
                    for stray in psutil.Process().children(recursive=True):
                        with suppress(psutil.NoSuchProcess):
                            stray.kill()


def _lower(kind: int, value: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.setrlimit(kind, (value, value))


def _become_nobody() -> None:
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    _lower(resource.RLIMIT_NPROC, 4 * MAX_THREADS)
    # Otherwise a right answer would fail on its first import, and be blamed for it.
    for file in (os.__file__, *(str(spec.origin) for spec in library_specs(()).values())):
        if not os.access(file, os.R_OK):
            raise PermissionError(
                f"An unprivileged user cannot read {Path(file).parent}. "
                "Install Python and its packages where every user can read them."
            )
