"""An assignment as Moodle's web services show it: who handed in what, and their feedback."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html import unescape
from typing import TypeVar

from grader.course.identity import BLIND, Identity, Owner, fold
from grader.course.settings import Assignment
from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.lms.moodle.replies import Attempt, Courses, Feedback, Lists, Module, Participant, Status
from grader.lms.moodle.service import Site

_AT_ONCE = 4
# Texts as they are stored, so that a teacher's comment goes back letter for letter.
_RAW = {"moodlewssettingraw": 1, "moodlewssettingfileurl": 0}

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Work:
    """A student's or a group's last attempt that was handed in."""

    identity: Identity
    owners: list[Owner]
    attempt: Attempt
    latest: int
    """The number of the attempt that is open, which is higher after a reopening."""

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.attempt.timemodified, UTC)

    @property
    def fingerprint(self) -> str:
        plugins = self.attempt.plugins
        files = [
            (f.filepath, f.filename, f.filesize, f.timemodified) for p in plugins for f in p.files
        ]
        return fingerprint(self.attempt.attemptnumber, self.time, files, [p.text for p in plugins])


@dataclass(frozen=True)
class Standing:
    attempts: list[Feedback]
    """From the first to the latest."""
    in_gradebook: bool
    is_unreleased: bool
    is_hidden: bool
    """Whether there may be feedback that the marking workflow does not show."""


def in_parallel(function: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(function, items))


class Remote:
    def __init__(self, assignment: Assignment) -> None:
        if not (address := assignment.moodle):
            raise UserError(
                f'In course.toml, under [assignments.{assignment.name}], add moodle = "ADDRESS", '
                "with the assignment's address as the browser shows it."
            )
        self.site = site = Site(address)
        site.log_in()
        module = site.call(Module, "core_course_get_course_module", cmid=site.module)
        listed = site.call(Courses, "mod_assign_get_assignments", courseids=[module.course])
        found = [each for each in listed.assignments if each.id == module.instance]
        if module.modname != "assign" or not found:
            raise UserError(f"This account sees no assignment at {address}. Is it a teacher there?")
        self.settings, self.has_rubric = found[0], bool(module.rubric)
        self.people: dict[int, Owner] = {}
        """The whole class, as `works` last saw it."""

    def _get(self, kind: type[T], what: str, **more: object) -> T:
        return self.site.call(kind, f"mod_assign_{what}", assignid=self.settings.id, **more)

    def _lists(self, what: str, **more: object) -> Lists:
        return self.site.call(
            Lists, f"mod_assign_get_{what}", assignmentids=[self.settings.id], **more
        )

    def _status(self, user: int) -> Status:
        return self._get(Status, "get_submission_status", userid=user, **_RAW)

    def works(self) -> list[Work]:
        settings = self.settings
        people = self._get(list[Participant], "list_participants", groupid=0, filter="")
        numbers = {row.userid: row.id for row in self._lists("user_mappings").mappings}
        extended = {row.userid: row.extensionduedate for row in self._lists("user_flags").userflags}
        namesakes, authors = Counter(fold(each.fullname) for each in people), defaultdict(list)
        for person in sorted(people, key=lambda person: person.id):
            key = (0, person.groupid) if settings.teamsubmission else (person.id, 0)
            authors[key].append(person)
        self.people = {
            each.id: Owner(str(each.id)) if settings.is_blind else _named(each, namesakes)
            for each in people
        }

        def owner(person: Participant) -> Owner:
            # An override shows in one reply, and an extension in another.
            seconds = extended.get(person.id) or (
                self._get(Participant, "get_participant", userid=person.id, embeduser=0).duedate
            )
            due = datetime.fromtimestamp(seconds, UTC) if seconds else None
            group = (unescape(person.groupname) or "Default group") * settings.teamsubmission
            return replace(self.people[person.id], group=group, due=due)

        def work(latest: Attempt) -> Work | None:
            members, attempts = authors[latest.userid, latest.groupid], [latest]
            if latest.status == "reopened" and members:
                earlier = self._status(members[0].id).previousattempts
                attempts = [each.submission for each in earlier if each.submission]
            attempts = [each for each in attempts if each.status in ("submitted", "draft")]
            if not (members and attempts):
                return None
            owners, first = list(map(owner, members)), members[0]
            if settings.teamsubmission:
                who = Identity("moodle", str(latest.groupid or ""), owners[0].group)
            else:
                number = numbers.get(first.id, first.recordid)
                key = str(number) if number > 0 else f"u{first.id}"
                who = Identity("moodle", key, BLIND if settings.is_blind else first.fullname)
            last = max(attempts, key=lambda each: each.attemptnumber)
            return Work(who, owners, last, latest.attemptnumber)

        return list(filter(None, in_parallel(work, self._lists("submissions", **_RAW).submissions)))

    def standings(self, works: list[Work]) -> dict[str, Standing]:
        """By the id of each of their owners."""
        listed = {each.userid: each for each in self._lists("grades").grades}
        flags = self._lists("user_flags").userflags if self.settings.markingworkflow else []
        released = {row.userid for row in flags if row.workflowstate == "released"}
        open_attempts = {int(owner.id): work.latest for work in works for owner in work.owners}

        def standing(user: int) -> tuple[str, Standing]:
            status = self._status(user)
            found = {each.attemptnumber: each for each in status.previousattempts}
            # A grade may have opened an attempt since the list of hand-ins was read.
            latest = max([open_attempts[user], *(number + 1 for number in found)])
            if grade := status.grade or listed.get(user):
                number = grade.attemptnumber
                shown = Feedback(attemptnumber=number, grade=grade, feedbackplugins=status.plugins)
                found.setdefault(number, shown)
            found.setdefault(latest, Feedback(attemptnumber=latest))
            is_unreleased = self.settings.markingworkflow and user not in released
            is_hidden = is_unreleased and user in listed and not status.plugins
            attempts = [found[number] for number in sorted(found)]
            return str(user), Standing(
                attempts, bool(status.in_gradebook), is_unreleased, is_hidden
            )

        return dict(in_parallel(standing, open_attempts))


def _named(person: Participant, namesakes: Counter[str]) -> Owner:
    name, email, logins = person.fullname, person.email.lower(), (person.username, person.idnumber)
    unique = name if namesakes[fold(name)] == 1 else f"moodle-user-{person.id}"
    student = next(filter(None, (email, *logins)), unique)
    return Owner(str(person.id), name, email, student, logins=logins)
