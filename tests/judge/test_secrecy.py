"""The secret inputs decide points, and nothing else that a student can see."""

import re
from dataclasses import replace

import numpy as np
import pytest

from grader.author.building import seeded_samples
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin.reading import from_cells
from grader.judge.engine import Engine
from grader.judge.key import Keys

RIGHT = "eta0 / (1 + t / tau)"


@pytest.fixture(scope="module")
def secret():
    samples = seeded_samples(catalog.exercise("inverse_time"), 2**99)
    public = Keys.public()["inverse_time"]
    return {"inverse_time": replace(public, seeded=samples, traces=public.traces[:0])}


def results(runner, secret, body, before=""):
    """Of the student's own check, and of grading."""
    source = f"{before}\ndef inverse_time(t, eta0, tau):\n    {body}"
    engines = (Engine(Scheme.of(["inverse_time"]), runner, keys) for keys in (None, secret))
    return [engine.grade(from_cells([source], "answer")) for engine in engines]


@pytest.mark.parametrize("before", ["SEEN = []", "if True: SEEN = []"])
@pytest.mark.parametrize(
    "body",
    [
        f"print(t, eta0, tau); return {RIGHT}",
        "raise ValueError(t, eta0, tau)",
        f"assert t < 50, (t, eta0, tau); return {RIGHT}",
        f"SEEN.append(eta0); print(SEEN[-9:]); return {RIGHT}",
        f"return {RIGHT} * eta0",
        "raise type(f'E{eta0}', (Exception,), {})",
    ],
)
def test_grading_shows_what_the_students_own_check_shows(runner, secret, before, body):
    checked, graded = results(runner, secret, body, before)
    assert graded == checked


def test_code_that_tells_secret_inputs_from_public_ones_learns_nothing(runner, secret):
    public = Keys.public()["inverse_time"]
    known = {float(np.ravel(s.arguments["eta0"])[0]) for s in [*public.seeded, *public.published]}
    hidden = {float(s.arguments["eta0"]) for s in secret["inverse_time"].seeded} - known
    body = f"if eta0 in {hidden}: print(eta0); raise ValueError(eta0)\n    return {RIGHT}"
    checked, graded = results(runner, secret, body)
    assert (checked.points, graded.points) == (20, 0)
    assert "does worse on the grading inputs" in graded.exercises[0].message
    text = replace(graded.exercises[0], code=[], checks=[])
    assert hidden and not hidden & set(map(float, re.findall(r"\d+\.\d+", repr(text))))
    assert [c.figure for c in graded.exercises[0].checks] == [
        c.figure for c in checked.exercises[0].checks
    ]
