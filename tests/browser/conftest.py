import pytest

from grader.browser.backend import BrowserBackend
from grader.content import catalog
from grader.worker.messages import Limits
from tests.course.conftest import course, pristine  # noqa: F401


@pytest.fixture(scope="package")
def browser(fetched):
    limits = Limits(memory_mb=128, output_kb=1)
    with BrowserBackend(limits, catalog.exercises().values()) as backend:
        problem = backend.problem()
        if problem and problem.startswith("No Chrome"):
            pytest.skip(problem)
        assert problem is None
        yield backend
