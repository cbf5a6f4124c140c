"""`nbgrader export` with its usual columns, but quoted, and blank where there is no grade yet."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.plugins import ExportPlugin

from grader.course.folder import Course
from grader.course.marks import Mark, read_marks
from grader.course.pages import table
from grader.errors import UserError

_HEADER = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class CsvExport(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Gradebook) -> None:
        try:
            rows = list(self._rows(gradebook, Course.open(Path(self.parent.coursedir.root))))
        except UserError as error:
            self.parent.fail("%s", error)
        cells = (["" if value is None else str(value) for value in row] for row in rows)
        path = Path(self.to or table.GRADES)
        self.log.info("Exporting grades to %s", path)
        path.write_bytes(table.as_csv([_HEADER, *cells]))

    def _rows(self, gradebook: Gradebook, course: Course) -> Iterator[tuple[object, ...]]:
        students = [each for each in gradebook.students if _is_chosen(each.id, self.student)]
        for assignment in gradebook.assignments:
            name = assignment.name
            if not _is_chosen(name, self.assignment):
                continue
            is_ours = name in course.assignments and course.students(name)
            marks = {mark.student: mark for mark in read_marks(course, name)} if is_ours else {}
            submissions = {each.student_id: each for each in assignment.submissions}
            for student in students:
                submission = submissions.get(student.id)
                yield (
                    *(name, assignment.duedate, submission and submission.timestamp),
                    *(student.id, student.last_name, student.first_name, student.email),
                    *(_scores(marks.get(student.id), submission) or (None, None, None)),
                    assignment.max_score,
                )


def _is_chosen(name: str, chosen: list[object]) -> bool:
    return not chosen or name in map(str, chosen)


def _scores(mark: Mark | None, submission: SubmittedAssignment | None) -> tuple[float, ...] | None:
    """The raw score, the penalty and the score. As in nbgrader, an absentee gets 0."""
    if mark is not None:
        if mark.total is None or not mark.is_final:
            return None
        raw, penalty = mark.total + mark.penalty, mark.penalty
    elif submission is None:
        raw = penalty = 0.0
    else:  # The hand-in has left submitted/, or the assignment course.toml.
        grades = (grade for notebook in submission.notebooks for grade in notebook.grades)
        if any(grade.auto_score is None and grade.manual_score is None for grade in grades):
            return None
        raw, penalty = submission.score, submission.late_submission_penalty
    return round(raw, 2), penalty, max(0.0, round(raw - penalty, 2))
