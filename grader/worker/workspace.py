"""The temporary folder through which a judge and its worker exchange one run at a time."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

MAX_BYTES = 32 * 2**20
"""For a reply, and for all that is in the scratch folder."""
MAX_FILES = 1000
PROGRESS = "<qdd"
"""The statement that is running, or -1; the seconds that it has; and when it began."""


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def job(self) -> Path:
        return self.root / "job"

    @property
    def reply(self) -> Path:
        return self.root / "reply"

    @property
    def output(self) -> Path:
        return self.root / "output"

    @property
    def progress(self) -> Path:
        return self.root / "progress"

    @property
    def log(self) -> Path:
        """What the supervisor itself prints."""
        return self.root / "log"

    @property
    def scratch(self) -> Path:
        """The student's working folder."""
        return self.root / "scratch"

    def create(self) -> None:
        self.scratch.mkdir()
        for file in (self.job, self.reply, self.output, self.progress, self.log):
            file.touch(0o600)

    def write_job(self, job: bytes) -> None:
        with self.job.open("r+b") as file:  # Emptied first, it would go to the disk at each close.
            file.write(job)
            file.truncate()

    def scratch_is_full(self) -> bool:
        size = files = 0
        folders = [str(self.scratch)]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        files += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if size >= MAX_BYTES or files > MAX_FILES:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # The student's code is running, and has just removed it.
            except OSError:
                return True  # A folder that we cannot look into could hide any amount.
        return False

    def clear(self) -> None:
        """Of all that a child wrote, which may be another student's, or secret."""
        for file in (self.reply, self.output, self.progress):
            os.truncate(file, 0)
        # Nested folders are lifted to the top, since `rmtree` fails on very deep or locked ones.
        self.scratch.mkdir(exist_ok=True)
        folders = _remove_files(self.scratch)
        while folders:
            folder = folders.pop()
            folders += [inner.rename(self.scratch / uuid4().hex) for inner in _remove_files(folder)]
            folder.rmdir()

    def remove(self) -> None:
        with suppress(OSError):
            self.clear()
        shutil.rmtree(self.root, ignore_errors=True)


def take(file: Path, size: int) -> bytes:
    """Reads the start of a file, then empties it for the next run."""
    with file.open("r+b") as stream:
        data = stream.read(min(size, file.stat().st_size))
        stream.truncate(0)
    return data


def _remove_files(folder: Path) -> list[Path]:
    """Returns the folders that remain, unlocked."""
    folders = []
    for path in list(folder.iterdir()):
        if not path.is_symlink() and path.is_dir():
            path.chmod(0o700)
            folders.append(path)
        else:
            path.unlink()
    return folders
