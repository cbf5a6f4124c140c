"""A student's final standing: the stored result, the gradebook's manual marks, and lateness."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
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
from grader.result import ExerciseResult, Result


@dataclass(frozen=True)
class Credited:
    """What `credit` in course.toml gives an answer for its named mistakes."""

    points: float
    """The least that the answer earns. The checks may have given more."""
    comment: str


@dataclass(frozen=True)
class Mark:
    student: str
    identity: Identity
    assignment: Assignment
    result: Result
    """The engine's verdict, before manual marks and lateness."""
    answers: dict[str, str]
    """What the student wrote, by question."""
    unanswered: list[str]
    checked: dict[str, float]
    """What the checks gave, and 0 for a question left blank. What waits is absent."""
    credits: dict[str, Credited]
    manual: dict[str, float]
    """The final points of each exercise or question that a person scored or gave extra credit."""
    scores: dict[str, float]
    """Final points by exercise or question, with manual scores and extra credit. What has no
    score yet is absent. The maxima are `assignment.maxima`."""
    comments: dict[str, str]
    """What the instructor wrote in formgrader, by exercise or question."""
    to_review: list[str]
    """Manual scores that were entered before the hand-in or its points changed."""
    excessive: list[str]
    """Those of them that are above the present maximum, and so cannot be meant."""
    timestamp: datetime | None
    deadline: datetime | None
    """With this student's extension."""
    lms_maximum: float | None = None
    """What the assignment is out of in the LMS, once a sheet or the service has said."""
    lms_caps: bool = False
    owners: list[Owner] = field(default_factory=list)
    members: list["Mark"] = field(default_factory=list)
    """The mark of each owner. In a group their deadlines may differ, and the kindest is shown."""
    is_lateness_unclear: bool = False
    is_shared: bool = False
    """Whether it is a group's."""

    @property
    def automatic(self) -> dict[str, float]:
        """The scores before anyone marks by hand."""
        return _with_credit(self.checked, self.credits)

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
            found.append(f"Changed since its manual score, which still counts: {self.changed}.")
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


def _checked(graded: Stored) -> dict[str, float]:
    exercises = graded.result.exercises
    points = {each.id: each.points for each in exercises if each.status != "waiting"}
    if graded.result.withheld is not None and len(points) == len(exercises):
        return {}  # No one exercise is in doubt, so the whole hand-in is.
    return points | dict.fromkeys(graded.unanswered, 0.0)


def _credit(assignment: Assignment, answer: ExerciseResult) -> Credited | None:
    """The smallest share among an answer's mistakes, so that one more never raises a grade."""
    named = [assignment.credit.get(f"{answer.id}.{mistake}") for mistake in answer.mistakes]
    if not (given := [credit for credit in named if credit]):
        return None
    share = min(credit.share if credit else 0 for credit in named)
    comments = dict.fromkeys(credit.comment for credit in given if credit.comment)
    return Credited(ceil(round(100 * answer.max_points * share, 6)) / 100, "\n\n".join(comments))


def _with_credit(checked: dict[str, float], credits: dict[str, Credited]) -> dict[str, float]:
    return checked | {name: max(checked[name], each.points) for name, each in credits.items()}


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
    return [
        _mark(
            assignment,
            submission,
            results.get(submission.student, Stored(missing, [], "")),
            entries.get(submission.student, Entry()),
            extended[submission.student],
        )
        for submission in submissions
    ]


def _mark(
    assignment: Assignment, submission: Submission, graded: Stored, entry: Entry, keys: list[str]
) -> Mark:
    checked = _checked(graded)
    credits = {
        answer.id: credit
        for answer in graded.result.exercises
        if answer.id in checked and (credit := _credit(assignment, answer))
    }
    automatic, manual = _with_credit(checked, credits), {}
    for name, grade in entry.grades.items():
        base = automatic.get(name) if grade.manual is None else grade.manual
        if base is not None and (grade.manual is not None or grade.extra):
            manual[name] = round(base + (grade.extra or 0), 2)
    scores = automatic | manual
    stale = {
        n: g.manual for n, g in entry.grades.items() if g.manual is not None and g.needs_marking
    }
    receipt = submission.receipt
    mark = Mark(
        student=submission.student,
        identity=submission.identity,
        assignment=assignment,
        result=graded.result,
        answers=graded.answers,
        unanswered=graded.unanswered,
        checked=checked,
        credits=credits,
        manual=manual,
        scores={name: scores[name] for name in assignment.maxima if name in scores},
        comments={
            name.removesuffix(released.ANSWER): comment.manual
            for name, comment in entry.comments.items()
            if comment.manual
        },
        to_review=list(stale),
        excessive=[name for name, most in assignment.maxima.items() if stale.get(name, 0) > most],
        timestamp=submission.timestamp,
        deadline=None,
        lms_maximum=receipt.maximum,
        lms_caps=receipt.capped,
        owners=receipt.owners,
        is_shared=receipt.is_shared,
    )
    own_time = bool(receipt.owners) and has_own_time(submission.folder, receipt)
    members = []
    for owner in receipt.owners or [Owner("")]:
        others = (each for each in receipt.owners if each != owner)
        theirs = {fold(text) for each in others for text in (each.student, each.email, each.name)}
        timing = lateness.timing(
            assignment,
            replace(owner, late=None) if own_time else owner,
            submission.timestamp,
            [key for key in keys if fold(key) not in theirs],
            entry.extension,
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
