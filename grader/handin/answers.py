'''How written answers are kept in a script and in a notebook.

In a notebook, an answer is the text cell `question-ID`. In a script, it is a raw string between two
marks, so that prose, apostrophes and LaTeX need no care:

    r"""[answer large_beta]
    It overshoots, since the steps add up to $\\eta / (1 - \\beta)$.
    """  # [end of answer]
'''

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from textwrap import dedent, indent, wrap
from typing import Any, NamedTuple

from grader.i18n import _

QUESTION = "question-"
"""Starts the id of a notebook's answer cell."""

_RULE = "# " + "-" * 98
_OPENING = re.compile(r'^r"""\[answer ([\w-]+)\]', re.MULTILINE)
_END = '"""  # [end of answer]'
_CLOSING = re.compile(r'""" *# *\[end of answer\]')
_QUOTES, _ESCAPED = '"""', '""\\"'
# What an untouched cell holds, in each language: a file does not say which it was released in.
_PROMPT = re.compile(r"\A\*?(Your answer|Votre réponse)\s?:\*?\s*")


class Question(NamedTuple):
    id: str
    title: str
    text: str
    """In Markdown."""
    points: float | None = None


class Cell(NamedTuple):
    id: str
    is_code: bool
    text: str


def as_script(questions: Iterable[Question], answers: Mapping[str, str] | None = None) -> str:
    """The questions, each with its answer or a place for one, to put at the end of a script."""
    blocks = []
    for question in questions:
        heading = f"{question.title} ({question.id})"
        if question.points:
            heading += ". " + _("Points: {points:g}").format(points=question.points)
        advice = _("Write your answer between the two marks below, and keep them.")
        text = _storable(f"{heading}\n\n{question.text.strip()}\n\n{advice}")
        comments = [f"# {row}".rstrip() for line in text.split("\n") for row in _wrapped(line)]
        answer = _storable((answers or {}).get(question.id, "")).strip()
        # Indented, so that no line of an answer can pass for a mark.
        body = indent(answer.replace(_QUOTES, _ESCAPED), "    ")
        lines = [_RULE, "#", *comments, f'r"""[answer {question.id}]', body, _END]
        blocks.append("\n".join(lines) + "\n")
    return "\n\n".join(blocks)


def read_answers(file: str | bytes | Mapping[str, Any]) -> dict[str, str]:
    """By question, what a script or notebook holds in its places: "" where one is left blank."""
    if isinstance(file, bytes):
        file = file.decode("utf-8-sig", errors="replace")
    notebook = as_notebook(file) if isinstance(file, str) else file
    if notebook is not None:
        found = [
            (cell.id.removeprefix(QUESTION), _PROMPT.sub("", cell.text))
            for cell in cells(notebook)
            if cell.id.startswith(QUESTION)
        ]
    else:
        script = _storable(str(file))
        found = [
            (name, dedent(script[start:end]).replace(_ESCAPED, _QUOTES).strip())
            for name, start, end in _places(script)
        ]
    answers: dict[str, str] = {}
    for name, text in found:
        answers[name] = "\n\n".join(filter(None, (answers.get(name), text)))
    return answers


def still_blank(questions: Iterable[str], files: Mapping[str, bytes]) -> list[str]:
    """The questions that none of these scripts and notebooks answers in its place."""
    read = [read_answers(data) for data in files.values()]
    return [name for name in questions if not any(answers.get(name) for answers in read)]


def without_answers(script: str) -> str:
    """With every place emptied, so that even quotes typed there break nothing. Lines stay put."""
    parts, done = [], 0
    for _name, start, end in _places(script):
        parts += [script[done:start], "\n" * script.count("\n", start, end)]
        done = end
    return "".join([*parts, script[done:]])


def without_questions(script: str) -> str:
    """What `as_script` added is taken out, for an editor that has its own places for answers."""
    script = without_answers(script)
    block = rf"(?m)^(?:{_RULE}\r?\n(?:#.*\n){{0,200}})?{_OPENING.pattern}\n*{_CLOSING.pattern}\s*"
    return re.sub(block, "", script).rstrip() + "\n"


def as_notebook(text: str) -> dict[str, Any] | None:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return notebook if isinstance(notebook, dict) and "cells" in notebook else None


def cells(notebook: Mapping[str, Any]) -> Iterator[Cell]:
    """Editors move or drop a cell's id, so nbgrader's name for an answer cell counts as one."""
    for cell in _part(notebook, "cells", list):
        metadata = _part(cell, "metadata", dict)
        roles = _part(metadata, "nbgrader", dict)
        key = _part(cell, "id", str) or _part(metadata, "id", str)
        if roles.get("solution") and roles.get("grade"):
            key = QUESTION + _part(roles, "grade_id", str)
        text = _part(cell, "source", str) or "".join(map(str, _part(cell, "source", list)))
        yield Cell(key, _part(cell, "cell_type", str) not in ("markdown", "raw"), text.strip())


def _part(parent: object, key: str, kind: type) -> Any:
    """A student's notebook is any JSON: what is missing or of the wrong type counts as empty."""
    value = parent.get(key) if isinstance(parent, Mapping) else None
    return value if isinstance(value, kind) else kind()


def _places(script: str) -> Iterator[tuple[str, int, int]]:
    """Each answer's question, start and end. Without its second mark, it ends with its string."""
    openings = list(_OPENING.finditer(script))
    limits = [*(opening.start() for opening in openings), len(script)][1:]
    for opening, limit in zip(openings, limits, strict=True):
        closing = _CLOSING.search(script, opening.end(), limit)
        end = closing.start() if closing else script.find(_QUOTES, opening.end(), limit)
        if end >= 0:
            yield opening[1], opening.end(), end


def _storable(text: str) -> str:
    """Python reads neither a null nor half a surrogate pair, and ends a line at a lone return."""
    return "\n".join(text.replace("\0", "").encode(errors="replace").decode().splitlines())


def _wrapped(line: str) -> list[str]:
    """A line that its author has wrapped already is left as it is."""
    if len(line) <= 120:
        return [line]
    return wrap(line, 98, break_long_words=False, break_on_hyphens=False)
