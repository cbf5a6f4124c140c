"""The web page's slider for the booster: F1 by tree, with the student's leaf values."""

from functools import partial
from typing import Any

import numpy as np

from assignments.boosting.headline import F1_WITHIN_20_TREES, TARGET_F1, first_above_target
from assignments.boosting.probes import boost_given_trees
from grader.content.drawing import Axis, Chart, Line
from grader.content.exercise import Trial
from grader.i18n import _
from grader.judge.key import Key
from grader.web.playground import Playground, Slider, decades
from grader.worker.messages import Arguments, Array, Call, Function


def boost(newton_leaves: Function, lam: float, **trees: Any) -> Array:
    return boost_given_trees(partial(newton_leaves, lam=lam), **trees)


def _call(key: Key, settings: Arguments) -> Call:
    return Call(boost, key.published[0].arguments | settings)


def _draw(key: Key, settings: Arguments, obtained: Array | None) -> tuple[Chart, str]:
    (sample,), (data,) = key.published, key.data.values()
    tables = sample.expected if obtained is None else obtained
    reading = F1_WITHIN_20_TREES.read([Trial(sample.arguments, sample.expected, tables)], data)
    assert reading.curve
    trees = reading.curve.x
    lesson, yours = np.array([reading.curve.expected, reading.curve.obtained], float)
    lines = [
        Line("dashed", [0, trees[-1]], [TARGET_F1] * 2, _("target")),
        Line("expected", trees, lesson, _("lesson's settings"), "blue"),
    ]
    text = _("With the lesson's settings, F1 passes the target at tree {tree}.")
    said = [text.format(tree=first_above_target(lesson))]
    if obtained is not None:
        lines.append(Line("yours", trees, yours, _("yours"), "orange"))
        tree = first_above_target(yours)
        text = _("Your F1 passes it at tree {tree}.") if tree else _("Your F1 stays below it.")
        said.append(text.format(tree=tree))
    x, y = Axis(_("trees"), (0, 20)), Axis(_("test F1"), (0, 0.8))
    return Chart(x, y, lines), "\n".join(said)


PLAYGROUNDS = [
    Playground("newton_leaves", [Slider("lam", "λ", [0, *decades(0, 3)], 0)], _call, _draw)
]
