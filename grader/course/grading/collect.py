"""Puts hand-ins into submitted/, and what the LMS says of them into their receipts."""

import json
import shutil
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from grader.course.folder import Course, write_if_changed
from grader.course.identity import Identity, Owner, fold, recognise, safe_name
from grader.course.settings import Assignment
from grader.course.submissions import (
    EXCHANGE_FILES,
    TIMESTAMP,
    Receipt,
    Sent,
    digest_of,
    has_own_time,
    time_of,
)
from grader.errors import UserError
from grader.lms.downloads import Delivery, open_class
from grader.nbgrader import gradebook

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
    collector = Collector(course, assignment)
    with open_class(path, assignment.name) as download:
        collector.filed.left_out += download.unplaced
        saved = path.stat().st_mtime if path.is_file() else 0  # A folder's date tells nothing.
        students = collector.students({each.student: each.identity for each in download.deliveries})
        for delivery in download.deliveries:
            collector.take(students[delivery.student], delivery, saved)
    return collector.filed


class Collector:
    """For one assignment, while the course is locked."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self._course, self._assignment, self._name = course, assignment, assignment.name
        self.filed = Filed()
        self._known: dict[str, str] = {}
        with gradebook.connect(course) as database:
            self._enrolled = gradebook.read_students(database)
            self._entered = set(gradebook.read_entries(database, self._name))

    def receipt(self, student: str) -> Receipt:
        return Receipt.read(self._course.receipt(self._name, student))

    def students(self, arrivals: dict[str, Identity]) -> dict[str, str]:
        """For each id in a download, the one under which that student is already on file."""
        by_id, by_name = {}, defaultdict(list)
        present = set(self._course.students(self._name))
        paths = self._course.receipt(self._name, "").parent.glob("*.json")
        for student in sorted((path.stem for path in paths), key=lambda s: (s in present, s)):
            who = self.receipt(student).identity
            by_id[who.lms, who.id, who.anonymous] = student
            by_name[who.lms, fold(who.name)].append((student, who.is_account))
        namesakes = defaultdict(list)
        for who in arrivals.values():
            namesakes[fold(who.name)].append(who)

        def on_file(who: Identity) -> str | None:
            named = by_name[who.lms, fold(who.name)]
            # An account and a participant number share only the name.
            if who.lms == "moodle" and len(named) == len(namesakes[fold(who.name)]) == 1:
                student, is_account = named[0]
                if is_account != who.is_account:
                    return str(student)
            return by_id.get((who.lms, who.id, who.anonymous))

        return {student: on_file(who) or student for student, who in arrivals.items()}

    def take(self, student: str, delivery: Delivery, downloaded: float, pulled: str = "") -> None:
        """`pulled` is the fingerprint of an attempt that Moodle itself calls the latest."""
        folder = self._course.submitted(self._name, student)
        incoming = self._course.root / ".incoming"
        _unpack(delivery, incoming)
        old = self.receipt(student)
        new = replace(old, identity=delivery.identity, attempt=pulled or old.attempt)
        digest = digest_of(incoming)
        # The same files again leave alone what the instructor has repaired since.
        is_same = folder.exists() and (old.digest, old.problem) == (digest, delivery.problem)
        if is_same:
            new = replace(new, rank=max(old.rank, delivery.rank))
            new = replace(new, downloaded=downloaded and max(old.downloaded, downloaded))
        else:
            is_reuploaded = downloaded and delivery.rank > old.rank
            new = replace(
                new,
                earlier_time=(old.local_time or old.earlier_time) if is_reuploaded else "",
                digest=digest,
                problem=delivery.problem,
                rank=delivery.rank,
                downloaded=downloaded,
                attempt=pulled,
                timestamp="",
                local_time="",
                owners=[replace(owner, late=None) for owner in old.owners],
                superseded=[*old.superseded, *[old.digest] * bool(old.digest and not old.problem)],
            )
        if folder.exists() and not pulled and self._is_older(delivery, new, old, folder):
            self.filed.left_out.append((student, _OLDER))
        else:
            if folder.exists() and not is_same and digest_of(folder) != digest:
                folder.rename(self._course.spare_path(self._name, student))
                self.filed.replaced.add(student)
            if not folder.exists():
                folder.parent.mkdir(parents=True, exist_ok=True)
                incoming.rename(folder)
            self._save(student, new, delivery.timestamp)
        shutil.rmtree(incoming, ignore_errors=True)

    def _is_older(self, delivery: Delivery, new: Receipt, old: Receipt, folder: Path) -> bool:
        """By the best evidence that tells the two apart."""
        time, known = delivery.timestamp, time_of(folder, old, self._assignment)
        if time and known and self._assignment.aware(time) != known:
            return self._assignment.aware(time) < known
        if not delivery.identity.lms or new.digest == old.digest:
            return False
        evidence = [(new.rank, old.rank), (new.downloaded, old.downloaded)]
        if delivery.identity.lms == "moodle" and _only_lost_files(delivery, folder):
            evidence.reverse()  # Removing a file leaves the others with their old dates.
        for mine, theirs in evidence:
            if mine and theirs and mine != theirs:
                return mine < theirs
        return new.digest in old.superseded

    def meet(self, people: list[Owner]) -> list[str]:
        """Takes the LMS's whole class. Gives nbgrader's students that it cannot tell apart."""
        self._known, unclear = recognise(people, self._enrolled)
        return unclear

    def learn(self, student: str, owners: list[Owner], time: datetime | None, **facts: Any) -> str:
        """Store what the LMS says. Gives the student's id, which may now be the person's own."""
        is_known = owners[0].student in self._known
        owners = [replace(owner, student=self._person(owner)) for owner in owners]
        receipt = replace(self.receipt(student), owners=owners, **facts)
        self._save(student, receipt, time)
        person = owners[0].student
        # An id that holds in every assignment yields only to one that the person already has.
        if not (receipt.identity.is_local or (is_known and receipt.digest)) or receipt.is_shared:
            return student
        taken = person in self._entered or self._course.submitted(self._name, person).exists()
        if person and not taken:
            self._rename(student, person)
            return person
        return student

    def _person(self, owner: Owner) -> str:
        person = self._known.get(owner.student, owner.student)
        return person and safe_name(person)

    def remember(self, student: str, sent: list[Sent]) -> None:
        self._save(student, replace(self.receipt(student), sent=sent), None)

    def _save(self, student: str, receipt: Receipt, time: datetime | None) -> None:
        folder = self._course.submitted(self._name, student)
        if time and str(time) != receipt.local_time:
            text = f"{self._assignment.aware(time).astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
            if not has_own_time(folder, receipt):
                write_if_changed(folder / TIMESTAMP, text.encode())
            receipt = replace(receipt, timestamp=text, local_time=str(time))
        if receipt != self.receipt(student):
            receipt.write(self._course.receipt(self._name, student))

    def _rename(self, old: str, new: str) -> None:
        """The hand-in moves last, so that a killed run loses nothing. The gradebook follows it."""
        course, name = self._course, self._name
        replace(self.receipt(old), former=old).write(course.receipt(name, new))
        with suppress(FileNotFoundError, ValueError):
            result = json.loads(course.result(name, old).read_bytes()) | {"student": new}
            write_if_changed(course.result(name, new), json.dumps(result).encode())
        for step in ("feedback", "autograded", "submitted"):
            source, target = (course.root / step / student / name for student in (old, new))
            if source.exists() and not target.exists():
                target.parent.mkdir(exist_ok=True)
                source.rename(target)
                with suppress(OSError):
                    source.parent.rmdir()
        course.result(name, old).unlink(missing_ok=True)
        course.receipt(name, old).unlink()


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
