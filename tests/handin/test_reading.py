"""Files as students hand them in."""

import json
import os
from pathlib import Path

import pytest

import reference
from grader.handin.files import walk
from grader.handin.reading import MAX_CODE_KB, Unreadable, from_cells, read_handin
from grader.worker.messages import Call
from tests.handin.helpers import STUB, call_all, notebook, returning, tarred, write, zipped

ONE, TWO = returning(1), returning(2)
DATA = "X = [" + "1," * MAX_CODE_KB * 512 + "]\n"
FRENCH = (
    "# Décroissance : l’été, à côté de la vallée…\n"
    "def f():\n    pas_élevé = len('é')\n    return pas_élevé\n"
)
RAR = b"Rar!\x1a\x07\x01\0"
V3 = json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": ONE}]}], "nbformat": 3})
MARKDOWN = json.dumps({"cells": [{"source": ONE}, {"cell_type": "markdown", "source": TWO}]})
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
MARIMO = """import marimo
app = marimo.App(width="medium")
with app.setup:
    import math
@app.cell(hide_code=True)
def _(
    K,
):
    def f():

        return g(K)
    return (f,)
@app.function
def g(x):
    return math.cos(x)
@app.cell
def _():
    K = 0
    return (
        K,
    )
"""
CLUTTER = dict.fromkeys(
    [
        "__MACOSX/z.py",
        "._z.py",
        ".ipynb_checkpoints/z.py",
        "z-checkpoint.ipynb",
        ".nox/check/z.py",
        "kit/env/pyvenv.cfg",
        "kit/env/z.py",
        "lib/site-packages/z.py",
        "noxfile.py",
        "timestamp.txt",
        "kit/engine/grader/z.py",
        "kit/engine/assignments/z.py",
    ],
    TWO,
)


def read(folder, files, wanted=("f",)):
    return read_handin(write(folder, files), wanted)


@pytest.mark.parametrize(
    "files",
    [
        {"a.py.txt": ONE},
        {"A.IPYNB": notebook(ONE)},
        {"a.ipynb.json": notebook(ONE)},
        {"a.py": notebook(ONE)},
        {"a.ipynb": ONE},
        {"a.ipynb": V3},
        {"a.ipynb": MARKDOWN},
        {"a.zip": zipped({"in/b.ZIP": zipped({"deep/a.py": ONE})})},
        {
            "in/a.ipynb": zipped(
                {"a.ipynb": notebook("from h import *", returning("K")), "h.py": "K = 1"}
            )
        },
        {"a.tar.gz": tarred({"./in/a.py": ONE} | CLUTTER)},
        {"a.tar (1).gz": tarred({"a.zip": zipped({"a.py": ONE})})},
        {"a.zip": zipped({"a.TGZ": tarred({"a.py": ONE})})},
        {"a.tar": tarred({"a.py": ONE}, "")},
        {"a.tar.bz2": tarred({"a.py": ONE}, "bz2")},
        {"a.tar.xz": tarred({"a.py": ONE}, "xz")},
        {"Untitled0": notebook(ONE), "a.py": STUB, "Makefile": TWO},
        {"answers.txt": ONE, "notes.txt": "Voir answers.txt"},
        {"a.py": ONE, "notes.txt": TWO},
        {"a.py": COLAB + "# %%time\n# def f():\n#\n#     return 1\n\n# def f(): return 2"},
        {"a.py": COLAB + "# %%writefile h.py\n# K = 1\n\nfrom h import K\n" + returning("K")},
        {"a.py": ONE + COLAB + "# %%script false\n# def f(): return 2"},
        {"a.py": MARIMO},
        {"a.zip": zipped({"a.py": ONE, "d/" * 30_000 + "z.py": TWO})},
        {"a.py": f"get_ipython().run_cell_magic('writefile', 'h.py', {ONE!r})"},
        {"TP 4.2 Dupont": notebook(ONE)},
        {"a.zip": tarred({"a.py": ONE})},
        {"a.py": STUB, "a.ipynb": notebook(ONE)},
        {"a.py": ONE, "a.ipynb": notebook(STUB)},
        {"a.py": ONE, "z.ipynb": notebook('def f():\n  "Doc."\n  return (1)  # same')},
        {"a.py": ONE, "z.py": "from torch import f"},
        {"a.py": ONE, "test_a.py": "from a import f\nprint(f())"},
        {"a.py": "from v1 import f", "v1.py": ONE},
        {"a.py": STUB + "from h import g as f", "h.py": returning(1, "g")},
        {"a.py": ONE, "z.py": "import a\nf = a.f"},
        {"a.py": "from h import *\n" + returning("K"), "h.py": "from a import *\nK = 1"},
        {"a.py": "import utils.x\n" + returning("utils.x.K"), "utils/x.py": "K = 1"},
        {"a.py": "from u import x as y\n" + returning("y.K"), "u/x.py": "K = 1"},
        {"a.py": "from u import K\n" + returning("K"), "u/__init__.py": "from .x import K"}
        | {"u/x.py": "from . import y\nK = y.K", "u/y.py": "K = 1"},
        {"a.py": "from . import h\n" + returning("h.K"), "h.py": "K = 1"},
        {"a.py": "from h import K\n" + returning("K"), "lib/h (1).py": "K = 1"},
        {"a.py": "def f():\n    from h import K\n    return K", "h.py": "K = 1"},
        {"a.py": ONE + "from h import K\nf = K", "h.py": "K = 0.9"},
        {"a.py": "from h import make\nf = make(1)", "h.py": "def make(k): return lambda: k"},
        {"a.ipynb": notebook("%run h.ipynb", returning("K")), "h.ipynb": notebook("K = 1")},
        {"a.py": ONE + "import h\nf = h.f", "h.py": "f = 0.9"},
        {"a.py": TWO + "import h\nf = h.g", "h.py": returning(1, "g")},
        {"math.py": "import math\n" + returning("math.cos(0)")},
        {"a.py": ONE} | CLUTTER,
        {"a.zip": zipped({"a.py": ONE} | CLUTTER)},
    ],
    ids=lambda files: " ".join(files)[:40],
)
def test_finds_the_answer(grade, files, tmp_path):
    result = grade(read(tmp_path, files))
    assert (result.points, result.notes) == (1, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings(verdict, encoding, newline, tmp_path):
    for name, text in {"a.py": FRENCH, "a.ipynb": notebook(FRENCH)}.items():
        write(tmp_path, {name: text.replace("\n", newline).encode(encoding)})
        handin = read_handin(tmp_path / name, ["f"])
        assert "pas_élevé" in verdict(handin).code[-1].source
        assert verdict(handin).points == 1


@pytest.mark.parametrize(
    ("run", "file"),
    [
        ("%run -i ./h.py --fast", "h.py"),
        ('%run "1 mes-outils.ipynb"', "1 mes-outils.ipynb"),
        ("%run ../lib/h.py", "lib/h.py"),
        ("%run /content/drive/h.py", "h.py"),
        ("get_ipython().run_line_magic('run', 'h.py')", "h.py"),
        ("runfile('C:/Users/Zoé/h.py', wdir='C:/Users/Zoé')", "h.py"),
        ("exec(open('h.py', encoding='utf-8').read())", "h.py"),
        ("from pathlib import Path; exec(Path('h.py').read_text(), globals())", "h.py"),
    ],
)
def test_a_file_that_is_run_gives_its_names(verdict, run, file, tmp_path):
    files = {"a.ipynb": notebook(run, returning("_g(K)")), file: "K = 1\ndef _g(x): return x"}
    handin = read(tmp_path, files)
    assert (verdict(handin).points, handin.notes) == (1, [])


def test_a_star_import_gives_no_private_name(verdict, tmp_path):
    files = {"a.py": "from h import *\n" + returning("_K"), "h.py": "_K = 1"}
    assert "NameError" in verdict(read(tmp_path, files)).message


def test_a_second_files_scratch_work_costs_nothing(verdict, tmp_path):
    helper = "while True: pass\nK = int('1')\nSCRATCH = float(input())"
    files = {"a.py": "import h\n" + returning("h.K"), "h.py": helper}
    assert verdict(read(tmp_path, files)).points == 1


def test_functions_in_several_files_keep_their_own_constants(grade, runner, tmp_path):
    files = {"a.py": "K = 1\n" + returning("K"), "b.py": "K = 2\n" + returning("K / 2", "g")}
    handin = read(tmp_path, files)
    assert grade(handin, "f", "g").points == 2
    assert runner.run(handin.program("g", "f"), [Call(call_all, {})]).outcomes == [2]
    assert handin.program("f", "h") is None


@pytest.mark.parametrize(
    "data",
    [
        "# coding: gbk\ndef f():\n    作业 = 1\n    return 作业".encode("gbk"),
        "# dérivée à ü\n".encode("cp850") + ONE.encode(),
        "def f():\n    ε = len('”')\n    return ε\n".encode() + b"# caf\xe9",
        b"# coding: absent\n" + ONE.encode(),
        b"# coding: hex\n" + ONE.encode(),
    ],
)
def test_odd_bytes_cost_nothing(verdict, data, tmp_path):
    assert verdict(read(tmp_path, {"a.py": data})).points == 1


@pytest.mark.parametrize(
    "files",
    [{"a.py": ONE, "data.py": DATA}, {"a.ipynb": notebook(ONE, DATA)}],
    ids=["file", "cell"],
)
def test_oversized_data_is_left_out_and_noted(verdict, files, tmp_path):
    handin = read(tmp_path, files)
    assert verdict(handin).points == 1
    assert "KB of code" in handin.notes[0]


def test_the_notebook_is_the_one_that_counted_or_else_any(tmp_path):
    handin = read(tmp_path / "1", {"a.ipynb": notebook(ONE), "z.ipynb": notebook(STUB)})
    assert handin.notebook == json.loads(notebook(ONE))
    handin = read(tmp_path / "2", {"a.py": ONE, "z.ipynb": notebook(STUB)})
    assert handin.notebook == json.loads(notebook(STUB))
    assert read(tmp_path / "3", {"a.py": ONE}).notebook is None


def test_the_reference_package_is_a_hand_in():
    names = ["adam", "adamw", "inverse_time", "newton_leaves"]
    handin = read_handin(Path(reference.__file__).parent, names)
    assert handin.notes == []
    assert all(len(handin.candidates(name)) == 1 for name in names)


def test_a_single_file_imports_its_neighbours_only_on_request(verdict, tmp_path):
    write(tmp_path, {"a.py": "from u.h import f", "u/h.py": ONE})
    assert read_handin(tmp_path / "a.py", ["f"]).program("f").modules == {}
    assert verdict(read_handin(tmp_path / "a.py", ["f"], neighbours=True)).points == 1
    assert verdict(from_cells(["from u.h import f"], "a", beside=tmp_path)).points == 1


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"report.pdf": "%PDF"}, "No Python file.*report.pdf"),
        ({"a.ipynb": ""}, "not a valid notebook"),
        ({"a.ipynb": notebook(ONE)[:-9]}, "not a valid notebook"),
        ({"a.ipynb": '{"cells": 3}'}, "not a valid notebook"),
        ({"a.ipynb": '{"cells": [{"source": [1]}]}'}, "not a valid notebook"),
        ({"a.ipynb": "[" * 100_000}, "not a valid notebook"),
        ({"a.ipynb": "<html>", "a.py": STUB}, "not a valid notebook"),
        ({"a.py": "{\\rtf1\\ansi def f():\\par return 1}"}, "not Python code"),
        ({"a.zip": zipped({"a.py": ONE})[:-30]}, "cannot be unzipped"),
        ({"a.tgz": tarred({"a.py": ONE})[:-30]}, "cannot be unzipped"),
        ({"a.tgz": tarred({"../a.py": ONE})}, "leads out"),
        ({"a.tgz": tarred({"/a.py": ONE})}, "leads out"),
        ({"a.rar": RAR, "a.py": STUB, "notes.txt": ONE}, "is a RAR archive"),
        ({"a.zip": RAR}, "is a RAR archive"),
        ({"a.7z": b"7z\xbc\xaf\x27\x1c"}, "is a 7z archive"),
        ({"a.py": "#" * (MAX_CODE_KB * 1024 + 1)}, "KB of code"),
        ({"a.py": ONE, "z.py": DATA + TWO}, "KB of code"),
        ({"a.py": "from data import X\n" + returning("X[0]"), "data.py": DATA}, "KB of code"),
        ({"a.ipynb": notebook(DATA, returning("X[0]"))}, "KB of code"),
    ],
)
def test_unreadable(files, reason, tmp_path):
    with pytest.raises(Unreadable, match=reason):
        read(tmp_path, files)


@pytest.mark.parametrize("damaged", ["b.ipynb", "data.zip", "data.tgz"])
def test_a_damaged_file_beside_an_answer_is_only_noted(verdict, damaged, tmp_path):
    handin = read(tmp_path, {"a.py": ONE, damaged: "junk"})
    assert verdict(handin).points == 1
    assert damaged in handin.notes[0]


def test_a_cell_that_was_run_again_and_again_counts_once(verdict):
    assert verdict(from_cells([ONE, TWO] * 3000 + [ONE], "a")).points == 1


def test_a_missing_path_is_unreadable(tmp_path):
    with pytest.raises(Unreadable, match="not a file or a folder"):
        read_handin(tmp_path / "absent.py", ["f"])


def test_size_limit(tmp_path):
    big = write(tmp_path / "big", {"a.ipynb": ""}) / "a.ipynb"
    os.truncate(big, 51 * 2**20)
    write(tmp_path, {"a.zip": zipped({"a.ipynb": bytes(51 * 2**20)})})
    for path in (big, big.parent, tmp_path / "a.zip"):
        with pytest.raises(Unreadable, match="50 MB"):
            read_handin(path, ["f"])


def test_a_large_tar_is_left_out(tmp_path):
    write(tmp_path, {"a.tgz": tarred({"data": bytes(51 * 2**20)})})
    with pytest.raises(Unreadable, match="more than 50 MB"):
        read_handin(tmp_path / "a.tgz", ["f"])
    assert "a.tgz" in read(tmp_path, {"a.py": ONE}).notes[0]


def test_zips_nest_only_so_deep(tmp_path):
    data = zipped({"a.py": ONE})
    for _ in range(5):
        data = zipped({"a.zip": data})
    with pytest.raises(Unreadable, match="too many other zips"):
        read(tmp_path, {"a.zip": data})


@pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")
def test_the_walk_follows_no_link_out_and_opens_no_fifo(tmp_path):
    write(tmp_path, {"other/z.py": TWO, "mine/e\u0301.py": ONE, "mine/data.csv": "1"})
    mine = write(tmp_path / "mine", CLUTTER)
    (mine / "link.py").symlink_to(tmp_path / "other/z.py")
    (mine / "folder").symlink_to(tmp_path / "other")
    (mine / "loop.py").symlink_to(mine / "loop.py")
    os.mkfifo(mine / "pipe.py")
    assert [file.name for file in walk(mine)] == ["data.csv", "\xe9.py", "timestamp.txt"]
    with pytest.raises(Unreadable):
        list(walk(mine / "pipe.py"))
