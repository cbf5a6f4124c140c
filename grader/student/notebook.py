"""The `check` function of a notebook.

It grades the cells that were run, as the kernel remembers them, so it needs no file on disk.
"""

import os
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin.reading import HandIn, from_cells
from grader.i18n import _, speaking
from grader.judge.engine import Engine
from grader.result import MARKS, ExerciseResult
from grader.student.checking import lasting_runner
from grader.student.experiments import plots
from grader.student.hints import IN_A_NOTEBOOK, hinting_by, next_hints
from grader.student.page import exercise_card, plot_card
from grader.student.terminal import score


class checker:
    """`check = checker(points)`, then `check("adam")` and `check.hint("adam")`."""

    def __init__(
        self, points: dict[str, float], language: str = "en", convention_share: float = 0.5
    ) -> None:
        self._engine = Engine(Scheme(points, convention_share), lasting_runner(), memory={})
        self._language = language

    def __call__(self, exercise: object = None) -> float:
        """Show the verdict and its plots. The points are the cell's value, which nbgrader reads."""
        with speaking(self._language):
            name = self._name_of(exercise)
            handin = from_cells(_history(), _("notebook"), beside=Path())
            result = hinting_by(IN_A_NOTEBOOK, self._engine.grade_exercise(handin, name))
            heading = f"{MARKS[result.status]} {name} {score(result.points, result.max_points)}"
            _display(exercise_card(result, handin.notes), f"{heading}\n{result.message}".strip())
            if not os.environ.get("NBGRADER_EXECUTION"):
                _show_experiments(result, list(self._engine.scheme.points), handin)
        return float(result.points)

    def hint(self, exercise: object = None) -> None:
        with speaking(self._language):
            print("\n".join(next_hints(self._name_of(exercise), Path())))

    def _name_of(self, exercise: object) -> str:
        """Without its quotes, a name gives the function itself."""
        name = getattr(exercise, "__name__", exercise)
        if not (isinstance(name, str) and name in self._engine.scheme.points):
            names = ", ".join(f'"{each}"' for each in self._engine.scheme.points)
            raise UsageError(_("Name one of these exercises: {names}.").format(names=names))
        return name


def _history() -> list[str]:
    """Its entry n is the cell that shows [n]. Entry 0 is empty."""
    shell = get_ipython()
    assert shell and shell.history_manager, "check works in a notebook only"
    return list(shell.history_manager.input_hist_raw[1:])


def _show_experiments(result: ExerciseResult, order: list[str], handin: HandIn) -> None:
    """Each experiment appears under the last exercise that it needs."""
    due = [e for e in catalog.experiments(order) if max(e.needs, key=order.index) == result.id]
    if due and result.status in ("passed", "failed"):
        for plot in plots(due, handin):
            _display(plot_card(plot), plot.title)


def _display(html: str, text: str) -> None:
    publish_display_data({"text/html": html, "text/plain": text})
