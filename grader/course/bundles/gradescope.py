"""What is in the autograder that an instructor uploads to Gradescope."""

from dataclasses import asdict, replace

from grader.course.bundles.kit import description
from grader.course.bundles.packing import TEMPLATES, Files
from grader.course.bundles.wheel import student_wheel
from grader.course.folder import Course
from grader.judge.key import Keys

# With the judge and the worker's own baseline, this fits Gradescope's default 768 MB.
_MEMORY_MB = 512


def gradescope_files(course: Course, name: str) -> Files:
    assignment = course.assignment(name)
    limits = replace(assignment.limits, memory_mb=min(assignment.limits.memory_mb, _MEMORY_MB))
    wheel_name, wheel = student_wheel()
    keys = map(Keys(course.keys).path, assignment.scheme.points)
    return {
        "setup.sh": (TEMPLATES / "setup.sh").read_bytes(),
        "run_autograder": (TEMPLATES / "run_autograder").read_bytes(),
        "autograde.py": (TEMPLATES / "autograde.py").read_bytes(),
        "assignment.json": description(assignment, limits=asdict(limits)),
        wheel_name: wheel,
        **{f"keys/{key.name}": key.read_bytes() for key in keys},
    }
