"""The handouts: one Markdown source gives both the offline page and the notebook's text.

`assignments/TOPIC/handout.LANGUAGE.md` is a `#` title, then `##` sections. The line after a
section's heading may say when the section is kept; otherwise it goes with the whole topic:

    <!-- exercise adam -->                       the statement of that exercise
    <!-- for sgd momentum -->                    background for any of these exercises
    <!-- question large_beta for momentum -->    a written question on any of these exercises
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from pathlib import Path

from grader.content import catalog
from grader.content.wording import decimals
from grader.errors import UserError
from grader.i18n import _, current_language

_DIRECTIVE = re.compile(
    r"""<!--\s*
    (?: exercise \s+ (?P<exercise>\w+)
      | (?: question \s+ (?P<question>\w+) \s+ )? for \s+ (?P<names>[\w ]+)
    ) \s*-->""",
    re.VERBOSE,
)
# From a heading to the next one that is outside a fenced code block.
_SECTION = re.compile(r"^##\s((?:^```.*?^```|(?!^##\s).)*)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Section:
    title: str
    markdown: str
    """The text under the heading, without the heading."""
    exercise: str | None = None
    question: str | None = None
    concerns: tuple[str, ...] = ()
    """The exercises that a background or a question goes with."""


def sections(names: Iterable[str]) -> list[Section]:
    """The handout for these exercises, in their order and in the current language.

    Background comes before the first exercise that it concerns, a question after the last.
    """
    names = list(names)
    ours = [name for name in names if name not in catalog.own()]
    topics = dict.fromkeys(map(catalog.topic_of, ours))
    written = [section for topic in topics for section in topic_sections(topic, current_language())]
    english = [section for topic in topics for section in topic_sections(topic, "en")]
    # What we wrote for an exercise may not hold for the one that a course has put in its place.
    written = [each for each in written if {each.exercise, *each.concerns} & set(ours)]
    for name in (name for name in names if name not in ours):
        exercise = catalog.exercise(name)
        written.append(Section(exercise.title, exercise.text or _minimal(name).markdown, name))
        for key, text in exercise.questions.items():
            written.append(Section(_("Question"), text, question=key, concerns=(name,)))
    statements = {section.exercise: section for section in [*english, *written]}
    placed = [
        ((rank, 0), statements.get(name) or _minimal(name)) for rank, name in enumerate(names)
    ]
    for section in written:
        if ranks := [rank for rank, name in enumerate(names) if name in section.concerns]:
            placed.append(((ranks[-1], 1) if section.question else (ranks[0], -1), section))
    return [section for _place, section in sorted(placed, key=lambda pair: pair[0])]


def questions(names: Iterable[str]) -> list[str]:
    """The ids of the written questions that go with these exercises."""
    return [section.question for section in sections(names) if section.question]


def handout_html(title: str, parts: Iterable[Section], points: Mapping[str, float]) -> str:
    """One page that needs no network and no script: its equations are MathML."""
    from jinja2 import Template

    template = Path(__file__).with_name("handout.html").read_text(encoding="utf-8")
    page: Template = Template(template, autoescape=True)
    return page.render(
        title=title,
        style=Path(__file__).with_name("handout.css").read_text(encoding="utf-8"),
        language=current_language(),
        sections=[(each, label(each, points), to_html(each.markdown)) for each in parts],
        contents=_("Contents"),
    )


def label(section: Section, points: Mapping[str, float]) -> str:
    if (name := section.exercise or section.question) is None:
        return ""
    if name not in points:
        return _("Exercise") if section.exercise else _("Question to think about")
    kind = _("Exercise") if section.exercise else _("Question")
    return f"{kind} · " + decimals(_("Points: {points:g}").format(points=points[name]))


@cache
def topic_sections(topic: str, language: str) -> list[Section]:
    """Every section of a topic's handout, as written. English stands in for a missing file."""
    path = catalog.FOLDER / topic / f"handout.{language}.md"
    if not path.exists():
        return [] if language == "en" else topic_sections(topic, "en")
    parts = _SECTION.findall(path.read_text(encoding="utf-8-sig"))
    found = [_section(part, path) for part in parts]
    whole_topic = tuple(section.exercise for section in found if section.exercise)
    return [s if s.exercise or s.concerns else replace(s, concerns=whole_topic) for s in found]


def _section(text: str, path: Path) -> Section:
    title, _newline, body = (part.strip() for part in text.partition("\n"))
    if stray := _DIRECTIVE.search(body, 1):
        raise UserError(f"{path}: {stray[0]} must come just after a ## heading of its own.")
    if not body.startswith("<!--"):
        return Section(title, body)
    directive = _DIRECTIVE.match(body)
    if directive is None:
        raise UserError(
            f"{path}: the comment under {title!r} should read <!-- exercise ID -->, "
            "<!-- for ID ... --> or <!-- question NAME for ID ... -->."
        )
    markdown, concerns = body[directive.end() :].strip(), tuple((directive["names"] or "").split())
    for name in filter(None, [directive["exercise"], *concerns]):
        try:
            catalog.exercise(name)
        except UserError as error:
            raise UserError(f"{path}, under {title!r}: {error}") from None
    return Section(title, markdown, directive["exercise"], directive["question"], concerns)


def _minimal(name: str) -> Section:
    task = _("Write the function `{name}`, as its docstring describes.").format(name=name)
    return Section(_(catalog.exercise(name).title), task, exercise=name)


@cache
def to_html(markdown: str) -> str:
    from latex2mathml.converter import convert
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def mathml(latex: str, options: dict[str, bool]) -> str:
        # latex2mathml spaces a decimal comma like that of a list, and glues ln to its neighbours.
        latex = latex.replace("{,}", r"\text{,}").replace(r"\ln ", r"\,\ln\,")
        try:
            if not options["display_mode"]:
                return convert(latex, display="inline")
            # Formulas that stand side by side are apart, so that a narrow screen can stack them.
            parts = latex.split(r"\qquad")
            if any(
                re.search(r"\\(begin|left)\b", p) or p.count("{") != p.count("}") for p in parts
            ):
                parts = [latex]
            return "".join(convert(part, display="block") for part in parts)
        except Exception:  # It has no common class for the LaTeX that it cannot read.
            return f"<code>{escape(latex)}</code>"

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return str(parser.use(dollarmath_plugin, renderer=mathml).render(markdown))
