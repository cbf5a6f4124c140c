"""Tries a function in its file's two readings, and keeps the better result."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from grader.content.exercise import Exercise
from grader.content.scheme import Scheme
from grader.handin.reading import HandIn
from grader.handin.script import Script
from grader.i18n import _, current_language
from grader.judge.evidence import in_two_runs
from grader.judge.key import Key
from grader.judge.verdict import judge, unstarted
from grader.result import ExerciseResult
from grader.worker.backend import Backend
from grader.worker.imports import is_allowed
from grader.worker.messages import Call, Failure, Program, Reply

SCRATCH_SECONDS = (1.6, 0.4, 0.1)
"""For the whole file's first run, and for each run without a statement that had to be killed."""

Memory = dict[tuple[str, str, bool], tuple[object, ExerciseResult, Reply]]
"""By exercise, file and reading: all that the last result depended on, that result, its reply."""


@dataclass(frozen=True)
class Tried:
    """One function of one file, in one reading."""

    script: Script
    program: Program
    result: ExerciseResult
    reply: Reply

    @property
    def is_whole(self) -> bool:
        return self.program.scratch_seconds is not None

    @property
    def failures(self) -> list[Failure]:
        return [each for each in self.reply.outcomes if isinstance(each, Failure)]

    @property
    def found_function(self) -> bool:
        was_loading = self.reply.stopped and self.reply.statement is not None
        return not (was_loading or any(each.kind == "absent" for each in self.failures))


def waiting(result: ExerciseResult, summary: str, reason: str) -> ExerciseResult:
    """What the run showed stays in the message, as evidence for whoever decides."""
    checks = [replace(check, passed=False, points=0.0) for check in result.checks]
    message = f"{reason}\n{result.message}".strip()
    held = ExerciseResult(result.id, "waiting", 0.0, result.max_points, summary, message)
    return replace(held, checks=checks, output=result.output, code=result.code, fault=result.fault)


class Readings:
    """The runs of one hand-in. They share an interpreter for as long as that is harmless."""

    def __init__(self, handin: HandIn, scheme: Scheme, backend: Backend, memory: Memory | None):
        self._handin, self._scheme, self._backend, self._memory = handin, scheme, backend, memory
        self._wholes: dict[str, Program] = {}
        self._killed: dict[str, list[int]] = {}
        """By file, the statements that could not be interrupted."""
        self._tenant: str | None = None
        """Whose the interpreter is: a whole file's, the definitions' (""), or nobody's."""

    def definitions(self, exercise: Exercise, key: Key, script: Script) -> Tried:
        program = self._handin.programs.make(script, script.definitions(exercise.id), whole=False)
        tried = self._remembered(exercise, key, script, program)
        if tried.result.status != "passed":
            self.start_afresh()  # A wrong function may have spoilt anything.
        return tried

    def better(self, exercise: Exercise, key: Key, first: Tried) -> Tried:
        """Of the definitions alone, already tried, and the whole file."""
        script = first.script
        # What the file did to the process, such as making a folder, can only cure an exception.
        may_differ = any(each.kind in ("raised", "import", "absent") for each in first.failures)
        is_alone = not first.program.modules and script.stands_alone(exercise.id)
        if first.result.status == "passed" or (is_alone and not may_differ):
            return first
        whole = self._remembered(exercise, key, script, self._whole(script))
        if not (first.found_function and whole.found_function):
            return first if first.found_function else whole
        return max(whole, first, key=lambda each: _merit(each.result))

    def judged(self, exercise: Exercise, key: Key, script: Script, program: Program) -> Tried:
        folder = posixpath.dirname(program.path)
        files = {posixpath.join(folder, name): data for name, data in exercise.files.items()}
        job = replace(
            program,
            functions=(exercise.id,),
            libraries=tuple(exercise.imports),
            data=program.data | files,
        )
        limits, replies = self._backend.limits, []

        def run(calls: Sequence[Call]) -> Reply:
            replies.append(in_two_runs(calls, key, partial(self._run, job), limits))
            return replies[-1]

        tried = Tried(script, program, judge(exercise, self._scheme, key, run, limits), replies[0])
        if tried.result.status == "passed":
            return tried
        blank = unstarted(exercise, self._scheme, defined=False)
        lacking = (each.name for each in tried.failures if each.kind == "import")
        if library := next((name for name in lacking if is_allowed(name, job.libraries)), None):
            reason = _("Your function needs {library}, which is allowed but is not installed here.")
            held = waiting(
                replace(blank, message=""), _("not checked"), reason.format(library=library)
            )
            return replace(tried, result=replace(held, missing_library=library))
        if doubt := next(filter(None, (reply.doubt for reply in replies)), None):
            return replace(tried, result=waiting(tried.result, _("not checked"), doubt))
        return tried if tried.found_function else replace(tried, result=blank)

    def start_afresh(self) -> None:
        self._tenant = None

    def _whole(self, script: Script) -> Program:
        if script.name not in self._wholes:
            reached = set().union(*map(script.reached, self._scheme.points))
            needed = (s.fragment.plain or script.set_by(s) & reached for s in script.statements)
            program = self._handin.programs.make(script, script.statements, whole=True)
            pairs = zip(program.main, map(bool, needed), strict=True)
            main = tuple(replace(fragment, needed=is_needed) for fragment, is_needed in pairs)
            self._wholes[script.name] = replace(
                program, main=main, scratch_seconds=SCRATCH_SECONDS[0]
            )
        return self._wholes[script.name]

    def _remembered(self, exercise: Exercise, key: Key, script: Script, program: Program) -> Tried:
        if self._memory is None:
            return self.judged(exercise, key, script, program)
        place = exercise.id, script.name, program.scratch_seconds is None
        if known := self._memory.get(place):
            cause, result, reply = known
            if cause == self._cause(program, result):
                return Tried(script, program, result, reply)
        tried = self.judged(exercise, key, script, program)
        if tried.result.status != "waiting":
            self._memory[place] = self._cause(program, tried.result), tried.result, tried.reply
        return tried

    def _cause(self, program: Program, result: ExerciseResult) -> object:
        """Code that merely moved behaves the same, but an error quotes its line numbers."""
        files = {"": program.main, **program.modules}
        code = {name: [f.source for f in fragments] for name, fragments in files.items()}
        work = (code, program.data) if result.status in ("passed", "failed") else program
        return work, self._scheme, current_language()

    def _run(self, program: Program, calls: Sequence[Call]) -> Reply:
        tenant = "" if program.scratch_seconds is None else program.path
        if tenant != self._tenant:
            self._backend.reset()
            self._tenant = tenant
        killed = self._killed.setdefault(tenant, [])
        while True:
            reply = self._backend.run(_without(program, killed), calls)
            is_scratch = tenant and reply.stopped and reply.statement is not None
            if not is_scratch or len(killed) == len(SCRATCH_SECONDS) - 1:
                return replace(reply, skipped=reply.skipped | dict.fromkeys(killed, ""))
            killed.append(reply.statement or 0)


def _merit(result: ExerciseResult) -> tuple[bool, bool, float]:
    """A reading that could not be judged may have been the better one."""
    return result.status == "passed", result.status == "waiting", result.points


def _without(program: Program, killed: list[int]) -> Program:
    """At the last try, only needed statements run after the latest one that had to be killed."""
    if not killed:
        return program
    end = killed[-1] if len(killed) == len(SCRATCH_SECONDS) - 1 else len(program.main)
    main = tuple(
        replace(each, source="") if index in killed or (index > end and not each.needed) else each
        for index, each in enumerate(program.main)
    )
    return replace(program, main=main, scratch_seconds=SCRATCH_SECONDS[len(killed)])
