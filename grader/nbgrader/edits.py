"""Carries an instructor's edits of a source notebook over to the newly generated one."""

from dataclasses import dataclass
from pathlib import Path

import nbformat

from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.nbgrader.released import Cell, Notebook, roles_of, text_of


@dataclass(frozen=True)
class Merged:
    notebook: Notebook
    loses_edits: bool
    """True when an edited cell had to be generated again, or dropped."""


def _digest(cell: Cell) -> str:
    return fingerprint(text_of(cell), float(roles_of(cell).get("points", 0)))


def merge(fresh: Notebook, path: Path) -> Merged:
    """Keeps the cells added to or deleted from `path`, and the edits that are still possible."""
    digests = {cell["id"]: _digest(cell) for cell in fresh["cells"]}
    fresh["metadata"]["descent"]["generated"] = digests
    if not path.exists():
        return Merged(fresh, False)
    old = _read(path)
    generated = old["metadata"].get("descent", {}).get("generated", {})
    present = {cell.get("id") for cell in old["cells"]}
    if not present & generated.keys():
        return Merged(fresh, True)

    cells = {
        cell["id"]: cell
        for cell in fresh["cells"]
        if cell["id"] in present or cell["id"] not in generated or roles_of(cell)
    }
    added: dict[str | None, list[Cell]] = {key: [] for key in (None, *cells)}
    previous, loses_edits = None, False
    for cell in old["cells"]:
        key = cell.get("id")
        if key not in generated:
            if roles_of(cell).get("grade") or roles_of(cell).get("task"):
                raise UserError(
                    f"{path} has a graded cell of its own, {roles_of(cell).get('grade_id')!r}. "
                    "Only course.toml gives points: make it an ordinary cell."
                )
            added[previous].append(cell)
        elif _digest(cell) != generated[key]:
            unmoved = digests.get(key) == generated[key]
            if unmoved and roles_of(cell).get("points") == roles_of(cells[key]).get("points"):
                cells[key]["source"] = text_of(cell)
            else:
                loses_edits = True
        previous = key if key in cells else previous
    ordered = added[None] + [each for key, cell in cells.items() for each in (cell, *added[key])]
    return Merged(fresh | {"cells": ordered}, loses_edits)


def is_edited(path: Path) -> bool:
    notebook = _read(path)
    digests = {cell.get("id"): _digest(cell) for cell in notebook["cells"]}
    return bool(digests != notebook["metadata"].get("descent", {}).get("generated"))


def _read(path: Path) -> Notebook:
    try:
        notebook: Notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (ValueError, TypeError, AttributeError, nbformat.ValidationError):
        raise UserError(
            f"{path} is not a valid notebook. Repair it, or delete it to have it generated again."
        ) from None
    return notebook
