"""The floor of a class's time: its answers' calls, with no grader around them."""

import io
import time
from collections import Counter
from contextlib import redirect_stdout, suppress
from typing import Any

from benchmarks.classroom import Classroom, drawn_answers
from grader.content import catalog
from grader.judge.evidence import calls, in_two_runs
from grader.judge.key import Keys
from grader.worker.messages import Limits, Reply
from grader.worker.probing import attempt


def processor_seconds(classroom: Classroom, size: int) -> float:
    """The answers are the tests' own, so they may run in this process."""
    names = classroom.course.scheme(classroom.name).points
    drawn = Counter(
        (name, source.rpartition("#")[0])
        for student in range(size)
        for name, source in drawn_answers(names, student, classroom.work, classroom.files).items()
    )
    return sum(count * _seconds(*answer) for answer, count in drawn.items())


def _seconds(name: str, source: str) -> float:
    key, scope = Keys.public()[name], dict[str, Any]()
    todo = calls(catalog.exercise(name), key)
    with redirect_stdout(io.StringIO()):
        with suppress(Exception):
            exec(source, scope)
        if name not in scope:
            return 0
        start = time.process_time()
        # The public inputs, then as many short calls again for the secret ones.
        for part in (todo, todo[: len(key.seeded) + 1]):
            in_two_runs(
                part, key, lambda c: Reply([attempt([scope[name]], x) for x in c]), Limits()
            )
        return time.process_time() - start
