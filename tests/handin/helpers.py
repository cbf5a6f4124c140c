import io
import json
import tarfile
import zipfile
from textwrap import dedent

from grader.handin.reading import from_cells
from grader.worker.returned import as_array

STUB = 'def f():\n    """Return 1."""\n    raise NotImplementedError\n'


def returning(value, name="f"):
    return f"def {name}():\n    return {value}\n"


def cells(source):
    """`source` is cut into cells at lines of `---`."""
    return from_cells(dedent(source).split("\n---\n"), "work.ipynb")


def call_once(function):
    return as_array(function(), "a number", ())


def call_all(*functions):
    return sum(map(call_once, functions))


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1, ensure_ascii=False)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression="gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
