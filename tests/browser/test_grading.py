"""`grade` and `nbgrader autograde` on a computer without Landlock."""

import pytest

from grader.browser.backend import BROWSER_VARIABLE
from grader.browser.runtime import CACHE_VARIABLE
from grader.course.grading.run import grade_class
from grader.worker.runner import SPAWN_VARIABLE
from tests.course.classroom import HALF_STEP, RIGHT, STEPS, hand_in, nbgrader, script, totals

WITH_SCIPY = "import scipy.linalg\n" + RIGHT.replace("np.linalg", "scipy.linalg")
# Each is right only in a worker that the other has not used, and a reset leaves that file.
JEALOUS = RIGHT.replace(
    "    values =",
    "    with open('/owner', 'a+') as file:\n"
    "        file.write('NAME'), file.seek(0)\n"
    "        assert set(file.read()) == {'NAME'}\n"
    "    values =",
)
CLASS = {
    "ada": JEALOUS.replace("NAME", "a"),
    "al": JEALOUS.replace("NAME", "b"),
    "bo": script(HALF_STEP, STEPS),
    "cy": WITH_SCIPY,
}


@pytest.fixture(autouse=True)
def _without_landlock(monkeypatch):
    monkeypatch.setenv(SPAWN_VARIABLE, "1")


def test_the_browser_steps_in_and_what_waits_can_be_settled(browser, course, grader):
    for student, code in CLASS.items():
        hand_in(course, student, code)
    said = nbgrader(course.root, "autograde", "quiz").stderr
    assert "needs scipy" in said and "has NumPy alone" in said
    found = totals(course)
    assert (found["ada"], found["al"], found["cy"]) == ("10", "10", "")
    assert 4 <= float(found["bo"]) < 10

    assert grade_class(course, "quiz", trust=True).graded == 1
    assert totals(course) == found | {"cy": "10"}
    again = grader("grade", "quiz", "--isolation", "browser", cwd=course.root)
    assert "1 graded, 3 unchanged" in again.stdout
    assert totals(course) == found | {"cy": "10"}


@pytest.mark.parametrize(
    ("variable", "advice"),
    [(BROWSER_VARIABLE, "Install Google Chrome"), (CACHE_VARIABLE, "grader runtime")],
)
def test_it_says_what_to_install(fetched, course, grader, tmp_path, variable, advice):
    hand_in(course, "ada", RIGHT)
    done = grader("grade", "quiz", cwd=course.root, **{variable: str(tmp_path / "absent")})
    assert done.returncode == 2
    assert advice in done.stderr
    assert not course.results("quiz").exists()
