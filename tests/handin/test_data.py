"""Data files that are handed in with the code."""

import os

import pytest

from grader.handin.programs import MAX_DATA_MB
from grader.handin.reading import from_cells, read_handin
from tests.handin.helpers import notebook, returning, tarred, write, zipped

INI = "import configparser\nc = configparser.ConfigParser()\nc.read('c.ini')\n"
OPENS = returning("int(open('k.txt').read())")


def reading(path):
    return "import os\nfrom pathlib import Path\n" + returning(f"int(Path({path}).read_text())")


def data_of(path, neighbours=False):
    return read_handin(path, ["f"], neighbours).program("f").data


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": OPENS, "k.txt": "1"},
        {"a.py": "K = 0\nwith open('k.txt') as t:\n    K = int(t.read())\n" + returning("K")}
        | {"k.txt": "1"},
        {"a.py": "from h import f", "h.py": OPENS, "k.txt": "1"},
        {"v2/a.py": OPENS, "v2/k.txt": "1", "v1/k.txt": "2", "k.txt": "2"},
        {"a.py": reading("'./data/k.txt'"), "data/k.txt": "1", "k.txt": "2"},
        {"a.py": reading("os.path.join('data', 'k.txt')"), "data/k.txt": "1"},
        {"a.py": reading(r"r'data\k.txt'"), "data/k.txt": "1"},
        {"a.py": OPENS.replace("'k.txt'", "P") + "P = 'k.txt'", "k.txt": "1"},
        {
            "a.py": "K = int(open('k.txt').read())\nK = open('lost.txt')\n" + returning("K"),
            "k.txt": "1",
        },
        {"a.py": reading("'k' + '.txt'"), "k.txt": "1"},
        {"src/a.py": reading("'../k.txt'"), "k.txt": "1"},
        {"a.py": INI + returning("c.getint('a', 'k')"), "c.ini": "[a]\nk = 1"},
        {"a.ipynb": notebook("%%writefile k.txt\n1", OPENS)},
        {"a.tgz": tarred({"in/a.py": OPENS, "in/k.txt": "1"})},
        {"a.zip": zipped({"in/a.py": reading("Path(__file__).parent / 'k'"), "in/k": "1"})},
    ],
    ids=" ".join,
)
def test_a_function_reads_the_file_that_it_names(files, grade, tmp_path):
    result = grade(read_handin(write(tmp_path, files), ["f"]))
    assert (result.points, result.notes) == (1, [])


def test_the_definitions_get_only_the_files_that_they_name(tmp_path):
    source = OPENS + "print(open('scratch.txt').read())"
    write(tmp_path, {"a.py": source, "k.txt": "1", "scratch.txt": "2", "other.txt": "3"})
    assert data_of(tmp_path) == {"k.txt": b"1"}


@pytest.mark.parametrize("path", ["../k.txt", "/k.txt", r"..\k.txt", "C:/k.txt"])
def test_a_cell_writes_no_file_outside_the_working_folder(path):
    assert from_cells([f"%%writefile {path}\n1", OPENS], "a").program("f").data == {}


def test_a_single_file_gets_its_neighbours_only_on_request(tmp_path):
    write(tmp_path, {"a.py": OPENS, "k.txt": "1"})
    assert data_of(tmp_path / "a.py") == {}
    assert data_of(tmp_path / "a.py", neighbours=True) == {"k.txt": b"1"}
    assert from_cells([OPENS], "a", beside=tmp_path).program("f").data == {"k.txt": b"1"}


def test_a_file_past_the_limit_is_not_given(tmp_path):
    write(tmp_path, {"a.py": OPENS, "k.txt": bytes(MAX_DATA_MB * 2**20)})
    assert list(data_of(tmp_path)) == ["k.txt"]
    os.truncate(tmp_path / "k.txt", MAX_DATA_MB * 2**20 + 1)
    assert data_of(tmp_path) == {}


@pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")
def test_nothing_outside_the_hand_in_is_given(tmp_path):
    source = returning(f"open('k.txt'), open('../x.txt'), open('{tmp_path}/x.txt'), open('pipe')")
    write(tmp_path, {"mine/a.py": source, "x.txt": "1"})
    (tmp_path / "mine/k.txt").symlink_to(tmp_path / "x.txt")
    os.mkfifo(tmp_path / "mine/pipe")
    assert data_of(tmp_path / "mine") == data_of(tmp_path / "mine/a.py", neighbours=True) == {}
