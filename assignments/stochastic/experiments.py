"""The experiments of `stochastic`, all on the logistic model of the memory regions."""

import numpy as np

from assignments.stochastic import model, plots, runs
from assignments.stochastic.headlines import ETA0, TAU
from grader.author import N_, Arguments, Experiment


def _seven_runs() -> dict[str, Arguments]:
    X, y = model.features()
    full, small = {"batch_size": len(y)}, {"batch_size": model.BATCH_SIZE}
    settings: dict[str, Arguments] = {
        "unscaled_cautious": {**full, "scaled": False, "eta": 0.005},
        "unscaled_bold": {**full, "scaled": False, "eta": 0.2},
        "unscaled_adam": {**small, "scaled": False, "eta": 0.003, "adam": True},
        "full": {**full, "scaled": True, "eta": 4.0},
        "cautious": {**small, "scaled": True, "eta": 0.1},
        "bold": {**small, "scaled": True, "eta": 0.3},
        "adam": {**small, "scaled": True, "eta": 0.01, "adam": True},
    }
    return {
        label: {"X": X, "y": y, "lowest": model.lowest_loss(), **run}
        for label, run in settings.items()
    }


def _gradients_at_zero() -> dict[str, Arguments]:
    """Sorted, as data often are: batches that are not shuffled then show their bias."""
    rows = model.signed_rows()
    return {"errors": {"values": -rows[np.argsort(rows[:, 0])] / 2, "sizes": [4, 10, 28, 70, 175]}}


def _against_constants(
    name: str, settings: Arguments, *constants: tuple[float, int]
) -> dict[str, Arguments]:
    """The schedule, beside the lesson's constant step and any other (rate, batch size).

    Each of those is a row: its rate, its batch size, then its loss above the optimum by epoch.
    """
    rows, lowest = model.signed_rows(), model.lowest_loss()
    steady = [
        [eta, size, *model.train(rows, np.full(model.total_steps(rows, size), eta), size) - lowest]
        for eta, size in [(ETA0, model.BATCH_SIZE), *constants]
    ]
    data = {"rows": rows, "lowest": lowest, "constants": np.array(steady)}
    return {name: {**data, "eta0": ETA0, **settings}}


def _steps(share: float = 1) -> int:
    return round(share * model.total_steps(model.signed_rows()))


logistic_runs = Experiment(
    "logistic_runs",
    N_("Scaling, mini-batches and Adam"),
    N_(
        "On unscaled columns, only Adam gets under the dotted line, 0.001 above the optimum. On "
        "standardised ones every run does, and mini-batches get there first, then stall on their "
        "noise floor."
    ),
    needs=["standardize", "logistic_loss"],
    probe=runs.logistic_run,
    runs=_seven_runs,
    draw=plots.draw_scaling,
)

batch_noise = Experiment(
    "batch_noise",
    N_("The noise of a mini-batch gradient"),
    N_(
        "With shuffled batches, the squared error of the gradient follows σ²/B. The rows are "
        "sorted by label here, so without shuffling it would stay far above that line."
    ),
    needs=["minibatches"],
    probe=runs.batch_errors,
    runs=_gradients_at_zero,
    draw=plots.draw_batch_errors,
)

noise_floor = Experiment(
    "noise_floor",
    N_("The noise floor"),
    N_(
        "A constant step stalls on a floor. A smaller step or a larger batch lowers the floor, "
        "but starts more slowly. Inverse-time decay starts as fast and ends lowest."
    ),
    needs=["inverse_time"],
    probe=runs.scheduled_run,
    runs=lambda: _against_constants(
        "inverse_time", {"tau": TAU}, (0.1, model.BATCH_SIZE), (ETA0, 128)
    ),
    draw=plots.draw_schedule,
)

step_decay_floor = Experiment(
    "step_decay_floor",
    N_("The floor under step decay"),
    N_("Each drop of the rate takes the loss down to a lower floor."),
    needs=["step_decay"],
    probe=runs.scheduled_run,
    runs=lambda: _against_constants("step_decay", {"every": _steps(0.26), "gamma": 0.3}),
    draw=plots.draw_schedule,
)

cosine_floor = Experiment(
    "cosine_floor",
    N_("The floor under cosine decay"),
    N_("The loss stays noisy while the rate is high, and makes its last gains late."),
    needs=["cosine"],
    probe=runs.scheduled_run,
    runs=lambda: _against_constants("cosine", {"total": _steps()}),
    draw=plots.draw_schedule,
)

warmup_floor = Experiment(
    "warmup_floor",
    N_("The floor under a warm-up and a linear decay"),
    N_("On this convex problem the rise only delays the start. The fall to 0 removes the floor."),
    needs=["warmup_linear"],
    probe=runs.scheduled_run,
    runs=lambda: _against_constants("warmup_linear", {"warmup": _steps(0.1), "total": _steps()}),
    draw=plots.draw_schedule,
)
