"""Marks made directly, so that pages can be tested without grading."""

from grader.course import settings
from grader.course.identity import Identity
from grader.course.marks import make_marks
from grader.course.stored import Stored
from grader.course.submissions import Receipt, Submission
from grader.nbgrader.gradebook import Comment, Entry, Grade
from grader.result import CheckResult, Excerpt, ExerciseResult, Result

SETTINGS = """\
[assignments.td]
exercises = ["sgd", "momentum", "adam"]
points = { sgd = 13, momentum = 15, adam = 20 }
questions = { large_beta = 4 }
"""


def assignment(more="", text=SETTINGS):
    return settings.parse(text + more)["td"]


def exercise(name, status, most, points=0, source="", **more):
    passed = status == "passed"
    points = most if passed else points
    checks = [CheckResult("first", "The first steps", passed, most * passed, most)]
    code = [Excerpt("work.py", 3, source or f"def {name}(g, p):\n    return p - g")]
    return ExerciseResult(name, status, points, most, **{"checks": checks, "code": code} | more)


def mark(task, student, *wrong, manual=(), comments=(), answers=(), name="", **more):
    """The exercises that are not `wrong` have passed."""
    passed = {key: exercise(key, "passed", most) for key, most in task.scheme.points.items()}
    exercises = list((passed | {each.id: each for each in wrong}).values())
    stored = Stored(Result(exercises, task.scheme.max_points, **more), [], "", dict(answers))
    entry = Entry(
        grades={key: Grade("", None, value, None, False) for key, value in dict(manual).items()},
        comments={key: Comment("", None, text) for key, text in dict(comments).items()},
    )
    who = Identity(id=student, name=name)
    submission = Submission(student, None, "", who, None, None, Receipt(who))
    return make_marks(task, [submission], {student: stored}, {student: entry})[0]
