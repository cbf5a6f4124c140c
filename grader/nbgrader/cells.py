"""Keeps the gradebook's assignments and cells in step with what is released.

nbgrader refuses to add or drop a cell once there are submissions. Here, manual marks on a dropped
cell wait in a table of ours, and come back if the cell does.
"""

import json
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection, connect
from tempfile import TemporaryDirectory
from uuid import uuid4

from grader.nbgrader.gradebook import NEW_ID, add_missing_rows, find_notebook, read_maxima
from grader.nbgrader.released import KERNEL, Cell, roles_of, text_of

# For each kind of cell: its own table, the table of students' rows, and their manual columns.
_KINDS = {
    "GradeCell": ("grade_cells", "grade", "manual_score, extra_credit"),
    "SolutionCell": ("solution_cells", "comment", "manual_comment"),
}


def empty_gradebook() -> bytes:
    """nbgrader would run `alembic` for this, which is on PATH only in an activated environment."""
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil
    from sqlalchemy import create_engine

    version = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "gradebook.db")
        with closing(connect(file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            api.Base.metadata.create_all(create_engine("sqlite://", creator=lambda: database))
            database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            database.execute("INSERT INTO alembic_version VALUES (?)", [version])
        return file.read_bytes()


def assignment_names(database: Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM assignment")}


def record_cells(database: Connection, name: str, cells: list[Cell]) -> None:
    """Writes the rows that `nbgrader generate_assignment` would."""
    notebook = _notebook(database, name)
    by_role: dict[str, dict[str, Cell]] = {"grade": {}, "solution": {}, "locked": {}}
    for cell in cells:
        roles = roles_of(cell)
        for role in filter(roles.get, by_role):
            by_role[role][roles["grade_id"]] = cell
    maxima = read_maxima(database, notebook)
    _keep_only(database, notebook, "GradeCell", list(by_role["grade"]))
    _keep_only(database, notebook, "SolutionCell", list(by_role["solution"]))
    for key, cell in by_role["grade"].items():
        values = {"notebook": notebook, "name": key, "kind": cell["cell_type"]} | roles_of(cell)
        its = "(SELECT id FROM base_cell WHERE notebook_id = :notebook AND name = :name)"
        query = f"UPDATE grade_cells SET max_score = :points, cell_type = :kind WHERE id IN {its}"
        database.execute(query, values)
        if maxima.get(key) != values["points"]:  # A score on the old scale would be wrong.
            unscored = "auto_score = NULL, needs_manual_grade = 1"
            database.execute(f"UPDATE grade SET {unscored} WHERE cell_id IN {its}", values)
    database.execute("DELETE FROM source_cell WHERE notebook_id = ?", [notebook])
    for key, cell in (by_role["grade"] | by_role["solution"] | by_role["locked"]).items():
        is_locked, checksum = key not in by_role["solution"], roles_of(cell)["checksum"]
        database.execute(
            f"""INSERT INTO source_cell (id, name, cell_type, locked, source, checksum, notebook_id)
            VALUES ({NEW_ID}, ?, ?, ?, ?, ?, ?)""",
            [key, cell["cell_type"], is_locked, text_of(cell), checksum, notebook],
        )


def remove_assignment(database: Connection, name: str) -> None:
    """For one that has no submissions."""
    record_cells(database, name, [])
    assignment, notebook = find_notebook(database, name) or ("", "")
    database.execute("DELETE FROM notebook WHERE id = ?", [notebook])
    database.execute("DELETE FROM assignment WHERE id = ?", [assignment])


def _notebook(database: Connection, name: str) -> str:
    """The id of the assignment's one notebook, which is added if need be."""
    for statement in (
        """CREATE TABLE IF NOT EXISTS descent_dropped (
            notebook_id, name, type, manual_score, extra_credit, manual_comment,
            PRIMARY KEY (notebook_id, name, type))""",
        f"INSERT OR IGNORE INTO assignment (id, name, course_id) VALUES ({NEW_ID}, :name, '')",
        f"""INSERT OR IGNORE INTO notebook (id, name, assignment_id, kernelspec)
        SELECT {NEW_ID}, name, id, :kernel FROM assignment WHERE name = :name""",
    ):
        database.execute(statement, {"name": name, "kernel": json.dumps(KERNEL)})
    return (find_notebook(database, name) or ("", ""))[1]


def _keep_only(database: Connection, notebook: str, kind: str, names: list[str]) -> None:
    query = "SELECT name, id FROM base_cell WHERE notebook_id = ? AND type = ?"
    present = dict(database.execute(query, [notebook, kind]))
    for key in present.keys() - names:
        _drop(database, kind, key, present[key])
    for key in names:
        if key not in present:
            _add(database, notebook, kind, key)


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
