"""grades.csv is written at every run, and a mark that someone typed there is never lost.

Beside it, `.grades` keeps a digest of what was written and each value that each cell has had.
"""

import hashlib
import json
import sys
from pathlib import Path
from sqlite3 import Connection

from grader.course.folder import GRADES, Course, write_if_changed
from grader.course.marking.rows import Row, number_in, points_in, read_rows, refuse, unread_columns
from grader.course.settings import Assignment
from grader.course.submissions import read_submissions
from grader.errors import UserError
from grader.nbgrader import gradebook
from grader.nbgrader.gradebook import Entry, Grade

History = dict[str, dict[str, list[str]]]
"""By student and column, with the latest value last."""


def write_grades(
    course: Course, assignment: Assignment, table: list[list[str]], content: bytes
) -> None:
    """A file that someone has edited is kept, since it may hold more than marks."""
    path = course.results(assignment.name) / GRADES
    digest, history = _record(path)
    if path.exists() and _digest(edited := path.read_bytes()) != digest and edited != content:
        spare = course.spare_path(assignment.name, "grades") / GRADES
        write_if_changed(spare, edited)
        print(f"The earlier {GRADES} is kept as {spare}.", file=sys.stderr)
    write_if_changed(path, content)
    if digest != _digest(content):
        header, *rows = table
        for student, *values in rows:
            past = history.setdefault(student, {})
            for column, value in zip(header[1:], values, strict=True):
                past[column] = [*(old for old in past.get(column, []) if old != value), value]
        record = json.dumps([_digest(content), history])
        write_if_changed(path.with_name(".grades"), record.encode())


def take_typed(course: Course, assignment: Assignment, database: Connection) -> None:
    """Enters the scores that were typed into grades.csv as manual ones: all of them, or none."""
    path = course.results(assignment.name) / GRADES
    digest, history = _record(path)
    if not path.exists() or _digest(path.read_bytes()) == digest:
        return
    outcome = f"No mark was taken from {GRADES}. Mend it, or move it away, and run this again."
    try:
        rows = read_rows(path, ["student"])
    except UserError as error:
        raise UserError(f"{error}\n{outcome}") from None
    from grader.lms.grid import id_key

    entries = gradebook.read_entries(database, assignment.name)
    for each in read_submissions(course, assignment.name):
        # A student's id may have changed since the file was written.
        known = [each.student, each.receipt.former]
        if entry := next((entries[name] for name in known if name in entries), None):
            entries |= {name: entry for name in known if name in history and name not in entries}
    students = {*history, *entries}
    respelt: dict[str, list[str]] = {}
    for student in students:
        respelt.setdefault(id_key(student), []).append(student)
    typed: dict[Grade, float] = {}
    problems = []
    for row in rows:
        name = row.cells.get("student", "")
        found = [name] if name in students else respelt.get(id_key(name), [])
        try:
            if len(found) == 1:
                entry = entries.get(found[0], Entry())
                for grade, points in _typed_in(row, assignment, entry, history.get(found[0], {})):
                    if typed.setdefault(grade, points) != points:
                        raise UserError(f"another line gives {name} another mark.")
            elif name and any(row.cells.get(item.casefold()) for item in assignment.maxima):
                raise UserError(f"no one student with a hand-in is called {name!r}.")
        except UserError as error:
            problems.append(f"{row.where}: {error}")
    refuse(problems, outcome)
    for grade, points in typed.items():
        gradebook.set_score(database, grade, points - (grade.extra or 0))
    if unread := unread_columns(rows, ["student", *assignment.maxima, "late_penalty", "total"]):
        print(f"Columns of {GRADES} not read: {unread}.", file=sys.stderr)
    if typed:
        print(f"Marks typed into {GRADES}, now in the gradebook: {len(typed)}.", file=sys.stderr)


def _typed_in(
    row: Row, assignment: Assignment, entry: Entry, past: dict[str, list[str]]
) -> list[tuple[Grade, float]]:
    if any(row.extra) or (row.extra and row.commas):
        raise UserError("it has more cells than the header. Write 2.5, not 2,5.")
    typed, cells = [], {item: row.cells.get(item.casefold(), "") for item in assignment.maxima}
    for item, cell in cells.items():
        *earlier, written = map(number_in, past.get(item, [""]))
        value, grade = number_in(cell), entry.grades.get(item)
        if not cell or (value is not None and value == written):
            continue
        if grade is None:
            raise UserError("this hand-in is not graded yet, so it takes no mark.")
        present = grade.final(grade.automatic)
        if value is not None and value == present:
            continue
        if not past and (
            grade.manual is not None or (value is not None and value == grade.automatic)
        ):
            continue  # With no record of what was written, formgrader is taken to be newer.
        if value is not None and value in earlier:
            raise UserError(
                f"{item} is back at {value:g}, as if a spreadsheet had saved an old copy. If you "
                "mean it, enter it in formgrader or with `grader marks`."
            )
        if (points := points_in(cell, assignment.maxima[item])) != present:
            if grade.manual is not None and present != written:
                raise UserError(f"{item} is {points:g} here, and {present:g} in the gradebook.")
            typed.append((grade, points))
    if past:
        _require_computed(row, cells, past)
    return typed


def _require_computed(row: Row, scores: dict[str, str], past: dict[str, list[str]]) -> None:
    """Whoever types a mark may add up the row again. Any other new total was meant as a mark."""
    known = {column: [number_in(old) for old in olds if old] for column, olds in past.items()}
    numbers = {item: number_in(cell) or 0 for item, cell in scores.items() if cell}
    if any(number not in known.get(item, []) for item, number in numbers.items()):
        added, penalty = sum(numbers.values()), number_in(row.cells.get("late_penalty", "")) or 0
        known["total"] += [round(added, 2), round(added - penalty, 2)]
    for column in ("total", "late_penalty"):
        if (cell := row.cells.get(column)) and number_in(cell) not in known.get(column, []):
            raise UserError(
                f"{column} is computed. Type the mark under an exercise or question, as 2.5 and "
                "not 2,5."
            )


def _record(grades: Path) -> tuple[str, History]:
    try:
        digest, history = json.loads(grades.with_name(".grades").read_bytes())
    except (FileNotFoundError, ValueError):
        return "", {}
    return digest, history


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
