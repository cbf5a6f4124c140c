"""The kit's script, made from the released notebook so that the two say the same."""

import ast
import re
from textwrap import wrap

from grader.author import stubs
from grader.course.settings import Assignment
from grader.handin.answers import Question, as_script
from grader.nbgrader.released import ANSWER, Cell, Notebook, prompt, sections, text_of

_IMAGE_DATA = re.compile(r"\((data|attachment):[^)]*\)")


def script(assignment: Assignment, notebook: Notebook, stock: Notebook) -> str:
    """The stubs, then the questions. What the instructor added to `stock` comes at its place."""
    questions = [
        Question(
            each.question,
            each.title,
            _IMAGE_DATA.sub("(handout.html)", each.markdown),
            assignment.questions.get(each.question),
        )
        for each in sections(notebook)
        if each.question
    ]
    asked = "\n".join(f"{question.title}\n{question.text}" for question in questions)
    ours = {cell["id"]: text_of(cell) for cell in stock["cells"]}
    text = stubs.stub_file(assignment.scheme.points)
    above: list[str] = []
    for cell in notebook["cells"]:
        name = cell["id"].removesuffix(ANSWER)
        if cell["id"] in ours and cell["id"] != name and name in assignment.scheme.points:
            text = text.replace(stubs.stub(name), "\n\n".join([*above, text_of(cell).strip()]), 1)
            above = []
        elif added := _added(cell, ours.get(cell["id"], ""), asked):
            above.append(added)
    rest = [f"{part}\n" for part in above]
    whole = "\n\n".join(filter(None, [text, *rest, as_script(questions)]))
    return whole.replace("\0", "")  # Python refuses it even in a comment.


def _added(cell: Cell, stock: str, asked: str) -> str:
    """Their code as it is, if a script can run it, and their paragraphs as comments."""
    if cell["cell_type"] == "code":
        ours = set(stock.splitlines()) - {""}
        code = "\n".join(line for line in text_of(cell).splitlines() if line not in ours).strip()
        try:
            names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
        except SyntaxError:
            return ""
        return "" if "check" in names else code
    paragraphs = _IMAGE_DATA.sub("(handout.html)", text_of(cell)).split("\n\n")
    own = [each.strip() for each in paragraphs if each.strip() not in stock + prompt()]
    lines = [line for line in "\n\n".join(own).splitlines() if line.strip("# ") not in asked]
    return "\n".join(f"# {row}" for line in lines for row in wrap(line, 98, break_long_words=False))
