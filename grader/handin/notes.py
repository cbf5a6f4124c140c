"""What the student and the instructor should know of how the answers were chosen."""

from collections.abc import Iterator, Mapping

from grader.handin.data import MAX_DATA_MB
from grader.handin.library import Library
from grader.handin.rivals import Answer, Choice
from grader.handin.slicing import Slice
from grader.i18n import _


def notes_on(library: Library, choices: Mapping[str, Choice]) -> Iterator[str]:
    contested: dict[tuple[str, str], list[str]] = {}
    for name, (answer, beaten) in choices.items():
        if answer:
            if losers := sorted({rival.file for rival in beaten}):
                contested.setdefault((answer.file, ", ".join(losers)), []).append(name)
            yield from _remarks(library, name, answer)
    for (file, others), names in contested.items():
        yield _(
            "Several files give different code for {names}. "
            "{file} was graded, not {others}. Keep only one version."
        ).format(names=", ".join(names), file=file, others=others)


def _remarks(library: Library, name: str, answer: Answer) -> Iterator[str]:
    if answer.hides_attempt:
        yield _(
            "{file} defines {name} more than once. The last definition counts, "
            "and it is still the empty stub: delete it."
        ).format(file=answer.file, name=name)
    skipped = answer.origin.passed_over(answer.name)
    if any(statement.position > answer.statement.position for statement in skipped):
        yield _(
            "{file} reuses the name {name} below your function, for what looks like an "
            "experiment. Your function was graded. Give the experiment another name."
        ).format(file=answer.file, name=name)
    if any(s.names.reads_file for script in library.scripts for s in script.statements):
        needed = Slice(library, {name: answer.script})
        if any(s.names.reads_file for s in needed.statements) and not needed.program().data:
            yield _(
                "{name} depends on opening a file that is not available. Hand it in with the "
                "code ({limit} MB at most) and spell its name out, or write its values in the code."
            ).format(name=name, limit=MAX_DATA_MB)
