import json
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.worker.messages import Failure, Reply
from grader.worker.replies import MAX_TEXT, pack_reply, unpack_reply
from grader.worker.wire import pack, unpack

quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)
shapes = arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
numeric = arrays.arrays(st.sampled_from(["?", "u1", "i4", "i8", "f4", "f8", ">f8"]), shapes)
floats = arrays.arrays("f8", shapes)
texts = st.text(st.characters(), max_size=8) | st.sampled_from(["\x1b[2J\ud800", "😀" * 600])
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
trees = st.recursive(
    scalars | numeric,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner, max_size=3),
    max_leaves=6,
)
kinds = st.sampled_from(["todo", "form", "syntax", "import", "raised"])
failures = st.builds(Failure, kinds, texts, texts, texts, st.integers(0, 999), texts)


def described(tree):
    if isinstance(tree, np.ndarray):
        return tree.dtype.name, tree.shape, repr(tree.tolist())
    if isinstance(tree, list):
        return [described(item) for item in tree]
    if isinstance(tree, dict):
        return {name: described(item) for name, item in tree.items()}
    return repr(tree)


def framed(text, tail=b""):
    return pack(0)[:8] + struct.pack("<Q", len(text)) + text.encode() + tail


def assert_sound(reply, calls):
    assert len(reply.outcomes) == (0 if reply.stopped else calls)
    for outcome in reply.outcomes:
        if isinstance(outcome, Failure):
            for text in (outcome.name, outcome.text, outcome.file, outcome.source):
                assert len(text) <= MAX_TEXT
                assert b"\x1b" not in text.encode()
        else:
            assert outcome.dtype == np.float64
    json.dumps(reply.defaults, allow_nan=False)


@quick
@given(trees)
def test_a_tree_comes_back_as_it_was(tree):
    assert described(unpack(pack(tree))) == described(tree)


def test_views_and_numpy_scalars_are_packed_by_value():
    grid = np.arange(6).reshape(2, 3)
    view, whole, real = unpack(pack((grid.T, np.int64(3), np.float32(0.5))))
    assert (view.tolist(), repr(whole), repr(real)) == (grid.T.tolist(), "3", "0.5")
    assert view.flags.writeable


@pytest.mark.parametrize("thing", [np.array([None]), np.array(["a"]), {1}, 1j])
def test_other_things_are_not_packed(thing):
    with pytest.raises(TypeError):
        pack(thing)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        pack(np.ones(2))[:-1],
        pack(np.ones(2)) + b"\0",
        b"X" + pack(1)[1:],
        framed("[" * 100_000),
        framed('{"$array":["|O",[1]]}', bytes(8)),
        framed('{"$array":["<f8",[-1]]}', bytes(8)),
        framed('{"$array":["<f8",[1.0]]}', bytes(8)),
        framed('{"$array":["<f8",""]}', bytes(8)),
        framed(f'{{"$array":["<f8",[{10**30}]]}}'),
        framed('{"$array":[[],3]}'),
    ],
    ids=lambda data: repr(data[16:50]),
)
def test_bad_bytes_are_refused(data):
    with pytest.raises(ValueError):
        unpack(data)


@quick
@given(st.lists(floats | failures, max_size=3), st.data())
def test_a_damaged_reply_is_sound_or_a_crash(outcomes, data):
    packed = pack_reply(Reply(outcomes, defaults={"beta": 0.9, "cap": np.inf}))
    intact = unpack_reply(packed, len(outcomes))
    assert (intact.stopped, intact.defaults) == (None, {"beta": 0.9})
    assert_sound(intact, len(outcomes))
    assert unpack_reply(packed, len(outcomes) + 1).stopped == "crash"

    at = data.draw(st.integers(0, len(packed) - 1))
    assert unpack_reply(packed[:at], len(outcomes)).stopped == "crash"
    damaged = packed[:at] + data.draw(st.binary(min_size=1, max_size=1)) + packed[at + 1 :]
    assert_sound(unpack_reply(damaged, len(outcomes)), len(outcomes))


@quick
@given(
    st.none() | trees,
    trees | st.tuples(kinds | trees, texts, texts, texts, trees, texts),
    st.dictionaries(st.text("ab"), trees, max_size=1),
    st.fixed_dictionaries({"statement": st.none() | trees, "skipped": st.just([]) | trees}),
)
def test_a_forged_reply_is_sound_or_a_crash(stopped, outcome, defaults, rest):
    forged = pack({"stopped": stopped, "outcomes": [outcome], "defaults": defaults} | rest)
    assert_sound(unpack_reply(forged, 1), 1)


@pytest.mark.parametrize(
    "fields",
    [
        {"outcomes": [np.empty((10**15, 0))]},
        {"outcomes": [np.ones(1)], "padding": [[]] * 200_000},
    ],
)
def test_a_reply_that_would_cost_the_judge_dearly_is_a_crash(fields):
    sound = vars(Reply([np.ones(1)])) | {"skipped": []}
    assert unpack_reply(pack(sound), 1).stopped is None
    assert unpack_reply(pack(sound | fields), 1).stopped == "crash"
