"""Enters a person's score or comment in the gradebook, as formgrader does."""

from sqlite3 import Connection

from grader.nbgrader.gradebook import Comment, Entry, Grade
from grader.nbgrader.released import ANSWER


def set_score(database: Connection, grade: Grade, points: float) -> None:
    query = "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 WHERE id = ?"
    database.execute(query, [points, grade.id])


def set_comment(database: Connection, comment: Comment, text: str) -> None:
    database.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", [text, comment.id])


def comment_on(entry: Entry, item: str) -> Comment:
    """An exercise's score is on its test cell, and its comment on the cell above."""
    return entry.comments.get(item) or entry.comments[item + ANSWER]
