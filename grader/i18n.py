"""The student's language. English text is the message id; French comes from gettext catalogues."""

import json
import locale
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "fr")
_ROOT = Path(__file__).parent.parent
_language: ContextVar[str] = ContextVar("language", default="en")


def current_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Translate into `language` inside the block. A new thread starts in English."""
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def locale_language() -> str:
    variables = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), None) or locale.getlocale()[0] or ""
    return "fr" if name.lower().startswith("fr") else "en"


def catalogue_files(language: str) -> list[Path]:
    folders = [_ROOT / package / "locale" / language for package in ("grader", "assignments")]
    return [file for folder in folders for file in sorted(folder.glob("*.po"))]


@cache
def catalogue(language: str) -> dict[str, str]:
    # The web page has no Babel, and brings its texts ready.
    if (compiled := _ROOT / "grader" / "locale" / f"{language}.json").exists():
        return dict(json.loads(compiled.read_bytes()))
    # Reading the .po files themselves leaves no compiled copy to go stale.
    from babel.messages.pofile import read_po

    texts: dict[str, str] = {}
    for path in catalogue_files(language):
        with path.open("rb") as file:
            texts |= {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}
    return texts


def _(text: str) -> str:
    """Translate now. Fill placeholders afterwards, with `.format(name=...)`."""
    language = _language.get()
    return text if language == "en" else catalogue(language).get(text) or text


def N_(text: str) -> str:
    """Mark a text that is stored in English and translated when it is shown."""
    return text
