"""What a course's nbgrader_config files plug into nbgrader."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException
from nbgrader.coursedir import CourseDirectory

from grader.course.folder import Course
from grader.course.grading import report
from grader.course.grading.run import grade_class
from grader.errors import UserError

_LAYOUT = (
    "db_url",
    "directory_structure",
    "release_directory",
    "submitted_directory",
    "autograded_directory",
)


def autograde(converter: Autograde, trust: bool) -> None:
    """Stands in for `Autograde.start`, which skips renamed and .py hand-ins before any plug-in."""
    options = converter.coursedir

    def chosen(student: str) -> bool:
        named = student == options.student_id or fnmatchcase(student, options.student_id)
        return named and student not in options.student_id_exclude.split(",")

    try:
        usual = CourseDirectory(root=options.root)
        for setting in _LAYOUT:
            if getattr(options, setting) != getattr(usual, setting):
                raise UserError(f"This course needs nbgrader's default CourseDirectory.{setting}.")
        course, name = Course.open(Path(options.root)), options.assignment_id
        run = grade_class(course, name, trust=trust, chosen=chosen, force=converter.force)
    except UserError as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    converter.log.info("%s", report.headline(run))
    for who, why in report.attention(run):
        converter.log.warning("%s: %s", who, why)


class GuardedExporter(NotebookExporter):
    """Only nbgrader's own executor builds this, just before it runs students' code unisolated.

    nbgrader carries on after an error in nbgrader_config.py, but still reads nbgrader_config.json,
    which names this class.
    """

    def __init__(self, parent: Autograde, **options: Any) -> None:
        config = Path(parent.coursedir.root, "nbgrader_config.py")
        if not config.exists() or b".hook import autograde" in config.read_bytes():
            message = f"{config} did not load, so nothing was graded. Repair it and try again."
            parent.log.error("%s", message)
            raise NbGraderException(message)
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
