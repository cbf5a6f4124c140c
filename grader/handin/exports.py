"""Brings back the Python that an export to a script disguises. Lines keep their numbers."""

import ast
import re
from collections.abc import Iterator

from grader.handin.inlining import quoted_cell
from grader.handin.ipython import cell_code
from grader.handin.parsing import parse

_COLAB_CELL = re.compile(
    r"(?<=^# Commented out IPython magic to ensure Python compatibility\.\n)# %%.*(\n#.*)*",
    re.MULTILINE,
)
_QUOTED_CELL = re.compile(r"^get_ipython\(\)\.run_cell_magic\(.*", re.MULTILINE)
_MARIMO_APP = re.compile(r"^app = marimo\.App\(", re.MULTILINE)
_MARIMO_CELL = re.compile(
    r"^(@app\.cell.*\n(?:async )?def \w+\([^()]*\):|with app\.setup.*:)((?:\n(?: .*|$))*+)",
    re.MULTILINE,
)
_MARIMO_DECORATOR = re.compile(r"^@app\.(function|class_definition)\b.*", re.MULTILINE)


def magic_cells(script: str) -> Iterator[str]:
    """The cells that begin with a magic: Colab comments them out, and nbconvert quotes them."""
    yield from map(_uncommented, _COLAB_CELL.finditer(script))
    for line in _QUOTED_CELL.findall(script):
        match parse(line):
            case [ast.Expr(ast.Call(args=arguments))] if cell := quoted_cell(arguments):
                yield cell


def plain_python(script: str) -> str:
    script = _COLAB_CELL.sub(lambda cell: cell_code(_uncommented(cell)) or cell[0], script)
    if _MARIMO_APP.search(script):
        script = _MARIMO_DECORATOR.sub("", _MARIMO_CELL.sub(_at_top_level, script))
    return script


def _uncommented(cell: re.Match[str]) -> str:
    return re.sub(r"(?m)^# ?", "", cell[0])


def _at_top_level(cell: re.Match[str]) -> str:
    """A marimo cell is a function that returns the names which it shares with the others."""
    header, body = cell.groups()
    return "if True:" + "\n" * header.count("\n") + re.sub(r"\n    return\b", "\n    (),", body)
