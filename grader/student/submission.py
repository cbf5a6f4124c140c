"""`grader submit`: packs the student's work into the one file to upload."""

import json
import zipfile
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from grader.errors import UserError
from grader.handin.files import UPLOAD, own_files
from grader.handin.reading import read_handin
from grader.i18n import _, speaking
from grader.student import terminal
from grader.student.checking import Checker
from grader.student.task import Task
from grader.worker.runner import Runner

Files = dict[str, bytes]


def submit(path: Path, language: str | None) -> None:
    """`path` is the student's folder, or the file in it that is to count."""
    folder = path if path.is_dir() else path.parent
    with Runner() as runner, TemporaryDirectory() as scratch:
        checker = Checker(runner, path, language=language)
        task, _handin, language = checker.read()
        with speaking(language):
            files = _chosen_files(path, folder, task)
            packed = Path(scratch, UPLOAD)
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            # The very file that will be uploaded is checked, so that its points are the ones shown.
            result = checker.grade(task, read_handin(packed, task.scheme.points))
            (folder / UPLOAD).write_bytes(packed.read_bytes())
            terminal.show(result, task.questions, advice=False)
            if unfinished := [e.id for e in result.exercises if e.status != "passed"]:
                click.echo(_("Still unfinished: {names}.").format(names=", ".join(unfinished)))
            done = _("Upload {file} to your course's site. It holds {names}.")
            click.echo(done.format(file=(folder / UPLOAD).resolve(), names=", ".join(files)))


def _chosen_files(path: Path, folder: Path, task: Task) -> Files:
    wanted = task.scheme.points
    files = {name: data for name, data in own_files(folder) if (folder / name).is_file()}
    work = {name: done for name in files if (done := _work_in(folder / name, wanted))}
    chosen = path.name if path.is_file() else _ask(work)
    if chosen is not None:
        for rival in (name for name in work if _compete(name, chosen, work)):
            # A notebook that does not count may still hold the written answers.
            files[rival] = _without_code(files[rival]) if _is_notebook(rival) else b""
    data_files = _data_files(folder / (chosen or ""), folder, wanted)
    return {name: data for name, data in files.items() if data} | data_files


def _data_files(counted: Path, folder: Path, wanted: Collection[str]) -> Files:
    """Those that the answers read."""
    programs = filter(None, map(read_handin(counted, wanted, neighbours=True).program, wanted))
    named = {name: data for program in programs for name, data in program.data.items()}
    return {name: data for name, data in named.items() if (folder / name).is_file()}


def _work_in(file: Path, wanted: Collection[str]) -> set[str]:
    try:
        handin = read_handin(file, wanted, neighbours=True)
    except UserError:
        return set()
    return {name for name in wanted if handin.attempted(name) and handin.origin(name) == file.name}


def _compete(first: str, second: str, work: dict[str, set[str]]) -> bool:
    shared = work[first] & work.get(second, set())
    return first != second and bool(shared or _is_notebook(first) != _is_notebook(second))


def _ask(work: dict[str, set[str]]) -> str | None:
    rivals = [name for name in work if any(_compete(name, other, work) for other in work)]
    if not rivals:
        return None
    click.echo(_("You have written answers in several files:"))
    for number, name in enumerate(rivals, 1):
        click.echo(f"  {number}. {name} ({', '.join(sorted(work[name]))})")
    choices = {str(number): name for number, name in enumerate(rivals, 1)} | {n: n for n in rivals}
    try:
        answer = click.prompt(_("Which one counts"), type=click.Choice(choices), show_choices=False)
    except click.Abort:
        text = _("Nothing was written. Choose one, or name it after the command: {names}.")
        raise UserError("\n" + text.format(names=", ".join(rivals))) from None
    return choices[answer]


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def _without_code(content: bytes) -> bytes:
    notebook = json.loads(content)
    notebook["cells"] = [cell for cell in notebook["cells"] if cell["cell_type"] != "code"]
    return json.dumps(notebook).encode()
