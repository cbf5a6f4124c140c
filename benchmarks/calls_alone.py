"""The floor of a class's time: its answers' calls, with no grader around them."""

import time
from collections import Counter

from benchmarks.classroom import Classroom, drawn_answers
from grader.author.gate import function_in, outcomes
from grader.author.trials import unheard
from grader.judge.key import Keys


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
    key = Keys.public()[name]
    with unheard():
        try:
            function = function_in(source, name)
        except Exception:  # A wrong answer may not even load, and is then never called.
            return 0
        start = time.process_time()
        outcomes(name, function, key, headlines=True)
        outcomes(name, function, key)  # As many short calls again, for the secret inputs.
        return time.process_time() - start
