"""An assignment's source notebook: the handout, the solutions and the check cells, generated
afresh at each release, with the instructor's edits carried over.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from textwrap import indent
from typing import Any

from grader.author import stubs
from grader.content import catalog, handout
from grader.content.handout import Section
from grader.course.settings import Assignment
from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.i18n import _, speaking
from grader.nbgrader.released import (
    ANSWER,
    BACKGROUND,
    INTRODUCTION,
    KERNEL,
    QUESTION,
    SET_UP,
    TEXT,
    Cell,
    Notebook,
    code,
    is_written_answer,
    markdown,
    prompt,
    roles_of,
    text_of,
    worth,
)
from grader.student.task import KIT_FILE

MOST_PACKED = 100_000
"""Up to this size, a course's own exercises travel in the notebook. Larger, they lie beside it."""


def source_notebook(assignment: Assignment, course: str) -> Notebook:
    """`course` is the name under which browsers keep the students' work."""
    description = {"format": 1, "marking": assignment.marking, "course": course}
    packed = catalog.packed(assignment.scheme.points)
    if 0 < len(packed) <= MOST_PACKED:
        description["exercises"] = packed
    with speaking(assignment.language):
        cells = [_introduction(assignment), _setup(assignment, packed)]
        for section in handout.sections(assignment.scheme.points):
            cells += _cells(section, assignment)
    return {
        "cells": cells,
        "metadata": {
            "kernelspec": KERNEL,
            "language_info": {"name": "python"},
            "descent": description,
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _roles(grade_id: str, *, solution: bool = False, points: float | None = None) -> dict[str, Any]:
    roles = {"grade": points is not None, "solution": solution, "locked": not solution}
    scored = {} if points is None else {"points": points}
    return {"nbgrader": {"schema_version": 3, "grade_id": grade_id, "task": False} | roles | scored}


def _introduction(assignment: Assignment) -> Cell:
    text = _(
        "Run the next cell first. In each exercise, replace `raise NotImplementedError` with your "
        "code, run that cell, then run the `check` cell below it. Keep the functions' names and "
        "arguments. You may add cells of your own."
    )
    hint = _hint(next(iter(assignment.scheme.points)))
    return markdown(INTRODUCTION, f"# {assignment.name}\n\n{text}\n\n{hint}")


def _hint(exercise: str) -> str:
    text = _("If you are stuck, {call} gives a hint, and likewise for each exercise.")
    return text.format(call=f'`check.hint("{exercise}")`')


def _setup(assignment: Assignment, packed: str) -> Cell:
    colab = _("On Colab: upload the wheel from the kit's engine folder, then uncomment this line.")
    points = "\n".join(f'"{name}": {value},' for name, value in assignment.scheme.points.items())
    own = f'\n    exercises="{packed}",' if packed else ""
    if len(packed) > MOST_PACKED:
        own = f'\n    exercises=json.load(open("{KIT_FILE}"))["exercises"],'
    imports = "import json\n\n" * (len(packed) > MOST_PACKED) + "import numpy as np"
    source = f"""\
# {colab}
# %pip install -q ./descent_kit-*.whl
{imports}

from grader.student.notebook import checker

# {_hint(next(iter(assignment.scheme.points)))}
check = checker(
    {{
{indent(points, " " * 8)}
    }},
    language="{assignment.language}",
    convention_share={assignment.scheme.convention_share},{own}
)"""
    return code(SET_UP, source, _roles("set-up"))


def _cells(section: Section, assignment: Assignment) -> Iterator[Cell]:
    name = section.exercise or section.question
    key = name or fingerprint(section.title, section.concerns)
    points = assignment.maxima.get(key)
    text = [f"## {section.title}", section.markdown]
    if name:
        text.insert(1, worth(points))
    yield markdown(TEXT + key if name else BACKGROUND + key, "\n\n".join(text))

    if section.exercise:
        yield code(key + ANSWER, stubs.solution(key), _roles(key + ANSWER, solution=True))
        yield code(f"check-{key}", f'check("{key}")', _roles(key, points=points))
    elif section.question:
        if points is None:  # nbgrader has no answer cell without points
            yield markdown(QUESTION + key, prompt())
        else:
            source = f"{prompt()}<!-- BEGIN SOLUTION -->\n<!-- END SOLUTION -->"
            yield markdown(QUESTION + key, source, _roles(key, solution=True, points=points))


def merge(stock: Notebook, path: Path) -> tuple[Notebook, bool]:
    """Keeps the cells added to or deleted from `path`, and the edits that are still possible.

    Also says whether an edited cell had to be generated again, or dropped.
    """
    fresh = deepcopy(stock)
    description = fresh["metadata"]["descent"]
    digests = description["generated"] = {cell["id"]: _digest(cell) for cell in fresh["cells"]}
    if not path.exists():
        return fresh, False
    old = _read(path)
    earlier = old["metadata"].get("descent", {})
    generated = earlier.get("generated", {})
    description["course"] = earlier.get("course", description["course"])
    present = {cell.get("id") for cell in old["cells"]}
    if not present & generated.keys():
        return fresh, True

    cells = {
        cell["id"]: cell
        for cell in fresh["cells"]
        if cell["id"] in present or cell["id"] not in generated or _is_needed(cell, description)
    }
    added: dict[str | None, list[Cell]] = {key: [] for key in (None, *cells)}
    previous, loses_edits = None, False
    for cell in old["cells"]:
        key = cell.get("id")
        if key not in generated:
            if roles_of(cell).get("grade") or roles_of(cell).get("task"):
                _make_question(cell, description["marking"]["points"], cells, path)
            added[previous].append(cell)
        elif _digest(cell) != generated[key]:
            is_same = digests.get(key) == generated[key]
            holds = key in cells and (is_same or _is_only_revised(key, earlier, description))
            if holds and roles_of(cell).get("points") == roles_of(cells[key]).get("points"):
                cells[key]["source"] = text_of(cell)
                if "attachments" in cell and cells[key]["cell_type"] == "markdown":
                    cells[key]["attachments"] = cell["attachments"]
            else:
                loses_edits = True
        previous = key if key in cells else previous
    ordered = added[None] + [each for key, cell in cells.items() for each in (cell, *added[key])]
    return fresh | {"cells": ordered}, loses_edits


def is_edited(path: Path) -> bool:
    notebook = _read(path)
    digests = {cell.get("id"): _digest(cell) for cell in notebook["cells"]}
    return bool(digests != notebook["metadata"].get("descent", {}).get("generated"))


def _is_only_revised(key: str, earlier: Notebook, now: Notebook) -> bool:
    """A later Descent's wording does not replace the instructor's. Their own changes do."""
    name = key.removeprefix(TEXT).removeprefix(QUESTION).removesuffix(ANSWER)
    before, after = earlier.get("marking", {}), now["marking"]
    theirs = [text for own in catalog.own().values() for text in (own.id, *own.questions)]
    return (
        key not in (INTRODUCTION, SET_UP)
        and name not in theirs
        and before.get("language") == after["language"]
        and before.get("points", {}).get(name) == after["points"].get(name)
    )


def _is_needed(cell: Cell, description: Notebook) -> bool:
    """Deleted or not, whatever is graded comes back with its text."""
    return bool(roles_of(cell)) or cell["id"].removeprefix(TEXT) in description["marking"]["points"]


def _make_question(
    cell: Cell, points: Mapping[str, float], ours: Mapping[str, Cell], path: Path
) -> None:
    """Gives the instructor's own written answer the id and the prompt that ours have."""
    name = str(roles_of(cell).get("grade_id"))
    if not is_written_answer(cell):
        raise UserError(
            f"{path} has a graded cell of its own, {name!r}. For a written question, make it a "
            'Markdown cell marked "Manually graded answer". For code, see `grader exercise new`.'
        )
    if f"{TEXT}{name}" in ours or f"{QUESTION}{name}" in ours or len(f"{QUESTION}{name}") > 64:
        raise UserError(f"In {path}, give your question {name!r} a short ID of its own.")
    if name not in points or not 0 < points[name] <= 1e6:
        raise UserError(f"In {path}, give your question {name!r} its points.")
    cell["id"] = f"{QUESTION}{name}"
    cell["metadata"]["nbgrader"]["points"] = points[name]
    if "BEGIN SOLUTION" not in text_of(cell):  # nbgrader would leave students an empty cell.
        cell["source"] = (
            f"{prompt()}<!-- BEGIN SOLUTION -->\n{text_of(cell)}\n<!-- END SOLUTION -->"
        )


def _read(path: Path) -> Notebook:
    import nbformat

    try:
        notebook: Notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
        for cell in notebook["cells"]:
            float(roles_of(cell).get("points", 0))
    except (ValueError, TypeError, AttributeError, AssertionError, nbformat.ValidationError) as e:
        cause = str(e).partition("\n")[0][:200] or "its version cannot be read"
        raise UserError(
            f"{path} is not a valid notebook ({cause}). Repair it, or delete it to have it "
            "generated again."
        ) from None
    return notebook


def _digest(cell: Cell) -> str:
    return fingerprint(text_of(cell), float(roles_of(cell).get("points", 0)))
