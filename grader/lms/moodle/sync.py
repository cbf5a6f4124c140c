"""`grader pull` and `grader push`."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, count, islice
from typing import TypeVar

from grader.course.folder import Course
from grader.course.grading.collect import Collector, Filed
from grader.course.grading.publishing import questions_of, republish, student_page
from grader.course.identity import one_line
from grader.course.marks import Mark
from grader.course.pages.feedback import feedback_page
from grader.course.submissions import Sent
from grader.errors import UserError
from grader.lms import comments
from grader.lms.downloads import Delivery, delivery
from grader.lms.interface import Place
from grader.lms.members import Member, is_clutter
from grader.lms.moodle.assignment import Remote, Standing, Work, in_parallel
from grader.lms.moodle.files import REVEAL
from grader.lms.moodle.replies import File
from grader.lms.summary import Summary

_BATCH = 20  # students: their files are in memory together, and PHP takes 1000 fields a request
_HTML = 1
_ONLINE_TEXT = '<!DOCTYPE html><html><head><meta charset="UTF-8"></head><body>{}</body></html>'
_THEIR_PENALTY = "Moodle's own late penalty is on, so that of course.toml is not applied."

T = TypeVar("T")


def _works(remote: Remote, collector: Collector) -> dict[str, Work]:
    works, name = remote.works(), collector.assignment.name
    on_file = collector.on_file([work.identity for work in works])
    found = {s or work.identity.student(name): work for s, work in zip(on_file, works, strict=True)}
    users = [owner.id for work in works for owner in work.owners]
    if len(found) < len(works) or len(set(users)) < len(users):
        raise UserError(f"{remote.site.root} lists a student twice, so their work is in doubt.")
    return found


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, _BATCH)), [])


def pull(course: Course, name: str) -> Filed:
    """Brings submitted/ up to date. Each hand-in is filed whole, so a second run carries on."""
    remote = Remote(assignment := course.assignment(name))
    settings, summary = remote.settings, Summary()
    facts = {"maximum": settings.grade if settings.grade > 0 else None, "capped": True}
    with course.locked():
        collector = Collector(course, assignment)
        present = {submission.student for submission in collector.before_renaming()}
        works = _works(remote, collector)
        summary.add_unclear(collector.meet(list(remote.people.values())))
        why = "Moodle has no such hand-in, so `push` will send no grade for it."
        collector.filed.left_out += [(student, why) for student in sorted(present - works.keys())]
        had = {student: collector.receipt(student).attempt for student in present}
        changed = {student for student in works if works[student].fingerprint != had.get(student)}
        for batch in _batches(works):
            wanted = [student for student in batch if student in changed]
            fetched = in_parallel(lambda student: _fetch(remote, name, works[student]), wanted)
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
            read = cache(partial(remote.site.download, file))
            members.append(
                Member(file.path.removeprefix("/"), file.filesize, read, modified=file.timemodified)
            )
        if plugin.type == "onlinetext" and plugin.text.strip():
            page = _ONLINE_TEXT.format(plugin.text).encode()
            members.append(Member("onlinetext.html", len(page), partial(bytes, page)))
    kept = (member for member in members if not is_clutter(member.name))
    return delivery({member: Place(work.identity, member.name) for member in kept}, name)


@dataclass(frozen=True)
class _Change:
    """One person's save."""

    mark: Mark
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
    held: str
    """Why it is not to be sent."""
    for_group: bool = False


Plan = dict[str, list[_Change]]
"""By student, which may be a group."""


def push(
    course: Course, name: str, agrees: Callable[[], bool] | None, dry_run: bool, overwrite: bool
) -> None:
    """Compares with what Moodle holds, so a second run sends only what is still missing."""
    remote = Remote(assignment := course.assignment(name))
    settings, summary = remote.settings, Summary()
    if settings.grade <= 0 or remote.has_rubric:
        raise UserError("In Moodle, grade the assignment in points, with no scale or rubric.")
    with course.locked():
        if not course.students(name):
            raise UserError(f"{name} has no hand-in yet. Run `grader pull {name}`.")
        summary.add_concerns(marks := republish(course, name))
        pusher = _Pusher(remote, Collector(course, assignment), marks, overwrite)
        shown = list(chain(*(plan := pusher.plan(summary)).values()))
        for change in shown:
            summary.note("To send", f"{change.label}: {', '.join(change.parts)}")
        summary.show(f"{settings.name}: {len(shown)} to change in Moodle.")
        if settings.gradepenalty and assignment.is_penalised:
            print(_THEIR_PENALTY)
        if plan and not dry_run:
            if agrees is not None:
                if not agrees():
                    print("Nothing was sent.")
                    return
                # A teacher may have been marking while the question waited.
                agreed, now = {change.sent for change in shown}, pusher.plan(Summary())
                plan = {s: now[s] for s in now if all(change.sent in agreed for change in now[s])}
            pusher.send(plan)
            print(f"{sum(map(len, plan.values()))} sent, and read back.")
        if settings.is_blind:
            print(REVEAL)


class _Pusher:
    def __init__(
        self, remote: Remote, collector: Collector, marks: list[Mark], overwrite: bool
    ) -> None:
        self._remote, self._collector, self._overwrite = remote, collector, overwrite
        self._settings, self._marks = remote.settings, {mark.student: mark for mark in marks}
        self._names = Counter(mark.name for mark in marks)
        self._works: dict[str, Work] = {}

    def plan(self, summary: Summary) -> Plan:
        self._works = works = _works(self._remote, self._collector)
        stale = f"new or changed in Moodle. Run `grader pull {self._collector.assignment.name}`"
        ready = []
        for student in sorted(self._marks.keys() | works.keys()):
            mark = self._marks.get(student)
            if not (mark and student in works and self._is_pulled(student)):
                why = stale if student in works else "Moodle has no such hand-in"
                summary.note(f"Not sent: {why}", mark.who if mark else student)
            elif mark.is_final:
                ready.append(student)
        standings = self._remote.standings([works[student] for student in ready])
        plan = {student: self._to_send(student, standings, summary) for student in ready}
        return {student: changes for student, changes in plan.items() if changes}

    def _is_pulled(self, student: str) -> bool:
        receipt, work = self._collector.receipt(student), self._works[student]
        return (
            receipt.attempt == work.fingerprint
            and [(o.id, o.due) for o in receipt.owners] == [(o.id, o.due) for o in work.owners]
            and receipt.maximum == self._settings.grade
            and receipt.lms_penalises == self._settings.gradepenalty
        )

    def _to_send(
        self, student: str, standings: dict[str, Standing], summary: Summary
    ) -> list[_Change]:
        work, changes = self._works[student], []
        for change in self._compare(student, standings, self._collector.receipt(student).sent):
            if change.held:
                item = f"{change.label}: ours is {change.sent.grade:g}"
                summary.note(f"Not sent: {change.held}", item)
            else:
                summary.add_grade(change.mark, change.label, work.attempt.status == "draft")
                changes.append(change)
        reopens = self._settings.reopens and any(c.attempt >= work.latest for c in changes)
        if not (reopens and len(work.owners) > 1):
            return changes
        # The first member's grade would open a new attempt, and shut the others' out.
        saves = [(c.sent.grade, c.comment, c.page, c.attempt) for c in changes if not c.theirs]
        if saves and saves == saves[:1] * len(work.owners):
            return [replace(change, for_group=True) for change in changes]
        why = "Not sent: one grade reopens the group's attempt, and its members' differ"
        summary.note(why, self._marks[student].name)
        return []

    def _compare(
        self, student: str, standings: dict[str, Standing], ours: list[Sent]
    ) -> list[_Change]:
        """For each member whose feedback in Moodle is not what it should be."""
        members = self._marks[student].members
        changes = (self._change(each, standings[each.owners[0].id], ours) for each in members)
        return [change for change in changes if change.parts or change.held]

    def _change(self, mark: Mark, standing: Standing, ours: list[Sent]) -> _Change:
        settings, grade, owner = self._settings, mark.lms_total or 0, mark.owners[0]
        graded, latest = self._works[mark.student].attempt.attemptnumber, standing.attempts[-1]
        with_grade = [each for each in standing.attempts if each.points is not None]
        target = next((e for e in reversed(with_grade) if e.attemptnumber >= graded), latest)
        before, parts, held = target.points, [], ""
        if before != grade or not (target is latest or standing.in_gradebook or settings.is_blind):
            target = latest  # Only its grade reaches the gradebook.
            parts.append(f"{grade:g}" + (f" in place of {before:g}" if before is not None else ""))
            parts += ["which may open a new attempt"] * settings.reopens
        if standing.is_hidden:
            held = "Moodle hides their feedback until it is released. Release it there first"
        elif standing.in_gradebook and not with_grade:
            held = "a teacher has entered a grade in the gradebook itself"
        elif before not in (None, grade, *(each.grade for each in ours)) and not self._overwrite:
            held = "a teacher has given another grade. --overwrite-grades replaces it"
        elif parts and latest.attemptnumber > graded and settings.gradepenalty:
            held = "Moodle would take its penalty from the time of the reopening"

        written = target.plugin("comments").text
        comment = comments.with_feedback(written, mark)
        parts += ["comment"] * (settings.takes("comments") and comment != written)

        page, sent = self._page(mark), Sent(grade, owner.id)
        there = {(file.path, file.filesize): file for file in target.plugin("file").files}
        theirs = [there[key] for key in there if key not in {(e.page, e.size) for e in ours}]
        if settings.takes("file"):
            names = (f"/feedback{f'-{n}' * (n > 1)}.html" for n in count(1))
            name = next(name for name in names if all(name != file.path for file in theirs))
            sent = Sent(grade, owner.id, name, len(page), hashlib.sha256(page).hexdigest()[:16])
            digests = {e.digest for e in ours if e.user == owner.id and (e.page, e.size) in there}
            parts += ["page"] * (digests != {sent.digest})
        parts += ["released"] * standing.is_unreleased
        label = mark.who if self._names[mark.name] > 1 else mark.name
        label = f"{owner.name or owner.id} ({label})" if mark.is_shared else label
        upload = page if "page" in parts else None
        return _Change(
            mark, label, sent, target.attemptnumber, comment, upload, theirs, parts, held
        )

    def _page(self, member: Mark) -> bytes:
        course, mark = self._collector.course, self._marks[member.student]
        if member.days_late == mark.days_late:
            return student_page(course, mark).read_bytes()
        return feedback_page(member, questions_of(course, mark.assignment))

    def send(self, plan: Plan) -> None:
        collector, failed = self._collector, list[str]()
        for students in _batches(plan):
            # Written down first: if the reply is lost, these are still known for ours.
            for student in students:
                new = [change.sent for change in plan[student]]
                collector.remember(student, collector.receipt(student).sent + new)
            self._save([c for student in students for c in plan[student] if not c.for_group], 0)
            for student in students:
                self._save([c for c in plan[student][:1] if c.for_group], applytoall=1)
            # Moodle says nothing of a grade that it drops.
            standings = self._remote.standings([self._works[student] for student in students])
            for student in students:
                ours = [change.sent for change in plan[student]]
                users = {sent.user for sent in ours}
                ours += (e for e in collector.receipt(student).sent if e.user not in {"", *users})
                left = [c for c in self._compare(student, standings, ours) if c.sent.user in users]
                failed += (change.label for change in left)
                if not left:
                    collector.remember(student, ours)
        if failed:
            raise UserError(
                f"Moodle did not keep all that was sent for: {one_line('; '.join(failed))}. Is the "
                "grade locked or overridden in its gradebook? The others arrived."
            )

    def _save(self, changes: list[_Change], applytoall: int) -> None:
        for batch in _batches(changes):
            self._remote.site.call(
                object,
                "mod_assign_save_grades",
                assignmentid=self._settings.id,
                applytoall=applytoall,
                grades=in_parallel(self._arguments, batch),
            )

    def _arguments(self, change: _Change) -> dict[str, object]:
        site, data = self._remote.site, dict[str, object]()
        if self._settings.takes("comments"):
            data["assignfeedbackcomments_editor"] = {"text": change.comment, "format": _HTML}
        if change.page is not None:
            files = {file.path: site.download(file) for file in change.theirs}
            data["files_filemanager"] = site.upload(files | {change.sent.page: change.page})
        return {
            "userid": change.sent.user,
            "grade": change.sent.grade,
            "attemptnumber": change.attempt,
            "addattempt": 0,
            "workflowstate": "released" * self._settings.markingworkflow,
            "plugindata": data,
        }
