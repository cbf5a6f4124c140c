"""Copies a download's hand-ins into submitted/."""

import shutil
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path

from grader.course.folder import SEED, Course, write_if_changed
from grader.course.settings import Assignment
from grader.course.submissions import (
    EXCHANGE_FILES,
    TIMESTAMP,
    Receipt,
    digest_of,
    time_of,
)
from grader.errors import UserError
from grader.lms.download.intake import Delivery, open_class

_INCOMING = ".incoming"
_OLDER = (
    "A later hand-in is already in submitted/, and counts instead of this one. To go back, remove "
    "it from there and grade this download again."
)


@dataclass
class Filed:
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Who or what, and why."""
    replaced: set[str] = field(default_factory=set)
    """The students whose earlier hand-in made way."""


def file_download(course: Course, assignment: Assignment, path: Path) -> Filed:
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the folder of hand-ins alone.")
    with open_class(path, assignment.name) as download:
        outcome = Filed(list(download.unplaced))
        downloaded = _time_of_download(course, path)
        for delivery in download.deliveries:
            _file(course, assignment, delivery, downloaded, outcome)
    shutil.rmtree(course.root / _INCOMING, ignore_errors=True)
    return outcome


def _time_of_download(course: Course, path: Path) -> float:
    """0 for a folder, whose date says nothing of its files, and for a date before the course's."""
    saved = path.stat().st_mtime
    return saved if path.is_file() and saved >= (course.root / SEED).stat().st_mtime else 0


def _file(
    course: Course, assignment: Assignment, delivery: Delivery, downloaded: float, outcome: Filed
) -> None:
    folder = course.submitted(assignment.name, delivery.student)
    receipt_path = course.receipt(assignment.name, delivery.student)
    filed = Receipt.read(receipt_path) if folder.exists() else None
    handed_in = delivery.timestamp and assignment.aware(delivery.timestamp).astimezone(UTC)
    incoming = course.root / _INCOMING
    _unpack(delivery, incoming)
    receipt = Receipt(
        delivery.identity,
        digest_of(incoming),
        timestamp=f"{handed_in:%Y-%m-%d %H:%M:%S.%f} UTC" if handed_in else "",
        problem=delivery.problem,
        local_time=str(delivery.timestamp or ""),
        superseded=filed.superseded if filed else [],
        downloaded=downloaded and max(downloaded, filed.downloaded if filed else 0),
    )
    is_older = handed_in and handed_in < (time_of(folder, filed, assignment) or handed_in)
    # Moodle gives no time, so its older downloads are known by their files.
    if is_older or (delivery.identity.lms == "moodle" and receipt.digest in receipt.superseded):
        outcome.left_out.append((delivery.student, _OLDER))
        return

    # The same files or the same time again leave alone what the instructor has repaired since.
    if not filed or (filed.digest, filed.problem) != (receipt.digest, receipt.problem):
        if folder.exists() and digest_of(folder) != receipt.digest:
            folder.rename(course.spare_path(assignment.name, delivery.student))
            outcome.replaced.add(delivery.student)
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            incoming.rename(folder)
        if filed and not filed.problem and filed.digest != receipt.digest:
            receipt = replace(receipt, superseded=[*filed.superseded, filed.digest])
        filed = None
    if filed and filed.local_time == receipt.local_time:
        receipt = replace(receipt, timestamp=filed.timestamp)
    elif receipt.timestamp:
        write_if_changed(folder / TIMESTAMP, receipt.timestamp.encode())
    receipt.write(receipt_path)


def _unpack(delivery: Delivery, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    delivery.copy_to(folder)
    for path in list(folder.iterdir()):
        # Under these names, a student's own file would pass for nbgrader's record.
        if path.name.lower() in EXCHANGE_FILES:
            path.rename(path.with_name(f"{path.name}.from-student"))
