"""Adds, drops and re-points cells in a gradebook that has submissions, which nbgrader refuses.

Manual marks on a dropped cell wait in a table of ours, and come back if the cell does.
"""

from collections.abc import Mapping
from sqlite3 import Connection
from uuid import uuid4

from grader.nbgrader.gradebook import (
    NEW_ID,
    add_missing_rows,
    find_notebook,
    read_maxima,
)
from grader.nbgrader.released import Cell, roles_of

# For each kind of cell: its own table, the table of students' rows, and their manual columns.
_KINDS = {
    "GradeCell": ("grade_cells", "grade", "manual_score, extra_credit"),
    "SolutionCell": ("solution_cells", "comment", "manual_comment"),
}


def reshape(database: Connection, name: str, cells: list[Cell]) -> None:
    if (found := find_notebook(database, name)) is None:
        return
    notebook = found[1]
    database.execute(
        """CREATE TABLE IF NOT EXISTS descent_dropped (
            notebook_id, name, type, manual_score, extra_credit, manual_comment,
            PRIMARY KEY (notebook_id, name, type))"""
    )
    by_role: dict[str, dict[str, Cell]] = {"grade": {}, "solution": {}, "locked": {}}
    for cell in cells:
        roles = roles_of(cell)
        for role in filter(roles.get, by_role):
            by_role[role][roles["grade_id"]] = cell
    points = {key: roles_of(cell)["points"] for key, cell in by_role["grade"].items()}
    _forget_repointed(database, notebook, points)
    for kind, role in (("GradeCell", "grade"), ("SolutionCell", "solution")):
        query = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type = ?"
        present = dict(database.execute(query, [notebook, kind]))
        for key in present.keys() - by_role[role].keys():
            _drop(database, kind, key, present[key])
        for key in by_role[role].keys() - present.keys():
            _add(database, notebook, kind, key)
    # nbgrader fills in the rest of each row, once it finds the names that it expects.
    database.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    database.executemany(
        f"""INSERT INTO source_cell (id, name, cell_type, locked, notebook_id)
        VALUES ({NEW_ID}, ?, 'code', 0, ?)""",
        [(key, notebook) for key in set().union(*by_role.values())],
    )


def _forget_repointed(database: Connection, notebook: str, points: Mapping[str, float]) -> None:
    """A score on the old scale would be wrong until the next run."""
    old = read_maxima(database, notebook)
    database.executemany(
        """UPDATE grade SET auto_score = NULL, needs_manual_grade = 1
        WHERE cell_id IN (SELECT id FROM base_cell WHERE notebook_id = ? AND name = ?)""",
        [(notebook, key) for key in old if points.get(key) != old[key]],
    )


def _drop(database: Connection, kind: str, name: str, cell: str) -> None:
    cells, rows, manual = _KINDS[kind]
    database.execute(
        f"""INSERT OR REPLACE INTO descent_dropped (notebook_id, name, type, {manual})
        SELECT notebook_id, ?, ?, {manual} FROM {rows} WHERE cell_id = ?""",
        [name, kind, cell],
    )
    database.execute(f"DELETE FROM {rows} WHERE cell_id = ?", [cell])
    for table in (cells, "base_cell"):
        database.execute(f"DELETE FROM {table} WHERE id = ?", [cell])


def _add(database: Connection, notebook: str, kind: str, name: str) -> None:
    _, rows, manual = _KINDS[kind]
    cell = uuid4().hex
    database.execute(
        "INSERT INTO base_cell (id, name, notebook_id, type) VALUES (?, ?, ?, ?)",
        [cell, name, notebook, kind],
    )
    database.execute(
        "INSERT INTO grade_cells (id, max_score, cell_type) VALUES (?, 0, 'code')"
        if kind == "GradeCell"
        else "INSERT INTO solution_cells (id) VALUES (?)",
        [cell],
    )
    add_missing_rows(database, notebook)
    database.execute(
        f"""UPDATE {rows} SET ({manual}) = (SELECT {manual} FROM descent_dropped
            WHERE notebook_id = {rows}.notebook_id AND name = ? AND type = ?)
        WHERE cell_id = ?""",
        [name, kind, cell],
    )
