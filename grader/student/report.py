"""`grader check --report`: points, diagnoses and experiments on one offline page."""

from pathlib import Path

from grader.content import catalog
from grader.errors import UserError
from grader.i18n import _, speaking
from grader.student.checking import Checked
from grader.student.experiments import plots
from grader.student.page import result_page
from grader.student.terminal import score, written_answers


def require_html(path: Path) -> None:
    """`--report week4.py`, with the page's name forgotten, must not overwrite that file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(_("The report's name must end in .html, unlike {path}.").format(path=path))


def write_report(path: Path, checked: Checked) -> None:
    result = checked.result
    # Code that crashed or hung in its checks would only do so again, for longer.
    sound = [exercise.id for exercise in result.exercises if exercise.status != "error"]
    with speaking(result.language):
        page = result_page(
            checked.task.name or _("Your results"),
            result,
            score(result.points, result.max_points),
            written_answers(checked.task.questions),
            plots=plots(catalog.experiments(sound), checked.handin),
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
