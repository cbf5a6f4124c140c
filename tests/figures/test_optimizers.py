"""The lesson's figures on optimisers, from the experiments' own runs and from real torch."""

from functools import cache

import numpy as np
import pytest
import torch

from assignments.optimizers import experiments
from assignments.optimizers.headlines import LATE_STEP, arrival_step, distances
from assignments.optimizers.probes import ARRIVAL_DISTANCE, START, rosenbrock_gradient
from assignments.optimizers.runs import full_path
from grader.content import catalog
from grader.judge.key import Keys, restore
from reference import optimizers

TORCH = {
    "sgd": lambda p, eta: torch.optim.SGD(p, eta),
    "momentum": lambda p, eta, beta=0.9: torch.optim.SGD(p, eta, momentum=beta),
    "nesterov": lambda p, eta: torch.optim.SGD(p, eta, momentum=0.9, nesterov=True),
    "rmsprop": lambda p, eta: torch.optim.RMSprop(p, eta),
    "adam": lambda p, eta: torch.optim.Adam(p, eta),
    "adamw": lambda p, eta: torch.optim.AdamW(p, eta),
}


def rosenbrock(p):
    return (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2


@cache
def path(name, eta, **options):
    return full_path(getattr(optimizers, name), eta, 20_000, **options)


@cache
def autograd_path(name, eta, steps, **options):
    p = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    optimizer, positions = TORCH[name]([p], eta, **options), []
    for _step in range(steps):
        optimizer.zero_grad()
        rosenbrock(p).backward()
        optimizer.step()
        positions.append(p.tolist())
    return np.array(positions)


def two_digits(value):
    return float(f"{value:.1e}")


def test_a_million_fold_reduction_takes_132_steps():
    assert optimizers.steps_to_shrink(np.array([1.0, 10.0]), 0.1, 1e6) == 132


def test_curvature_at_the_minimum():
    hessian = torch.autograd.functional.hessian(rosenbrock, torch.ones(2).double()).numpy()
    condition, largest_step = optimizers.conditioning(hessian)
    assert np.linalg.eigvalsh(hessian).round(2).tolist() == [0.40, 1001.60]
    assert (two_digits(condition), two_digits(largest_step)) == (2500, 0.0020)


def test_our_gradient_is_autograds():
    for point in np.random.default_rng(0).uniform(-2, 2, (5, 2)):
        gradient = torch.autograd.functional.jacobian(rosenbrock, torch.tensor(point))
        assert rosenbrock_gradient(*point) == pytest.approx(gradient.numpy(), rel=1e-12)


@pytest.mark.parametrize(
    ("name", "eta", "options", "arrival"),
    [
        ("sgd", 0.001, {}, 17_082),
        ("sgd", 0.0021, {}, None),
        ("sgd", 0.001, {"noise": 10}, 13_180),
        ("momentum", 0.001, {"beta": 0.5}, 8_524),
        ("momentum", 0.001, {}, 1_580),
        ("momentum", 0.001, {"beta": 0.99}, 455),
        ("nesterov", 0.001, {}, 1_620),
        ("adam", 0.01, {}, 4_409),
    ],
)
def test_arrival(name, eta, options, arrival):
    assert arrival_step(path(name, eta, **options)) == arrival


@pytest.mark.parametrize(
    ("eta", "options", "final", "mean_distance"),
    [
        (0.001, {}, 1.9e-8, 3.8e-4),
        (0.0021, {}, 4.0e-2, 7.0e-2),
        (0.001, {"noise": 10}, 1.8e-2, 0.11),
    ],
)
def test_where_plain_descent_ends(eta, options, final, mean_distance):
    run = path("sgd", eta, **options)
    assert two_digits(rosenbrock(run[-1])) == final
    assert two_digits(distances(run)[-1000:].mean()) == mean_distance


def test_momentum_ends_within_rounding_of_the_minimum():
    # The lesson's 2.0e-30 and 2.1e-15 are a few units in the last place, so only their size holds.
    run = path("momentum", 0.001)
    assert rosenbrock(run[-1]) < 1e-28
    assert distances(run)[-1000:].mean() < 2e-14


def test_too_much_momentum_overshoots_and_stays_from_step_1832():
    outside = distances(path("momentum", 0.001, beta=0.99)) >= ARRIVAL_DISTANCE
    last_step_outside = np.flatnonzero(outside)[-1] + 1
    assert last_step_outside + 1 == 1832


def test_adam_never_settles():
    # Rounding decides where the bursts fall, and so how many the last 1,000 steps hold.
    distance = distances(path("adam", 0.01))
    assert 1.7e-4 / 3 < distance[-1000:].mean() < 1.7e-4 * 3
    assert distance[-5000:].min() < 1e-6
    assert distance[-5000:].max() > ARRIVAL_DISTANCE


def test_adam_agrees_with_torch_to_about_1e_15():
    gap = np.abs(path("adam", 0.01)[:1000] - autograd_path("adam", 0.01, 1000)).max()
    assert gap < 1e-14


@pytest.mark.parametrize("name", TORCH)
def test_the_shipped_runs_and_the_reference_follow_live_torch(name):
    published = Keys.public()[name].published
    assert published
    for sample in published:
        if "start" in sample.arguments:
            continue
        run = sample.arguments | {"steps": len(sample.expected)}
        live = autograd_path(name, **run)
        # The swings of β = 0.99 amplify the last bit, where autograd's gradient is not ours.
        limit = 1e-6 if run.get("beta") == 0.99 else 1e-12
        for ours in (sample.expected, full_path(getattr(optimizers, name), **run)):
            assert np.abs(ours - live).max() < limit
            assert arrival_step(ours) == arrival_step(live)


def test_the_late_start_joins_torchs_run():
    live = autograd_path("momentum", 0.001, 8_524, beta=0.5)
    (late,) = (s for s in Keys.public()["momentum"].published if "start" in s.arguments)
    assert late.arguments["start"] == pytest.approx(live[LATE_STEP], abs=1e-12)
    assert late.expected[20:] == pytest.approx(live[LATE_STEP + 20 :], abs=1e-8)
    assert LATE_STEP + arrival_step(late.expected) == arrival_step(live)


@pytest.mark.parametrize(
    ("experiment", "arrivals"),
    [
        (experiments.large_step, [17_082, 0]),
        (experiments.noisy_gradients, [17_082, 13_180]),
        (experiments.beta_sweep, [17_082, 8_524, 1_580, 455]),
        (experiments.look_ahead, [1_580, 1_620]),
        (experiments.restless_adam, [4_409]),
        (experiments.race, [17_082, 1_580, 4_409]),
    ],
    ids=lambda value: getattr(value, "id", ""),
)
def test_the_plots_show_the_lessons_runs(experiment, arrivals):
    shipped = restore(Keys.public().experiment_path(experiment.id))
    functions = [getattr(optimizers, name) for name in experiment.needs]
    for (label, run), arrival in zip(experiment.runs().items(), arrivals, strict=True):
        live = experiment.probe(*functions, **run)
        assert live.shape == shipped[label].shape
        assert live[0, 0] == shipped[label][0, 0] == arrival


@pytest.mark.parametrize("name", ["sgd", "momentum", "adam"])
def test_an_optimiser_that_is_assigned_alone_has_a_plot(name):
    assert catalog.experiments([name])
