"""The experiments of `optimizers`. All run on Rosenbrock's function, from the same start."""

from functools import partial

from assignments.optimizers.plots import draw_runs
from assignments.optimizers.runs import journey
from grader.author import N_, Experiment

large_step = Experiment(
    "large_step",
    N_("A step that is 5% too large"),
    N_(
        "At the minimum, the largest stable step is 0.0020. Half of that gets there, slowly. At "
        "5% over the limit, the descent starts faster, then bounces from wall to wall for ever and "
        "never crosses the dashed arrival line."
    ),
    needs=["sgd"],
    probe=journey,
    runs=lambda: {f"η = {eta}": {"eta": eta, "steps": 20_000} for eta in (0.001, 0.0021)},
    draw=draw_runs,
)

noisy_gradients = Experiment(
    "noisy_gradients",
    N_("Noisy gradients"),
    N_(
        "With noise on every gradient, the descent still follows the valley, but then wanders "
        "around the minimum without settling. It crosses the dashed arrival line only by luck."
    ),
    needs=["sgd"],
    probe=journey,
    runs=lambda: {
        N_("exact gradient"): {"eta": 0.001, "steps": 20_000},
        N_("noisy gradient"): {"eta": 0.001, "steps": 20_000, "noise": 10},
    },
    draw=draw_runs,
)

beta_sweep = Experiment(
    "beta_sweep",
    N_("More and more momentum"),
    N_(
        "β = 0 is plain descent. With the same η, β = 0.5 reaches the dashed arrival line about "
        "twice as soon, and β = 0.9 ten times as soon. β = 0.99 gets there first, but overshoots "
        "and has to come back."
    ),
    needs=["momentum"],
    probe=journey,
    runs=lambda: {
        f"β = {beta}": {"eta": 0.001, "steps": 20_000, "beta": beta} for beta in (0, 0.5, 0.9, 0.99)
    },
    draw=partial(draw_runs, log_steps=True),
)

look_ahead = Experiment(
    "look_ahead",
    N_("Nesterov against momentum"),
    N_(
        "With β = 0.9, both arrive at almost the same step. The difference is at the start: "
        "momentum swings from wall to wall, and looking ahead soon damps those swings."
    ),
    needs=["momentum", "nesterov"],
    probe=journey,
    runs=lambda: {
        name: {"which": which, "eta": 0.001, "steps": 3000}
        for which, name in enumerate(["momentum", "nesterov"])
    },
    draw=draw_runs,
)

restless_adam = Experiment(
    "restless_adam",
    N_("Adam never settles"),
    N_(
        "Adam arrives, then keeps being thrown off: as the gradients vanish, so does the average "
        "that divides them, and the steps grow again. From there on the path depends on rounding, "
        "so your bursts need not match the expected ones."
    ),
    needs=["adam"],
    probe=journey,
    runs=lambda: {"adam": {"eta": 0.01, "steps": 20_000}},
    draw=draw_runs,
)

race = Experiment(
    "race",
    N_("Three optimisers in one valley"),
    N_(
        "All three follow the same valley. Momentum crosses the dashed arrival line first and "
        "keeps closing in, Adam comes second and stays restless, and plain descent comes last."
    ),
    needs=["sgd", "momentum", "adam"],
    probe=journey,
    runs=lambda: {
        name: {"which": which, "eta": eta, "steps": 20_000}
        for which, (name, eta) in enumerate({"sgd": 0.001, "momentum": 0.001, "adam": 0.01}.items())
    },
    draw=draw_runs,
)
