"""A result as HTML: a whole offline page, or one exercise for a notebook cell or the web page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from grader.i18n import _
from grader.result import ExerciseResult, Result
from grader.student.chart import headline
from grader.student.hints import IN_A_KIT, IN_A_NOTEBOOK, hinting_by
from grader.student.rendering import number, template

_ORDER = ("error", "failed", "partial", "waiting", "todo", "passed")


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    images: Sequence[str] = ()
    """Data URLs. An experiment that could not run has none, and its caption says why."""


@dataclass(frozen=True)
class Card:
    """An exercise or a written question, with the points that finally count."""

    id: str
    status: str
    """One of a result's, or "partial"."""
    points: float | None
    max_points: float
    summary: str = ""
    result: ExerciseResult | None = None
    """What the checks found. A question has none."""
    remarks: Sequence[str] = ()
    """Ours, such as why the points are not those of the checks."""
    comments: Sequence[Markup] = ()
    """The instructor's."""
    question: Markup | None = None
    answer: Markup | None = None

    @classmethod
    def of(cls, result: ExerciseResult, remarks: Sequence[str] = ()) -> "Card":
        points = None if result.status == "waiting" else result.points
        return cls(
            result.id, result.status, points, result.max_points, result.summary, result, remarks
        )

    @property
    def is_folded(self) -> bool:
        """There is nothing to fix, and nobody has anything to add."""
        return self.status == "passed" and not (self.remarks or self.comments)


def with_hints(result: Result) -> dict[str, ExerciseResult]:
    """By id, each telling the student how to ask for a hint where they worked."""
    ways = {
        "script": f"`{IN_A_KIT}`",
        "notebook": f"`{IN_A_NOTEBOOK}`",
        "page": _("the Hint button"),
    }
    return {each.id: hinting_by(ways[result.made_with], each) for each in result.exercises}


def result_page(
    title: str,
    cards: Sequence[Card],
    total: float | None,
    maximum: float,
    notes: Sequence[str] = (),
    plots: Sequence[Plot] = (),
) -> str:
    """What is to be fixed comes first."""
    return _render(
        "result.html",
        title=title,
        cards=sorted(cards, key=lambda card: (_ORDER.index(card.status), card.is_folded)),
        total=_("no grade") if total is None else f"{number(total)}/{number(maximum)}",
        notes=notes,
        plots=plots,
    )


def exercise_card(exercise: ExerciseResult, notes: Sequence[str], styled: bool = True) -> str:
    """For a student who has the code before them. Unless `styled`, the page needs cards.css."""
    card = Card.of(replace(exercise, code=[]), notes)
    return _render("cell.html", cards=[card], plots=[], styled=styled)


def plot_card(plot: Plot) -> str:
    return _render("cell.html", cards=[], plots=[plot], styled=True)


def _render(name: str, **values: object) -> str:
    return template(name).render(headline=headline, **values)
