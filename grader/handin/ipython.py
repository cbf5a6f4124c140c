"""IPython's additions to Python, reduced to the Python in them. Lines keep their numbers."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

from grader.worker.loader import module_name
from grader.worker.stand_ins import RUN_MARK

MAGIC_LINE = r"(?:[%!?]|[\w., ]+=[ ]*[%!])(?:\\\n|[^\n])*|[\w.*]+\?\??[ ]*$"
"""`%magic`, `!command`, `x = !command`, `?name` or `name?`, after the indentation."""

_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*%%(\w+)(.*)")
_PROMPT = re.compile(r"^ *(?:>>>|\.\.\.:?|In \[\d+\]:)(?: |$)", re.MULTILINE)
_RUN = re.compile(r"""%run +(?:-\w +)*(?:(["'])(?P<quoted>.+?)\1|(?P<bare>[^\s"']+))""")
_RUNS_PYTHON = ("time", "capture", "prun", "debug")
_WRITES_FILE = ("writefile", "file")


class WrittenFile(NamedTuple):
    name: str
    source: str
    appends: bool


def cell_code(cell: str) -> str:
    """The cell without cell magics, prompts and common indentation; empty for another language."""
    start = 0
    while magic := _CELL_MAGIC.match(cell, start):
        if magic[1] not in _RUNS_PYTHON:
            return ""
        start = magic.end()
    cell = _blank(cell, start)
    if cell.lstrip().startswith((">>> ", "In [")):
        cell = _PROMPT.sub("", cell)
    first = re.search(r"^([ \t]*)[^\s#]", cell, re.MULTILINE)
    return "\n".join(line.removeprefix(first[1]) for line in cell.split("\n")) if first else ""


def written_file(cell: str) -> WrittenFile | None:
    magic = _CELL_MAGIC.match(cell)
    words = [word.strip("'\"") for word in magic[2].split()] if magic else []
    names = [word for word in words if "." in word]
    if not magic or magic[1] not in _WRITES_FILE or not names:
        return None
    appends = "-a" in words or "--append" in words
    return WrittenFile(names[0].replace("\\", "/"), _blank(cell, magic.end()), appends)


def line_code(magic: str) -> str:
    """The Python that stands in for a match of `MAGIC_LINE`."""
    if timed := re.match(r"%time +(\S.*)", magic, re.DOTALL):
        return timed[1]
    code = "from pylab import *" if magic.startswith("%pylab") else "pass"
    if run := _RUN.match(magic):
        code = run_file(run["quoted"] or run["bare"])
    return code + "\n" * magic.count("\n")


def run_file(path: str) -> str:
    """The import that stands in for running a file. Of a full path, only the name is kept."""
    file = PureWindowsPath(path)
    folders = [] if file.anchor else [part for part in file.parent.parts if part != ".."]
    return f"from {module_name('/'.join([*folders, file.name]))}{RUN_MARK} import *"


def _blank(cell: str, end: int) -> str:
    return "\n" * cell.count("\n", 0, end) + cell[end:]
