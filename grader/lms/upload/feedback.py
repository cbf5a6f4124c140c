"""feedback.zip: a page per student, named as the LMS takes it back."""

import io
import re
import zipfile

from grader.course.marks import Mark
from grader.course.pages.feedback import feedback_page
from grader.lms.sheets.grid import id_key
from grader.lms.sheets.sheet import Row, Sheet

_AFTER_PREFIX = {"canvas": "_", "brightspace": " - "}


def downloaded_name(mark: Mark) -> str:
    who = mark.identity
    if who.lms == "moodle":
        return _moodle_name(who.name, who.id)
    if who.lms in _AFTER_PREFIX:
        return f"{who.prefix}{_AFTER_PREFIX[who.lms]}feedback.html"
    return f"{mark.student}.html"


def name_for_row(mark: Mark, sheet: Sheet, row: Row) -> str:
    """Moodle goes by the row's number, which a plain folder's hand-in lacks.

    For group work it goes by the number in the download, and would take a row's for a group's.
    """
    if sheet.format.lms != "moodle" or sheet.columns("group"):
        return downloaded_name(mark)
    return _moodle_name(sheet.name(row), id_key(sheet.cell(row, "id")))


def _moodle_name(name: str, number: str) -> str:
    # Moodle splits on "_", and skips a name that starts with "." or "~".
    name = re.sub(r"[^\w -]", "", name.replace("_", " "))[:50].strip() or "Participant"
    return f"{name}_{number}_assignsubmission_file_feedback.html"


def zipped(pages: dict[str, Mark]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, mark in pages.items():
            archive.writestr(name, feedback_page(mark))
    return buffer.getvalue()
