"""What a student gets back: the final grade, the diagnoses and the instructor's own remarks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grader.content.handout import Section
from grader.content.wording import decimals
from grader.course.marks import Mark
from grader.course.pages.markdown import rendered
from grader.i18n import _, speaking
from grader.result import ExerciseResult
from grader.student.page import Card, result_page, with_hints
from grader.student.rendering import number


def feedback_page(mark: Mark, questions: Mapping[str, Section] | None = None) -> bytes:
    assignment = mark.assignment
    with speaking(assignment.language):
        results = with_hints(mark.result)
        cards = [
            _question(mark, name, (questions or {}).get(name))
            if name in assignment.questions
            else _exercise(mark, name, results.get(name))
            for name in assignment.maxima
            if results or name in mark.scores or name in mark.comments
        ]
        title = f"{assignment.name} · {mark.name}"
        page = result_page(title, cards, mark.total, assignment.maximum, list(_notes(mark)))
    return page.encode(errors="replace")


def status_of(mark: Mark, name: str, result: ExerciseResult | None = None) -> str:
    """The sign goes with the points that count, whoever gave them."""
    points, most = mark.scores.get(name), mark.assignment.maxima[name]
    if points is None:
        return "waiting"
    if result and points == result.points == 0 and result.status != "waiting":
        return result.status
    return "passed" if points >= most else "partial" if points > 0 else "failed"


def _card(mark: Mark, name: str, result: ExerciseResult | None) -> Card:
    credit = mark.credits.get(name)
    comments = (mark.comments.get(name), credit and name not in mark.manual and credit.comment)
    return Card(
        name,
        status_of(mark, name, result),
        mark.scores.get(name),
        mark.assignment.maxima[name],
        result=result,
        comments=[rendered(comment) for comment in comments if comment],
    )


def _exercise(mark: Mark, name: str, result: ExerciseResult | None) -> Card:
    card, checked = _card(mark, name, result), mark.checked.get(name)
    if card.points == checked:
        return replace(card, summary=result.summary if result else "")
    if checked is None:
        # What held the grade back no longer does.
        summary = _("marked by your instructor")
        shown = result and replace(result, message="", checks=[])
        return replace(
            card, summary=summary, result=shown, remarks=[_("Marked by your instructor.")]
        )
    if name in mark.manual:
        summary = _("marked by your instructor")
        remark = _("Your instructor set these points. The checks below gave {points}.")
    else:
        summary = result.summary if result else ""
        remark = _("Your instructor gives credit for this mistake. The checks below gave {points}.")
    return replace(card, summary=summary, remarks=[remark.format(points=number(checked))])


def _question(mark: Mark, name: str, question: Section | None) -> Card:
    card, answer = _card(mark, name, None), mark.graded.answers.get(name)
    # A result of the first release kept neither code nor answers.
    is_known = name in mark.graded.unanswered or any(each.code for each in mark.result.exercises)
    remarks = []
    if card.points is None:
        remarks.append(_("Not marked yet, so the total does not count it."))
    elif is_known and not (answer or card.points):
        remarks.append(_("No answer was found in the place for it."))
    text = f"## {question.title}\n\n{question.markdown}" if question else ""
    return replace(
        card,
        summary=question.title if question else "",
        remarks=remarks,
        question=rendered(text, breaks=False) if text else None,
        answer=rendered(answer) if answer else None,
    )


def _notes(mark: Mark) -> Iterator[str]:
    if mark.withheld:
        yield f"{_('Not graded yet: this is not a zero.')}\n{mark.withheld}"
    if mark.penalty:
        text = _("Late penalty: {penalty:g} points. Days late: {days}.")
        yield decimals(text.format(penalty=mark.penalty, days=mark.days_late))
    total, most = mark.lms_total, mark.lms_maximum
    if total is not None and most not in (None, mark.assignment.maximum):
        text = _("On your course's site, this is {total:g}/{most:g}.")
        yield decimals(text.format(total=total, most=most))
    yield from mark.result.notes
