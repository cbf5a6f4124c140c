"""Our notebooks, as plain JSON: importing nbformat takes longer than a rerun should."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.content.handout import Section
from grader.errors import UserError
from grader.handin.answers import QUESTION as QUESTION
from grader.i18n import _, speaking

if TYPE_CHECKING:
    from grader.course.folder import Course
    from grader.course.settings import Assignment

Cell = dict[str, Any]
Notebook = dict[str, Any]

ANSWER = "-answer"
"""An exercise's test cell has the exercise's id, and its solution cell this suffix too."""
BACKGROUND = "background-"
"""Starts the id of a cell that is no part of any one exercise or question."""
TEXT = "text-"
"""Starts the id of the cell that states an exercise or a question."""
INTRODUCTION = f"{BACKGROUND}introduction"
SET_UP = f"{BACKGROUND}set-up"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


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


def is_written_answer(cell: Cell) -> bool:
    """What nbgrader's toolbar calls a manually graded answer, in a text cell."""
    roles = roles_of(cell)
    return cell["cell_type"] == "markdown" and bool(roles.get("grade") and roles.get("solution"))


def worth(points: float | None) -> str:
    if points is None:
        return "*" + _("This question is not graded.") + "*"
    return "*" + _("Points: {points:g}").format(points=points) + "*"


def prompt() -> str:
    return "*" + _("Your answer:") + "*\n"


def encode(notebook: Notebook) -> bytes:
    # A student's text may hold half a surrogate pair, which no page can be written with.
    return json.dumps(notebook, ensure_ascii=False).encode(errors="replace")


def generated(path: Path) -> Notebook | None:
    """The notebook in that file, if Descent generated it."""
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        return notebook if "marking" in notebook["metadata"]["descent"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def is_ours(root: Path, name: str) -> bool:
    """Whether Descent released this assignment. The others are plain nbgrader's."""
    return any(generated(root / part / name / f"{name}.ipynb") for part in ("release", "source"))


def own_questions(path: Path) -> dict[str, float]:
    """The points of the written questions that the instructor has added to this notebook."""
    try:
        notebook = json.loads(path.read_bytes())
        ours = notebook["metadata"]["descent"]["generated"]
        added = [c for c in notebook["cells"] if c.get("id") not in ours and is_written_answer(c)]
        return {str(roles_of(c)["grade_id"]): float(roles_of(c)["points"]) for c in added}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}  # `release` says what is wrong with it.


def read(course: "Course", assignment: "Assignment") -> Notebook:
    """The notebook that students have, provided that course.toml still describes it."""
    if (notebook := generated(course.released_notebook(assignment.name))) is None:
        raise UserError(f"{assignment.name} is not released. Run `grader release` first.")
    marking = notebook["metadata"]["descent"]["marking"]
    if changed := [key for key, value in assignment.marking.items() if marking.get(key) != value]:
        raise UserError(
            f"In course.toml, {assignment.name} has changed ({', '.join(changed)}) since it was "
            "released. Run `grader release` first; manual scores and comments are kept."
        )
    return notebook


def sections(notebook: Notebook) -> list[Section]:
    """The handout that a released notebook makes, with all that the instructor wrote in it.

    A cell of theirs starts a section if it has a heading, or lies just above their own question's
    answer. Otherwise it goes on with the section above.
    """
    description = notebook["metadata"]["descent"]
    marking, ours = description["marking"], description["generated"]
    found: list[Section] = []
    cells = [c for c in notebook["cells"] if text_of(c).strip() or is_written_answer(c)]
    with speaking(marking["language"]):
        for above, cell in zip([None, *cells], cells, strict=False):
            key, (title, body) = cell.get("id", ""), _heading_and_body(cell)
            name = key.removeprefix(TEXT)
            if key == INTRODUCTION:  # What it says of the `check` cells is for the notebook alone.
                title, body = "", "\n\n".join(p for p in body.split("\n\n") if "`check" not in p)
            if key in ours and key.startswith(TEXT):
                body = body.replace(worth(marking["points"].get(name)), "", 1).strip()
                exercise, question = (name, None) if name in marking["exercises"] else (None, name)
                found.append(Section(title or name, body, exercise, question))
            elif key in ours and (cell["cell_type"] == "code" or key.startswith(QUESTION)):
                more = body.replace(prompt().strip(), "")
                if key.startswith(QUESTION) and more and found:
                    found.append(_joined(found.pop(), more))
            elif is_written_answer(cell):
                is_stated = above and above.get("id") not in ours and not is_written_answer(above)
                stated = found.pop() if is_stated else Section("", "")
                asked = _joined(stated, body.replace(prompt().strip(), ""))
                title = stated.title or title or _("Question")
                found.append(Section(title, asked.markdown, question=roles_of(cell)["grade_id"]))
            elif title or body or key not in ours:
                found.append(Section(title, body))
    merged: list[Section] = []
    for section in found:
        goes_on = merged and not section.title and not merged[-1].question
        merged.append(_joined(merged.pop(), section.markdown) if goes_on else section)
    return merged


def _heading_and_body(cell: Cell) -> tuple[str, str]:
    text = text_of(cell).strip()
    if cell["cell_type"] != "markdown":
        return "", text and f"````\n{text}\n````"
    for name, forms in cell.get("attachments", {}).items():
        for kind, data in forms.items():
            text = text.replace(f"attachment:{name}", f"data:{kind};base64,{''.join(data).strip()}")
    heading = re.match(r"#{1,6}\s+(.*)", text)
    return (heading[1].strip(), text[heading.end() :].strip()) if heading else ("", text)


def _joined(section: Section, more: str) -> Section:
    return replace(section, markdown=f"{section.markdown}\n\n{more.strip()}".strip())
