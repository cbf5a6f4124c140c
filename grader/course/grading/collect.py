"""Puts hand-ins into submitted/, and what the LMS says of them into their receipts."""

import json
import re
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from grader.course.folder import Course, write_if_changed
from grader.course.identity import Identity, Owner, fold, recognise, safe_name
from grader.course.marking.typed import take_typed
from grader.course.settings import Assignment
from grader.course.submissions import (
    EXCHANGE_FILES,
    TIMESTAMP,
    Receipt,
    Sent,
    Submission,
    digest_of,
    has_own_time,
    read_receipts,
    read_submissions,
    time_of,
)
from grader.errors import UserError
from grader.lms.downloads import Delivery, open_class
from grader.nbgrader import gradebook

_OLDER = (
    "A later hand-in is already in submitted/, and counts instead of this one. To go back, remove "
    "it from there and grade this download again."
)
_STUDENT = re.compile(rb'(?<="student":)\s*"(\\.|[^"\\])*"')


@dataclass
class Filed:
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Who or what, and why."""
    replaced: set[str] = field(default_factory=set)
    """The students whose earlier hand-in made way."""


def file_download(course: Course, assignment: Assignment, path: Path) -> Filed:
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the folder of hand-ins alone.")
    collector = Collector(course, assignment)
    with open_class(path, assignment.name) as download:
        collector.filed.left_out += download.unplaced
        saved = path.stat().st_mtime if path.is_file() else 0  # A folder's date tells nothing.
        on_file = collector.on_file([each.identity for each in download.deliveries])
        for student, delivery in zip(on_file, download.deliveries, strict=True):
            collector.take(student or delivery.student, delivery, saved)
    return collector.filed


class Collector:
    """For one assignment, while the course is locked."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment, self._name = course, assignment, assignment.name
        self.filed = Filed()
        self._receipts = read_receipts(course, self._name)
        self._known: dict[str, str] = {}
        self._entered: set[str] = set()

    def receipt(self, student: str) -> Receipt:
        return self._receipts.get(student) or Receipt(Identity(id=student))

    def on_file(self, arrivals: list[Identity]) -> list[str | None]:
        """For each, the id under which that student has handed in before."""
        by_id, by_name = {}, defaultdict(list)
        present = set(self.course.students(self._name))
        for student in sorted(self._receipts, key=lambda student: (student in present, student)):
            who = self._receipts[student].identity
            by_id[who.lms, who.id, who.anonymous] = student
            by_name[who.lms, fold(who.name)].append(student)
        namesakes = Counter(fold(who.name) for who in arrivals)

        def find(who: Identity) -> str | None:
            named = by_name[who.lms, fold(who.name)]
            # An account and a participant number share only the name.
            is_alone = len(named) == namesakes[fold(who.name)] == 1
            if is_alone and self._receipts[named[0]].identity.is_account != who.is_account:
                return named[0]
            return by_id.get((who.lms, who.id, who.anonymous))

        return list(map(find, arrivals))

    def take(self, student: str, delivery: Delivery, downloaded: float, pulled: str = "") -> None:
        """`pulled` is the fingerprint of an attempt that Moodle itself calls the latest."""
        folder = self.course.submitted(self._name, student)
        _unpack(delivery, incoming := self.course.root / ".incoming")
        old, digest = self.receipt(student), digest_of(incoming)
        # The same files again leave alone what the instructor has repaired since.
        is_same = folder.exists() and (old.digest, old.problem) == (digest, delivery.problem)
        if is_same:
            new = replace(
                old,
                rank=max(old.rank, delivery.rank),
                downloaded=downloaded and max(old.downloaded, downloaded),
                attempt=pulled or old.attempt,
            )
        else:
            is_reuploaded = downloaded and delivery.rank > old.rank
            new = replace(
                old,
                rank=delivery.rank,
                downloaded=downloaded,
                attempt=pulled,
                digest=digest,
                problem=delivery.problem,
                earlier_time=(old.local_time or old.earlier_time) if is_reuploaded else "",
                doubted_time="",
                timestamp="",
                local_time="",
                owners=[replace(owner, late=None) for owner in old.owners],
                superseded=[*old.superseded, *[old.digest] * bool(old.digest and not old.problem)],
            )
        if folder.exists() and not pulled and self._is_older(delivery, new, old, folder):
            self.filed.left_out.append((student, _OLDER))
        else:
            if folder.exists() and not is_same and digest_of(folder) != digest:
                folder.rename(self.course.spare_path(self._name, student))
                self.filed.replaced.add(student)
            if not folder.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                incoming.rename(folder)
            new, time = replace(new, identity=delivery.identity), delivery.timestamp
            if new.doubted_time and not 0 < downloaded <= old.downloaded:
                new, time = replace(new, doubted_time=""), datetime.fromisoformat(new.doubted_time)
            self._save(student, self._dated(student, new, time))
        shutil.rmtree(incoming, ignore_errors=True)

    def _is_older(self, delivery: Delivery, new: Receipt, old: Receipt, folder: Path) -> bool:
        """By the best evidence that tells the two apart."""
        time, known = delivery.timestamp, time_of(folder, old, self.assignment)
        if time and known and self.assignment.aware(time) != known:
            return self.assignment.aware(time) < known
        if not delivery.identity.lms or new.digest == old.digest:
            return False
        evidence = [(new.rank, old.rank), (new.downloaded, old.downloaded)]
        if delivery.identity.lms == "moodle" and _only_lost_files(delivery, folder):
            evidence.reverse()  # Removing a file leaves the others with their old dates.
        for mine, theirs in evidence:
            if mine and theirs and mine != theirs:
                return mine < theirs
        return new.digest in old.superseded

    def before_renaming(self) -> list[Submission]:
        """The hand-ins, once the gradebook has all their marks under the ids that they have now."""
        submissions = read_submissions(self.course, self._name)
        with gradebook.connect(self.course) as database:
            gradebook.follow_renames(database, self._name, submissions)
            take_typed(self.course, self.assignment, database)
        return submissions

    def meet(self, people: list[Owner]) -> list[str]:
        """Takes the LMS's whole class. Gives nbgrader's students that it cannot tell apart."""
        with gradebook.connect(self.course) as database:
            self._known, unclear = recognise(people, gradebook.read_students(database))
            self._entered = set(gradebook.read_entries(database, self._name))
        return unclear

    def learn(self, student: str, owners: list[Owner], time: datetime | None, **facts: Any) -> str:
        """Store what the LMS says. Gives the student's id, which may now be the person's own."""
        ids = (self._known.get(owner.student, owner.student) for owner in owners)
        is_known = owners[0].student in self._known
        owners = [replace(o, student=i and safe_name(i)) for o, i in zip(owners, ids, strict=True)]
        receipt = self._dated(student, replace(self.receipt(student), owners=owners, **facts), time)
        # An id that holds in every assignment yields only to one that the person already has.
        yields = receipt.identity.is_local or (is_known and receipt.digest)
        person = owners[0].student if yields and not receipt.is_shared else ""
        if (
            not person
            or person in self._entered
            or self.course.submitted(self._name, person).exists()
        ):
            self._save(student, receipt)
            return student
        self._save(person, replace(receipt, former=student))
        self._rename(student, person)
        return person

    def remember(self, student: str, sent: list[Sent]) -> None:
        self._save(student, replace(self.receipt(student), sent=sent))

    def _dated(self, student: str, receipt: Receipt, time: datetime | None) -> Receipt:
        """The time also goes where nbgrader reads it, unless someone else has written one there."""
        if not time or str(time) == receipt.local_time:
            return receipt
        folder = self.course.submitted(self._name, student)
        text = f"{self.assignment.aware(time).astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
        if not has_own_time(folder, receipt):
            write_if_changed(folder / TIMESTAMP, text.encode())
        return replace(receipt, timestamp=text, local_time=str(time))

    def _save(self, student: str, receipt: Receipt) -> None:
        if receipt != self.receipt(student):
            receipt.write(self.course.receipt(self._name, student))
            self._receipts[student] = receipt

    def _rename(self, old: str, new: str) -> None:
        """The hand-in moves last, so that a killed run loses nothing. The gradebook follows it."""
        course, name = self.course, self._name
        if (result := course.result(name, old)).exists():
            # Not parsed, since that would take longer than all the rest.
            text = _STUDENT.sub(lambda _: json.dumps(new).encode(), result.read_bytes(), count=1)
            write_if_changed(course.result(name, new), text)
        for step in ("feedback", "autograded", "submitted"):
            source, target = (course.root.joinpath(step, student, name) for student in (old, new))
            if source.exists() and not target.exists():
                target.parent.mkdir(exist_ok=True)
                source.rename(target)
                with suppress(OSError):
                    source.parent.rmdir()
        result.unlink(missing_ok=True)
        course.receipt(name, old).unlink()
        del self._receipts[old]


def _only_lost_files(delivery: Delivery, folder: Path) -> bool:
    return all(
        (folder / path).is_file() and (folder / path).read_bytes() == member.read()
        for path, member in delivery.files.items()
    )


def _unpack(delivery: Delivery, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    delivery.copy_to(folder)
    for path in list(folder.iterdir()):
        # Under these names, a student's own file would pass for nbgrader's record.
        if path.name.lower() in EXCHANGE_FILES:
            path.rename(path.with_name(f"{path.name}.from-student"))
