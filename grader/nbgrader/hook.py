"""What a course's nbgrader_config files plug into nbgrader."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, BaseConverter, NbGraderException

from grader.course.folder import Course
from grader.course.grading import report
from grader.course.grading.run import grade_class
from grader.course.privacy import ignore_private_files
from grader.errors import GraderError, UserError
from grader.nbgrader.configuration import require_usual_layout
from grader.nbgrader.released import is_ours


def autograde(converter: Autograde, trust: bool = False) -> None:
    """Stands in for `Autograde.start`, which skips renamed and .py hand-ins before any plug-in."""
    options, root = converter.coursedir, Path(converter.coursedir.root)
    if not (ours := _ours_among(converter)):
        ignore_private_files(root)
        BaseConverter.start(converter)
        return

    def chosen(student: str) -> bool:
        named = student == options.student_id or fnmatchcase(student, options.student_id)
        return named and student not in options.student_id_exclude.split(",")

    try:
        if ours != [options.assignment_id]:
            raise UserError(f"Name Descent's assignments one at a time: {', '.join(ours)}.")
        require_usual_layout(options, root)
        course = Course.open(root)
        run = grade_class(course, ours[0], trust=trust, chosen=chosen, force=converter.force)
    except (UserError, GraderError) as error:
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
        is_hooked = not config.exists() or b".hook import autograde" in config.read_bytes()
        if is_hooked and _ours_among(parent):
            message = f"{config} did not load, so nothing was graded. Repair it and try again."
            parent.log.error("%s", message)
            raise NbGraderException(message)
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]


def _ours_among(converter: Autograde) -> list[str]:
    """nbgrader takes the assignment's name as a pattern."""
    root, pattern = Path(converter.coursedir.root), converter.coursedir.assignment_id
    names = {folder.name for part in ("release", "source") for folder in root.glob(f"{part}/*")}
    return sorted(name for name in names if fnmatchcase(name, pattern) and is_ours(root, name))
