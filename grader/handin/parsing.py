"""Parses a student's text quietly, from any thread."""

import ast
import threading
import warnings

_FILENAME = "<hand-in>"
_PARSING = threading.Lock()  # Python 3.11 shares one recursion counter between parsing threads.
warnings.filterwarnings("ignore", module=_FILENAME)


def parse(source: str) -> list[ast.stmt] | None:
    try:
        with _PARSING:
            body = ast.parse(source, _FILENAME).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return None if any(isinstance(node, ast.Return) for node in body) else body
