"""The web page's sliders for the optimisers: the student's path in Rosenbrock's valley."""

import numpy as np

from assignments.optimizers.headlines import arrival_step, distances
from assignments.optimizers.plots import valley
from assignments.optimizers.probes import START, descent
from grader.content.drawing import Chart, Line, Mark
from grader.i18n import N_, _
from grader.judge.key import Key
from grader.web.playground import Playground, Slider, decades
from grader.worker.messages import Arguments, Array, Call

_BETAS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.999]
_STEPS = [1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000]
_FAR = 1e6


def _line(path: Array) -> tuple[Array, Array]:
    x, y = np.vstack([START, path]).T
    return x, y


def _outcome(path: Array) -> str:
    if step := arrival_step(path):
        return _("arrives at step {step}").format(step=step)
    if (far := np.flatnonzero(~(distances(path) < _FAR))).size:
        return _("blows up at step {step}").format(step=far[0] + 1)
    text = _("is still {distance:.2g} from the minimum at step {step}")
    return text.format(distance=distances(path)[-1], step=len(path))


def _draw(key: Key, settings: Arguments, path: Array | None) -> tuple[Chart, str]:
    # The longest run with the lesson's settings. Others vary them, and come later.
    runs = {sample.check: sample for sample in reversed(key.published)}
    torch = runs.get("arrival", runs["parity"]).expected
    chart = valley()
    chart.lines.append(Line("expected", *_line(torch), _("torch, lesson's settings"), "blue"))
    said = [_("With the lesson's settings, torch {outcome}.").format(outcome=_outcome(torch))]
    if path is not None:
        chart.lines.append(Line("yours", *_line(path), _("yours"), "orange"))
        chart.marks.append(Mark("dot", path[-1, 0], path[-1, 1], colour="orange"))
        said.insert(0, _("Your run {outcome}.").format(outcome=_outcome(path)))
    return chart, "\n".join(said)


def _valley(name: str, eta: float, steps: int, *others: Slider) -> Playground:
    # 0.0021 is 5% past the largest stable step, as in the handout.
    rate = Slider("eta", "η", sorted([*decades(-5, 0), 0.0021]), eta)
    sliders = [rate, *others, Slider("steps", N_("steps"), _STEPS, steps)]
    return Playground(name, sliders, lambda key, settings: Call(descent, settings), _draw)


_ADAM = Slider("b1", "β₁", _BETAS, 0.9), Slider("b2", "β₂", _BETAS, 0.999)
PLAYGROUNDS = [
    _valley("sgd", 0.001, 1000),
    _valley("momentum", 0.001, 2000, Slider("beta", "β", _BETAS, 0.9)),
    _valley("nesterov", 0.001, 2000, Slider("beta", "β", _BETAS, 0.9)),
    _valley("rmsprop", 0.0001, 1000, Slider("alpha", "α", _BETAS, 0.99)),
    _valley("adam", 0.01, 5000, *_ADAM),
    _valley("adamw", 0.01, 1000, *_ADAM, Slider("weight_decay", "λ", [0, *decades(-3, 0)], 0.01)),
]
