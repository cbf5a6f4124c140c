"""The zips that leave a course: the students' kit, and the autograder for Gradescope."""

from grader.course.bundles.gradescope import gradescope_files
from grader.course.bundles.kit import kit_files
from grader.course.bundles.packing import zipped
from grader.course.folder import Course, write_if_changed


def write_bundles(course: Course, name: str) -> None:
    write_if_changed(course.root / "kits" / f"{name}.zip", zipped(kit_files(course, name)))
    autograder = course.root / "gradescope" / f"{name}.zip"
    write_if_changed(autograder, zipped(gradescope_files(course, name)))
    autograder.parent.chmod(0o700)  # It holds the secret keys.
