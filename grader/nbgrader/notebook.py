"""Generates an assignment's source notebook: the handout, the solutions and the check cells."""

from collections.abc import Iterator
from textwrap import indent
from typing import Any

from grader.author import stubs
from grader.content import catalog, handout
from grader.content.handout import Section
from grader.course.settings import Assignment
from grader.course.stored import fingerprint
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
    markdown,
    prompt,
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
