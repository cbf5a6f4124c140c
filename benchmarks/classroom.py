"""Invented hand-ins: the released notebook, filled in with the tests' learner answers."""

import csv
import json
import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from grader.author.stubs import solution
from grader.course.folder import Course
from grader.nbgrader.released import ANSWER, code
from tests.learners import answers

CORE = ["momentum", "adam", "inverse_time", "newton_leaves"]
PURE_WORK = ("right", "wrong", "blank")
_WRONG_SHARE = {"mixed": 0.25, "right": 0, "wrong": 1}
_FIRST_PARTICIPANT = 10_000
_WORKSHEET = (
    "Identifier",
    "Full name",
    "Grade",
    "Maximum grade",
    "Last modified (grade)",
    "Feedback comments",
)
LONG_RUN_EVERY = 20
_TRAINING = """\
def valley(p):
    x, y = p
    return np.array([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)])

p, state, trail = np.array([-1.2, 1.0]), None, []
for t in range(1, {steps}):
    p, state = {optimiser}(valley(p), p, 0.001, state, t)
    trail.append(float(np.linalg.norm(p - 1)))
print(p)
"""
_PLOT = """\
import matplotlib.pyplot as plt

plt.plot([inverse_time(t, 0.3, 1000) for t in range(1, 2000)])
plt.title("My schedule")
plt.show()
"""
_LONG_RUN = """\
w = np.ones(50)
for t in range(1, 10**8):
    w -= 1e-9 * np.sin(w)
"""


def scratch_cells(student: int) -> list[str]:
    """For the core exercises: most train something, half draw, and a few leave a very long run."""
    rng = random.Random(-student)
    training = [
        _TRAINING.format(optimiser=name, steps=rng.choice([2_000, 5_000, 20_000]))
        for name in ("momentum", "adam")
        if rng.random() < 0.6
    ]
    is_long = student % LONG_RUN_EVERY == LONG_RUN_EVERY // 2
    return [*training, *[_PLOT] * (student % 2), *[_LONG_RUN] * is_long]


def drawn_answers(
    names: Iterable[str], student: int, work: str, files: str = "*"
) -> dict[str, str]:
    """The comment makes every function distinct, so that no cache of code could help."""
    rng = random.Random(student)
    drawn = {}
    for name in names if work != "blank" else ():
        right = rng.random() >= _WRONG_SHARE[work]
        pool = [
            a
            for a in answers(files)
            if a["exercise"] == name and (a["verdict"] == "right") == right
        ]
        drawn[name] = f"{rng.choice(pool)['source'].rstrip()}  # {student}\n"
    return drawn


def solutions(names: Iterable[str]) -> dict[str, str]:
    return {name: solution(name) for name in names}


def filled_in(released: Path, sources: Mapping[str, str], scratch: Iterable[str] = ()) -> str:
    notebook = json.loads(released.read_bytes())
    for cell in notebook["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        if grade_id.endswith(ANSWER):
            cell["source"] = sources.get(grade_id.removesuffix(ANSWER), cell["source"])
    notebook["cells"] += [code(f"scratch-{n}", source) for n, source in enumerate(scratch)]
    return json.dumps(notebook)


class Classroom:
    """One assignment's students. A larger class starts with those of a smaller one."""

    def __init__(
        self,
        course: Course,
        name: str,
        work: str = "mixed",
        scratch: bool = False,
        files: str = "*",
    ) -> None:
        self.course, self.name, self.work, self.scratch = course, name, work, scratch
        self.files = files
        """Those of tests/gate/answers/ from which the answers are drawn."""

    def submit(self, size: int, root: Path) -> None:
        """Fill `root`'s submitted/, where `root` is a course whose answer cells are ours."""
        released = root / self.course.released_notebook(self.name).relative_to(self.course.root)
        for student in range(size):
            folder = root / "submitted" / self._id(student) / self.name
            folder.mkdir(parents=True)
            (folder / released.name).write_text(self._notebook(released, student))

    def write_moodle_files(self, size: int, download: Path, sheet: Path) -> None:
        released = self.course.released_notebook(self.name)
        with ZipFile(download, "w", ZIP_DEFLATED) as members, sheet.open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(_WORKSHEET)
            for student in range(size):
                number = _FIRST_PARTICIPANT + student
                rows.writerow([f"Participant {number}", f"Invented {number}", "", "20.00", "-", ""])
                path = f"Invented {number}_{number}_assignsubmission_file/{released.name}"
                members.writestr(path, self._notebook(released, student))

    def first(self, count: int) -> str:
        """A glob for the ids of the first 1, 10, 100... students."""
        digits = len(str(count)) - 1
        return self._id(0)[: -digits or None] + "?" * digits

    def _id(self, student: int) -> str:
        return f"moodle-{self.name}-{_FIRST_PARTICIPANT + student}"

    def _notebook(self, released: Path, student: int) -> str:
        names = self.course.scheme(self.name).points
        scratch = scratch_cells(student) if self.scratch else ()
        return filled_in(released, drawn_answers(names, student, self.work, self.files), scratch)
