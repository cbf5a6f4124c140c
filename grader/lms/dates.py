"""Times as an LMS, or a spreadsheet after it, writes them in English or French."""

import re
from contextlib import suppress
from datetime import datetime
from functools import cache

from babel.dates import get_day_names, get_month_names
from dateutil import parser

_IN_FIGURES = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b")
_LONGEST = 80


@cache
def _words() -> parser.parserinfo:
    french = get_month_names("wide", locale="fr")
    short = get_month_names("abbreviated", locale="fr")

    class Bilingual(parser.parserinfo):
        JUMP = [*parser.parserinfo.JUMP, "à", *get_day_names("wide", locale="fr").values()]  # noqa: RUF012
        MONTHS = [  # noqa: RUF012
            (*english, french[number], short[number].rstrip("."))
            for number, english in enumerate(parser.parserinfo.MONTHS, 1)
        ]

    return Bilingual()


def readings(text: str) -> dict[bool, datetime]:
    """What `text` means if days come first (True) and if months do, where that makes sense.

    The times are naive. A text without its year or its hour has no reading.
    """
    figures = _IN_FIGURES.search(text)
    return {
        day_first: time
        for day_first in (True, False)
        if len(text) <= _LONGEST
        and (time := _parsed(text, day_first and figures is not None))
        and (not figures or time.day == int(figures[1 if day_first else 2]))
    }


@cache
def _parsed(text: str, day_first: bool) -> datetime | None:
    with suppress(ValueError, ArithmeticError):
        # A part that the text lacks comes from the default, so the two would differ.
        time, again = (
            parser.parse(text, _words(), default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
        return time if time == again else None
    return None


def only_reading(text: str) -> datetime | None:
    times = set(readings(text).values())
    return times.pop() if len(times) == 1 else None
