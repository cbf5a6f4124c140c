"""An assignment as Moodle's web services show it: who handed in what, and their feedback."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html import unescape
from typing import Annotated, Any, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, Field

from grader.course.identity import BLIND, Identity, Owner, fold
from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.lms.moodle.service import Site

_AT_ONCE = 4
# Texts as they are stored, so that a teacher's comment goes back letter for letter.
_RAW = {"moodlewssettingraw": 1, "moodlewssettingfileurl": 0}

T = TypeVar("T")
U = TypeVar("U")
Time = Annotated[int, BeforeValidator(lambda value: value or 0), Field(ge=0, le=2**34)]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]


def _listed(key: str) -> Any:
    """Most replies wrap their one list in a list of assignments, which is empty if it is."""
    return Field(default=[], validation_alias=AliasPath("assignments", 0, key))


class File(BaseModel):
    filepath: str = "/"
    filename: str
    filesize: int
    fileurl: str
    timemodified: Time = 0


class _Area(BaseModel):
    files: list[File] = []


class Plugin(BaseModel):
    type: str
    fileareas: list[_Area] = []
    text: Text = Field(default="", validation_alias=AliasPath("editorfields", 0, "text"))

    @property
    def files(self) -> list[File]:
        return [file for area in self.fileareas for file in area.files]


class Attempt(BaseModel):
    userid: int
    groupid: int = 0
    attemptnumber: int
    timemodified: Time
    status: str
    plugins: list[Plugin] = []


class _Grade(BaseModel):
    userid: int
    attemptnumber: int
    grade: Annotated[float, BeforeValidator(lambda value: -1 if value in ("", None) else value)]


class _Earlier(BaseModel):
    attemptnumber: int
    submission: Attempt | None = None
    grade: _Grade | None = None
    feedbackplugins: list[Plugin] = []


class _Status(BaseModel):
    previousattempts: list[_Earlier] = []
    grade: _Grade | None = Field(default=None, validation_alias=AliasPath("feedback", "grade"))
    plugins: list[Plugin] = Field(default=[], validation_alias=AliasPath("feedback", "plugins"))
    in_gradebook: Text = Field(
        default="", validation_alias=AliasPath("feedback", "gradefordisplay")
    )


class _Participant(BaseModel):
    id: int
    fullname: Text = ""
    email: Text = ""
    username: Text = ""
    idnumber: Text = ""
    recordid: int = -1
    groupid: int = 0
    groupname: Text = ""
    duedate: Time = 0

    def named(self, namesakes: Counter[str]) -> Owner:
        name, email = self.fullname, self.email.lower()
        unique = name if namesakes[fold(name)] == 1 else f"moodle-user-{self.id}"
        student = email or self.username or self.idnumber or unique
        return Owner(str(self.id), name, email, student, logins=(self.username, self.idnumber))


class _UserRow(BaseModel):
    id: int
    userid: int
    extensionduedate: Time = 0
    workflowstate: Text = ""


class _Lists(BaseModel):
    assignments: list[object]
    submissions: list[Attempt] = _listed("submissions")
    grades: list[_Grade] = _listed("grades")
    userflags: list[_UserRow] = _listed("userflags")
    mappings: list[_UserRow] = _listed("mappings")


class _Module(BaseModel):
    modname: str = Field(validation_alias=AliasPath("cm", "modname"))
    course: int = Field(validation_alias=AliasPath("cm", "course"))
    instance: int = Field(validation_alias=AliasPath("cm", "instance"))
    rubric: Text = Field(
        default="", validation_alias=AliasPath("cm", "advancedgrading", 0, "method")
    )


class Settings(BaseModel):
    id: int
    name: str
    grade: float = Field(allow_inf_nan=False)
    teamsubmission: bool = False
    blindmarking: bool = False
    revealidentities: bool = False
    markingworkflow: bool = False
    gradepenalty: bool = False
    attemptreopenmethod: str = "none"
    maxattempts: int = 1
    configs: list[dict[str, object]] = []

    @property
    def is_blind(self) -> bool:
        return self.blindmarking and not self.revealidentities

    @property
    def reopens(self) -> bool:
        """Whether a grade may open a new attempt."""
        return self.attemptreopenmethod in ("automatic", "untilpass") and self.maxattempts != 1

    def takes(self, feedback: str) -> bool:
        wanted = {"plugin": feedback, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
        return any(wanted.items() <= each.items() for each in self.configs)


class _Courses(BaseModel):
    assignments: list[Settings] = Field(
        default=[], validation_alias=AliasPath("courses", 0, "assignments")
    )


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
class Feedback:
    """What one student has on one attempt."""

    attempt: int
    grade: float | None
    comment: str
    files: list[File]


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
    def __init__(self, address: str) -> None:
        self.site = site = Site(address)
        site.log_in()
        module = site.call(_Module, "core_course_get_course_module", cmid=site.module)
        listed = site.call(_Courses, "mod_assign_get_assignments", courseids=[module.course])
        found = [each for each in listed.assignments if each.id == module.instance]
        if module.modname != "assign" or not found:
            raise UserError(f"This account sees no assignment at {address}. Is it a teacher there?")
        self.settings, self.has_rubric = found[0], bool(module.rubric)
        self.people: dict[int, Owner] = {}
        """The whole class, as `works` last saw it."""

    def _lists(self, what: str, **more: object) -> _Lists:
        return self.site.call(
            _Lists, f"mod_assign_get_{what}", assignmentids=[self.settings.id], **more
        )

    def _status(self, user: int) -> _Status:
        function = "mod_assign_get_submission_status"
        return self.site.call(_Status, function, assignid=self.settings.id, userid=user, **_RAW)

    def works(self) -> list[Work]:
        settings, call = self.settings, self.site.call
        function = "mod_assign_list_participants"
        people = call(list[_Participant], function, assignid=settings.id, groupid=0, filter="")
        numbers = {row.userid: row.id for row in self._lists("user_mappings").mappings}
        extended = {row.userid: row.extensionduedate for row in self._lists("user_flags").userflags}
        namesakes, authors = Counter(fold(each.fullname) for each in people), defaultdict(list)
        for person in sorted(people, key=lambda person: person.id):
            key = (0, person.groupid) if settings.teamsubmission else (person.id, 0)
            authors[key].append(person)
        self.people = {
            each.id: Owner(str(each.id)) if settings.is_blind else each.named(namesakes)
            for each in people
        }

        def owner(person: _Participant) -> Owner:
            # An override shows in one reply, and an extension in another.
            arguments = {"assignid": settings.id, "userid": person.id, "embeduser": 0}
            seconds = extended.get(person.id) or (
                call(_Participant, "mod_assign_get_participant", **arguments).duedate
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

        def standing(job: tuple[int, int]) -> Standing:
            user, latest = job
            status = self._status(user)
            found = {e.attemptnumber: (e.grade, e.feedbackplugins) for e in status.previousattempts}
            if grade := status.grade or listed.get(user):
                found.setdefault(grade.attemptnumber, (grade, status.plugins))
            # A grade may have opened an attempt since the list of hand-ins was read.
            after = max((each.attemptnumber + 1 for each in status.previousattempts), default=0)
            found.setdefault(max(latest, after), (None, []))
            attempts = [_feedback(number, *found[number]) for number in sorted(found)]
            is_unreleased = self.settings.markingworkflow and user not in released
            is_hidden = is_unreleased and user in listed and not status.plugins
            return Standing(attempts, bool(status.in_gradebook), is_unreleased, is_hidden)

        jobs = [(int(owner.id), work.latest) for work in works for owner in work.owners]
        found = zip(jobs, in_parallel(standing, jobs), strict=True)
        return {str(user): each for (user, _), each in found}


def _feedback(attempt: int, grade: _Grade | None, plugins: list[Plugin]) -> Feedback:
    by_type = {plugin.type: plugin for plugin in plugins}
    points = grade.grade if grade and grade.grade >= 0 else None
    comment, files = (by_type.get(kind, Plugin(type=kind)) for kind in ("comments", "file"))
    return Feedback(attempt, points, comment.text, files.files)
