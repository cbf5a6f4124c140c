"""Makes a course in ./build/demo, and grades an invented class of three."""

import shutil
from pathlib import Path

from grader.course import creation
from grader.course.folder import Course
from grader.course.grading.run import grade
from grader.course.marks import read_marks
from grader.lms.export import export
from grader.student import terminal
from grader.student.spelling import spell_out_symbols
from grader.worker.runner import isolation_problem

HERE = Path(__file__).parent
FOLDER = Path("build", "demo")
SETTINGS = """\
[assignments.week4]
exercises = ["momentum", "adam", "inverse_time", "newton_leaves"]
points = { momentum = 10, adam = 10, inverse_time = 10, newton_leaves = 10 }
"""


def main() -> None:
    spell_out_symbols()
    shutil.rmtree(FOLDER, ignore_errors=True)
    creation.init(FOLDER / "course", settings=SETTINGS)
    course = Course.open(FOLDER / "course")

    handins = FOLDER / "hand-ins"
    handins.mkdir()
    shutil.copy(course.source_notebook("week4"), handins / "right.ipynb")
    shutil.copy(HERE / "partly_wrong.py", handins)
    shutil.copy(course.released_notebook("week4"), handins / "blank.ipynb")
    # These three files are ours, so the demo needs no browser where Linux's sandbox is missing.
    grade(course, "week4", handins, trust=isolation_problem() is not None)

    print("\nWhat the student `partly_wrong` is told:")
    marks = {mark.student: mark for mark in read_marks(course, "week4")}
    terminal.show(marks["partly_wrong"].result)
    print()
    export(course, "week4", None, FOLDER / "upload")


if __name__ == "__main__":
    main()
