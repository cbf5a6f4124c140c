import pytest

from grader.content.scheme import Scheme
from grader.handin.reading import from_cells
from grader.judge.engine import Engine
from grader.judge.key import Keys
from grader.worker.runner import Runner


@pytest.fixture(scope="package")
def runner():
    with Runner() as runner:
        yield runner


@pytest.fixture(scope="package")
def graded(runner):
    """Grades one exercise of some source code, in a real worker."""
    keys = Keys.public()

    def grade(name, source, **scheme):
        engine = Engine(Scheme({name: 10}, **scheme), runner, public=keys)
        return engine.grade_exercise(from_cells([source], "answer"), name)

    return grade
