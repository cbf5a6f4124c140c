"""Files as students hand them in."""

import json
import os
from pathlib import Path

import pytest

import reference
from grader.handin.files import own_files
from grader.handin.library import MAX_CODE_KB
from grader.handin.reading import Unreadable, from_cells, read_handin
from grader.i18n import speaking
from grader.worker.loader import load
from tests.handin.helpers import STUB, notebook, result, returning, tarred, text_of, write, zipped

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
def test_finds_the_answer(files, tmp_path):
    handin = read(tmp_path, files)
    assert result(handin) == 1
    assert handin.notes == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings(encoding, newline, tmp_path):
    for name, text in {"a.py": FRENCH, "a.ipynb": notebook(FRENCH)}.items():
        write(tmp_path, {name: text.replace("\n", newline).encode(encoding)})
        handin = read_handin(tmp_path / name, ["f"])
        assert "pas_élevé" in text_of(handin.program("f"))
        assert result(handin) == 1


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
        ("exec(Path('h.py').read_text(), globals())", "h.py"),
    ],
)
def test_a_file_that_is_run_gives_its_names(run, file, tmp_path):
    files = {"a.ipynb": notebook(run, returning("_g(K)")), file: "K = 1\ndef _g(x): return x"}
    handin = read(tmp_path, files)
    assert (result(handin), handin.notes) == (1, [])


def test_a_star_import_gives_no_private_name(tmp_path):
    with pytest.raises(NameError):
        result(read(tmp_path, {"a.py": "from h import *\n" + returning("_K"), "h.py": "_K = 1"}))


def test_only_what_is_used_of_a_second_file_is_kept(tmp_path):
    files = {"a.py": "import h\n" + returning("h.K"), "h.py": "K = 1\nSCRATCH = input()"}
    assert "SCRATCH" not in text_of(read(tmp_path, files).program("f"))


def test_functions_in_several_files_keep_their_own_constants(tmp_path):
    files = {"a.py": "K = 1\n" + returning("K"), "b.py": "K = 2\n" + returning("K", "g")}
    handin = read(tmp_path, files)
    assert [function() for function in load(handin.program("g", "f"))] == [2, 1]
    assert (handin.origin("g"), handin.origin("h")) == ("b.py", None)
    assert handin.program("f", "h") is None


@pytest.mark.parametrize(
    ("winner", "loser", "extra"),
    [
        ("v2.py", "v1.py", ""),
        ("v10.py", "v9.py", ""),
        ("dm_corrigé.py", "dm_v1.py", ""),
        ("dm_final2.py", "dm_final.py", ""),
        ("z_from_scratch.py", "a.py", ""),
        ("a (1).py", "a.py", ""),
        ("a.py", "a_old.py", ""),
        ("a.py", "sub/z.py", ""),
        ("a.py", "z.py", returning(0, "g")),
    ],
)
def test_rivals_are_settled_by_rule_and_flagged(winner, loser, extra, tmp_path):
    handin = read(tmp_path, {winner: ONE + extra, loser: TWO})
    assert result(handin) == 1
    assert [f"{winner} was graded, not {loser}" in note for note in handin.notes] == [True]


@pytest.mark.parametrize(
    "use",
    [
        "import a, pytest\n@pytest.fixture\ndef f(request, other): return a.f",
        "from a import f as g\nf = lambda x: g(x, 2)",
        "import a\ndef f(x): return a.f(x, 2)",
        "def f(): assert 1",
        "from a import f\nfrom functools import partial\nf = partial(f, y=2)",
        "import torch\ndef f(x, y): return torch.f(x, y)",
    ],
)
def test_a_test_or_a_plot_loses_to_the_answer_and_is_flagged(use, tmp_path):
    handin = read(tmp_path, {"a.py": "def f(x, y): return 1", "z.py": use})
    assert handin.origin("f") == "a.py"
    assert "a.py was graded, not z.py" in handin.notes[0]


def test_an_answer_beats_its_helper_of_the_same_name(tmp_path):
    files = {"a.py": "import z\ndef f(x): return z.f(x) - 1", "z.py": "def f(x, y=2): return y"}
    assert "a.py was graded, not z.py" in read(tmp_path, files).notes[0]


def test_a_widget_that_reuses_the_name_is_passed_over_and_flagged(tmp_path):
    handin = read(tmp_path, {"a.py": "def f(x, y): return 1\n@interact(y=3)\ndef f(y=1): return 2"})
    assert load(handin.program("f"))[0](0, 0) == 1
    assert "reuses the name f" in handin.notes[0]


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
def test_odd_bytes_cost_nothing(data, tmp_path):
    assert result(read(tmp_path, {"a.py": data})) == 1


@pytest.mark.parametrize(
    "files",
    [{"a.py": ONE, "data.py": DATA}, {"a.ipynb": notebook(ONE, DATA)}],
    ids=["file", "cell"],
)
def test_oversized_data_is_left_out_and_noted(files, tmp_path):
    handin = read(tmp_path, files)
    assert result(handin) == 1
    assert "KB of code" in handin.notes[0]


def test_a_function_that_reads_a_data_file_is_told_why_it_cannot(tmp_path):
    files = {"a.py": "K = open('k.txt').read()\n" + returning("K") + returning(1, "g")}
    assert "a file that is not available" in read(tmp_path, files).notes[0]
    assert read(tmp_path, files, ["g"]).notes == []


def test_a_file_beats_its_earlier_copy_in_a_zip(tmp_path):
    handin = read(tmp_path, {"a.py": ONE, "z.zip": zipped({"a.py": TWO + returning(0, "g")})})
    assert result(handin) == 1


def test_a_student_is_not_warned_of_their_earlier_upload(tmp_path):
    write(tmp_path, {"a.py": ONE, "hand-in.zip": zipped({"a.py": TWO})})
    assert read_handin(tmp_path, ["f"], neighbours=True).notes == []
    assert len(read_handin(tmp_path, ["f"]).notes) == 1


def test_rivals_that_differ_only_in_a_constant_are_flagged(tmp_path):
    files = {"a.py": "K = 2\n" + returning("K"), "b.py": "K = 1\n" + returning("K")}
    assert len(read(tmp_path, files).notes) == 1


def test_a_rival_that_also_lends_a_helper_is_flagged(tmp_path):
    files = {"a.py": "from b import K\n" + returning("K"), "b.py": "K = 1\n" + TWO}
    assert len(read(tmp_path, files).notes) == 1


def test_the_version_that_is_imported_wins(tmp_path):
    handin = read(tmp_path, {"main.py": "from v1 import f", "v1.py": ONE, "v2.py": TWO})
    assert (result(handin), handin.origin("f"), len(handin.notes)) == (1, "v1.py", 1)


def test_a_stub_after_an_answer_counts_and_is_flagged(tmp_path):
    with speaking("fr"):
        handin = read(tmp_path, {"a.ipynb": notebook(ONE, STUB)})
    assert not handin.attempted("f")
    assert "dernière définition" in handin.notes[0]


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
    assert [function.__name__ for function in load(handin.program(*names))] == names


def test_a_single_file_imports_its_neighbours_only_on_request(tmp_path):
    write(tmp_path, {"a.py": "from u.h import f", "u/h.py": ONE})
    assert read_handin(tmp_path / "a.py", ["f"]).program("f").modules == {}
    assert result(read_handin(tmp_path / "a.py", ["f"], neighbours=True)) == 1
    assert result(from_cells(["from u.h import f"], "a", beside=tmp_path)) == 1


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"report.pdf": "%PDF"}, "no Python file"),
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
        ({"a.py": "x = 1\n" * 5001}, "5000 statements"),
    ],
)
def test_unreadable(files, reason, tmp_path):
    with pytest.raises(Unreadable, match=reason):
        read(tmp_path, files)


@pytest.mark.parametrize("damaged", ["b.ipynb", "data.zip", "data.tgz"])
def test_a_damaged_file_beside_an_answer_is_only_noted(damaged, tmp_path):
    handin = read(tmp_path, {"a.py": ONE, damaged: "junk"})
    assert result(handin) == 1
    assert damaged in handin.notes[0]


def test_a_cell_that_was_run_again_and_again_counts_once():
    assert result(from_cells([ONE, TWO] * 3000 + [ONE], "a")) == 1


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
def test_own_files_follows_no_link_out_and_opens_no_fifo(tmp_path):
    write(tmp_path, {"other/z.py": TWO, "mine/e\u0301.py": ONE, "mine/data.csv": "1"})
    mine = write(tmp_path / "mine", CLUTTER)
    (mine / "link.py").symlink_to(tmp_path / "other/z.py")
    (mine / "folder").symlink_to(tmp_path / "other")
    (mine / "loop.py").symlink_to(mine / "loop.py")
    os.mkfifo(mine / "pipe.py")
    assert own_files(mine) == [("\xe9.py", ONE.encode())]
    with pytest.raises(Unreadable):
        own_files(mine / "pipe.py")
