"""The released notebook, as plain JSON: importing nbformat takes longer than a rerun should."""

import json
from typing import Any

from grader.course.folder import Course
from grader.course.settings import Assignment
from grader.errors import UserError

Cell = dict[str, Any]
Notebook = dict[str, Any]

ANSWER = "-answer"
"""An exercise's test cell has the exercise's id, and its solution cell this suffix too."""
BACKGROUND = "background-"
"""Starts the id of a cell that is no part of any one exercise or question."""
QUESTION = "question-"
"""Starts the cell id of a written answer, whether or not it carries points."""


def markdown(key: str, text: str, metadata: dict[str, Any] | None = None) -> Cell:
    return {"cell_type": "markdown", "id": key, "metadata": metadata or {}, "source": text}


def code(key: str, text: str, metadata: dict[str, Any] | None = None) -> Cell:
    unrun: Cell = {"cell_type": "code", "execution_count": None, "outputs": []}
    return markdown(key, text, metadata) | unrun


def roles_of(cell: Cell) -> dict[str, Any]:
    """nbgrader's metadata."""
    return dict(cell["metadata"].get("nbgrader", {}))


def text_of(cell: Cell) -> str:
    return "".join(cell["source"])


def encode(notebook: Notebook) -> bytes:
    # A student's text may hold half a surrogate pair, which no page can be written with.
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def read(course: Course, assignment: Assignment) -> Notebook:
    """The notebook that students have, provided that course.toml still describes it."""
    try:
        notebook: Notebook = json.loads(course.released_notebook(assignment.name).read_bytes())
        marking = notebook["metadata"]["descent"]["marking"]
    except (FileNotFoundError, ValueError, KeyError):
        raise UserError(f"{assignment.name} is not released. Run `grader release` first.") from None
    if changed := [key for key, value in assignment.marking.items() if marking.get(key) != value]:
        raise UserError(
            f"In course.toml, {assignment.name} has changed ({', '.join(changed)}) since it was "
            "released. Run `grader release` first; manual scores and comments are kept."
        )
    return notebook
