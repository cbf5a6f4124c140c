"""Brings nbgrader's gradebook in line with the stored results, in one transaction."""

import re
from collections.abc import Mapping
from sqlite3 import Connection

from grader.course.marks import Mark, make_marks
from grader.course.settings import Assignment
from grader.course.stored import Stored
from grader.course.submissions import Submission
from grader.errors import UserError
from grader.i18n import _
from grader.nbgrader import gradebook
from grader.nbgrader.gradebook import NEW_ID, stored_time, update

_MARKUP = re.compile(r"[<>&\[\]*_`$\\#~|]|:(?=/)|^[-+=]")


def require_cells(database: Connection, assignment: Assignment) -> tuple[str, str]:
    """The ids of the assignment and its notebook, whose cells must be those of course.toml."""
    found = gradebook.find_notebook(database, assignment.name)
    if found is None or gradebook.read_maxima(database, found[1]) != assignment.maxima:
        raise UserError(
            f"The gradebook's points for {assignment.name} are not those of course.toml. "
            "Run `grader release` first."
        )
    return found


def record(
    database: Connection,
    assignment: Assignment,
    submissions: list[Submission],
    results: Mapping[str, Stored],
) -> list[Mark]:
    """Writes only the rows that differ, and never a manual score or comment."""
    assignment_id, notebook_id = require_cells(database, assignment)
    database.execute(
        "CREATE TABLE IF NOT EXISTS descent_graded (notebook_id PRIMARY KEY, digest, withheld)"
    )
    gradebook.follow_renames(database, assignment.name, submissions)
    if assignment.due:
        update(database, "assignment", assignment_id, duedate=stored_time(assignment.due))
    graded = {each.student: each for each in submissions if each.student in results}
    for submission in graded.values():
        _enrol(database, assignment_id, notebook_id, submission)
    gradebook.add_missing_rows(database, notebook_id)

    def marks() -> list[Mark]:
        entries = gradebook.read_entries(database, assignment.name)
        return make_marks(assignment, submissions, results, entries)

    for mark in marks():
        if mark.student in graded:
            _write_mark(database, mark, graded[mark.student].digest)
    return marks()  # Some manual scores may now be flagged for review.


def _add_student(database: Connection, student: str, name: str, email: str, old_name: str) -> None:
    """Fills in what is missing or came from a file's name, and leaves what the instructor wrote."""
    # nbgrader puts these in pages and in its CSV as they are.
    texts = (re.sub(r"^\W+|[^\w .'@+-]", "", text) or None for text in (name, email, old_name))
    values = dict(zip(("name", "email", "old"), texts, strict=True), id=student)
    for statement in (
        "INSERT OR IGNORE INTO student (id) VALUES (:id)",
        "UPDATE student SET email = :email WHERE id = :id AND email IS NULL AND :email NOT NULL",
        """UPDATE student SET last_name = :name WHERE id = :id AND first_name IS NULL
        AND (last_name IS NULL OR last_name = :old) AND coalesce(last_name, '') != :name""",
    ):
        database.execute(statement, values)


def _enrol(database: Connection, assignment: str, notebook: str, submission: Submission) -> None:
    owners, downloaded = submission.receipt.owners, submission.receipt.identity.name
    email = owners[0].email if owners and not submission.receipt.is_shared else ""
    _add_student(database, submission.student, submission.identity.name, email, downloaded)
    for owner in owners:
        if owner.student and submission.receipt.is_shared:
            _add_student(database, owner.student, owner.name, owner.email, "")
    values = {
        "student": submission.student,
        "assignment": assignment,
        "notebook": notebook,
        "time": stored_time(submission.timestamp),
    }
    for statement in (
        f"""INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp)
        VALUES ({NEW_ID}, :assignment, :student, :time)
        ON CONFLICT (assignment_id, student_id)
        DO UPDATE SET timestamp = :time WHERE timestamp IS NOT :time""",
        f"""INSERT OR IGNORE INTO submitted_notebook (id, assignment_id, notebook_id, flagged)
        SELECT {NEW_ID}, id, :notebook, 0 FROM submitted_assignment
        WHERE assignment_id = :assignment AND student_id = :student""",
    ):
        database.execute(statement, values)


def _write_mark(database: Connection, mark: Mark, digest: str) -> None:
    entry, withheld = mark.entry, mark.result.withheld is not None
    query = "SELECT digest, withheld FROM descent_graded WHERE notebook_id = ?"
    old_digest, was_withheld = database.execute(query, [entry.id]).fetchone() or (None, False)
    if (old_digest, was_withheld) != (digest, withheld):
        row = [entry.id, digest, withheld]
        database.execute("INSERT OR REPLACE INTO descent_graded VALUES (?, ?, ?)", row)
    update(database, "submitted_notebook", entry.id, late_submission_penalty=mark.penalty or None)
    # Flags and "needs manual grade" are the instructor's too, so only a change touches them.
    if withheld != was_withheld:
        update(database, "submitted_notebook", entry.id, flagged=withheld)
    for name, grade in entry.grades.items():
        score = mark.automatic.get(name)
        if score != grade.automatic or digest != old_digest:
            needed = score is None or grade.manual is not None
            update(database, "grade", grade.id, auto_score=score, needs_manual_grade=needed)

    comments = {result.id: result.summary for result in mark.result.exercises}
    comments |= dict.fromkeys(mark.graded.unanswered, _("No answer."))
    for name, credit in mark.credits.items():
        comments[name] = " – ".join(filter(None, (comments[name], credit.comment)))
    for name, comment in entry.comments.items():
        waits = withheld and name not in mark.automatic
        text = _("Not graded yet: this is not a zero.") if waits else comments.get(name, "")
        if (safe := _as_text(text) or None) != comment.automatic:
            update(database, "comment", comment.id, auto_comment=safe)


def _as_text(text: str) -> str:
    """nbgrader shows a comment as Markdown with raw HTML, and ours may quote the student."""
    line = " ".join(text.encode(errors="replace").decode().split())
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", line)
