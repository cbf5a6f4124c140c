"""Whatever the input: a result or a clear error."""

import io
import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.handin.archive import list_zip, tar_as_zip
from grader.handin.documents import read_documents
from grader.handin.reading import Unreadable, from_cells
from tests.handin.helpers import tarred, zipped
from tests.handin.test_programs import CASES

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)
SOURCES = sorted(CASES.values())
LINES = sorted({line for source in SOURCES for line in source.split("\n")})
NOISE = ["(", ")", "[", "'", "\\ ", "\0", "\t", " ", "\n", "#", ":", "%", "!", "x", "é", "="]
KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type"])
JSON = st.recursive(
    st.sampled_from([None, 1, "code", "x = '\ud800'"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)
STEPS = [
    "A = B + 1",
    "B = A * 2",
    "A += 3",
    "A, B = B, A",
    "T = [A]",
    "T.append(B)",
    "T[0] = A + T[-1]",
    "def g(x=A): return x + B",
    "A = g()",
    "B = sum(g(x) for x in T)",
    "def h():\n    global A\n    A = A + B",
    "h()",
    "if A > B:\n    A = 0\nelse:\n    B = 1",
    "for i in range(3):\n    A += B\n    B += i",
    "for i in range(3):\n    T.append(A)\n    A += 1",
    "for i in range(5):\n    if A % 2:\n        break\n    B += 1",
    "try:\n    A = 6 // (B % 2)\nexcept ZeroDivisionError:\n    B = 7",
    "class C:\n    k = A\nB = C.k",
]


@quick
@given(st.lists(st.sampled_from(STEPS), max_size=8), st.sampled_from("ABT"))
def test_a_function_sees_what_python_would_give_it(verdict, steps, value):
    start = ["A, B, T = 1, 2, [3]", "def g(x=0): return x", "def h(): pass"]
    source, whole = "\n".join([*start, *steps]), {}
    exec(source, whole)
    source += f"\ndef f(): return int({value} == {whole[value]})"
    assert verdict(from_cells([source], "a")).points == 1


@quick
@given(st.lists(st.sampled_from([*LINES, *NOISE, "@", '"""']), max_size=25).map("\n".join))
def test_any_lines_can_be_read(source):
    handin = from_cells([source], "a")
    assert (handin.program("f") is not None) == handin.attempted("f")


@quick
@given(st.lists(st.sampled_from(NOISE), max_size=12).map("".join))
def test_noise_in_one_function_spares_its_neighbours(grade, noise):
    source = f"def f():\n    return 1\ndef b():\n    y = {noise}\ndef g():\n    return 1\n"
    assert grade(from_cells([source], "a"), "f", "g").points == 2


@quick
@given(JSON.map(lambda value: json.dumps(value).encode()) | st.binary(max_size=30))
def test_any_notebook_is_read_or_refused(data):
    with suppress(Unreadable):
        assert read_documents("a.ipynb", data)[0].name == "a.ipynb"


@quick
@given(st.dictionaries(st.integers(0, 110), st.integers(0, 255), max_size=4))
def test_a_damaged_zip_is_read_or_refused(changes):
    data = bytearray(zipped({"a.py": "x = 1\n" * 9}))
    for position, value in changes.items():
        data[position] = value
    with suppress(Unreadable):
        for member in list_zip(io.BytesIO(data), "a.zip"):
            assert len(member.read()) <= member.size


@quick
@given(st.dictionaries(st.integers(0, 520), st.sampled_from(b"\0\xff/.-17xLS"), max_size=4))
def test_a_damaged_tar_is_read_or_refused(changes):
    data = bytearray(tarred({"a.py": "x = 1\n" * 9}, ""))
    for position, value in changes.items():
        data[position] = value
    data[148:156] = b" " * 8  # A right checksum, or the damage would go no further.
    data[148:155] = b"%06o\0" % sum(data[:512])
    with suppress(Unreadable):
        for member in list_zip(io.BytesIO(tar_as_zip(bytes(data), "a.tar")), "a.tar"):
            assert len(member.read()) <= len(data)
