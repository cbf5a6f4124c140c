"""The two headline checks on Rosenbrock's function: parity with torch, and steps to arrive."""

from collections.abc import Sequence

import numpy as np

from assignments.optimizers.probes import ARRIVAL_DISTANCE, descent
from grader.author import Arguments, Array, Case, Headline, Reading, Trial, _, wording

# Right answers stay within 1e-14 of torch. The seeded checks catch what this lets through.
_PARITY_GAP = 1e-11
PARITY_STEPS = 1000

# With β = 0.5, arrival takes 8,524 steps: too many for a right answer that sums all its past
# gradients at each one. So that run skips most of them. It starts at torch's position one step
# later, since starting at rest costs β/(1 − β) = 1 step.
LATE_STEP = 8000
LATE_START = [0.9993215386904737, 0.998640821652595]


def parity(run: Case) -> Headline:
    """It reads the first steps alone, so a run that `arrival` makes anyway will do."""
    return Headline(descent, lambda: [run], _read_parity)


def arrival(*runs: Case) -> Headline:
    """Each run has `eta`, any hyper-parameters, and `steps`: a little more than arrival takes."""
    return Headline(descent, lambda: runs, _read_arrivals)


def distances(path: Array) -> Array:
    return np.asarray(np.hypot(*(path - 1).T))


def arrival_step(path: Array) -> int | None:
    arrived = np.flatnonzero(distances(path) < ARRIVAL_DISTANCE)
    return int(arrived[0]) + 1 if arrived.size else None


def _reading(passed: bool, figure: str, trial: Trial, rtol: float) -> Reading:
    series = distances(trial.expected), distances(trial.obtained)
    labels = _("step"), _("distance to the minimum")
    return Reading(passed, figure, wording.curve(*labels, *series, log_y=True, rtol=rtol))


def _read_parity(trials: Sequence[Trial], data: Arguments) -> Reading:
    (whole,) = trials
    trial = Trial(whole.arguments, whole.expected[:PARITY_STEPS], whole.obtained[:PARITY_STEPS])
    steps = min(len(trial.expected), len(trial.obtained))
    gap = np.abs(trial.obtained[:steps] - trial.expected[:steps]).max()
    if np.isfinite(gap):
        text = _("Gap to torch in {steps} steps: {gap:.1e} (limit {limit:.0e}).")
    else:
        text = _("Your run blows up at step {steps}, and torch's does not.")
    figure = wording.decimals(text.format(steps=steps, gap=gap, limit=_PARITY_GAP))
    passed = len(trial.obtained) == len(trial.expected) and gap < _PARITY_GAP
    return _reading(bool(passed), figure, trial, _PARITY_GAP)


def _read_arrival(trial: Trial) -> tuple[bool, str]:
    skipped = LATE_STEP if "start" in trial.arguments else 0
    expected, obtained = skipped + len(trial.expected), arrival_step(trial.obtained)
    steps = skipped + (obtained or len(trial.obtained))
    if obtained:
        text = _("Arrival at step {steps} (expected {expected}).")
    elif np.isfinite(trial.obtained).all():
        text = _("No arrival in {steps} steps (expected at step {expected}).")
    else:
        text = _("Your run blows up at step {steps} (expected arrival at step {expected}).")
    text = text.format(expected=expected, steps=steps)
    if skipped:
        text += " " + _("The first {step} steps are torch's.").format(step=skipped)
    options = {k: v for k, v in trial.arguments.items() if k not in ("eta", "steps", "start")}
    passed = obtained == len(trial.expected)
    return passed, f"[{wording.shown_arguments(options)}] {text}" if options else text


def _read_arrivals(trials: Sequence[Trial], data: Arguments) -> Reading:
    passed, texts = zip(*map(_read_arrival, trials), strict=True)
    return _reading(all(passed), "\n".join(texts), trials[0], 1e-3)
