"""Grades a hand-in: the one engine behind the terminal, the notebook, the page and a class's run.

All that is shown comes from the student's own check, on public inputs. The secret inputs come
after it, and tell only which checks still pass: so nothing that the code prints, raises or returns
on them can reach anyone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.errors import GraderError
from grader.handin.reading import HandIn
from grader.i18n import _, current_language
from grader.judge import holds
from grader.judge.key import Keys
from grader.judge.readings import Memory, Readings, Tried, waiting
from grader.judge.remarks import inserted, other_definitions, with_remarks
from grader.judge.verdict import unstarted
from grader.result import ExerciseResult, Medium, Result
from grader.worker.backend import Backend

__all__ = ["Engine", "Memory", "withheld"]


def withheld(scheme: Scheme, reason: str) -> Result:
    return Result([], scheme.max_points, current_language(), withheld=reason)


@dataclass(frozen=True)
class Engine:
    scheme: Scheme
    backend: Backend
    secret: Keys | None = None
    """A course's keys. Without them, this is a student's check."""
    memory: Memory | None = None
    """With it, only the exercises whose code changed run again."""
    public: Keys = field(default_factory=Keys.public)

    def grade(self, handin: HandIn) -> Result:
        try:
            exercises, notes = self._grade(handin, list(self.scheme.points))
        except Exception as error:  # Whatever failed here is ours: student code runs elsewhere.
            cause = str(error) if isinstance(error, GraderError) else repr(error)
            reason = _("The grader itself failed, so there is no grade: {cause}")
            return withheld(self.scheme, reason.format(cause=cause))
        held = (each for each in exercises if each.status == "waiting")
        reasons = " ".join(f"{each.id}: {each.message.splitlines()[0]}" for each in held)
        language, maximum = current_language(), self.scheme.max_points
        notes = [*handin.notes, *notes]
        return Result(exercises, maximum, language, notes, reasons or None, _medium(handin))

    def grade_exercise(self, handin: HandIn, name: str) -> ExerciseResult:
        return self._grade(handin, [name])[0][0]

    def _grade(self, handin: HandIn, names: list[str]) -> tuple[list[ExerciseResult], list[str]]:
        readings = Readings(handin, self.scheme, self.backend, self.memory)
        pairs = [(name, script) for name in names for script in handin.candidates(name)]
        # File by file, so that each runs once for all its exercises.
        pairs.sort(key=lambda pair: pair[1].name)
        tasks = [(catalog.exercise(name), self.public[name], script) for name, script in pairs]
        first = [readings.definitions(*task) for task in tasks]
        best = [readings.better(*task[:2], each) for task, each in zip(tasks, first, strict=True)]
        attempts = {name: [each for each in best if each.result.id == name] for name in names}
        chosen = [max(each, key=_standing) for each in attempts.values() if each]

        results = {each.result.id: with_remarks(each, handin.is_history) for each in chosen}
        for tried in sorted(chosen, key=lambda each: not each.is_whole):  # It is still loaded.
            name = tried.result.id
            handin.counted[name] = tried.script, tried.program
            results[name] = holds.between_files(results[name], attempts[name])
            if self.secret:
                result = holds.for_versions(results[name], handin.checks(name))
                results[name] = _confirmed(result, tried, readings, self.secret)
        self.backend.reset()
        for name in names:
            if name not in results:
                results[name] = unstarted(catalog.exercise(name), self.scheme, handin.defines(name))
            if results[name].status == "todo":
                results[name] = holds.for_text_cell(results[name], handin.in_text_cell(name))
        return [results[name] for name in names], _notes(handin, chosen)


def _confirmed(shown: ExerciseResult, tried: Tried, runs: Readings, secret: Keys) -> ExerciseResult:
    """A check keeps its points if it passes on the secret inputs too."""
    if not shown.points:
        return shown
    exercise = catalog.exercise(shown.id)
    seeded = replace(exercise, checks=[replace(each, headline=None) for each in exercise.checks])
    key = replace(secret[shown.id], published=[])
    for _try in range(2):
        hidden = runs.judged(seeded, key, tried.script, tried.program).result
        if hidden.status == "waiting":
            return waiting(shown, hidden.summary, _("The grading inputs could not be tried here."))
        checks = [
            check if other.passed else replace(check, passed=False, points=0.0)
            for check, other in zip(shown.checks, hidden.checks, strict=True)
        ]
        is_convention = shown.convention and (hidden.convention or hidden.status == "passed")
        if checks == shown.checks and is_convention == shown.convention:
            return shown
        runs.start_afresh()  # Another exercise may have changed the file's variables since.
    text = _(
        "Your function does worse on the grading inputs than on those of your own check, which are "
        "of the same kind. It must work for any values."
    )
    result = inserted(shown, [text]) if shown.message else replace(shown, message=text)
    return replace(
        result,
        status="failed" if shown.status == "passed" else shown.status,
        points=min(shown.points, hidden.points, round(sum(c.points for c in checks), 2)),
        summary=shown.summary or _("wrong on other inputs"),
        convention=False,
        checks=checks,
    )


def _standing(tried: Tried) -> tuple[float, bool]:
    return tried.result.points, tried.result.status != "todo"


def _notes(handin: HandIn, chosen: Sequence[Tried]) -> list[str]:
    """A failed exercise has its remarks in its own message."""
    notes = [
        n for each in chosen if each.result.status == "passed" for n in other_definitions(each)
    ]
    passed_over: dict[tuple[str, str], list[str]] = {}
    for tried in () if handin.records else chosen:  # With a record, the student has chosen.
        name = tried.result.id
        graded = handin.candidates(name)
        others = [each.name for each in handin.writers(name) if each not in graded]
        if others := [each for each in others if each not in tried.program.modules]:
            passed_over.setdefault((tried.script.name, ", ".join(others)), []).append(name)
    text = _("Several files have code for {names}. {file} was graded, not {others}.")
    for (file, files), names in passed_over.items():
        notes.append(text.format(names=", ".join(names), file=file, others=files))
    return notes


def _medium(handin: HandIn) -> Medium:
    if any(record.in_browser for record in handin.records):
        return "page"
    scripts = [script for script, _program in handin.counted.values()] or handin.scripts
    return "notebook" if any(script.document.notebook for script in scripts) else "script"
