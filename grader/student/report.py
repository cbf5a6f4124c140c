"""`grader check --report`: points, diagnoses and experiments on one offline page."""

from pathlib import Path

from grader.content import catalog
from grader.errors import UserError
from grader.i18n import _, speaking
from grader.student.checking import Checked
from grader.student.experiments import plots
from grader.student.page import Card, Plot, result_page
from grader.student.terminal import written_answers


def require_html(path: Path) -> None:
    """`--report week4.py`, with the page's name forgotten, must not overwrite that file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(_("The report's name must end in .html, unlike {path}.").format(path=path))


def write_report(path: Path, checked: Checked) -> None:
    result = checked.result
    with speaking(result.language):
        notes = [result.withheld, *written_answers(checked.task.questions), *result.notes]
        page = result_page(
            checked.task.name or _("Your results"),
            [Card.of(exercise) for exercise in result.exercises],
            result.points,
            result.max_points,
            list(filter(None, notes)),
            _plots(checked),
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")


def _plots(checked: Checked) -> list[Plot]:
    """Code that crashed or hung in its checks is not run: it would do so again, for longer."""
    exercises = checked.result.exercises
    broken = {each.id: each.summary for each in exercises if each.status in ("error", "waiting")}
    experiments = catalog.experiments(each.id for each in exercises)
    runnable = [each for each in experiments if broken.keys().isdisjoint(each.needs)]
    drawn = iter(plots(runnable, checked.handin))
    shown = []
    for experiment in experiments:
        if name := next((name for name in experiment.needs if name in broken), None):
            text = _("Not drawn, since {name} did not get through its checks: {reason}.")
            caption = text.format(name=name, reason=broken[name])
            shown.append(Plot(_(experiment.title), caption, None))
        else:
            shown.append(next(drawn))
    return shown
