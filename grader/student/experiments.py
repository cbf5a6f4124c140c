"""Runs the experiments on the student's own functions, and draws them."""

import io
import os
import threading
from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from grader.content import drawing
from grader.content.exercise import Experiment, Trial
from grader.handin.reading import HandIn
from grader.i18n import _
from grader.judge.failures import describe_failure, describe_stop
from grader.judge.key import Keys, restore
from grader.student.environment import provide
from grader.student.page import Plot
from grader.worker.messages import Call, Failure, Limits, Reply
from grader.worker.probing import quietly
from grader.worker.runner import Runner

# Some import scikit-learn, and none gives points: the limits only stop an endless loop.
_LIMITS = Limits(seconds=60, memory_mb=4096)
_LIBRARIES = ("sklearn", "scipy")
"""What a run may need, and a kit installs when it is first used."""


def plots(experiments: Sequence[Experiment], handin: HandIn) -> list[Plot]:
    ready = [each for each in experiments if all(map(handin.attempted, each.needs))]
    if ready:
        provide("matplotlib")
    if ready and not find_spec("matplotlib"):
        drawn = {each.id: _lacking(each, "matplotlib") for each in ready}
    else:
        drawn, lacking = _side_by_side(ready, handin)
        if lacking and provide(*_LIBRARIES):
            drawn |= _side_by_side(lacking, handin)[0]
    return [drawn.get(each.id) or _awaited(each, handin) for each in experiments]


def _side_by_side(
    experiments: Sequence[Experiment], handin: HandIn
) -> tuple[dict[str, Plot], list[Experiment]]:
    """Each plot, drawn as soon as it has run, and the experiments that lacked a library."""
    keys = {each.id: restore(Keys.public().experiment_path(each.id)) for each in experiments}
    drawn, lacking, thread = {}, [], threading.local()

    def run(experiment: Experiment) -> Reply:
        if not hasattr(thread, "runner"):
            thread.runner = runners.enter_context(Runner(_LIMITS))
        runner: Runner = thread.runner
        program = handin.program(*experiment.needs)
        assert program
        calls = [Call(experiment.probe, each) for each in keys[experiment.id]["runs"].values()]
        return runner.run(program, calls, any_import=True)

    with ExitStack() as runners, ThreadPoolExecutor(os.cpu_count()) as pool:
        running = {pool.submit(run, experiment): experiment for experiment in experiments}
        if running:
            import_module("matplotlib.figure")  # While there is nothing to draw.
        for future in as_completed(running):
            experiment, reply = running[future], future.result()
            key, title = keys[experiment.id], _(experiment.title)
            failure = next((each for each in reply.outcomes if isinstance(each, Failure)), None)
            if failure and failure.kind == "import" and failure.name in _LIBRARIES:
                lacking.append(experiment)
                drawn[experiment.id] = _lacking(experiment, failure.name)
            elif reply.stopped or failure:
                drawn[experiment.id] = Plot(title, _unfinished(reply, failure), None)
            else:
                trials = {
                    label: Trial(arguments, key[label].astype(np.float64), np.asarray(outcome))
                    for (label, arguments), outcome in zip(
                        key["runs"].items(), reply.outcomes, strict=True
                    )
                }
                drawn[experiment.id] = _drawn(experiment, trials)
    return drawn, lacking


def _awaited(experiment: Experiment, handin: HandIn) -> Plot:
    missing = ", ".join(name for name in experiment.needs if not handin.attempted(name))
    return Plot(_(experiment.title), _("To see it, write {names}.").format(names=missing), None)


def _lacking(experiment: Experiment, library: str) -> Plot:
    text = _("This plot needs {library}, which is not installed. Try again when you are online.")
    return Plot(_(experiment.title), text.format(library=library), None)


def _unfinished(reply: Reply, failure: Failure | None) -> str:
    why = describe_failure(failure) if failure else describe_stop(reply.stopped or "", _LIMITS)[1]
    return f"{_('The run did not finish.')}\n{why}"


def _drawn(experiment: Experiment, trials: dict[str, Trial]) -> Plot:
    from matplotlib.figure import Figure

    figure, image = Figure(), io.BytesIO()
    with quietly():
        experiment.draw(figure, trials)
        seen = drawing.finish(figure)
        figure.savefig(image, format="png", dpi=130, pil_kwargs={"compress_level": 3})
    expected = _("What to expect: {caption}").format(caption=_(experiment.caption))
    source = f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"
    return Plot(_(experiment.title), "\n".join([*seen, expected]), source)
