"""The notebook that formgrader and nbgrader's feedback show.

It is our released notebook with the student's work put in as text, never the student's own file,
so it is valid whatever was handed in and holds no script of theirs.
"""

from html import escape
from textwrap import fill

from grader.course.grading.writing import Writing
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
from grader.student.page import with_hints
from grader.student.rendering import prose

_LONGEST = 100_000  # characters in a cell
_WIDTH = 110
_PRINTED_LINES = 20


def notebook(released: Notebook, result: Result, writing: Writing) -> Notebook:
    results = with_hints(result)
    cells, elsewhere = [], writing.elsewhere()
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
        elif cell["id"].startswith(QUESTION):
            answer = writing.answers.get(cell["id"].removeprefix(QUESTION))
            if answer is None and elsewhere:
                answer = _("No answer in this cell. The hand-in's other text is at the end.")
            elif answer and "](attachment:" in answer:
                answer += "\n\n" + _("Its images are only in the file that was handed in.")
            cell = cell | {"source": _quoted(answer) if answer else text_of(cell)}
        elif cell["id"].endswith(ANSWER):
            cell = cell | {"source": _code(results.get(grade_id.removesuffix(ANSWER)))}
        cells.append(cell)
    if elsewhere:
        title = _("Other text in the hand-in")
        cells.append(markdown("elsewhere", f"## {title}\n\n{_quoted(elsewhere)}"))
    return released | {"cells": cells}


def _quoted(text: str) -> str:
    """One line of HTML, in which neither Markdown nor MathJax finds anything to interpret."""
    body = escape(text[:_LONGEST]).replace("\r", "").replace("\n", "&#10;")
    return f'<pre style="white-space: pre-wrap; word-break: normal">{body}</pre>'


def _code(result: ExerciseResult | None) -> str:
    if result is None:
        return ""
    if not result.code:
        return "# " + _("No function {name} was found.").format(name=result.id)
    lines, file = [], None
    for excerpt in result.code:
        heading = "" if excerpt.file == file else f"# {excerpt.file}\n"
        lines.append(heading + excerpt.source.rstrip())
        file = excerpt.file
    return "\n\n".join(lines)[:_LONGEST]


def _outputs(result: ExerciseResult) -> list[Cell]:
    """The diagnosis, then the points as a plain float, which is how nbgrader reads a test cell."""
    lines = [*result.message.splitlines(), ""]
    for check in [] if result.status == "waiting" else result.checks:
        sign = MARKS["passed" if check.passed else "failed"]
        lines.append(f"{sign} {check.title}  {check.points:g}/{check.max_points:g}  {check.figure}")
    verbatim = result.status not in ("passed", "failed")
    # nbgrader's pages do not wrap an output.
    lines = [fill(prose(n, verbatim).striptags(), _WIDTH, subsequent_indent="  ") for n in lines]
    if printed := result.output.splitlines():
        more = ["..."] if len(printed) > _PRINTED_LINES else []
        lines += ["", _("Your code printed:"), *printed[:_PRINTED_LINES], *more]
    stream = {"output_type": "stream", "name": "stdout", "text": "\n".join(lines).strip("\n")}
    if result.status == "waiting":
        return [stream]
    return [
        stream,
        {
            "output_type": "execute_result",
            "execution_count": 1,
            "data": {"text/plain": repr(float(result.points))},
            "metadata": {},
        },
    ]
