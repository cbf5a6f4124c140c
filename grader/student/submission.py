"""`grader submit`: packs the student's work into the one file to upload."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from grader.errors import UserError
from grader.handin.answers import still_blank
from grader.handin.files import CODE_SUFFIX, walk_folder
from grader.handin.reading import HandIn, read_handin
from grader.handin.record import UPLOAD, packed
from grader.i18n import _, speaking
from grader.result import Result
from grader.student import terminal
from grader.student.checking import Checker
from grader.student.hints import upload_advice
from grader.student.task import Task
from grader.worker.runner import Runner


def submit(path: Path, language: str | None) -> None:
    """`path` is the student's folder, or the file in it that is to count."""
    folder = path if path.is_dir() else path.parent
    with Runner() as runner, TemporaryDirectory() as scratch:
        checker = Checker(runner, path, language=language)
        task, handin, language = checker.read()
        with speaking(language):
            if path.is_file():
                handin = read_handin(folder, task.scheme.points, neighbours=True, kit=task.name)
            counted = path.name if path.is_file() else _ask(handin, task)
            files = _files(folder, handin, task)
            # The very files that will be uploaded are checked, so that these points are theirs.
            draft = Path(scratch, UPLOAD)
            draft.write_bytes(packed(files, counted, Result([], 0)))
            result = checker.grade(task, read_handin(draft, task.scheme.points, kit=task.name))
            (folder / UPLOAD).write_bytes(packed(files, counted, result))

            terminal.show(result, task.questions, advice=False)
            unfinished = [e.id for e in result.exercises if e.status != "passed"]
            blank = still_blank(task.questions, files)
            click.echo(upload_advice((folder / UPLOAD).resolve(), files, unfinished, blank))


def _files(folder: Path, handin: HandIn, task: Task) -> dict[str, bytes]:
    """The scripts and notebooks, and of the other files only those that the answers may open."""
    wanted = {script.name for script in handin.scripts}
    for name in task.scheme.points:
        for script in handin.writers(name):
            code = script.definitions(name) if script.stands_alone(name) else script.statements
            wanted.update(handin.programs.make(script, code, whole=False).data)
    chosen = (f for f in walk_folder(folder) if f.name in wanted or CODE_SUFFIX.search(f.name))
    return {file.name: file.read(file.size) for file in chosen}


def _ask(handin: HandIn, task: Task) -> str:
    """Which file counts, where an exercise is answered in several."""
    work: dict[str, list[str]] = {}
    for name in task.scheme.points:
        for script in writers if len(writers := handin.writers(name)) > 1 else ():
            work.setdefault(script.name, []).append(name)
    if not work:
        return handin.main.name
    click.echo(_("You have written answers in several files:"))
    for number, (file, names) in enumerate(work.items(), 1):
        click.echo(f"  {number}. {file} ({', '.join(names)})")
    choices = {str(number): file for number, file in enumerate(work, 1)} | {f: f for f in work}
    try:
        answer = click.prompt(_("Which one counts"), type=click.Choice(choices), show_choices=False)
    except click.Abort:
        text = _("Nothing was written. Choose one, or name it after the command: {names}.")
        raise UserError("\n" + text.format(names=", ".join(work))) from None
    return choices[answer]
