"""`nbgrader export` with its usual columns, but quoted, a row a person, and no false zero."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.plugins import ExportPlugin

from grader.course.folder import GRADES, Course
from grader.course.marks import Mark, read_marks
from grader.course.pages import table
from grader.course.submissions import local_students
from grader.errors import UserError
from grader.nbgrader.released import is_ours

_HEADER = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class CsvExport(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Gradebook) -> None:
        try:
            rows = list(self._rows(gradebook, Path(self.parent.coursedir.root)))
        except UserError as error:
            self.parent.fail("%s", error)
        cells = (["" if value is None else str(value) for value in row] for row in rows)
        path = Path(self.to or GRADES)
        self.log.info("Exporting grades to %s", path)
        path.write_bytes(table.as_csv([_HEADER, *cells]))

    def _rows(self, gradebook: Gradebook, root: Path) -> Iterator[tuple[object, ...]]:
        students = [each for each in gradebook.students if _is_chosen(each.id, self.student)]
        # A group, or someone whom Moodle has not named yet, is a student of one assignment only.
        scopes = {
            student: assignment.name
            for assignment in gradebook.assignments
            for student in local_students(root, assignment.name)
        }
        for assignment in gradebook.assignments:
            name = assignment.name
            if not _is_chosen(name, self.assignment):
                continue
            course = Course.open(root) if is_ours(root, name) else None
            is_graded = course and name in course.assignments and course.students(name)
            marks = _by_person(read_marks(course, name)) if course and is_graded else {}
            submissions = {each.student_id: each for each in assignment.submissions}
            groups = {mark.student for mark in marks.values()}
            unnamed = any(scopes.get(student) == name for student in marks)
            for student in students:
                scores: tuple[float, ...] | None
                mark = marks.get(student.id)
                submission = submissions.get(mark.student if mark else student.id)
                if student.id in scopes and not mark and (not submission or student.id in groups):
                    continue
                if course is None:
                    scores = _as_nbgrader(submission)
                elif unnamed and not (mark or submission):
                    scores = None  # One of those hand-ins may be theirs.
                else:
                    scores = _scores(mark, submission)
                yield (
                    *(name, assignment.duedate, submission and submission.timestamp),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *(scores or (None, None, None)),
                    assignment.max_score,
                )


def _by_person(marks: list[Mark]) -> dict[str, Mark]:
    """A group's mark goes to each member, if all are known."""
    people: dict[str, Mark] = {}
    for mark in marks:
        members = {member.owners[0].student: member for member in mark.members}
        people |= members if mark.is_shared and all(members) else {mark.student: mark}
    return people


def _as_nbgrader(submission: SubmittedAssignment | None) -> tuple[float, float, float]:
    """The raw score, the penalty and the score. An absentee gets 0."""
    if submission is None:
        return 0.0, 0.0, 0.0
    raw, penalty = submission.score, submission.late_submission_penalty
    return raw, penalty, max(0.0, raw - penalty)


def _is_chosen(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)


def _scores(mark: Mark | None, submission: SubmittedAssignment | None) -> tuple[float, ...] | None:
    """The same for an assignment of ours, or None while they are not final."""
    if mark is not None:
        if mark.total is None or not mark.is_final:
            return None
        return round(mark.total + mark.penalty, 2), mark.penalty, max(0.0, mark.total)
    # The hand-in may have left submitted/, or the assignment course.toml.
    grades = (g for notebook in submission.notebooks for g in notebook.grades) if submission else ()
    if any(grade.auto_score is None and grade.manual_score is None for grade in grades):
        return None
    return tuple(round(each, 2) for each in _as_nbgrader(submission))
