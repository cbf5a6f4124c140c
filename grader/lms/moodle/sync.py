"""`grader pull` and `grader push`."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import TypeVar

from grader.course.folder import Course
from grader.course.grading.collect import Collector, Filed
from grader.course.grading.publishing import republish
from grader.course.identity import one_line
from grader.course.marks import Mark, read_marks
from grader.course.pages.feedback import feedback_page
from grader.course.pages.results import questions_of, student_page, write_results
from grader.course.submissions import Sent
from grader.errors import UserError
from grader.lms import comments
from grader.lms.downloads import Delivery, delivery
from grader.lms.interface import Place
from grader.lms.members import Member, is_clutter
from grader.lms.moodle.assignment import File, Remote, Standing, Work, in_parallel
from grader.lms.moodle.files import REVEAL
from grader.lms.summary import Summary

_BATCH = 20  # students: their files are in memory together, and PHP takes 1000 fields a request
_HTML = 1
_ONLINE_TEXT = '<!DOCTYPE html><html><head><meta charset="UTF-8"></head><body>{}</body></html>'
_THEIR_PENALTY = "Moodle's own late penalty is on, so that of course.toml is not applied."

T = TypeVar("T")


def _remote(course: Course, name: str) -> Remote:
    if not (address := course.assignment(name).moodle):
        raise UserError(
            f'In course.toml, under [assignments.{name}], add moodle = "ADDRESS", with the '
            "assignment's address as the browser shows it."
        )
    return Remote(address)


def _by_student(collector: Collector, name: str, works: list[Work]) -> dict[str, Work]:
    arrivals = {work.identity.student(name): work for work in works}
    students = collector.students({key: work.identity for key, work in arrivals.items()})
    return {students[key]: work for key, work in arrivals.items()}


def _batches(items: list[T]) -> Iterator[list[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def pull(course: Course, name: str) -> Filed:
    """Brings submitted/ up to date. Each hand-in is filed whole, so a second run carries on."""
    assignment, remote = course.assignment(name), _remote(course, name)
    settings, summary = remote.settings, Summary()
    facts = {"maximum": settings.grade if settings.grade > 0 else None, "capped": True}
    with course.locked():
        # Marks that were typed into grades.csv are taken while it still has the students' old ids.
        if marks := read_marks(course, name):
            write_results(course, assignment, marks)
        collector = Collector(course, assignment)
        works = _by_student(collector, name, remote.works())
        summary.add_unclear(collector.meet(list(remote.people.values())))
        changed = {
            student
            for student, work in works.items()
            if collector.receipt(student).attempt != work.fingerprint
            or not course.submitted(name, student).exists()
        }
        for student in sorted(set(course.students(name)) - works.keys()):
            why = "Moodle has no such hand-in, so `push` will send no grade for it."
            collector.filed.left_out.append((student, why))
        for batch in _batches(list(works)):
            wanted = [student for student in batch if student in changed]
            fetched = in_parallel(partial(_fetch, remote, name), map(works.__getitem__, wanted))
            for student, files in zip(wanted, fetched, strict=True):
                attempt = files.problem or works[student].fingerprint  # A failure is tried again.
                collector.take(student, files, time.time(), pulled=attempt)
            for student, work in ((student, works[student]) for student in batch):
                collector.learn(
                    student, work.owners, work.time, lms_penalises=settings.gradepenalty, **facts
                )
    summary.show(f"{settings.name}: {len(changed)} of {len(works)} hand-ins fetched from Moodle.")
    if settings.gradepenalty and assignment.is_penalised:
        print(_THEIR_PENALTY)
    return collector.filed


def _fetch(remote: Remote, name: str, work: Work) -> Delivery:
    members = [Member("")]  # An attempt may be empty.
    for plugin in work.attempt.plugins:
        for file in plugin.files:
            path = f"{file.filepath}{file.filename}".removeprefix("/")
            read = cache(partial(remote.site.download, file.fileurl, path, file.filesize))
            members.append(Member(path, file.filesize, read, modified=file.timemodified))
        if plugin.type == "onlinetext" and plugin.text.strip():
            page = _ONLINE_TEXT.format(plugin.text).encode(errors="replace")
            members.append(Member("onlinetext.html", len(page), partial(bytes, page)))
    kept = (member for member in members if not is_clutter(member.name))
    return delivery({member: Place(work.identity, member.name) for member in kept}, name)


class _Held(Exception):
    """Why a student's grade is not sent."""


@dataclass(frozen=True)
class _Change:
    """One student's save."""

    student: str
    label: str
    sent: Sent
    attempt: int
    comment: str
    page: bytes | None
    """None if the files stay as they are."""
    theirs: list[File]
    """A teacher's own files. An upload replaces all of a student's, so these go with it."""
    parts: list[str]
    """What changes, in words."""
    for_group: bool = False


def push(
    course: Course, name: str, agrees: Callable[[], bool] | None, dry_run: bool, overwrite: bool
) -> None:
    """Compares with what Moodle holds, so a second run sends only what is still missing."""
    remote = _remote(course, name)
    settings = remote.settings
    if settings.grade <= 0 or remote.has_rubric:
        raise UserError("In Moodle, grade the assignment in points, with no scale or rubric.")
    with course.locked():
        if not read_marks(course, name):
            raise UserError(f"{name} has no hand-in yet. Run `grader pull {name}`.")
        pusher = _Pusher(course, name, remote, overwrite)
        changes = pusher.plan(pusher.summary)
        for change in changes:
            pusher.summary.note("To send", f"{change.label}: {', '.join(change.parts)}")
        pusher.summary.show(f"{settings.name}: {len(changes)} to change in Moodle.")
        if settings.gradepenalty and course.assignment(name).is_penalised:
            print(_THEIR_PENALTY)
        if changes and not dry_run:
            if agrees is not None:
                if not agrees():
                    print("Nothing was sent.")
                    return
                # A teacher may have been marking while the question waited.
                shown = {change.sent for change in changes}
                changes = [change for change in pusher.plan(Summary()) if change.sent in shown]
            pusher.send(changes)
            print(f"{len(changes)} sent, and read back.")
        if settings.is_blind:
            print(REVEAL)


class _Pusher:
    def __init__(self, course: Course, name: str, remote: Remote, overwrite: bool) -> None:
        self._course, self._name, self._remote = course, name, remote
        self._overwrite, self._settings = overwrite, remote.settings
        self._marks = {mark.student: mark for mark in republish(course, name)}
        self._collector = Collector(course, course.assignment(name))
        self._works: dict[str, Work] = {}
        self.summary = Summary()
        self.summary.add_concerns(list(self._marks.values()))

    def plan(self, summary: Summary) -> list[_Change]:
        works = _by_student(self._collector, self._name, self._remote.works())
        for student in self._marks.keys() - works.keys():
            summary.note("Not sent: Moodle has no such hand-in", self._marks[student].who)
        self._works = {}
        for student, work in works.items():
            if student not in self._marks or not self._is_pulled(student, work):
                why = f"Not sent: new or changed in Moodle. Run `grader pull {self._name}`"
                summary.note(why, self._marks[student].who if student in self._marks else student)
            elif self._marks[student].is_final:
                self._works[student] = work
        standings = self._remote.standings(list(self._works.values()))
        return [
            change
            for student in self._works
            for change in self._changes(student, standings, summary)
        ]

    def _is_pulled(self, student: str, work: Work) -> bool:
        receipt, settings = self._collector.receipt(student), self._settings
        return (
            receipt.attempt == work.fingerprint
            and [(o.id, o.due) for o in receipt.owners] == [(o.id, o.due) for o in work.owners]
            and (receipt.maximum, receipt.lms_penalises) == (settings.grade, settings.gradepenalty)
        )

    def _changes(
        self, student: str, standings: dict[str, Standing], summary: Summary
    ) -> list[_Change]:
        mark, work, changes = self._marks[student], self._works[student], []
        ours = self._collector.receipt(student).sent
        for member in mark.members:
            owner = member.owners[0]
            label = f"{owner.name or owner.id} ({mark.name})" if mark.is_shared else mark.name
            try:
                if change := self._change(member, label, standings[owner.id], ours):
                    summary.add_grade(member, label)
                    changes.append(change)
            except _Held as held:
                summary.note(f"Not sent: {held}", f"{label}: ours is {member.lms_total:g}")
        if changes and work.attempt.status == "draft":
            summary.note("Graded, though only a draft in Moodle", mark.name)
        if (
            len(work.owners) > 1
            and self._settings.reopens
            and any(c.attempt >= work.latest for c in changes)
        ):
            # The first member's grade would open a new attempt, and shut the others' out.
            alike = {(c.sent.grade, c.comment, c.page, c.attempt) for c in changes if not c.theirs}
            if len(alike) == 1 and sum(not c.theirs for c in changes) == len(work.owners):
                return [replace(change, for_group=True) for change in changes]
            why = "Not sent: one grade reopens the group's attempt, and its members' differ"
            summary.note(why, mark.name)
            return []
        return changes

    def _change(
        self, mark: Mark, label: str, standing: Standing, ours: list[Sent]
    ) -> _Change | None:
        settings, grade, user = self._settings, mark.lms_total or 0, mark.owners[0].id
        graded, latest = self._works[mark.student].attempt.attemptnumber, standing.attempts[-1]
        if standing.is_hidden:
            raise _Held("Moodle hides their feedback until it is released. Release it there first")
        with_grade = [each for each in standing.attempts if each.grade is not None]
        target = next((each for each in reversed(with_grade) if each.attempt >= graded), latest)
        before = target.grade
        if standing.in_gradebook and not with_grade:
            raise _Held("a teacher has entered a grade in the gradebook itself")
        if before not in (None, grade, *(each.grade for each in ours)) and not self._overwrite:
            raise _Held("a teacher has given another grade. --overwrite-grades replaces it")
        parts = []
        if before != grade or not (target is latest or standing.in_gradebook or settings.is_blind):
            target = latest  # Only its grade reaches the gradebook.
            parts.append(f"{grade:g}" + (f" in place of {before:g}" if before is not None else ""))
            if latest.attempt > graded and settings.gradepenalty:
                raise _Held("Moodle would take its penalty from the time of the reopening")
            parts += ["which may open a new attempt"] * settings.reopens

        comment = comments.with_feedback(target.comment, mark)
        parts += ["comment"] * (settings.takes("comments") and comment != target.comment)

        page, sent = self._page(mark), Sent(grade, user)
        known = {(each.page, each.size) for each in ours}
        theirs = [f for f in target.files if (f.filepath + f.filename, f.filesize) not in known]
        if settings.takes("file"):
            names = (f"/feedback{f'-{n}' * (n > 1)}.html" for n in count(1))
            name = next(n for n in names if all(n != f.filepath + f.filename for f in theirs))
            sent = Sent(grade, user, name, len(page), hashlib.sha256(page).hexdigest()[:16])
            there = {(f.filepath + f.filename, f.filesize) for f in target.files}
            digests = {e.digest for e in ours if e.user == user and (e.page, e.size) in there}
            parts += ["page"] * (digests != {sent.digest})
        parts += ["released"] * standing.is_unreleased
        upload = page if "page" in parts else None
        change = _Change(mark.student, label, sent, target.attempt, comment, upload, theirs, parts)
        return change if parts else None

    def _page(self, member: Mark) -> bytes:
        mark = self._marks[member.student]
        if member.days_late == mark.days_late:
            return student_page(self._course, mark).read_bytes()
        return feedback_page(member, questions_of(self._course, mark.assignment))

    def send(self, changes: list[_Change]) -> None:
        by_student: dict[str, list[_Change]] = {}
        for change in changes:
            by_student.setdefault(change.student, []).append(change)
        failed = []
        for students in _batches(list(by_student)):
            batch = [change for student in students for change in by_student[student]]
            # Written down first: if the reply is lost, these are still known for ours.
            for student in students:
                sent = [
                    *self._collector.receipt(student).sent,
                    *(c.sent for c in by_student[student]),
                ]
                self._collector.remember(student, sent)
            self._save([change for change in batch if not change.for_group], applytoall=0)
            for student in students:
                self._save([c for c in by_student[student][:1] if c.for_group], applytoall=1)
            # Moodle says nothing of a grade that it drops.
            standings = self._remote.standings([self._works[student] for student in students])
            for student in students:
                new = {change.sent.user: change.sent for change in by_student[student]}
                old = [
                    e for e in self._collector.receipt(student).sent if e.user and e.user not in new
                ]
                ours = [*old, *new.values()]
                if left := self._left(student, new, standings, ours):
                    failed += left
                else:
                    self._collector.remember(student, ours)
        if failed:
            raise UserError(
                f"Moodle did not keep all that was sent for: {one_line('; '.join(failed))}. Is the "
                "grade locked or overridden in its gradebook? The others arrived."
            )

    def _left(
        self, student: str, users: dict[str, Sent], standings: dict[str, Standing], ours: list[Sent]
    ) -> list[str]:
        left = []
        for member in self._marks[student].members:
            if (owner := member.owners[0]).id in users:
                try:
                    if self._change(member, "", standings[owner.id], ours):
                        left.append(owner.name or member.name)
                except _Held:
                    left.append(owner.name or member.name)
        return left

    def _save(self, changes: list[_Change], applytoall: int) -> None:
        for batch in _batches(changes):
            grades = in_parallel(self._arguments, batch)
            arguments = {
                "assignmentid": self._settings.id,
                "applytoall": applytoall,
                "grades": grades,
            }
            self._remote.site.call(object, "mod_assign_save_grades", **arguments)

    def _arguments(self, change: _Change) -> dict[str, object]:
        site, data = self._remote.site, dict[str, object]()
        if self._settings.takes("comments"):
            data["assignfeedbackcomments_editor"] = {"text": change.comment, "format": _HTML}
        if change.page is not None:
            files = {
                (f.filepath, f.filename): site.download(f.fileurl, f.filename, f.filesize)
                for f in change.theirs
            }
            data["files_filemanager"] = site.upload(
                files | {("/", change.sent.page[1:]): change.page}
            )
        return {
            "userid": change.sent.user,
            "grade": change.sent.grade,
            "attemptnumber": change.attempt,
            "addattempt": 0,
            "workflowstate": "released" * self._settings.markingworkflow,
            "plugindata": data,
        }
