"""The author's gate: what every exercise, present or future, must satisfy."""

import numpy as np
import pytest

from grader.author.building import seeded_samples
from grader.author.general import general_mistakes
from grader.author.marking import marking
from grader.author.stubs import reference_function, stub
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


def mistaken(name, key):
    """Each mistake that the key knows, with a function that makes it."""
    reference = reference_function(name)
    declared = {m.id: m for m in [*general_mistakes(reference), *marking(name).mistakes]}
    return {k.id: marking(name).making([declared[k.id]], reference) for k in key.mistakes}


def test_right_answers_pass_and_wrong_ones_fail_under_every_seed(name):
    reference = reference_function(name)
    right = {"reference": reference, "family": marking(name).making([], reference)}
    wrong = mistaken(name, PUBLIC[name])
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


@pytest.mark.parametrize("secret", [False, True])
def test_every_mistake_loses_points_and_gets_its_own_name(name, secret):
    key = secret_key(name, SEEDS[0], diagnoses=True) if secret else PUBLIC[name]
    assert len({known.id for known in key.mistakes}) == len(key.mistakes) > 0
    results = {label: verdict(name, f, key) for label, f in mistaken(name, key).items()}
    names = {known.id: results[known.id].mistakes for known in key.mistakes}
    assert names == {known.id: [known.name] for known in key.mistakes}
    for known in key.mistakes:
        result = results[known.id]
        assert result.points < result.max_points
        assert result.convention == known.convention
        assert result.points >= result.max_points / 2 or not known.convention


def test_reference_passes_the_headlines_too(name):
    result = verdict(name, reference_function(name), PUBLIC[name], headlines=True)
    assert (result.status, result.points) == ("passed", catalog.exercise(name).points)


def test_stub_is_to_do(name):
    result = verdict(name, function_in(stub(name), name), PUBLIC[name], headlines=True)
    assert (result.status, result.points) == ("todo", 0)


@pytest.mark.parametrize("constant", [None, 0, 1.0])
def test_a_constant_earns_nothing(name, constant):
    assert verdict(name, lambda *args, **options: constant, PUBLIC[name]).points == 0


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
