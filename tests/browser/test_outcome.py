"""Whatever a worker says gives a sound Reply, and a grade."""

import math
from base64 import b64encode

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.browser.outcome import Run
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin.reading import from_cells
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.student.page import exercise_card
from grader.worker.messages import Failure, Limits, Reply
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


KEYS = Keys.public()
TEXTS = st.text(max_size=8) | st.sampled_from(["{x}", "NameError", "scipy", "answer", "\n"])
NUMBERS = st.integers(-2, 5) | st.integers()
KINDS = st.sampled_from(["todo", "form", "syntax", "import", "raised", "absent"])
OUTCOMES = st.builds(Failure, KINDS, TEXTS, TEXTS, TEXTS, st.integers(0, 9), TEXTS) | arrays.arrays(
    float, arrays.array_shapes(min_dims=0, min_side=0)
)


class Forger:
    """A backend whose every reply is well formed, and made up."""

    limits = Limits()

    def __init__(self, draw):
        self.draw = draw

    def run(self, program, calls):
        outcomes = (self.draw(st.lists(OUTCOMES, min_size=1, max_size=2)) * len(calls))[
            : len(calls)
        ]
        reply = Reply(
            outcomes,
            defaults=self.draw(st.dictionaries(st.sampled_from(["beta", "eps"]), st.floats())),
            statement=self.draw(st.none() | NUMBERS),
            skipped=self.draw(st.dictionaries(NUMBERS, TEXTS, max_size=2)),
        )
        answer = self.draw(st.sampled_from([b64encode(pack_reply(reply)).decode()] * 4 + [None]))
        return Run(answer=answer, progress=f"{self.draw(NUMBERS)} 1").reply(len(calls))

    def reset(self):
        pass


@given(st.sampled_from(sorted(catalog.exercises())), st.data())
def test_a_made_up_reply_is_graded_and_shown(name, data):
    handin = from_cells([f"K = float(1)\ndef {name}(*given):\n    return K"], "answer")
    result = Engine(Scheme({name: 10}), Forger(data.draw), public=KEYS).grade(handin)
    assert result.exercises, result.withheld
    assert result.exercises[0].status != "passed"
    assert name in exercise_card(result.exercises[0], [])
