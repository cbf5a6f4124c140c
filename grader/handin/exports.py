"""Brings back the cells that an export to a script disguises. Lines keep their numbers."""

import ast
import re
from collections.abc import Iterator

from grader.handin.ipython import cell_code, run_file
from grader.handin.statements import parse

_COLAB_CELL = re.compile(
    r"(?<=^# Commented out IPython magic to ensure Python compatibility\.\n)# %%.*(\n#.*)*",
    re.MULTILINE,
)
_QUOTED_CELL = re.compile(r"^get_ipython\(\)\.run_(?:cell|line)_magic\(.*", re.MULTILINE)
_RUN_FILE = re.compile(r"""^runfile\(r?(["'])(.+?)\1.*\)$""", re.MULTILINE)
_MARIMO_APP = re.compile(r"^app = marimo\.App\(", re.MULTILINE)
_MARIMO_CELL = re.compile(
    r"^(@app\.cell.*\n(?:async )?def \w+\([^()]*\):|with app\.setup.*:)((?:\n(?: .*|$))*+)",
    re.MULTILINE,
)
_MARIMO_DECORATOR = re.compile(r"^@app\.(function|class_definition)\b.*", re.MULTILINE)


def script_cells(script: str) -> Iterator[tuple[int, str]]:
    """The script as cells, with their first lines. Colab comments magics out; nbconvert quotes."""
    yield from ((1, _uncommented(cell)) for cell in _COLAB_CELL.finditer(script) if not _code(cell))
    script = _COLAB_CELL.sub(lambda cell: _code(cell) or cell[0], script)
    script = _RUN_FILE.sub(lambda call: run_file(call[2]), script)
    if _MARIMO_APP.search(script):
        script = _MARIMO_DECORATOR.sub("", _MARIMO_CELL.sub(_at_top_level, script))
    line, start = 1, 0
    for call in _QUOTED_CELL.finditer(script):
        if cell := _unquoted(call[0]):
            yield line, script[start : call.start()]
            line, start = line + script.count("\n", start, call.start()), call.end()
            yield line, cell
    yield line, script[start:]


def _unquoted(call: str) -> str | None:
    match parse(call):
        case [ast.Expr(ast.Call(args=[ast.Constant(str(name)), ast.Constant(str(rest))]))]:
            return f"%{name} {rest}"
        case [
            ast.Expr(ast.Call(args=[ast.Constant(name), ast.Constant(rest), ast.Constant(body)]))
        ]:
            return f"%%{name!s} {rest!s}\n{body!s}"
    return None


def _code(cell: re.Match[str]) -> str:
    return cell_code(_uncommented(cell))


def _uncommented(cell: re.Match[str]) -> str:
    return re.sub(r"(?m)^# ?", "", cell[0])


def _at_top_level(cell: re.Match[str]) -> str:
    """A marimo cell is a function that returns the names which it shares with the others."""
    header, body = cell.groups()
    return "if True:" + "\n" * header.count("\n") + re.sub(r"\n    return\b", "\n    (),", body)
