"""Runs the experiments on the student's own functions, and draws them."""

import io
import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib import import_module

import numpy as np

from grader.content.exercise import Experiment, Trial
from grader.handin.reading import HandIn
from grader.i18n import _
from grader.judge.failures import describe_failure, describe_stop
from grader.judge.key import Keys, restore
from grader.student.page import Plot
from grader.worker.messages import Arguments, Call, Failure, Limits, Program, Reply
from grader.worker.probing import quietly
from grader.worker.runner import Runner

Runs = Mapping[str, Arguments]

# They import scikit-learn, and give no points: the limits only stop an endless loop.
_LIMITS = Limits(seconds=60, memory_mb=4096)


def plots(experiments: Sequence[Experiment], handin: HandIn) -> list[Plot]:
    """The experiments run side by side, and each is drawn as soon as it has run."""
    drawn, running = {}, {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for experiment in experiments:
            program = handin.program(*experiment.needs)
            if program and all(map(handin.attempted, experiment.needs)):
                runs = experiment.runs()  # Here, since two threads cannot safely import sklearn.
                running[pool.submit(_run, experiment, program, runs)] = experiment, runs
            else:
                drawn[experiment.id] = _awaited(experiment, handin)
        if running:
            import_module("matplotlib.figure")  # While there is nothing to draw.
        for future in as_completed(running):
            experiment, runs = running[future]
            drawn[experiment.id] = _plot(experiment, runs, future.result())
    return [drawn[experiment.id] for experiment in experiments]


def _run(experiment: Experiment, program: Program, runs: Runs) -> Reply:
    calls = [Call(experiment.probe, arguments) for arguments in runs.values()]
    with Runner(_LIMITS) as runner:
        return runner.run(program, calls, any_import=True)


def _awaited(experiment: Experiment, handin: HandIn) -> Plot:
    missing = ", ".join(name for name in experiment.needs if not handin.attempted(name))
    return Plot(_(experiment.title), _("To see it, write {names}.").format(names=missing), None)


def _plot(experiment: Experiment, runs: Runs, reply: Reply) -> Plot:
    title = _(experiment.title)
    if reply.stopped:
        return Plot(title, describe_stop(reply.stopped, _LIMITS)[1], None)
    expected = restore(Keys.public().experiment_path(experiment.id))
    trials = {}
    for (label, arguments), outcome in zip(runs.items(), reply.outcomes, strict=True):
        if isinstance(outcome, Failure):
            return Plot(title, f"{_('The run did not finish.')}\n{describe_failure(outcome)}", None)
        trials[label] = Trial(arguments, expected[label].astype(np.float64), outcome)
    return Plot(title, _(experiment.caption), _drawn(experiment, trials))


def _drawn(experiment: Experiment, trials: dict[str, Trial]) -> str:
    from matplotlib.figure import Figure

    figure, image = Figure(layout="constrained"), io.BytesIO()
    with quietly():
        experiment.draw(figure, trials)
        for axes in figure.axes:
            axes.minorticks_off()  # Those of a logarithmic axis are slow to lay out.
        figure.savefig(image, format="png", dpi=130)
    return f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
