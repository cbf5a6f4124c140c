"""`grader exercise new` and `grader exercise test`."""

import keyword
import sys
from pathlib import Path
from textwrap import indent

import click

from grader.course.options import PATH, course_option
from grader.errors import UserError

_TEMPLATE = Path(__file__).with_name("new_exercise.py.in")


@click.group()
def exercise() -> None:
    """Write and test the course's own exercises."""


@exercise.command()
@click.argument("name", metavar="ID")
@course_option
def new(name: str, course: Path) -> None:
    """Write exercises/ID.py: a working exercise, to edit."""
    from grader.author import own
    from grader.content import catalog

    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name) or name[0] == "_":
        raise UserError(
            f"{name!r} cannot name a function. Use letters, digits and _, as in Python."
        )
    if name in ("np", "exercise"):
        raise UserError(f"An exercise's file needs the name {name} for itself. Choose another.")
    folder = _root(course) / own.FOLDER
    path = next(iter(own.declared(folder).get(name, [])), folder / f"{name}.py")
    if path.exists():
        raise UserError(f"{path} is already there. Edit it, or choose another name.")
    folder.mkdir(exist_ok=True)
    text = _TEMPLATE.read_text(encoding="utf-8").replace("NAME", name)
    path.write_text(text.replace("TITLE", name.replace("_", " ").capitalize()), encoding="utf-8")
    print(f"Wrote {path}. Edit it, then run `grader exercise test {name}`.")
    print(f'To set it, add "{name}" to an assignment in course.toml, and run `grader release`.')
    if name in catalog.exercises():
        print(f"In this course it will take the place of Descent's own {name}.")


@exercise.command()
@click.argument("names", metavar="[ID]...", nargs=-1)
@course_option
@click.option("--answer", type=PATH, help="A student's file: show what its writer would be told.")
def test(names: tuple[str, ...], course: Path, answer: Path | None) -> None:
    """Try the course's exercises, and say what their checks would miss."""
    from grader.author import own

    root = _root(course)
    declared = own.declared(root / own.FOLDER)
    if not declared:
        raise UserError(f"{root / own.FOLDER} holds no exercise. Run `grader exercise new ID`.")
    chosen = []
    for name in names:
        in_file = [each for each in declared if declared[each][0].stem == Path(name).stem]
        if not (name in declared or in_file):
            raise UserError(f"There is no exercise {name!r} here. They are: {', '.join(declared)}.")
        chosen += [name] if name in declared else in_file
    if answer:
        _try_answer(root, chosen or list(declared), answer)
    elif not all([_tested(root, name) for name in chosen or declared]):  # noqa: C419
        sys.exit(1)


def _tested(root: Path, name: str) -> bool:
    from grader.author import gate, own

    try:
        own.draft_of(root, [name], mutants=False)
        review = gate.review(name)
    except UserError as error:
        review = gate.Review(faults=[str(error)])
    print(f"{'✗' if review.faults else '✓'} {name}: {', '.join(review.facts)}".rstrip(": "))
    for line in [*review.faults, *(f"Note: {each}" for each in review.advice)]:
        print(indent(line, "  "))
    return not review.faults


def _try_answer(root: Path, names: list[str], path: Path) -> None:
    from grader.author import own
    from grader.content.scheme import Scheme
    from grader.handin.reading import read_handin
    from grader.judge.engine import Engine
    from grader.result import MARKS
    from grader.worker.runner import Runner

    own.draft_of(root, names)
    with Runner() as runner:
        result = Engine(Scheme.of(names), runner).grade(read_handin(path, names))
    for each in result.exercises:
        print(f"{MARKS[each.status]} {each.id}: {each.points:g}/{each.max_points:g}")
        print(indent(each.message, "  "))
    if result.withheld:
        raise UserError(result.withheld)


def _root(course: Path) -> Path:
    """course.toml is not read: an exercise is written before it is listed there."""
    course = course.resolve()
    for folder in (course, *course.parents):
        if (folder / "course.toml").is_file() and course.is_dir():
            return folder
    if (course / "exercises").is_dir():
        return course
    raise UserError(
        f"There is no course.toml in {course}. Name the course's folder with --course, or make "
        "one with `grader init`."
    )


COMMANDS = [exercise]
