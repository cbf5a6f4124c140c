"""The web page's sliders for the schedule: the noise floor under the student's rates."""

import numpy as np

from assignments.stochastic import model
from assignments.stochastic.headlines import ETA0, TAU, floor, losses
from assignments.stochastic.probes import rates
from grader.content.drawing import Axis, Chart, Line
from grader.i18n import _
from grader.judge.key import Key
from grader.web.playground import Playground, Slider, decades
from grader.worker.messages import Arguments, Array, Call


def _call(key: Key, settings: Arguments) -> Call:
    return Call(rates, key.published[0].arguments | settings)


def _draw(key: Key, settings: Arguments, obtained: Array | None) -> tuple[Chart, str]:
    (sample,), (data,) = key.published, key.data.values()
    rows, lowest = data["rows"], data["lowest"]
    epochs = range(1, model.EPOCHS + 1)
    constant, lesson = losses(rows, np.full_like(sample.expected, ETA0)), data["losses"][0]
    lines = [
        Line("dashed", epochs, constant - lowest, _("constant η = {eta:g}").format(eta=ETA0)),
        Line("expected", epochs, lesson - lowest, _("lesson's settings"), "blue"),
    ]
    text = _(
        "The lesson's schedule ends at {lesson:.1e}. A constant step stalls at {constant:.1e}."
    )
    said = [text.format(lesson=floor(lesson, lowest), constant=floor(constant, lowest))]
    if obtained is not None:
        yours = losses(rows, obtained)
        lines.append(Line("yours", epochs, yours - lowest, _("yours"), "orange"))
        finite = np.isfinite(yours).all()
        text = (
            _("Your run ends {floor:.1e} above the optimum.") if finite else _("Your run blows up.")
        )
        said.insert(0, text.format(floor=floor(yours, lowest)))
    x = Axis(_("epoch"), (0, model.EPOCHS))
    y = Axis(_("loss above the optimum"), (1e-6, 1), log=True)
    return Chart(x, y, lines), "\n".join(said)


_SLIDERS = Slider("eta0", "η₀", decades(-2, 1), ETA0), Slider("tau", "τ", decades(1, 5), TAU)
PLAYGROUNDS = [Playground("inverse_time", _SLIDERS, _call, _draw)]
