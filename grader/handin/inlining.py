"""The plain Python that stands in for a statement which runs code from a string or a file."""

import ast

from grader.handin.ipython import cell_code, line_code, run_file

_PYLAB = (
    "from numpy import *; from numpy.linalg import *; import numpy as np; "
    "from builtins import abs, bool, max, min, pow, round"
)
"""The part of pylab that an answer may use."""


def inlined(node: ast.stmt) -> str | None:
    match node:
        case ast.ImportFrom("pylab" | "matplotlib.pylab", [ast.alias("*")]):
            return _PYLAB
        case ast.Expr(ast.Call(ast.Name(function) | ast.Attribute(attr=function), arguments)):
            return _code_run_by(function, arguments)
    return None


def quoted_cell(arguments: list[ast.expr]) -> str | None:
    """The cell behind a call to `run_cell_magic`, in a notebook that was exported as a script."""
    match arguments:
        case [ast.Constant(str(magic)), ast.Constant(str(line)), ast.Constant(str(code))]:
            return f"%%{magic} {line}\n{code}"
    return None


def _code_run_by(function: str, arguments: list[ast.expr]) -> str | None:
    match function, arguments:
        case "run_cell_magic", _ if cell := quoted_cell(arguments):
            return cell_code(cell)
        case "run_line_magic", [ast.Constant(str(magic)), ast.Constant(str(rest))]:
            return line_code(f"%{magic} {rest}")
        case "runfile", [ast.Constant(str(path)), *_]:
            return run_file(path)
        case "exec", [source] | [source, ast.Call(ast.Name("globals"))]:
            return _executed(source)
    return None


def _executed(source: ast.expr) -> str | None:
    match source:
        case ast.Constant(str(code)):
            return code.replace("\r\n", "\n")
        case ast.Call(ast.Attribute(ast.Call(_, [ast.Constant(str(path)), *_]), method)):
            return run_file(path) if method in ("read", "read_text") else None
    return None
