"""Grades what is about to be released: the solutions must get full marks, and the kit none."""

import ast
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.author import stubs
from grader.author.building import require_current_public_key
from grader.content.handout import Section
from grader.course.bundles.wheel import Files
from grader.course.settings import Assignment
from grader.errors import UserError
from grader.handin.reading import Unreadable, read_handin
from grader.i18n import _, speaking
from grader.judge.engine import Engine, withheld
from grader.judge.key import Keys
from grader.nbgrader.released import ANSWER, Notebook, text_of
from grader.result import Result
from grader.worker.runner import Runner

_NOTHING = "Nothing was released."


def require_signatures(assignment: Assignment, notebook: Notebook, path: Path) -> None:
    """Students keep the `def` that they are given, and the checks call the exercise's own."""
    given = {cell["id"]: text_of(cell) for cell in notebook["cells"]}
    for name in assignment.scheme.points:
        place = f"In {path}, the cell of {name}"
        try:
            found = dict(_signatures(given[name + ANSWER]))
        except SyntaxError as error:
            raise UserError(
                f"{place} is not valid Python without its solution: {error.msg}, in "
                f"`{(error.text or '').strip()}`. {_NOTHING}"
            ) from None
        for function, expected in _signatures(stubs.stub(name)):
            if function not in found:
                raise UserError(
                    f"{place} would give students no `def {expected}`. Keep that line, with "
                    f"### BEGIN SOLUTION and ### END SOLUTION around the body. {_NOTHING}"
                )
            if found[function] != expected:
                raise UserError(
                    f"{place} reads `{found[function]}`, but the checks are those of `{expected}`, "
                    "so students who keep your arguments and defaults would lose points. Put that "
                    f"back, or write the exercise your way with `grader exercise new`. {_NOTHING}"
                )


def require_questions(assignment: Assignment, sections: list[Section], path: Path) -> None:
    """What is written in an answer's cell is a solution, which students do not get."""
    asked = {s.question for s in sections if s.markdown or s.title != _("Question")}
    for name in assignment.questions.keys() - asked:
        raise UserError(
            f"In {path}, the question {name!r} has no text. Write it in a cell just above that of "
            f"its answer. {_NOTHING}"
        )


def rehearse(
    assignment: Assignment, solved: Files, kit: Files, path: Path, keys: Keys, runner: Runner
) -> None:
    with speaking("en"):
        engine = Engine(assignment.scheme, runner, keys)
        result = _grade(engine, solved, path.name)
        if failed := [each for each in result.exercises if each.status != "passed"]:
            first = failed[0]
            require_current_public_key(first.id)
            raise UserError(
                f"In {path}, the solution of {first.id} gets {first.points:g} of "
                f"{first.max_points:g} points. {_NOTHING}\n{first.message}"
            )
        if result.withheld:
            for name in assignment.scheme.points:
                require_current_public_key(name)
            raise UserError(f"{path} could not be graded. {result.withheld} {_NOTHING}")
        for name in (each for each in kit if _may_answer(each, kit[each], assignment)):
            for given in _grade(engine, {name: kit[name]}, name).exercises:
                if given.points or given.status == "passed":
                    raise UserError(
                        f"As students would get it, {name} already earns {given.points:g} points "
                        f"for {given.id}. In {path.parent}, keep solutions between the notebook's "
                        f"### BEGIN SOLUTION and ### END SOLUTION. {_NOTHING}"
                    )


def _may_answer(name: str, content: bytes, assignment: Assignment) -> bool:
    mentioned = any(f" {each}".encode() in content for each in assignment.scheme.points)
    return name.endswith((".ipynb", ".py")) and mentioned


def _grade(engine: Engine, files: Files, counted: str) -> Result:
    with TemporaryDirectory(prefix="grader-") as scratch:
        for name, content in files.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        try:
            handin = read_handin(Path(scratch, counted), engine.scheme.points, neighbours=True)
        except Unreadable as problem:
            return withheld(engine.scheme, str(problem))
        return engine.grade(handin)


def _signatures(source: str) -> Iterator[tuple[str, str]]:
    """Each function's and method's name, and its arguments without their annotations."""
    for statement in ast.parse(source).body:
        for node in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
            if isinstance(node, ast.FunctionDef):
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None
                yield node.name, f"{node.name}({ast.unparse(node.args)})"
