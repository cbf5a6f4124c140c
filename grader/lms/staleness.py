"""Tells whether a sheet's time is that of the files on hand: they are downloaded apart."""

from collections.abc import Sequence
from datetime import datetime
from statistics import median_low

from grader.course.folder import SEED, Course
from grader.course.settings import Assignment
from grader.course.submissions import Submission

LATER_WORK = "handed in again since your download, it seems. Download the hand-ins and grade again"
_EARLIER_WORK = (
    "the sheet has the time of an earlier hand-in. Download the sheet again or, if it is new, "
    "write the time in submitted/STUDENT/NAME/timestamp.txt"
)
_SAVING, _FURTHEST_ZONE = 300, 26 * 3600
"""Seconds: from uploading a file to saving the hand-in, and between the server's zone and ours."""


def doubts(
    course: Course, assignment: Assignment, timed: Sequence[tuple[Submission, datetime]]
) -> dict[str, str]:
    """By student, why the time that the sheet gives is not that of their files."""
    times = {each.student: assignment.aware(time).timestamp() for each, time in timed}
    uploads = {each.student: each.receipt.rank for each, _time in timed if each.receipt.rank}
    uploads = _on_our_clock(uploads, times)
    # A zip from before the course, or a time in the future, is somebody's slip.
    start, now = (course.root / SEED).stat().st_mtime, datetime.now().timestamp()
    # A zip's own date moves when it is copied. Only the files in it show how recent it is.
    # A pull, which leaves an `attempt`, needs no such proof.
    proven = max(uploads.values(), default=now) + _SAVING
    found = {}
    for each, time in timed:
        receipt, moment = each.receipt, times[each.student]
        is_unproven = moment > proven and str(time) != receipt.local_time and not receipt.attempt
        is_upload = abs(moment - uploads.get(each.student, 0)) < 60
        if moment <= now and (start <= receipt.downloaded < moment or is_unproven):
            found[each.student] = LATER_WORK
        elif str(time) == receipt.earlier_time and not (each.timestamp or is_upload):
            found |= {each.student: _EARLIER_WORK} if assignment.is_penalised else {}
    return found


def _on_our_clock(uploads: dict[str, float], times: dict[str, float]) -> dict[str, float]:
    """The files' dates are in the server's zone, which a class shows. Empty if it does not."""
    lags = [times[student] - upload for student, upload in uploads.items()]
    shift = round(median_low(lags or [0]) / 900) * 900
    fitting = sum(abs(lag - shift) < _SAVING for lag in lags)
    if fitting < max(2, len(lags) / 2) or abs(shift) > _FURTHEST_ZONE:
        return {}
    return {student: upload + shift for student, upload in uploads.items()}
