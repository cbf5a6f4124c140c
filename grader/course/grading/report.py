"""What the instructor sees of a run: its progress, the grades and who needs attention."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import mean, median

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from grader.course import lateness
from grader.course.folder import GRADES, Course
from grader.course.grading.collect import Filed
from grader.course.grading.publishing import INDEX
from grader.course.identity import one_line
from grader.course.marks import Mark
from grader.course.pages import table
from grader.course.settings import Assignment
from grader.course.submissions import TIMESTAMP

_MOST_ROWS = 30
_MOST_CONCERNS = 15


@dataclass(frozen=True)
class Run:
    course: Course
    assignment: Assignment
    marks: list[Mark]
    graded: int
    """How many hand-ins went through the engine this time."""
    filed: Filed


@contextmanager
def progress(name: str, total: int) -> Iterator[Callable[[], None]]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(f"Grading {name}", total=total)
        yield lambda: bar.advance(task)


def headline(run: Run) -> str:
    return f"{run.assignment.name}: {run.graded} graded, {len(run.marks) - run.graded} unchanged."


def attention(run: Run) -> list[tuple[str, str]]:
    """Who or what, and why, with missing grades first."""
    marks, assignment = run.marks, run.assignment
    concerned = [(mark, reasons) for mark in marks if (reasons := mark.concerns)]
    concerned.sort(
        key=lambda pair: (not pair[0].withheld, not pair[0].excessive, not pair[0].outscored)
    )
    shown = _MOST_CONCERNS + sum(bool(mark.withheld or mark.excessive) for mark in marks)
    items = [(mark.who, reason) for mark, reasons in concerned[:shown] for reason in reasons]
    if more := concerned[shown:]:
        items.append((f"{len(more)} more", "They have a grade, and are listed on the class page."))
    items += [(member, f"Left out: {reason}") for member, reason in run.filed.left_out]
    if replaced := run.filed.replaced:
        names = ", ".join(mark.name for mark in marks if mark.student in replaced)
        items.append((names, "This download replaced their earlier files, now in replaced/."))
    items += lateness.unused_extensions(assignment, {m.student: m.identity for m in marks})
    for mark in marks:
        folder = run.course.submitted(assignment.name, mark.student)
        if mark.timestamp is None and (folder / TIMESTAMP).exists():
            items.append((mark.who, f"Its {TIMESTAMP} is not a time, so it counts as on time."))
    if withheld := sum(bool(mark.withheld) for mark in marks):
        why = (
            f"To settle a grade that waits, repair submitted/STUDENT/{assignment.name}/ and run "
            f"`grader grade {assignment.name}`, or type the missing score in "
            f"results/{assignment.name}/{GRADES}."
        )
        items.append((f"{withheld} of {len(marks)}", why))
    if waiting := sum(bool(mark.unmarked) for mark in marks):
        why = f"Written answers to mark, with `grader marking {assignment.name}` or in formgrader."
        items.append((f"{waiting} of {len(marks)}", why))
    if undated := sum(mark.lacks_time for mark in marks):
        why = "No time of hand-in, so no late penalty, unless the sheet given to `export` has one."
        items.append((f"{undated} of {len(marks)}", why))
    return [(one_line(who), one_line(why)) for who, why in items]


def show(run: Run) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(headline(run))
    by_student = _by_student(run)
    fits = console.measure(by_student, options=console.options.update_width(10**4)).maximum
    few = len(run.marks) <= _MOST_ROWS and fits <= console.width
    console.print(by_student if few else _by_exercise(run))
    if items := attention(run):
        console.print("Needs attention", style="bold")
        for who, why in items:
            console.print(Text.assemble("  ", (who, "yellow"), ": ", why), soft_wrap=True)
    folder = run.course.results(run.assignment.name)
    console.print(f"Grades: {folder / GRADES}", soft_wrap=True)
    console.print(f"The class at a glance: {folder / INDEX}", soft_wrap=True)


def _table(header: list[str], rows: list[list[str]]) -> Table:
    grid = Table(header[0], box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in header[1:]:
        grid.add_column(title, justify="right")
    for row in rows:
        grid.add_row(*(one_line(cell) or "-" for cell in row))
    return grid


def _by_student(run: Run) -> Table:
    marks = run.marks[:_MOST_ROWS]
    header, *rows = table.rows(run.assignment, marks)
    named = zip(marks, rows, strict=True)
    names = Counter(mark.name for mark in marks)
    return _table(header, [[m.who if names[m.name] > 1 else m.name, *row[1:]] for m, row in named])


def _by_exercise(run: Run) -> Table:
    maxima = run.assignment.maxima | {"total": run.assignment.maximum}
    scores = [mark.scores | {"total": mark.total} for mark in run.marks if mark.total is not None]
    rows = []
    for name, maximum in maxima.items():
        if values := [each[name] for each in scores if name in each]:
            full = f"{sum(value >= maximum for value in values)} of {len(values)}"
            figures = (maximum, round(mean(values), 1), round(median(values), 2))
            rows.append([name, *(f"{figure:g}" for figure in figures), full])
    return _table(["", "out of", "mean", "median", "full marks"], rows)
