"""The student's commands. Each imports what it needs, so that the others start fast."""

from contextlib import suppress
from pathlib import Path

import click

from grader.i18n import LANGUAGES, locale_language, speaking

_language = click.option(
    "--lang",
    type=click.Choice(LANGUAGES),
    help="The language of the feedback. By default the kit's, or else the locale's.",
)


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".", envvar="GRADER_PATH")
@click.option("-e", "--exercise", "only", multiple=True, metavar="ID", help="Check only this one.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@_language
@click.option("--watch", is_flag=True, help="Check again on every save.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write an HTML page, with the experiments drawn from your code.",
)
def check(
    path: Path,
    only: tuple[str, ...],
    as_json: bool,
    lang: str | None,
    watch: bool,
    report: Path | None,
) -> None:
    """Check the functions in a .py file, a notebook or a folder."""
    from grader.worker.runner import Runner

    # The worker starts first, and gets ready while the rest is imported.
    with Runner() as runner:
        from grader.student import terminal
        from grader.student.checking import Checker

        checker = Checker(runner, path, only, lang)

        if report:
            from grader.student.report import require_html, write_report

            with speaking(checker.language()):
                require_html(report)

        def check_once() -> bool:
            checked = checker.check()
            if as_json:
                click.echo(checked.result.to_json())
            else:
                terminal.show(checked.result, checked.task.questions)
            if report:
                write_report(report, checked)
                click.echo(report.resolve().as_uri(), err=as_json)
            return checked.result.passed

        if not (watch and path.exists()):
            raise SystemExit(0 if check_once() else 1)
        from grader.student.watch import on_every_save

        with speaking(checker.language()), suppress(KeyboardInterrupt):
            on_every_save(path, check_once, stderr=as_json)


@click.command()
@click.argument("name", metavar="ID")
@_language
def hint(name: str, lang: str | None) -> None:
    """Show the next hint for an exercise."""
    from grader.student.hints import next_hints
    from grader.student.task import kit_task

    kit = kit_task(Path())
    with speaking(lang or (kit and kit.language) or locale_language()):
        click.echo("\n".join(next_hints(name, Path())))


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
@_language
def submit(path: Path, lang: str | None) -> None:
    """Check your saved work, and write the one file to upload."""
    from grader.student.submission import submit

    submit(path, lang)


COMMANDS = [check, hint, submit]
