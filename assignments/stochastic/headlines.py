"""The headline check of `inverse_time`: the schedule gets under the constant step's noise floor."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from assignments.stochastic import model
from assignments.stochastic.probes import rates
from grader.author import Arguments, Array, Case, Function, Headline, Reading, Trial, _, wording
from grader.worker.messages import Call
from grader.worker.probing import attempt

ETA0 = 0.3
TAU = 1000
# Whatever the shuffling, the schedule's floor is some hundred times lower than the constant's.
_CLEARLY_LOWER = 10
_SAMPLED_STEPS = 300


def floor(run: Array, lowest: float) -> float:
    return float(run[-model.LAST_EPOCHS :].mean() - lowest)


def _steps(rows: Array) -> list[int]:
    """Where the schedule is asked for its rate: at each of the first steps, then 3% apart.

    Asking at all 22,000 would leave no time for a right answer that loops over the past steps.
    """
    return sorted(
        set(map(round, np.geomspace(1, model.total_steps(rows), _SAMPLED_STEPS).tolist()))
    )


def _cases() -> list[Case]:
    return [Case(steps=_steps(model.signed_rows()), eta0=ETA0, tau=TAU)]


def _data() -> Arguments:
    """With the runs of the right schedule and of the known mistakes, which spares most training."""
    from grader.author.marking import marking
    from grader.author.stubs import reference_function

    known, right, (case,) = marking("inverse_time"), reference_function("inverse_time"), _cases()
    schedules: list[Function] = [
        right,
        *(known.making([mistake], right) for mistake in known.mistakes),
    ]
    outcomes = (attempt([schedule], Call(rates, case.arguments)) for schedule in schedules)
    sampled = np.array([each for each in outcomes if isinstance(each, np.ndarray)])
    rows, lowest = model.signed_rows(), model.lowest_loss()
    constant = model.train(rows, np.full(model.total_steps(rows), ETA0))
    with np.errstate(all="ignore"):
        runs = np.array([losses(rows, each) for each in sampled])
    return {
        "rows": rows,
        "lowest": lowest,
        "stalls_at": round(float(constant[-1]), 4),
        "constant_floor": floor(constant, lowest),
        "rates": sampled.astype(np.float32),
        "losses": runs,
    }


@lru_cache(maxsize=64)
def _trained(table: bytes, width: int, sampled: bytes) -> Array:
    rows = np.frombuffer(table).reshape(-1, width)
    every_step = np.arange(1, model.total_steps(rows) + 1)
    return model.train(rows, np.interp(every_step, _steps(rows), np.frombuffer(sampled)))


def losses(rows: Array, sampled: Array) -> Array:
    """Students who make the same mistake have the same rates in float32, and share one run."""
    return _trained(rows.tobytes(), rows.shape[1], sampled.tobytes())


def _read(trials: Sequence[Trial], data: Arguments) -> Reading:
    (trial,) = trials
    if len(trial.obtained) != len(trial.expected):
        return Reading(False, _("The run did not finish."))
    known = np.isclose(trial.obtained, data["rates"], rtol=1e-6, atol=0).all(axis=1)
    expected, same = data["losses"][0], data["losses"][known]
    obtained = same[0] if len(same) else losses(data["rows"], trial.obtained)
    lowest, limit = data["lowest"], data["constant_floor"] / _CLEARLY_LOWER
    text = _(
        "Final loss: {loss:.6f} (expected {expected_loss:.6f}; a constant step stalls at "
        "{stalls_at:.4f}). Mean excess over the last {epochs} epochs: {floor:.1e} (expected "
        "{expected_floor:.1e}, and at most {limit:.1e}; constant step: {constant_floor:.1e})."
    )
    if not np.isfinite(obtained).all():
        text = _(
            "With your rates, the loss becomes NaN or infinite (expected {expected_loss:.6f})."
        )
    figure = text.format(
        loss=obtained[-1],
        expected_loss=expected[-1],
        epochs=model.LAST_EPOCHS,
        floor=floor(obtained, lowest),
        expected_floor=floor(expected, lowest),
        limit=limit,
        **data,
    )
    excesses = expected - lowest, obtained - lowest
    return Reading(
        bool(obtained[-1] < data["stalls_at"] and floor(obtained, lowest) <= limit),
        wording.decimals(figure),
        wording.curve(_("epoch"), _("loss above the optimum"), *excesses, log_y=True, rtol=1e-4),
    )


noise_floor = Headline(rates, _cases, _read, _data)
