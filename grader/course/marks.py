"""A student's final standing: the stored result, the gradebook's manual marks, and lateness."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from math import ceil

from grader.course import lateness, stored
from grader.course.folder import Course
from grader.course.identity import Identity, Owner, fold
from grader.course.marking.typed import take_typed
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import Submission, has_own_time, read_submissions
from grader.nbgrader import gradebook, released
from grader.nbgrader.gradebook import Entry
from grader.result import Result


@dataclass(frozen=True)
class Credited:
    """What `credit` in course.toml gives an answer for its named mistakes."""

    points: float
    """The least that the answer earns. The checks may have given more."""
    comment: str


@dataclass(frozen=True)
class Mark:
    """The fields are what is on record. The grade follows from them, from `checked` to `total`."""

    student: str
    identity: Identity
    assignment: Assignment = field(repr=False)
    graded: Stored = field(repr=False)
    entry: Entry
    """The student's rows in the gradebook, with what a person entered there."""
    timestamp: datetime | None = None
    deadline: datetime | None = None
    """With this student's extension."""
    is_lateness_unclear: bool = False
    lms_maximum: float | None = None
    """What the assignment is out of in the LMS, once a sheet or the service has said."""
    lms_caps: bool = False
    is_shared: bool = False
    """Whether it is a group's."""
    owners: list[Owner] = field(default_factory=list)
    members: list["Mark"] = field(default_factory=list)
    """The mark of each owner. In a group their deadlines may differ, and the kindest is shown."""

    @property
    def result(self) -> Result:
        return self.graded.result

    @cached_property
    def checked(self) -> dict[str, float]:
        """What the checks gave, and 0 for a question left blank. What waits is absent."""
        exercises = self.result.exercises
        points = {each.id: each.points for each in exercises if each.status != "waiting"}
        if self.result.withheld is not None and len(points) == len(exercises):
            return {}  # No one exercise is in doubt, so the whole hand-in is.
        return points | dict.fromkeys(self.graded.unanswered, 0.0)

    @cached_property
    def credits(self) -> dict[str, Credited]:
        """The smallest share among an answer's mistakes, so that one more never raises a grade."""
        credits = {}
        for answer in self.result.exercises:
            named = [self.assignment.credit.get(f"{answer.id}.{each}") for each in answer.mistakes]
            if answer.id in self.checked and any(named):
                share = min(credit.share if credit else 0 for credit in named)
                comments = dict.fromkeys(each.comment for each in named if each and each.comment)
                points = ceil(round(100 * answer.max_points * share, 6)) / 100
                credits[answer.id] = Credited(points, "\n\n".join(comments))
        return credits

    @cached_property
    def automatic(self) -> dict[str, float]:
        """The scores before anyone marks by hand."""
        raised = {name: max(self.checked[name], each.points) for name, each in self.credits.items()}
        return self.checked | raised

    @cached_property
    def manual(self) -> dict[str, float]:
        """The final points of each item that a person scored or gave extra credit."""
        return {
            name: points
            for name, grade in self.entry.grades.items()
            if (grade.manual is not None or grade.extra)
            and (points := grade.final(self.automatic.get(name))) is not None
        }

    @cached_property
    def scores(self) -> dict[str, float]:
        """Final points by exercise or question. What has no score yet is absent."""
        scores = self.automatic | self.manual
        return {name: scores[name] for name in self.assignment.maxima if name in scores}

    @property
    def comments(self) -> dict[str, str]:
        """What a person wrote, by exercise or question."""
        return {name: each.manual for name, each in self.entry.comments.items() if each.manual}

    @cached_property
    def to_review(self) -> dict[str, float]:
        """Manual scores that were entered before the hand-in or its points changed."""
        grades = self.entry.grades.items()
        return {name: g.manual for name, g in grades if g.manual is not None and g.needs_marking}

    @property
    def excessive(self) -> list[str]:
        """Those of them that are above the present maximum, and so cannot be meant."""
        maxima = self.assignment.maxima.items()
        return [name for name, most in maxima if self.to_review.get(name, 0) > most]

    @property
    def name(self) -> str:
        return self.identity.name or self.student

    @property
    def who(self) -> str:
        return f"{self.student} ({self.identity.name})" if self.identity.name else self.student

    @property
    def withheld(self) -> str | None:
        """Why there is no grade. Scoring by hand each exercise that waits lifts it."""
        scored = self.scores.keys() >= self.assignment.scheme.points.keys()
        if self.is_lateness_unclear and (scored or self.result.withheld is None):
            return (
                "Moodle's deadline is not that of course.toml, and its worksheet does not tell how "
                "many days late this is. Set `due` to Moodle's deadline."
            )
        return None if scored else self.result.withheld

    @property
    def unmarked(self) -> list[str]:
        """The questions that wait for a mark. Until then they add nothing to the total."""
        return [name for name in self.assignment.questions if name not in self.scores]

    @property
    def time_matters(self) -> bool:
        return self.deadline is not None and self.assignment.late.percent_per_day > 0

    @property
    def lacks_time(self) -> bool:
        """A late penalty may be due, but nothing says when the work came in."""
        return self.time_matters and self.timestamp is None

    @property
    def days_late(self) -> int:
        return lateness.days_late(self.assignment, self.deadline, self.timestamp)

    @property
    def penalty(self) -> float:
        return lateness.penalty(self.assignment, self.days_late, sum(self.scores.values()))

    @property
    def total(self) -> float | None:
        if self.withheld is not None:
            return None
        return round(sum(self.scores.values()) - self.penalty, 2)

    @property
    def lms_total(self) -> float | None:
        """The total, out of `lms_maximum`."""
        if self.total is None or self.lms_maximum is None:
            return None
        share = max(self.total, 0) / self.assignment.maximum
        scaled = round(share * self.lms_maximum, 2)
        return scaled if share > 1 and not self.lms_caps else min(scaled, self.lms_maximum)

    @property
    def is_final(self) -> bool:
        """Whether the total may go to the student."""
        return self.withheld is None and not self.unmarked and not self.excessive

    @property
    def is_blank(self) -> bool:
        return {exercise.status for exercise in self.result.exercises} == {"todo"}

    @property
    def excess(self) -> str:
        maxima = self.assignment.maxima
        return ", ".join(f"{n} {self.scores[n]:g}/{maxima[n]:g}" for n in self.excessive)

    @property
    def outscored(self) -> dict[str, float]:
        """The points that the checks now give, where an earlier manual score is lower."""
        now = self.automatic
        return {name: now[name] for name in self.to_review if self.scores[name] < now.get(name, 0)}

    @property
    def changed(self) -> str:
        notes = {
            name: f" ({self.scores[name]:g}, though the checks now give {points:g})"
            for name, points in self.outscored.items()
        }
        return ", ".join(n + notes.get(n, "") for n in self.to_review if n not in self.excessive)

    @property
    def concerns(self) -> list[str]:
        """Why the instructor should look at this hand-in."""
        found = []
        if self.withheld:
            found.append(f"No grade. {self.withheld}")
        if self.excessive:
            found.append(
                f"A manual score exceeds the maximum: {self.excess}. `export` holds this grade "
                "back until you change or resolve the score in formgrader."
            )
        if self.changed:
            found.append(
                f"Changed since its manual score, which still counts: {self.changed}. Mark it "
                "again with `grader marking`, or in formgrader."
            )
        if others := [each for each in self.members if each.total != self.total]:
            totals = ", ".join(f"{m.owners[0].name or m.owners[0].id} {m.total}" for m in others)
            found.append(f"An earlier deadline leaves some of the group another total: {totals}.")
        if self.is_blank:
            found.append("No exercise was attempted: it may be the wrong file.")
        for exercise in self.result.exercises:
            if any(mistake.startswith("stopped_") for mistake in exercise.mistakes):
                found.append(f"{exercise.id} was stopped: {exercise.summary}.")
        found += self.result.notes
        unmarked = [each for each in self.result.exercises if each.id not in self.manual]
        waiting = (each.message.partition("\n")[0] for each in unmarked if each.status == "waiting")
        reasons = (why for why in dict.fromkeys(waiting) if why not in (self.withheld or ""))
        found += (f"Waiting: {why}" for why in reasons)
        broken = [each for each in unmarked if each.status == "error"]
        lost = sum(each.max_points - each.points for each in broken)
        if lost and (2 * lost > self.result.max_points or not any(self.checked.values())):
            causes = "; ".join(dict.fromkeys(each.summary for each in broken))
            found.append(f"{lost:g} points are lost to code that does not run: {causes}.")
        return found


def read_marks(course: Course, name: str) -> list[Mark]:
    """One mark for each hand-in in submitted/. A result that is out of date is withheld."""
    assignment = course.assignment(name)
    released.read(course, assignment)
    submissions = read_submissions(course, name)
    with gradebook.connect(course) as database:
        gradebook.follow_renames(database, name, submissions)
        take_typed(course, assignment, database)
        entries = gradebook.read_entries(database, name)
    return make_marks(
        assignment, submissions, stored.load(course, assignment, submissions), entries
    )


def make_marks(
    assignment: Assignment,
    submissions: list[Submission],
    results: Mapping[str, Stored],
    entries: Mapping[str, Entry],
) -> list[Mark]:
    reason = f"Not graded in its present state: run `grader grade {assignment.name}`."
    missing = Result([], assignment.scheme.max_points, assignment.language, withheld=reason)
    extended = defaultdict(list)
    identities = {submission.student: submission.identity for submission in submissions}
    for key, student in lateness.grantees(assignment, identities).items():
        extended[student].append(key)
    marks = []
    for submission in submissions:
        student, receipt = submission.student, submission.receipt
        mark = Mark(
            student,
            submission.identity,
            assignment,
            results.get(student, Stored(missing, [], "")),
            entries.get(student, Entry()),
            lms_maximum=receipt.maximum,
            lms_caps=receipt.capped,
            is_shared=receipt.is_shared,
        )
        marks.append(_timed(mark, submission, extended[student]))
    return marks


def _timed(mark: Mark, submission: Submission, keys: list[str]) -> Mark:
    """`keys` are those of `extensions` that mean this hand-in."""
    receipt = submission.receipt
    own_time = bool(receipt.owners) and has_own_time(submission.folder, receipt)
    members = []
    for owner in receipt.owners or [Owner("")]:
        others = (each for each in receipt.owners if each != owner)
        theirs = {fold(text) for each in others for text in (each.student, each.email, each.name)}
        timing = lateness.timing(
            mark.assignment,
            replace(owner, late=None) if own_time else owner,
            submission.timestamp,
            [key for key in keys if fold(key) not in theirs],
            mark.entry.extension,
        )
        members.append(
            replace(
                mark,
                timestamp=timing.timestamp,
                deadline=None if receipt.lms_penalises else timing.deadline,
                is_lateness_unclear=timing.is_unclear and not receipt.lms_penalises,
                owners=[owner],
            )
        )
    kindest = min(members, key=lambda member: (not member.is_lateness_unclear, member.days_late))
    return replace(kindest, owners=receipt.owners, members=members if receipt.owners else [])
