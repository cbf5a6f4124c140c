"""The lesson's figures on the memory regions, from the project's own data, probes and reference."""

import numpy as np
import pytest
from sklearn.preprocessing import scale

import reference
from assignments.regions import regions
from assignments.stochastic import experiments, headlines, model, runs
from tests.gate.judging import PUBLIC, verdict


def clipped_loss(w, A, y):
    """The lesson clips p, which lowers the loss of the one run that overshoots."""
    p = np.clip(np.exp(-np.logaddexp(0, -A @ w)), 1e-12, 1 - 1e-12)
    return -np.log(np.where(y == 1, p, 1 - p)).mean(), reference.logistic_loss(w, A, y)[1]


def constant(eta, batch_size=32):
    return np.full(model.total_steps(model.signed_rows(), batch_size), eta)


def decaying():
    return np.array([reference.inverse_time(t, 0.3, 1000) for t in range(1, 22_001)])


def floor_check(schedule):
    return verdict("inverse_time", schedule, PUBLIC["inverse_time"], headlines=True).checks[-1]


def test_the_regions():
    split = regions()
    assert split.X_train.shape == (3500, 4)
    assert round(100 * split.y_train.mean(), 2) == 22.03
    assert split.X_train[0].tolist() == [0, 15.5, 0, 6]


def test_the_optimum():
    assert round(model.lowest_loss(), 6) == 0.269189


def test_scaling_changes_the_condition_number():
    X, _y = model.features()
    raw, scaled = (
        np.linalg.eigvalsh(A.T @ A / (4 * len(A))) for A in map(model.with_intercept, (X, scale(X)))
    )
    assert (round(raw[-1] / raw[0]), round(raw[-1]), round(raw[0], 3)) == (18_565, 204, 0.011)
    assert (round(scaled[-1] / scaled[0]), *scaled[[-1, 0]].round(3)) == (3, 0.367, 0.132)


@pytest.mark.parametrize(
    ("label", "losses", "first_near"),
    [
        ("unscaled_cautious", [0.5288, 0.4586, 0.4407], []),
        ("unscaled_bold", [1.5607, 0.4348, 0.3416], []),
        ("full", [0.3403, 0.2799, 0.2692], [57]),
        ("cautious", [0.3246, 0.2733, 0.2693], [23]),
        ("bold", [0.2853, 0.2701, 0.2698], [10]),
        ("unscaled_adam", [0.4255, 0.3224, 0.2692], [54]),
        ("adam", [0.3644, 0.2715, 0.2696], [13]),
    ],
)
def test_the_seven_runs(label, losses, first_near):
    loss = clipped_loss if label == "unscaled_bold" else reference.logistic_loss
    run = runs.logistic_run(reference.standardize, loss, **experiments.logistic_runs.runs()[label])
    assert run[[0, 9, 199]].round(4).tolist() == losses
    assert (np.flatnonzero(run - model.lowest_loss() < 1e-3)[:1] + 1).tolist() == first_near


def test_the_fast_loop_is_plain_minibatch_descent():
    X, y = model.features()
    A, rng = model.with_intercept(scale(X)), np.random.default_rng(0)
    rates, w, losses = iter(decaying()), np.zeros(5), []
    for _epoch in range(5):
        for batch in reference.minibatches(len(y), 32, rng):
            w -= next(rates) * reference.logistic_loss(w, A[batch], y[batch])[1]
        losses.append(reference.logistic_loss(w, A, y)[0])
    assert model.train(model.signed_rows(), decaying())[:5] == pytest.approx(losses, rel=1e-12)


@pytest.mark.parametrize(
    ("rates", "batch_size", "span"),
    [
        (lambda: constant(0.3), 32, "3.1e-04 9.1e-04"),
        (lambda: constant(0.1), 32, "3.4e-05 1.0e-04"),
        (lambda: constant(0.3, 128), 128, "3.7e-05 7.4e-05"),
        (decaying, 32, "4.1e-06 5.2e-06"),
    ],
)
def test_the_floors_over_twelve_shufflings(rates, batch_size, span):
    losses = (model.train(model.signed_rows(), rates(), batch_size, seed) for seed in range(12))
    floors = [headlines.floor(run, model.lowest_loss()) for run in losses]
    assert f"{min(floors):.1e} {max(floors):.1e}" == span


def test_the_schedule_gets_under_the_floor():
    check = floor_check(reference.inverse_time)
    assert check.passed
    assert "0.269193 (expected 0.269193; a constant step stalls at 0.2698)" in check.figure


def test_the_constant_step_fails_though_it_ends_just_below_its_rounded_loss():
    reading = floor_check(lambda t, eta0, tau: eta0)
    assert not reading.passed
    assert "Final loss: 0.269763" in reading.figure


def test_sampling_the_schedule_changes_no_figure_that_is_shown():
    key = PUBLIC["inverse_time"]
    sampled = headlines.losses(key.data["floor"]["rows"], key.published[0].expected)
    assert sampled == pytest.approx(model.train(model.signed_rows(), decaying()), abs=5e-6)


def test_answers_that_differ_by_rounding_share_one_training(monkeypatch):
    floor_check(reference.inverse_time)
    monkeypatch.delattr(model, "train")
    assert floor_check(lambda t, eta0, tau: eta0 * (1 / (1 + t * (1 / tau)))).passed
