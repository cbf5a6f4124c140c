"""Carries an instructor's edits of a source notebook over to the newly generated one."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from grader.content import catalog
from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.nbgrader.released import (
    ANSWER,
    INTRODUCTION,
    QUESTION,
    SET_UP,
    TEXT,
    Cell,
    Notebook,
    is_written_answer,
    prompt,
    roles_of,
    text_of,
)


@dataclass(frozen=True)
class Merged:
    notebook: Notebook
    loses_edits: bool
    """True when an edited cell had to be generated again, or dropped."""


def _digest(cell: Cell) -> str:
    return fingerprint(text_of(cell), float(roles_of(cell).get("points", 0)))


def merge(stock: Notebook, path: Path) -> Merged:
    """Keeps the cells added to or deleted from `path`, and the edits that are still possible."""
    fresh = deepcopy(stock)
    description = fresh["metadata"]["descent"]
    digests = description["generated"] = {cell["id"]: _digest(cell) for cell in fresh["cells"]}
    if not path.exists():
        return Merged(fresh, False)
    old = _read(path)
    earlier = old["metadata"].get("descent", {})
    generated = earlier.get("generated", {})
    description["course"] = earlier.get("course", description["course"])
    present = {cell.get("id") for cell in old["cells"]}
    if not present & generated.keys():
        return Merged(fresh, True)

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
            holds = digests.get(key) == generated[key] or _is_only_revised(
                key, earlier, description
            )
            if (
                holds
                and key in cells
                and roles_of(cell).get("points") == roles_of(cells[key]).get("points")
            ):
                cells[key]["source"] = text_of(cell)
                if "attachments" in cell and cells[key]["cell_type"] == "markdown":
                    cells[key]["attachments"] = cell["attachments"]
            else:
                loses_edits = True
        previous = key if key in cells else previous
    ordered = added[None] + [each for key, cell in cells.items() for each in (cell, *added[key])]
    return Merged(fresh | {"cells": ordered}, loses_edits)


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
