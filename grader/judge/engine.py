"""Grades a hand-in: the one engine behind the terminal, the notebook, nbgrader and batches."""

from dataclasses import dataclass, field, replace
from functools import partial

from grader.content import catalog
from grader.content.exercise import Exercise
from grader.content.scheme import Scheme
from grader.errors import GraderError
from grader.handin.reading import HandIn
from grader.i18n import _, current_language
from grader.judge.key import Keys
from grader.judge.verdict import judge, unstarted
from grader.result import Excerpt, ExerciseResult, Result
from grader.worker.backend import Backend
from grader.worker.messages import Program

Memory = dict[str, tuple[object, ExerciseResult]]
"""Each exercise's last result, with everything that it depended on."""


def withheld(scheme: Scheme, reason: str) -> Result:
    return Result([], scheme.max_points, current_language(), withheld=reason)


@dataclass(frozen=True)
class Engine:
    scheme: Scheme
    backend: Backend
    secret: Keys | None = None
    """A course's keys. Without them, this is a student's check."""
    memory: Memory | None = None
    public: Keys = field(default_factory=Keys.public)

    def grade(self, handin: HandIn) -> Result:
        try:
            exercises = [self.grade_exercise(handin, name) for name in self.scheme.points]
        except Exception as error:  # Whatever failed here is ours: student code runs elsewhere.
            cause = str(error) if isinstance(error, GraderError) else repr(error)
            reason = _("The grader itself failed, so there is no grade: {cause}")
            return withheld(self.scheme, reason.format(cause=cause))
        return Result(exercises, self.scheme.max_points, current_language(), list(handin.notes))

    def grade_exercise(self, handin: HandIn, name: str) -> ExerciseResult:
        exercise = catalog.exercise(name)
        program = handin.program(name) if handin.attempted(name) else None
        if program is None:
            return unstarted(exercise, self.scheme, handin.defines(name))
        if self.memory is None:
            return self._run(exercise, program)
        earlier, result = self.memory.get(name, (None, None))
        if result is None or earlier != self._cause(program, result):
            result = self._run(exercise, program)
            self.memory[name] = self._cause(program, result), result
        return result

    def _cause(self, program: Program, result: ExerciseResult) -> object:
        """Code that merely moved behaves the same, but an error quotes its line numbers."""
        files = {"": program.main, **program.modules}
        code = {name: [f.source for f in fragments] for name, fragments in files.items()}
        work = program if result.status == "error" else (code, program.data)
        return work, self.scheme, current_language()

    def _run(self, exercise: Exercise, program: Program) -> ExerciseResult:
        run = partial(self.backend.run, program)
        key = (self.secret or self.public)[exercise.id]
        result = judge(exercise, self.scheme, key, run, self.backend.limits)
        return replace(result, code=[Excerpt(f.file, f.line, f.source) for f in program.main])
