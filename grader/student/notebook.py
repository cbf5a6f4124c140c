"""The `check` function of a notebook.

It grades the cells that were run, as the kernel remembers them, so it needs no file on disk. But it
is the saved file that is handed in, so it says when that would get other points.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin import record
from grader.handin.reading import HandIn, Unreadable, from_cells, read_handin
from grader.i18n import _, speaking
from grader.judge.engine import Memory
from grader.result import MARKS, ExerciseResult
from grader.student.checking import checked, lasting_runner
from grader.student.environment import provide_imported
from grader.student.experiments import plots
from grader.student.hints import IN_A_NOTEBOOK, hinting_by, next_hints
from grader.student.page import exercise_card, plot_card
from grader.student.terminal import score


class checker:
    """`check = checker(points)`, then `check("adam")` and `check.hint("adam")`."""

    def __init__(
        self,
        points: dict[str, float],
        language: str = "en",
        convention_share: float = 0.5,
        exercises: str = "",
    ) -> None:
        catalog.use(exercises)
        self._scheme, self._language = Scheme(points, convention_share), language
        self._runner = lasting_runner()
        self._memory: Memory = {}
        if shell := get_ipython():
            shell.events.register("pre_run_cell", _before_cell)

    def __call__(self, exercise: object = None) -> float:
        """Show the verdict and its plots. The points are the cell's value, which nbgrader reads."""
        is_student = not os.environ.get("NBGRADER_EXECUTION")
        with speaking(self._language):
            name = self._name_of(exercise)
            handin = from_cells(_history(), _("notebook"), beside=Path(), is_history=True)
            result = hinting_by(IN_A_NOTEBOOK, self._check(name, handin))
            if not handin.defines(name):
                text = _("Python has not seen {name} yet: run the cell that defines it.")
                result = replace(result, summary=_("not run yet"), message=text.format(name=name))
            notes = list(self._saved(result)) if is_student and handin.defines(name) else []
            heading = f"{MARKS[result.status]} {name} {score(result.points, result.max_points)}"
            text = "\n".join([heading, *notes, result.message]).strip()
            _display(exercise_card(result, notes), text, {record.OUTPUT_TYPE: record.noted(result)})
            if is_student:
                _show_experiments(result, list(self._scheme.points), handin)
        return float(result.points)

    def hint(self, exercise: object = None) -> None:
        with speaking(self._language):
            print("\n".join(next_hints(self._name_of(exercise), Path())))

    def _check(self, name: str, handin: HandIn) -> ExerciseResult:
        scheme = replace(self._scheme, points={name: self._scheme.points[name]})
        return checked(scheme, self._runner, self._memory, handin).exercises[0]

    def _saved(self, shown: ExerciseResult) -> Iterator[str]:
        """A note, unless a saved copy of this notebook gets the same points."""
        differing = []
        for path in _saved_files():
            with suppress(Unreadable):
                saved = self._check(shown.id, read_handin(path, [shown.id], neighbours=True))
                if saved.points == shown.points:
                    return
                differing.append((record.digest(saved) == record.digest(shown), path.name, saved))
        if differing:
            is_same, file, saved = max(differing, key=lambda each: each[0])
            text = _("Save the notebook: {file} still holds other code, which gets {score}.")
            if is_same:
                text = _(
                    "As it is saved, {file} gets {score}, and that is what is graded. Save it, "
                    "restart the kernel and run all its cells: one may be deleted, or not run."
                )
            yield text.format(file=file, score=score(saved.points, saved.max_points))
            yield from saved.message.split("\n")[:2] if is_same and saved.fault else ()

    def _name_of(self, exercise: object) -> str:
        """Without its quotes, a name gives the function itself."""
        name = getattr(exercise, "__name__", exercise)
        if not (isinstance(name, str) and name in self._scheme.points):
            names = ", ".join(f'"{each}"' for each in self._scheme.points)
            raise UsageError(_("Name one of these exercises: {names}.").format(names=names))
        return name


def _before_cell(cell: Any) -> None:
    provide_imported(cell.raw_cell)


def _shell() -> Any:
    shell = get_ipython()
    assert shell and shell.history_manager, "check works in a notebook only"
    return shell


def _history() -> list[str]:
    """Its entry n is the cell that shows [n]. Entry 0 is empty."""
    return list(_shell().history_manager.input_hist_raw[1:])


def _saved_files() -> list[Path]:
    """The one that the editor names, or else those of the folder that have check cells."""
    named = _shell().user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    if named and Path(Path(named).name).is_file():
        return [Path(Path(named).name)]
    found = (path for path in sorted(Path().glob("*.ipynb")) if path.is_file())
    return [path for path in found if __name__.encode() in path.read_bytes()]


def _show_experiments(result: ExerciseResult, order: list[str], handin: HandIn) -> None:
    """Each experiment appears under the last exercise that it needs."""
    due = [e for e in catalog.experiments(order) if max(e.needs, key=order.index) == result.id]
    if due and result.status in ("passed", "failed"):
        for plot in plots(due, handin):
            _display(plot_card(plot), plot.title, {})


def _display(html: str, text: str, more: dict[str, object]) -> None:
    publish_display_data({"text/html": html, "text/plain": text, **more})
