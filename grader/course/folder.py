"""Where things are in a course folder, and the lock that lets one command at a time change it."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from shlex import quote
from typing import Self

from filelock import FileLock, Timeout

from grader.author import own
from grader.content.scheme import Scheme
from grader.course import settings
from grader.course.privacy import ignore_private_files, private_folder
from grader.course.schema import did_you_mean, validate
from grader.course.settings import Assignment
from grader.errors import UserError
from grader.nbgrader.released import own_questions

SETTINGS = "course.toml"
SEED = "secret-seed"
GRADES = "grades.csv"


@dataclass(frozen=True)
class Course:
    root: Path
    assignments: dict[str, Assignment]
    edited: Collection[str] = ()
    """The course's own exercises whose files have changed since the last release."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """With its own exercises as they were last released."""
        text = settings_text(path)
        ignore_private_files(path)
        return cls.described(path.resolve(), text, own.load(path))

    @classmethod
    def described(cls, root: Path, text: str, edited: Collection[str] = ()) -> Self:
        def written(name: str) -> dict[str, float]:
            return own_questions(cls(root, {}).source_notebook(name))

        return cls(root, settings.parse(text, edited, written), edited)

    def assignment(self, name: str) -> Assignment:
        if name in self.assignments:
            return self.assignments[name]
        if self.edited and name in validate(settings_text(self.root)).assignments:
            raise UserError(f"{name} has an exercise that is not released. Run `grader release`.")
        advice = did_you_mean(name, self.assignments)
        raise UserError(f"{SETTINGS} has no assignment called {name!r}. {advice}")

    def scheme(self, name: str) -> Scheme:
        return self.assignment(name).scheme

    def seed(self) -> int:
        try:
            return int((self.root / SEED).read_text(encoding="utf-8"))
        except (OSError, ValueError):
            raise UserError(
                f"Cannot read the course's secret seed in {self.root / SEED}. Restore that file, "
                "or write a long random whole number in it: every hand-in is then graded again."
            ) from None

    @property
    def keys(self) -> Path:
        return self.root / "keys"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    def source_notebook(self, name: str) -> Path:
        return self.root / "source" / name / f"{name}.ipynb"

    def released_notebook(self, name: str) -> Path:
        """The students' notebook, without solutions."""
        return self.root / "release" / name / f"{name}.ipynb"

    def kit(self, name: str) -> Path:
        return self.root / "kits" / f"{name}.zip"

    def page(self, name: str) -> Path:
        """The kit as one web page."""
        return self.root / "kits" / f"{name}.html"

    def autograder(self, name: str) -> Path:
        return self.root / "gradescope" / f"{name}.zip"

    def submitted(self, name: str, student: str) -> Path:
        return self.root / "submitted" / student / name

    def students(self, name: str) -> list[str]:
        """Those who have a hand-in in submitted/."""
        folders = (self.root / "submitted").glob("*")
        students = sorted(folder.name for folder in folders if (folder / name).is_dir())
        for student in students:
            # An id goes into the gradebook as UTF-8, and into longer file names.
            if student.encode(errors="replace").decode() != student or len(student.encode()) > 200:
                raise UserError(f"Give submitted/{student!a} a shorter or plainer name.")
        return students

    def receipt(self, name: str, student: str) -> Path:
        return self.root / "receipts" / name / f"{student}.json"

    def spare_path(self, name: str, what: str, make: bool = True) -> Path:
        """A new place in replaced/, for a hand-in or a notebook that would otherwise be lost."""
        folder = self.root / "replaced" / name / what
        if make:
            folder.mkdir(parents=True, exist_ok=True)
        return next(path for number in count(1) if not (path := folder / str(number)).exists())

    def autograded_notebook(self, name: str, student: str) -> Path:
        return self.root / "autograded" / student / name / f"{name}.ipynb"

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def result(self, name: str, student: str) -> Path:
        return self.results(name) / f"{student}.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait for any other command on this course. The system frees a killed one's lock."""
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another command on this course to finish...", file=sys.stderr)
            lock.acquire()
        try:
            private_folder(self.keys)
            yield
        finally:
            lock.release()


def settings_text(path: Path) -> str:
    file = path / SETTINGS
    try:
        return file.read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        for above in path.resolve().parents:
            if (above / SETTINGS).is_file():
                raise UserError(
                    f"{path.absolute()} is inside the course {above}. Run the command there, "
                    f"or add: --course {quote(str(above))}"
                ) from None
        raise UserError(
            f"There is no {SETTINGS} in {path.absolute()}. Name the course's folder with "
            "--course, or make one with `grader init`."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not in UTF-8. Save it again in that encoding.") from None
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def write_if_changed(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a killed run leaves the old one or the new one."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}~")
    partial.write_bytes(content)
    partial.replace(path)
