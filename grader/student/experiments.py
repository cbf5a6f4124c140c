"""Runs the experiments on the student's own functions, and draws them."""

import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from grader.content import drawing
from grader.content.exercise import Experiment, Trial
from grader.handin.reading import HandIn
from grader.i18n import _
from grader.judge.failures import describe_failure, describe_stop
from grader.judge.key import Keys, restore
from grader.student.chart import address
from grader.student.environment import provide
from grader.student.page import Plot
from grader.worker.messages import Arguments, Call, Failure, Limits
from grader.worker.probing import quietly
from grader.worker.runner import Runner

# Some import scikit-learn, and none gives points: the limits only stop an endless loop.
_LIMITS = Limits(seconds=60, memory_mb=4096)
_MOST_WORKERS = 6
_LIBRARIES = ("sklearn", "scipy")
"""What a run may need, and a kit installs when it is first used."""


def plots(
    experiments: Sequence[Experiment], handin: HandIn, broken: Mapping[str, str] = {}
) -> list[Plot]:
    """The `broken` exercises crashed or hung in their checks, and would again, for longer."""
    excuses = {each.id: _excuse(each, handin, broken) for each in experiments}
    ready = [each for each in experiments if not excuses[each.id]]
    drawn, lacking = _side_by_side(ready, handin)
    if lacking and provide(*_LIBRARIES):
        drawn |= _side_by_side(lacking, handin)[0]
    return [drawn.get(each.id) or Plot(_(each.title), excuses[each.id]) for each in experiments]


def _excuse(experiment: Experiment, handin: HandIn, broken: Mapping[str, str]) -> str:
    if name := next((name for name in experiment.needs if name in broken), None):
        text = _("Not drawn, since {name} did not get through its checks: {reason}.")
        return text.format(name=name, reason=broken[name])
    missing = ", ".join(name for name in experiment.needs if not handin.attempted(name))
    return missing and _("To see it, write {names}.").format(names=missing)


def _side_by_side(
    experiments: Sequence[Experiment], handin: HandIn
) -> tuple[dict[str, Plot], list[Experiment]]:
    """Each plot, and the experiments that lacked a library. The cores share out their runs."""
    keys = {each.id: restore(Keys.public().experiment_path(each.id)) for each in experiments}
    programs = {each.id: handin.program(*each.needs) for each in experiments}
    ended: dict[str, Failure | str] = {}
    drawn, lacking, thread = {}, [], threading.local()

    def run(experiment: Experiment, arguments: Arguments) -> object:
        """Its output, unless it `ended` the experiment by a failure or a limit."""
        if experiment.id in ended or not (program := programs[experiment.id]):
            return None
        if not hasattr(thread, "runner"):
            thread.runner = runners.enter_context(Runner(_LIMITS))
        reply = thread.runner.run(program, [Call(experiment.probe, arguments)], any_import=True)
        if not isinstance(outcome := reply.stopped or reply.outcomes[0], np.ndarray):
            ended.setdefault(experiment.id, outcome)
        return outcome

    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ExitStack() as runners, ThreadPoolExecutor(workers) as pool:
        running = [
            {label: pool.submit(run, each, given) for label, given in keys[each.id]["runs"].items()}
            for each in experiments
        ]
        for experiment, futures in zip(experiments, running, strict=True):
            key, title = keys[experiment.id], _(experiment.title)
            trials = {
                label: Trial(key["runs"][label], key[label].astype(float), np.asarray(run.result()))
                for label, run in futures.items()
            }
            match ended.get(experiment.id):
                case None:
                    drawn[experiment.id] = _drawn(experiment, trials)
                case Failure(kind="import", name=library) if library in _LIBRARIES:
                    text = _(
                        "This plot needs {library}, which is not installed. Try again when you "
                        "are online."
                    )
                    drawn[experiment.id] = Plot(title, text.format(library=library))
                    lacking.append(experiment)
                case cause:
                    drawn[experiment.id] = Plot(title, _unfinished(cause))
    return drawn, lacking


def _unfinished(cause: Failure | str) -> str:
    why = describe_stop(cause, _LIMITS)[1] if isinstance(cause, str) else describe_failure(cause)
    return f"{_('The run did not finish.')}\n{why}"


def _drawn(experiment: Experiment, trials: dict[str, Trial]) -> Plot:
    with quietly():
        charts = experiment.draw(trials)
        seen = drawing.finish(charts)
        images = list(map(address, charts))
    expected = _("What to expect: {caption}").format(caption=_(experiment.caption))
    return Plot(_(experiment.title), "\n".join([*seen, expected]), images)
