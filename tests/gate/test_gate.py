"""Our exercises pass the author's gate, and the further rules that we hold them to."""

import numpy as np
import pytest

from grader.author.building import seeded_samples
from grader.author.gate import mistaken, review
from grader.author.keys import build_key
from grader.author.marking import marking
from grader.author.stubs import reference_function
from grader.content import catalog
from grader.judge.comparison import Answer, matching_rows, trace_tolerances
from grader.judge.key import PUBLIC_SEED
from tests.gate.judging import (
    EXERCISES,
    PUBLIC,
    SEEDS,
    function_in,
    judged,
    outcomes,
    secret_key,
    verdict,
)
from tests.learners import answers

pytestmark = pytest.mark.parametrize("name", EXERCISES)


def test_the_gate_finds_no_fault(name):
    assert review(name, SEEDS).faults == []


def test_right_answers_pass_and_wrong_ones_fail_under_every_seed(name):
    reference = reference_function(name)
    right, wrong = {"family": marking(name).making([], reference)}, {}
    for answer in answers():
        if answer["exercise"] == name:
            group = right if answer["verdict"] == "right" else wrong
            group[answer["id"]] = function_in(answer["source"], name)
    for seed in SEEDS:
        key, where = secret_key(name, seed), f"misjudged under the seed {seed}"
        assert [label for label, f in right.items() if not passes(name, f, key)] == [], where
        # The long runs are the same under every seed, and few wrong answers get as far.
        suspects = [label for label, f in wrong.items() if passes(name, f, key)]
        assert [s for s in suspects if passes(name, wrong[s], key, headlines=True)] == [], where


def passes(name, function, key, headlines=False):
    return verdict(name, function, key, headlines).status == "passed"


def test_no_mistake_has_the_trace_of_a_right_answer(name):
    key = PUBLIC[name]
    right = np.array([Answer(sample, sample.expected).trace for sample in key.seeded])
    rows = matching_rows(key.traces, right, trace_tolerances(key.seeded))
    assert [[key.mistakes[i].id for i in key.combinations[row]] for row in rows] == []


def test_a_convention_earns_its_share_under_a_secret_key_too(name):
    public, secret = PUBLIC[name], build_key(name, SEEDS[0])
    assert len({known.id for known in public.mistakes}) == len(public.mistakes) > 0
    functions = mistaken(name, public)
    for known in public.mistakes:
        for key in (public, secret) if known.convention else (public,):
            result = verdict(name, functions[known.id], key)
            assert result.convention == known.convention
            assert result.points < result.max_points
            assert result.points >= result.max_points / 2 or not known.convention


def test_replaying_the_public_key_earns_nothing_under_a_secret_one(name):
    replayed = outcomes(name, reference_function(name), PUBLIC[name])
    assert judged(name, PUBLIC[name], replayed).status == "passed"
    assert [judged(name, secret_key(name, s), replayed).points for s in SEEDS] == [0] * len(SEEDS)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300, 0.5])
@pytest.mark.parametrize("shape", [None, (), (0,), (1, 1), (3, 2, 2)])
def test_forged_arrays_fail_and_do_not_break_the_judge(name, value, shape):
    honest = outcomes(name, reference_function(name), PUBLIC[name])
    forged = [np.full(array.shape if shape is None else shape, value) for array in honest]
    result = judged(name, PUBLIC[name], forged)
    assert (result.status, result.points) == ("failed", 0)


def test_two_or_three_hints(name):
    assert len(catalog.exercise(name).hints) in (2, 3)


def test_shipped_key_agrees_with_the_live_oracle(name):
    live, shipped = seeded_samples(catalog.exercise(name), PUBLIC_SEED), PUBLIC[name]
    stale = "run `nox -s generate`"
    assert len(live) == len(shipped.seeded), stale
    for sample, stored in zip(live, shipped.seeded, strict=True):
        assert (sample.rtol, list(sample.arguments)) == (stored.rtol, list(stored.arguments)), stale
        assert Answer(stored, sample.expected).right, stale
    texts = {(known.id, known.title, known.why) for known in shipped.mistakes}
    assert {(m.id, m.title, m.why) for m in marking(name).mistakes} <= texts, stale
    if oracle := marking(name).oracle:
        assert verdict(name, oracle, shipped, headlines=True).status == "passed", stale
