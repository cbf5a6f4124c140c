"""The web page's slider for the booster: F1 by tree, with the student's leaf values."""

from functools import partial
from typing import Any

from assignments.boosting.headline import TARGET_F1, f1_until_target, first_above_target
from grader.content.drawing import Axis, Chart, Line
from grader.i18n import _
from grader.judge.key import Key
from grader.web.playground import Playground, Slider, decades
from grader.worker.messages import Arguments, Array, Call, Function


def boost(newton_leaves: Function, lam: float, **trees: Any) -> Array:
    return f1_until_target(partial(newton_leaves, lam=lam), **trees)


def _call(key: Key, settings: Arguments) -> Call:
    return Call(boost, key.published[0].arguments | settings)


def _draw(key: Key, settings: Arguments, obtained: Array | None) -> tuple[Chart, str]:
    lesson = key.published[0].expected
    lines = [
        Line("dashed", [0, 20], [TARGET_F1] * 2, _("target")),
        Line("expected", range(1, len(lesson) + 1), lesson, _("lesson's settings"), "blue"),
    ]
    text = _("With the lesson's settings, F1 passes the target at tree {tree}.")
    said = [text.format(tree=first_above_target(lesson))]
    if obtained is not None:
        lines.append(Line("yours", range(1, len(obtained) + 1), obtained, _("yours"), "orange"))
        tree = first_above_target(obtained)
        text = _("Your F1 passes it at tree {tree}.") if tree else _("Your F1 stays below it.")
        said.append(text.format(tree=tree))
    x, y = Axis(_("trees"), (0, 20)), Axis(_("test F1"), (0, 0.8))
    return Chart(x, y, lines), "\n".join(said)


PLAYGROUNDS = [
    Playground("newton_leaves", [Slider("lam", "λ", [0, *decades(0, 3)], 0)], _call, _draw)
]
