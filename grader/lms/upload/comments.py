"""The short feedback that goes in a sheet's comment column."""

import html
import re

from babel.numbers import format_decimal

from grader.course.identity import digest
from grader.course.marks import Mark
from grader.i18n import LANGUAGES, _, current_language, speaking

_LONGEST_SUMMARY = 160


def with_feedback(existing: str, mark: Mark, grade: float, maximum: float) -> str:
    """Add to the instructor's comment, in place of what an earlier export added.

    The text ends with a checksum, which tells it from a copy that the instructor has edited. It is
    in plain sight because an LMS may strip the markup from its next sheet.
    """
    with speaking(mark.assignment.language):
        lines = [" ".join(line.split()) for line in _lines(mark, grade, maximum)]
    body = "".join(f"{html.escape(line)} <br>" for line in lines)
    return f"{_without_ours(existing)}<p>{body}[{_checksum(''.join(lines))}]</p>"


def _heading() -> str:
    return _("Automatic feedback")


def _lines(mark: Mark, grade: float, maximum: float) -> list[str]:
    summaries = {each.id: each.summary[:_LONGEST_SUMMARY] for each in mark.result.exercises}
    lines = [_score(_heading(), grade, maximum)]
    for name, points in mark.scores.items():
        out_of = mark.assignment.maxima[name]
        remarks = (summaries.get(name) if points < out_of else None, mark.comments.get(name))
        lines.append(" – ".join(filter(None, (_score(name, points, out_of), *remarks))))
    if mark.penalty:
        lines.append(_("Late penalty: {points}").format(points=_number(-mark.penalty)))
    return lines


def _score(name: str, points: float, maximum: float) -> str:
    text = _("{name}: {points} / {maximum}")
    return text.format(name=name, points=_number(points), maximum=_number(maximum))


def _number(value: float) -> str:
    return format_decimal(value, "0.##", locale=current_language())


def _checksum(text: str) -> str:
    # ASCII letters and digits survive a spreadsheet's change of encoding or case.
    return digest(re.sub("[^A-Za-z0-9]", "", text).lower())


def _without_ours(comment: str) -> str:
    headings = []
    for language in LANGUAGES:
        with speaking(language):
            headings.append(re.escape(_heading()))
    heading = "|".join(headings)
    ours = rf"(?:<p\b[^<>]*>)?((?:{heading})(?:(?!(?:{heading})).)*?)\[([0-9a-f]{{8}})\](?:</p>)?"

    def unless_edited(found: re.Match[str]) -> str:
        texts = (found[1], html.unescape(re.sub("<[^<>]*>", "", found[1])))
        return "" if found[2].lower() in map(_checksum, texts) else found[0]

    return re.sub(ours, unless_edited, comment, flags=re.IGNORECASE | re.DOTALL)
