"""Whatever a worker says gives a sound Reply."""

import math
from base64 import b64encode

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from grader.browser.outcome import Run
from grader.worker.messages import Failure, Reply
from grader.worker.replies import pack_reply, printable
from grader.worker.wire import pack, unpack

HONEST = pack_reply(Reply([np.ones(3), Failure("raised", "ValueError", "no")], skipped={1: "x"}))
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=7) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=12,
)
ANSWERS = st.one_of(
    st.none(),
    st.binary(),
    st.builds(
        lambda at, cut, new: HONEST[:at] + new + HONEST[at + cut :],
        st.integers(0, len(HONEST)),
        st.integers(0, 2),
        st.binary(max_size=2),
    ),
    st.builds(
        lambda key, value: pack(unpack(HONEST) | {key: value}),
        st.sampled_from(sorted(unpack(HONEST))),
        TREES,
    ),
)


def reply_to(answer, output, **more):
    answer, output = (each and b64encode(each).decode() for each in (answer, output))
    return Run(answer=answer, output=output, **more).reply(2)


@given(ANSWERS, st.binary(), st.sampled_from([None, "time", "memory"]), st.text())
def test_a_reply_is_whole_or_stopped(answer, output, stopped, said):
    reply = reply_to(answer, output, stopped=stopped, doubt=said)
    assert len(reply.outcomes) == (0 if reply.stopped else 2)
    assert all(isinstance(each, Failure) or each.dtype == np.float64 for each in reply.outcomes)
    assert reply.output == printable(reply.output)
    assert not reply.doubt or reply.doubt.startswith("This code needs")


@given(st.text() | st.builds("{} {}".format, st.integers(), st.floats()))
def test_progress_is_a_statement_and_a_time_or_nothing(text):
    statement, seconds = Run(progress=text).statement()
    assert statement is None or statement >= 0
    assert 0 <= seconds < math.inf


def test_honest_messages_are_read():
    reply = reply_to(HONEST, "é".encode())
    assert (reply.stopped, reply.output, reply.doubt, reply.skipped) == (None, "é", "", {1: "x"})
    assert [Run(progress=text).statement() for text in ("3 1.35", "-1 0.2")] == [
        (3, 1.35),
        (None, 0),
    ]
