"""The pytest plug-in behind a kit's tests, of which there is one for each exercise."""

import re
from collections.abc import Callable

import pytest

from grader.student.checking import Checker, lasting_runner
from grader.student.terminal import score


@pytest.fixture
def check(request: pytest.FixtureRequest) -> Callable[[str], None]:
    """Fails with the diagnosis, unless the answer beside the test passes every check."""

    def run(name: str) -> None:
        checker = Checker(lasting_runner(), request.path.parent, [name])
        (exercise,) = checker.check().result.exercises
        points = "" if exercise.status == "waiting" else score(exercise.points, exercise.max_points)
        if exercise.status != "passed":
            pytest.fail(f"{points} {exercise.summary}\n{exercise.message}".strip(), pytrace=False)

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """In `-k`, an exercise's name picks that one alone: `adam` would also match `adamw`."""
    exact: dict[str, str] = {}
    for item in items:
        if "check" in getattr(item, "fixturenames", ()):
            item.extra_keyword_matches.add(mark := f"[{item.name}]")
            exact |= dict.fromkeys((item.name, item.name.removeprefix("test_")), mark)
    words = config.option.keyword
    config.option.keyword = re.sub(r"[^\s()]+", lambda word: exact.get(word[0], word[0]), words)
