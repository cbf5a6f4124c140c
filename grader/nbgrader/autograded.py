"""The notebook that formgrader and nbgrader's feedback show.

It is our released notebook with the student's work put in as text, never the student's own file,
so it is valid whatever was handed in and holds no script of theirs.
"""

from html import escape
from textwrap import fill

from grader.course.grading.writing import Writing
from grader.handin.reading import HandIn
from grader.i18n import _
from grader.nbgrader.released import (
    ANSWER,
    BACKGROUND,
    QUESTION,
    Cell,
    Notebook,
    markdown,
    roles_of,
    text_of,
)
from grader.result import MARKS, ExerciseResult, Result
from grader.student.hints import IN_A_NOTEBOOK, hinting_by

_LONGEST = 100_000  # characters in a cell
_WIDTH = 110
_PRINTED_LINES = 20


def build(released: Notebook, result: Result, handin: HandIn | None, writing: Writing) -> Notebook:
    results = {each.id: hinting_by(IN_A_NOTEBOOK, each) for each in result.exercises}
    cells = []
    if result.withheld is not None:
        notice = _("Not graded yet: this is not a zero.")
        cells.append(markdown("withheld", f"**{notice}**\n\n{_quoted(result.withheld)}"))
    if result.notes:
        cells.append(markdown("notes", _quoted("\n".join(result.notes))))
    for cell in released["cells"]:
        if cell["id"].startswith(BACKGROUND):  # a marker would scroll past it for every student
            continue
        grade_id = roles_of(cell).get("grade_id", "")
        if grade_id in results:
            cell = cell | {"outputs": _outputs(results[grade_id]), "execution_count": 1}
        elif cell["id"].endswith(ANSWER):
            cell = cell | {"source": _code(handin, grade_id.removesuffix(ANSWER))}
        elif cell["id"].startswith(QUESTION):
            answer = writing.answers.get(cell["id"].removeprefix(QUESTION))
            if answer is None and writing.elsewhere:
                answer = _("No answer in this cell. The hand-in's other text is at the end.")
            elif answer and "](attachment:" in answer:
                answer += "\n\n" + _("Its images are only in the file that was handed in.")
            cell = cell | {"source": _quoted(answer) if answer else text_of(cell)}
        cells.append(cell)
    if writing.elsewhere:
        title = _("Other text in the hand-in")
        cells.append(markdown("elsewhere", f"## {title}\n\n{_quoted(writing.elsewhere)}"))
    return released | {"cells": cells}


def _quoted(text: str) -> str:
    """One line of HTML, in which neither Markdown nor MathJax finds anything to interpret."""
    body = escape(text[:_LONGEST]).replace("\r", "").replace("\n", "&#10;")
    return f'<pre style="white-space: pre-wrap; word-break: normal">{body}</pre>'


def _code(handin: HandIn | None, name: str) -> str:
    if handin is None:
        return ""
    if (program := handin.program(name)) is None:
        return "# " + _("No function {name} was found.").format(name=name)
    fragments = [*(f for module in program.modules.values() for f in module), *program.main]
    lines, file = [], None
    for fragment in fragments:
        heading = "" if fragment.file == file else f"# {fragment.file}\n"
        lines.append(heading + fragment.source.rstrip())
        file = fragment.file
    return "\n\n".join(lines)[:_LONGEST]


def _outputs(result: ExerciseResult) -> list[Cell]:
    """The diagnosis, then the points as a plain float, which is how nbgrader reads a test cell."""
    lines = [*result.message.splitlines(), ""]
    for check in result.checks:
        sign = MARKS["passed" if check.passed else "failed"]
        lines.append(f"{sign} {check.title}  {check.points:g}/{check.max_points:g}  {check.figure}")
    # nbgrader's pages do not wrap an output.
    lines = [fill(line, _WIDTH, subsequent_indent="  ") for line in lines]
    if printed := result.output.splitlines():
        more = ["..."] if len(printed) > _PRINTED_LINES else []
        lines += ["", _("Your code printed:"), *printed[:_PRINTED_LINES], *more]
    return [
        {"output_type": "stream", "name": "stdout", "text": "\n".join(lines).strip("\n")},
        {
            "output_type": "execute_result",
            "execution_count": 1,
            "data": {"text/plain": repr(float(result.points))},
            "metadata": {},
        },
    ]
