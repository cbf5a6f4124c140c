"""Copies a download's hand-ins into submitted/."""

import shutil
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from grader.errors import UserError
from grader.instructor.course.folder import Course, write_if_changed
from grader.instructor.course.settings import Assignment
from grader.instructor.course.submissions import (
    EXCHANGE_FILES,
    TIMESTAMP,
    Receipt,
    digest_of,
    time_of,
)
from grader.instructor.lms.download.intake import Delivery, open_class


def file_download(course: Course, assignment: Assignment, path: Path) -> list[tuple[str, str]]:
    """Returns what was left out, and why."""
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the folder of hand-ins alone.")
    with open_class(path, assignment.name) as download:
        left_out = list(download.unplaced)
        for delivery in download.deliveries:
            if reason := _file(course, assignment, delivery):
                left_out.append((delivery.student, reason))
    return left_out


def _file(course: Course, assignment: Assignment, delivery: Delivery) -> str | None:
    folder = course.submitted(assignment.name, delivery.student)
    receipt_path = course.receipt(assignment.name, delivery.student)
    filed = Receipt.read(receipt_path) if folder.exists() else None
    handed_in = delivery.timestamp and assignment.aware(delivery.timestamp).astimezone(UTC)
    if handed_in and (known := time_of(folder, filed, assignment)) and handed_in < known:
        return "A later hand-in is already in submitted/, and counts instead of this one."

    incoming = course.root / ".incoming"
    _unpack(delivery, incoming)
    receipt = Receipt(
        delivery.identity,
        digest_of(incoming),
        timestamp=f"{handed_in:%Y-%m-%d %H:%M:%S.%f} UTC" if handed_in else "",
        problem=delivery.problem,
        local_time=str(delivery.timestamp or ""),
    )
    # The same files or the same time again leave alone what the instructor has repaired since.
    if not filed or (filed.digest, filed.problem) != (receipt.digest, receipt.problem):
        if folder.exists() and digest_of(folder) != receipt.digest:
            folder.rename(course.spare_path(assignment.name, delivery.student))
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            incoming.rename(folder)
        filed = None
    if filed and filed.local_time == receipt.local_time:
        receipt = replace(receipt, timestamp=filed.timestamp)
    elif receipt.timestamp:
        write_if_changed(folder / TIMESTAMP, receipt.timestamp.encode())
    receipt.write(receipt_path)
    shutil.rmtree(incoming, ignore_errors=True)
    return None


def _unpack(delivery: Delivery, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    delivery.copy_to(folder)
    for path in list(folder.iterdir()):
        # Under these names, a student's own file would pass for nbgrader's record.
        if path.name.lower() in EXCHANGE_FILES:
            path.rename(path.with_name(f"{path.name}.from-student"))
