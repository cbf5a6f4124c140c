"""A result on one screen: a line for each exercise, the total, then the first thing to fix."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from rich.console import Console
from rich.text import Text

from grader.content import catalog
from grader.content.wording import decimals
from grader.i18n import _, speaking
from grader.result import MARKS, ExerciseResult, Result, Status

Row = tuple[Text, Text]
"""A label, and a text that wraps beside it."""

_COLOURS = {"passed": "green", "failed": "red", "error": "red", "todo": "dim", "waiting": "yellow"}
_MOST_ROWS = 12
_SPARE_LINES = 3
_PRINTED_LINES = 4


def show(result: Result, questions: Mapping[str, float] | None = None, advice: bool = True) -> None:
    """`questions` gives the points of the written answers."""

    def screen(figures: bool) -> list[Text]:
        rows = chain(_summary(result, questions or {}, figures), _advice(result) if advice else ())
        return list(_lines(rows, console))

    console = Console(highlight=False, soft_wrap=True)
    with speaking(result.language):
        lines = screen(figures=True)
        if len(lines) > console.height - _SPARE_LINES and not result.passed:
            lines = screen(figures=False)
    console.print(Text("\n").join(lines))


def _lines(rows: Iterable[Row], console: Console) -> Iterator[Text]:
    for label, text in rows:
        # A log or a pipe has no width to fit.
        width = max(20, console.width - len(label)) if console.is_terminal else len(text) + 1
        for number, part in enumerate(text.wrap(console, width)):
            line = (Text(" " * len(label)) if number else label) + part
            line.rstrip()
            yield line


def score(points: float | None, maximum: float) -> str:
    return decimals(f"?/{maximum:g}" if points is None else f"{points:g}/{maximum:g}")


def written_answers(questions: Mapping[str, float]) -> list[str]:
    """A reminder, if some points are not ours to give."""
    text = _("The written answers, worth {points:g} more points, remain to be marked.")
    return [text.format(points=sum(questions.values()))] if questions else []


def _plain(text: str, style: str = "") -> Row:
    return Text(), Text(text, style)


def _summary(result: Result, questions: Mapping[str, float], figures: bool) -> Iterator[Row]:
    lines = list(_overview(result, figures))
    width = max(len(name) + len(points) for _status, name, points, _remark in lines)
    for status, name, points, remark in lines:
        label = Text.assemble((f"{MARKS[status]} {name}", _COLOURS[status]))
        yield label + f"  {points:>{width - len(name)}}  ", remark
    total = _("Total: {score}").format(score=score(result.points, result.max_points))
    yield _plain(total, "bold green" if result.passed else "bold")
    yield from map(_plain, written_answers(questions))
    yield from (_plain(note, "yellow") for note in result.notes)


def _advice(result: Result) -> Iterator[Row]:
    wrong = [e for e in result.exercises if e.status in ("failed", "error", "waiting")]
    todo = [e for e in result.exercises if e.status == "todo"]
    if wrong or todo:
        yield _plain("")
        yield from _details((wrong or todo)[0])


def _overview(result: Result, figures: bool) -> Iterator[tuple[Status, str, str, Text]]:
    crowded = len(result.exercises) > _MOST_ROWS
    waiting: dict[str, list[ExerciseResult]] = {}
    for exercise in result.exercises:
        if crowded and exercise.status == "todo":
            waiting.setdefault(catalog.topic_of(exercise.id), []).append(exercise)
            continue
        remark = Text(exercise.summary)
        if exercise.status == "passed" and figures:
            remark = Text("\n".join(c.figure for c in exercise.checks if c.figure), "dim")
        points = None if exercise.status == "waiting" else exercise.points
        yield exercise.status, exercise.id, score(points, exercise.max_points), remark
    for topic, exercises in waiting.items():
        names = _("to do: {names}").format(names=", ".join(e.id for e in exercises))
        yield "todo", topic, score(0, sum(e.max_points for e in exercises)), Text(names)


def _details(exercise: ExerciseResult) -> Iterator[Row]:
    heading = _("Begin with {name}") if exercise.status == "todo" else _("First, fix {name}")
    yield _plain(heading.format(name=exercise.id), "bold")
    body = Text(exercise.message)
    figures = {check.figure: check.passed for check in exercise.checks if check.figure}
    for figure, passed in figures.items() if exercise.status == "failed" else ():
        mark = MARKS["passed" if passed else "failed"]
        body.append(f"\n{mark} " + figure.replace("\n", "\n  "), "dim")
    if exercise.output:
        printed = [line[:100] for line in exercise.output.splitlines()[:_PRINTED_LINES]]
        body.append("\n".join(["", _("Your code printed:"), *printed]), "dim")
    yield Text("  "), body
