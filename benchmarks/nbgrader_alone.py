"""The peer: nbgrader without our engine's hook. It takes one student after another."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.classroom import Classroom
from benchmarks.timing import Estimate, timed

Scaling = Callable[[int], float]
"""The seconds that a class of some size takes."""


def autograde(classroom: Classroom, root: Path, sample: int) -> Scaling:
    """`root` is a course without hand-ins."""
    (root / "nbgrader_config.py").write_text("")
    classroom.submit(sample, root)
    return _scaling("autograde", classroom, root, sample, "*")


def generate_feedback(classroom: Classroom, root: Path, sample: int) -> Scaling:
    """`root` is a graded course, and `sample` is 1, 10, 100..."""
    return _scaling("generate_feedback", classroom, root, sample, classroom.first(sample))


def _scaling(command: str, classroom: Classroom, root: Path, sample: int, glob: str) -> Scaling:
    """Times one student and `sample` of them. Other sizes lie on the line through those two."""

    def run(students: str) -> float:
        options = "--force", "--student", students
        return timed("nbgrader", command, classroom.name, *options, cwd=root).seconds

    measured = {size: run(each) for size, each in {sample: glob, 1: classroom.first(1)}.items()}
    each_more = (measured[sample] - measured[1]) / max(sample - 1, 1)
    return lambda size: measured.get(size, Estimate(measured[1] + (size - 1) * each_more))
