"""Cuts text that is not valid Python into top-level statements, so that an error costs only one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from grader.handin.ipython import MAGIC_LINE, line_code
from grader.worker.broken import MISSPELT_DEF

_TOKEN = re.compile(
    r"(?P<line>\n[ \t]*+(?=[^\s#]))|#.*|\\\n(?!def |class |@)"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<triple>'{3}|\"{3})|(?P<quote>['\"])(?:\\[\s\S]|(?!(?P=quote))[^\\\n])*+(?P=quote)?"
)
_STRING_END = {
    quotes: re.compile(rf"(?:\\[\s\S]|(?!{quotes})[^\\])*+{quotes}") for quotes in ('"""', "'''")
}
_MAGIC = re.compile(MAGIC_LINE, re.MULTILINE)
_NEVER_IN_BRACKETS = re.compile(r"(def|class|import|from +[\w.]+ +import)\b")
_DEFINITION = re.compile(r"\s*(@|(async +)?def\b|class\b)")
_OPENS_BLOCK = re.compile(r"\s*(@|(async|def|class|if|for|while|try|with|match)\b)")
_CONTINUES = re.compile(r"(else|elif|except|finally)\b")
_RETURN = re.compile(r"\s*return\b")


def split_statements(source: str) -> Iterator[tuple[int, str]]:
    """The first line number and the text of each statement, with line magics made Python."""
    source, starts = _logical_lines(source)
    lines = source.split("\n")
    firsts = _first_lines(lines, starts)
    for first, end in zip(firsts, [*firsts[1:], len(lines)], strict=False):
        while end > first + 1 and lines[end - 1].lstrip()[:1] in ("", "#"):
            end -= 1
        yield first + 1, "\n".join(lines[first:end])


def _first_lines(lines: list[str], starts: list[int]) -> list[int]:
    firsts: list[int] = []
    body: int | None = None  # The indentation of the current statement's block.
    decorated = nested = opens = False
    function = 0  # How many statements there were, once the latest function had begun.
    returned: int | None = None  # The indentation of the previous line, if it is a `return`.
    for number, end in pairwise([*starts, len(lines)]):
        line = lines[number]
        indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if indent and body is None and opens:
            body = indent
        inside = indent >= body if body else False
        is_misspelt = bool(MISSPELT_DEF.match("\n".join(lines[number:end])))
        is_definition = is_misspelt or bool(_DEFINITION.match(line))
        continues = _CONTINUES.match(line) and function != len(firsts)
        if not firsts or not (inside or continues or (decorated and is_definition)):
            opens = is_misspelt or bool(_OPENS_BLOCK.match(line))
            if function == len(firsts) and returned and (returned == body or opens):
                function = 0  # It is complete, so no later `return` is its own.
            firsts.append(number)
            body, nested = None, False
            function = len(firsts) if is_definition else function
        nested |= is_definition
        decorated = line.startswith("@")
        returned = indent if _RETURN.match(line) else None
        if function and not nested and returned is not None:
            del firsts[function:]  # These lines are the function's own, badly indented.
            opens = True
    return firsts


def _logical_lines(source: str) -> tuple[str, list[int]]:
    """The source without magics, and the lines that start outside strings and closed brackets."""
    parts: list[str] = []
    starts: list[int] = []
    brackets: list[int] = []
    source = "\n" + source
    position = copied = counted = 0
    number = -1
    while token := _TOKEN.search(source, position):
        position = token.end()
        if token.lastgroup == "line":
            number += source.count("\n", counted, position)
            counted = position
            starts.append(number)
            if _NEVER_IN_BRACKETS.match(source, position):
                brackets.clear()
            if not brackets and (magic := _MAGIC.match(source, position)):
                parts += [source[copied:position], line_code(magic[0])]
                position = copied = magic.end()
        elif token.lastgroup == "triple":
            position = _string_end(source, token)
        elif token.lastgroup == "open":
            brackets.append(len(starts))
        elif token.lastgroup == "close" and brackets:
            del starts[brackets.pop() :]
    return "".join([*parts, source[copied:]])[1:], starts


def _string_end(source: str, opening: re.Match[str]) -> int:
    """Where the string ends; if its quotes were left open, where its line ends."""
    quotes, start = opening[0], opening.end()
    if string := _STRING_END[quotes].match(source, start):
        # Left open, a string runs up to the quotes that open the next function's docstring.
        last_code = string[0][:-3].rstrip("rR").rstrip()
        swallows = last_code.endswith(":") and re.search(r"^(def|class) ", last_code, re.MULTILINE)
        at_margin = source[opening.start() - 1] == "\n"
        if not swallows or (at_margin and source.count(quotes, start) % 2):
            return string.end()
    end = source.find("\n", start)
    return len(source) if end < 0 else end
