"""The pages' templates, and their filters. Everything that goes into a page is escaped."""

import keyword
import re
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from grader.content.wording import decimals
from grader.i18n import _, current_language
from grader.result import MARKS, Excerpt

_GRADER = Path(__file__).parent.parent
_FOLDERS = (
    "student/templates",
    "course/pages",
    "course/marking",
    "web/templates",
    "browser",
    "content",
)
_LONGEST_CODE = 20_000

# The Python in a sentence: between backticks, or else an argument, a list or a tuple of numbers.
_NUMBERS = r"\[[-+\d.,e \[\]]{0,400}\d\]+|\((?:-?[\d.e-]+, ){1,20}-?[\d.e-]+\)"
_PYTHON = re.compile(
    rf"`([^`\n]+)`|(\b\w{{1,40}}(?:\[[\d, ]+\])?=(?:{_NUMBERS}|-?\d(?:[\d.e+-]*\d)?)"
    rf"|(?<![\w\]])(?:{_NUMBERS}))"
)
# Pygments would take longer to colour a class's code than the class takes to grade.
_TOKEN = re.compile(
    rf"""(?P<comment>\#.*|(?P<quotes>"{{3}}|'{{3}})[\s\S]*?(?:(?P=quotes)|\Z))
    |(?P<string>(?P<quote>["'])(?:\\.|(?!(?P=quote)).)*(?P=quote)?)
    |(?P<keyword>\b(?:{"|".join(keyword.kwlist)})\b)
    |(?P<literal>\b\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?)""",
    re.VERBOSE,
)


def template(name: str) -> Template:
    return _environment().get_template(name)


def number(value: float) -> str:
    return decimals(f"{value:g}")


def prose(text: str, verbatim: bool = False) -> Markup:
    """One of our messages. A `verbatim` one quotes Python, whose numbers must stay as they are."""
    return _prose(text, verbatim, current_language())


@lru_cache(maxsize=4096)
def _prose(text: str, verbatim: bool, _language: str) -> Markup:
    words = str if verbatim else decimals
    parts, done = [], 0
    for match in _PYTHON.finditer(text):
        if match[1] or not verbatim:
            code = Markup("<code>{}</code>").format(match[1] or match[2])
            parts += [words(text[done : match.start()]), code]
            done = match.end()
    return Markup().join([*parts, words(text[done:])])


@lru_cache(maxsize=1024)
def highlighted(code: Excerpt, fault: Excerpt | None = None) -> Markup:
    """Numbered lines for a <pre>, with the line of the `fault` marked."""
    source = code.source[:_LONGEST_CODE].rstrip() + "\n…" * (len(code.source) > _LONGEST_CODE)
    parts, done = [], 0
    for token in _TOKEN.finditer(source):
        start = f'<span class="{token.lastgroup}">'
        body = str(escape(token[0])).replace("\n", f"</span>\n{start}")
        parts += [str(escape(source[done : token.start()])), f"{start}{body}</span>"]
        done = token.end()
    lines = "".join([*parts, str(escape(source[done:]))]).split("\n")
    faulty = fault.line if fault and fault.file == code.file else None
    return Markup(
        "".join(
            f'<span class="line{" fault" * (n == faulty)}" data-line="{n}">{line}\n</span>'
            for n, line in enumerate(lines, code.line)
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_GRADER / folder for folder in _FOLDERS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(_=_, language=current_language, signs=MARKS | {"partial": "◐"})
    environment.filters.update(number=number, prose=prose, highlighted=highlighted)
    return environment
