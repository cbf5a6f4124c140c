"""`grader check --report`: points, diagnoses and experiments on one offline page."""

from pathlib import Path

from grader.content import catalog
from grader.errors import UserError
from grader.i18n import _, speaking
from grader.student.checking import Checked
from grader.student.experiments import plots
from grader.student.page import Card, result_page
from grader.student.terminal import written_answers


def require_html(path: Path) -> None:
    """`--report week4.py`, with the page's name forgotten, must not overwrite that file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(_("The report's name must end in .html, unlike {path}.").format(path=path))


def write_report(path: Path, checked: Checked) -> None:
    result = checked.result
    broken = {e.id: e.summary for e in result.exercises if e.status in ("error", "waiting")}
    experiments = catalog.experiments(each.id for each in result.exercises)
    with speaking(result.language):
        notes = [result.withheld, *written_answers(checked.task.questions), *result.notes]
        page = result_page(
            checked.task.name or _("Your results"),
            [Card.of(exercise) for exercise in result.exercises],
            result.points,
            result.max_points,
            list(filter(None, notes)),
            plots(experiments, checked.handin, broken),
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
