"""What a student gets back: the final grade, the diagnoses and the instructor's own remarks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from grader.content import handout
from grader.course.marks import Mark
from grader.i18n import _, current_language, speaking
from grader.result import ExerciseResult, Status
from grader.student.hints import IN_A_KIT, hinting_by
from grader.student.page import result_page
from grader.student.terminal import score


def feedback_page(mark: Mark) -> bytes:
    with speaking(mark.assignment.language):
        checked = {each.id: hinting_by(IN_A_KIT, each) for each in mark.result.exercises}
        rows = [
            replace(checked[name], points=points) if name in checked else _marked(mark, name)
            for name, points in mark.scores.items()
        ]
        page = result_page(
            f"{mark.assignment.name} · {mark.name}",
            replace(mark.result, exercises=rows),
            _("no grade") if mark.total is None else score(mark.total, mark.assignment.maximum),
            list(_notes(mark)),
            {name: list(_remarks(mark, name, checked.get(name))) for name in mark.scores},
        )
    return page.encode(errors="replace")


def _marked(mark: Mark, name: str) -> ExerciseResult:
    """A written question, or an exercise that only the instructor could score."""
    points, maximum = mark.scores[name], mark.assignment.maxima[name]
    title = _question_titles(tuple(mark.assignment.scheme.points), current_language()).get(name, "")
    status: Status = "passed" if points >= maximum else "failed"
    return ExerciseResult(name, status, points, maximum, summary=title)


@cache
def _question_titles(exercises: tuple[str, ...], language: str) -> dict[str, str]:
    with speaking(language):
        return {each.question: each.title for each in handout.sections(exercises) if each.question}


def _remarks(mark: Mark, name: str, checked: ExerciseResult | None) -> Iterator[str]:
    if checked and mark.scores[name] != checked.points:
        text = _("Your instructor set these points. The checks gave {points:g}.")
        yield text.format(points=checked.points)
    if name in mark.comments:
        yield mark.comments[name]


def _notes(mark: Mark) -> Iterator[str]:
    if mark.withheld:
        yield mark.withheld
    if mark.penalty:
        text = _("Late penalty: {penalty:g} points. Days late: {days}.")
        yield text.format(penalty=mark.penalty, days=mark.days_late)
    waiting = _("not marked yet")  # in a note, since a row would read as a zero
    for name in [] if mark.withheld else mark.unmarked:
        yield f"{name} ({waiting})\n{mark.comments.get(name, '')}".strip()
