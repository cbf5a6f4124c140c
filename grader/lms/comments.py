"""Feedback as text: a short comment for the LMS, or the whole diagnosis."""

import html
import re

from grader.course.identity import digest
from grader.course.marks import Mark
from grader.i18n import LANGUAGES, _, speaking
from grader.student.rendering import number

_LONGEST_SUMMARY = 160
_MOST_HEADINGS = 20
_ENDING = re.compile(r"\[([0-9a-f]{8})\](?:</p>)?", re.IGNORECASE)


def with_feedback(existing: str, mark: Mark) -> str:
    """Add to the instructor's comment, in place of what an earlier export added.

    The text ends with a checksum, which tells it from a copy that the instructor has edited. It is
    in plain sight because an LMS may strip the markup from its next sheet.
    """
    with speaking(mark.assignment.language):
        lines = [" ".join(line.split()) for line in _lines(mark, whole=False)]
    body = "".join(f"{html.escape(line.replace('`', ''))} <br>" for line in lines)
    ours = f"<p>{body}[{_checksum(''.join(lines))}]</p>"
    return existing if ours in existing else _without_ours(existing) + ours


def _heading(by_hand: bool) -> str:
    return _("Marks and feedback") if by_hand else _("Automatic feedback")


def as_text(mark: Mark) -> str:
    with speaking(mark.assignment.language):
        return "\n\n".join(_lines(mark, whole=True))


def _lines(mark: Mark, whole: bool) -> list[str]:
    summaries = {
        each.id: each.message if whole else each.summary[:_LONGEST_SUMMARY]
        for each in mark.result.exercises
    }
    scaled = mark.lms_total if mark.lms_maximum else mark.total
    heading = _heading(bool(mark.manual or mark.comments or mark.credits))
    lines = [_score(heading, scaled or 0, mark.lms_maximum or mark.assignment.maximum)]
    for name, points in mark.scores.items():
        out_of = mark.assignment.maxima[name]
        credit = mark.credits[name].comment if name in mark.credits else None
        remarks = (
            summaries.get(name) if points < out_of else None,
            credit,
            mark.comments.get(name),
        )
        lines.append(" – ".join(filter(None, (_score(name, points, out_of), *remarks))))
    if mark.penalty:
        lines.append(_("Late penalty: {points}").format(points=number(-mark.penalty)))
    if scaled is not None and mark.lms_maximum not in (None, mark.assignment.maximum):
        lines.append(_score(_("Total before scaling"), mark.total or 0, mark.assignment.maximum))
    return lines


def _score(name: str, points: float, maximum: float) -> str:
    text = _("{name}: {points} / {maximum}")
    return text.format(name=name, points=number(points), maximum=number(maximum))


def _checksum(text: str) -> str:
    # ASCII letters and digits survive a spreadsheet's change of encoding or case.
    return digest(re.sub("[^A-Za-z0-9]", "", text).lower())


def _without_ours(comment: str) -> str:
    """A marker's words may hold a heading too, so the checksum says at which one ours starts."""
    headings: list[str] = []
    for language in LANGUAGES:
        with speaking(language):
            headings += (re.escape(_heading(by_hand)) for by_hand in (False, True))
    opening = re.compile(rf"(?:<p\b[^<>]*>)?(?=({'|'.join(headings)}))", re.IGNORECASE)
    kept, done = [], 0
    for end in _ENDING.finditer(comment):
        cut = end.end()
        for start in list(opening.finditer(comment, done, end.start()))[-_MOST_HEADINGS:]:
            text = comment[start.end() : end.start()]
            if end[1].lower() in map(
                _checksum, (text, html.unescape(re.sub("<[^<>]*>", "", text)))
            ):
                cut = min(cut, start.start())
        kept.append(comment[done:cut])
        done = end.end()
    return "".join([*kept, comment[done:]])
