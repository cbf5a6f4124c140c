"""Turns a source notebook into the students', in memory, with nbgrader's own preprocessors.

nbgrader and nbformat take seconds to import, so a release does that once its keys are under way.
"""

import logging
from copy import deepcopy
from pathlib import Path

from grader.author.stubs import CODE_STUB
from grader.errors import UserError
from grader.nbgrader.released import Cell, Notebook

CLEAR_SOLUTIONS = {"code_stub": {"python": CODE_STUB}, "text_stub": ""}
# The steps of `nbgrader generate_assignment`, before and after it fills in the gradebook.
_BEFORE = ("CheckCellMetadata", "LockCells", "ClearSolutions", "ClearOutput", "ComputeChecksums")
_AFTER = ("ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums", "CheckCellMetadata")


def generate(source: Notebook, path: Path) -> tuple[Notebook, list[Cell]]:
    """The students' notebook, and its cells as the gradebook keeps them."""
    import nbformat
    from nbgrader import preprocessors
    from traitlets.config import Config

    notebook = nbformat.from_dict(source)
    options = {"config": Config({"ClearSolutions": CLEAR_SOLUTIONS}), "log": logging.Logger("", 99)}

    def apply(steps: tuple[str, ...]) -> None:
        for step in steps:
            getattr(preprocessors, step)(**options).preprocess(notebook, {})

    try:
        apply(_BEFORE)
        recorded = deepcopy(notebook.cells)
        apply(_AFTER)
    except (RuntimeError, nbformat.ValidationError) as error:
        cause = error.__context__ or error
        raise UserError(f"nbgrader refuses {path}: {str(cause).splitlines()[0]}") from None
    return notebook, recorded


def as_file(notebook: Notebook) -> bytes:
    import nbformat

    return f"{nbformat.writes(nbformat.from_dict(notebook))}\n".encode()
