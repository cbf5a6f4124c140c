"""The texts that the code asks to have translated, and the entries that translate them."""

import ast
import io
from collections import defaultdict
from functools import cache
from pathlib import Path

from babel.messages.extract import extract
from babel.messages.pofile import normalize, read_po

from grader.author import stubs
from grader.i18n import catalogue_files

ROOT = Path(__file__).parents[2]
MARKERS = {"_": None, "N_": None}
_EXTRACTORS = {".py": "python", ".html": "jinja2", ".svg": "jinja2"}


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@cache
def sources():
    """The text of each module and template that marks anything, by file name."""
    paths = [*(ROOT / "grader").rglob("*"), *(ROOT / "assignments").rglob("*")]
    texts = {name_of(p): p.read_text("utf-8") for p in sorted(paths) if p.suffix in _EXTRACTORS}
    return {name: text for name, text in texts.items() if "_(" in text}


def marked(name, source):
    extractor = _EXTRACTORS[Path(name).suffix]
    found = extract(extractor, io.BytesIO(source.encode()), MARKERS, options={"silent": "false"})
    return [text for _line, text, _comments, _context in found]


@cache
def used():
    """Each English text, with a file that uses it."""
    texts = {text: name for name, source in sources().items() for text in marked(name, source)}
    return texts | dict.fromkeys(stubs.messages(), "reference/")


@cache
def entries(language):
    """Each entry of a language's catalogues, as (file name, message)."""
    return [
        (name_of(path), message)
        for path in catalogue_files(language)
        for message in read_po(io.BytesIO(path.read_bytes()), abort_invalid=True)
        if message.id
    ]


def built_texts(source):
    """The lines on which a marker is given a text that is built first, so that no entry matches."""
    return [
        node.lineno
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in MARKERS
        and any(map(_is_built, node.args))
    ]


def _is_built(node):
    match node:
        case ast.JoinedStr() | ast.BinOp() | ast.Call(func=ast.Attribute(attr="format")):
            return True
    return False


def blank_entries(texts):
    """Entries to paste into a .po file, under the name of a file that uses them."""
    by_file = defaultdict(list)
    for text, name in used().items():
        if text in texts:
            by_file[name].append(f'msgid {normalize(text, width=0)}\nmsgstr ""\n')
    return [line for name, blanks in by_file.items() for line in (f"# {name}", *blanks)]
