"""Reads nbgrader's gradebook in bulk, and enters a person's marks as formgrader does.

This is plain SQL on nbgrader's tables. Its own API takes over a second to import and commits once
a cell, and pyproject.toml holds nbgrader to the releases that have this schema.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from grader.course.folder import Course
from grader.course.identity import Enrolled
from grader.course.submissions import Submission
from grader.errors import UserError
from grader.nbgrader.released import ANSWER

NEW_ID = "lower(hex(randomblob(16)))"
_EPOCH = datetime(1970, 1, 1)  # SQLAlchemy stores an interval as a time after this one


@dataclass(frozen=True)
class Grade:
    id: str
    automatic: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool

    def final(self, automatic: float | None) -> float | None:
        """A manual score counts over that one, and extra credit comes on top."""
        base = automatic if self.manual is None else self.manual
        return None if base is None else round(base + (self.extra or 0), 2)


@dataclass(frozen=True)
class Comment:
    id: str
    automatic: str | None
    manual: str | None


@dataclass(frozen=True)
class Entry:
    """One student's rows, by exercise or question. `id` is that of their submitted notebook."""

    id: str = ""
    extension: timedelta = timedelta()
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, Comment] = field(default_factory=dict)


@contextmanager
def connect(course: Course) -> Iterator[sqlite3.Connection]:
    """One transaction, which formgrader waits for and a killed run leaves undone."""
    if not course.gradebook.exists():
        raise UserError(
            f"{course.gradebook} is missing, and the manual marks were in it. Restore it, or run "
            "`grader release` to start an empty one."
        )
    try:
        with closing(sqlite3.connect(course.gradebook, timeout=60)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {course.gradebook}: {error}.") from None


def stored_time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if moment else None


def find_notebook(database: sqlite3.Connection, name: str) -> tuple[str, str] | None:
    """The ids of an assignment and of its one notebook."""
    row: tuple[str, str] | None = database.execute(
        """SELECT assignment.id, notebook.id FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id AND notebook.name = assignment.name
        WHERE assignment.name = ?""",
        [name],
    ).fetchone()
    return row


def read_maxima(database: sqlite3.Connection, notebook: str) -> dict[str, float]:
    query = (
        "SELECT name, max_score FROM base_cell JOIN grade_cells USING (id) WHERE notebook_id = ?"
    )
    return dict(database.execute(query, [notebook]))


def read_students(database: sqlite3.Connection) -> list[Enrolled]:
    """In the order in which they were enrolled."""
    query = """SELECT id, lms_user_id, lower(trim(email)), first_name, last_name FROM student
        ORDER BY rowid"""
    return [Enrolled(*(str(cell or "") for cell in row)) for row in database.execute(query)]


def follow_renames(database: sqlite3.Connection, name: str, submissions: list[Submission]) -> None:
    """Move grades and comments to the ids that hand-ins have taken since they were entered."""
    present = {submission.student for submission in submissions}
    for submission in submissions:
        if (old := submission.receipt.former) and old not in present:
            ids = {"old": old, "new": submission.student, "name": name}
            if database.execute(
                """UPDATE OR IGNORE submitted_assignment SET student_id = :new
                WHERE student_id = :old
                AND assignment_id = (SELECT id FROM assignment WHERE name = :name)""",
                ids,
            ).rowcount:
                database.execute("INSERT OR IGNORE INTO student (id) VALUES (:new)", ids)
                database.execute(
                    """DELETE FROM student WHERE id = :old
                    AND NOT EXISTS (SELECT 1 FROM submitted_assignment WHERE student_id = :old)""",
                    ids,
                )


def read_entries(database: sqlite3.Connection, name: str) -> dict[str, Entry]:
    _, notebook = find_notebook(database, name) or ("", "")
    entries, by_id = {}, {}
    for student, key, extension in database.execute(
        """SELECT student_id, submitted_notebook.id, extension FROM submitted_notebook
        JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
        WHERE notebook_id = ?""",
        [notebook],
    ):
        granted = datetime.fromisoformat(extension) - _EPOCH if extension else timedelta()
        entries[student] = by_id[key] = Entry(key, granted)

    def rows(table: str, columns: str) -> sqlite3.Cursor:
        return database.execute(
            f"""SELECT {table}.notebook_id, name, {table}.id, {columns} FROM base_cell
            JOIN {table} ON cell_id = base_cell.id WHERE base_cell.notebook_id = ?""",
            [notebook],
        )

    scores = "auto_score, manual_score, extra_credit, needs_manual_grade"
    for key, cell, *values in rows("grade", scores):
        by_id.get(key, Entry()).grades[cell] = Grade(*values)
    for key, cell, *values in rows("comment", "auto_comment, manual_comment"):
        entry = by_id.get(key, Entry())
        # An exercise's score is on its test cell, and its comment on the cell above.
        item = cell if cell in entry.grades else cell.removesuffix(ANSWER)
        entry.comments[item] = Comment(*values)
    return entries


def update(database: sqlite3.Connection, table: str, key: str, **values: object) -> None:
    """Writes the row only if it differs, so that an unchanged run leaves the file as it is."""
    columns, slots = ", ".join(values), ", ".join(f":{column}" for column in values)
    database.execute(
        f"""UPDATE {table} SET ({columns}) = ({slots})
        WHERE id = :id AND ({columns}) IS NOT ({slots})""",
        {"id": key, **values},
    )


def set_score(database: sqlite3.Connection, grade: Grade, points: float) -> None:
    update(database, "grade", grade.id, manual_score=points, needs_manual_grade=False)


def add_missing_rows(database: sqlite3.Connection, notebook: str) -> None:
    """Give every submission a grade and a comment for each cell that takes one."""
    pairs = """FROM submitted_notebook JOIN base_cell USING (notebook_id)
        WHERE notebook_id = ? AND type = ?"""
    columns = f"{NEW_ID}, submitted_notebook.id, base_cell.id"
    database.execute(
        f"""INSERT OR IGNORE INTO grade (id, notebook_id, cell_id, needs_manual_grade)
        SELECT {columns}, 1 {pairs}""",
        [notebook, "GradeCell"],
    )
    database.execute(
        f"INSERT OR IGNORE INTO comment (id, notebook_id, cell_id) SELECT {columns} {pairs}",
        [notebook, "SolutionCell"],
    )
