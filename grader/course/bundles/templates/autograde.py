"""Grades one hand-in on Gradescope. It needs the student half of the engine only."""

import json
import sys
from pathlib import Path
from typing import Any

from grader.handin.reading import Unreadable, read_handin
from grader.i18n import _, speaking
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.result import ExerciseResult
from grader.student.task import Task
from grader.student.terminal import written_answers
from grader.worker.messages import Limits
from grader.worker.runner import Runner, isolation_problem


def results(root: Path, task: Task, limits: Limits) -> dict[str, Any]:
    try:
        handin = read_handin(root / "submission", task.scheme.points, kit=task.name)
    except Unreadable as problem:
        # The student sees this at once, and can upload again.
        return {"score": 0, "output": str(problem)}
    with Runner(limits, "user" if isolation_problem() else "sandbox") as runner:
        result = Engine(task.scheme, runner, Keys(root / "source" / "keys")).grade(handin)
    notes = filter(None, [result.withheld, *result.notes, *written_answers(task.questions)])
    content: dict[str, Any] = {
        "output": "\n".join(notes),
        "tests": list(map(_test, result.exercises)),
    }
    if result.withheld:
        # Without any score, Gradescope reports a failure of the autograder, not a zero.
        return content
    for test, exercise in zip(content["tests"], result.exercises, strict=True):
        test |= {"score": exercise.points, "max_score": exercise.max_points}
    return content | {"score": result.points}


def _test(exercise: ExerciseResult) -> dict[str, Any]:
    printed = exercise.output and f"{_('Your code printed:')}\n{exercise.output}"
    lines = [exercise.message, *(check.figure for check in exercise.checks), printed]
    status = "passed" if exercise.status == "passed" else "failed"
    return {
        "name": exercise.id,
        "output": "\n".join(filter(None, lines)),
        "output_format": "text",
        **({} if exercise.status == "waiting" else {"status": status}),
    }


def main(root: Path) -> None:
    (root / "results").mkdir(exist_ok=True)
    # Without Landlock, permissions are what keeps the keys and the score from student code.
    for name in ("source", "results"):
        (root / name).chmod(0o700)
    for archive in root.glob("*.zip"):
        archive.chmod(0o600)
    description = json.loads((root / "source" / "assignment.json").read_bytes())
    task = Task.described(description)
    with speaking(task.language or "en"):
        content = results(root, task, Limits(**description["limits"]))
    (root / "results" / "results.json").write_text(json.dumps(content | {"output_format": "text"}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
