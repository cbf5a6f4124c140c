"""One page with all our exercises, in French, with the network off."""

import json
import os
import random
import zipfile

import pytest

from grader.content import catalog
from grader.content.scheme import Scheme
from grader.handin.reading import read_handin
from grader.i18n import speaking
from grader.judge.engine import Engine
from grader.worker.runner import Runner
from tests.learners import answers, code
from tests.web.tab import Tab, page_of

pytestmark = pytest.mark.usefixtures("fetched")
SGD = "def sgd(g, p, eta, state, t):\n    return p - eta * g, None\n"
MOMENTUM = """\
def momentum(g, p, eta, state, t, beta=0.9):
    v = g if state is None else beta * state + g
    return p - eta * v, v
"""
RMSPROP = """\
import numpy as np

def rmsprop(g, p, eta, state, t, alpha=0.99, eps=1e-8):
    s = alpha * (0 if state is None else state) + (1 - alpha) * g**2
    return p - eta * g / (np.sqrt(s) + eps), s
"""


@pytest.fixture(scope="module")
def shared(chromium, tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "week.html"
    file.write_bytes(page_of(list(catalog.exercises()), "fr"))
    return Tab.at(chromium, file)


@pytest.fixture
def tab(shared):
    errors = []
    shared.page.on("pageerror", lambda error: errors.append(error))
    shared.page.set_viewport_size({"width": 1280, "height": 800})
    yield shared
    assert not errors


def sample():
    """With DESCENT_WEB_ANSWERS=all, every answer that needs no SciPy."""
    found = [answer for answer in answers() if "scipy" not in answer["source"]]
    everything = os.environ.get("DESCENT_WEB_ANSWERS") == "all"
    return found if everything else random.Random(0).sample(found, 12)


def test_answers_get_their_native_points_and_names(tab, tmp_path):
    file, differences = tmp_path / "week.py", {}
    with Runner() as runner, speaking("fr"):
        for answer in sample():
            name = answer["exercise"]
            file.write_text(answer["source"], "utf-8")
            (native,) = Engine(Scheme.of([name]), runner).grade(read_handin(file, [name])).exercises
            points = f"{native.points:g}/{native.max_points:g}".replace(".", ",")
            names = native.summary.replace("`", "") or "réussi"
            expected = (native.status, points), f"{name}: {names}"
            tab.type(answer["source"])
            found = tab.check(name), tab.page.text_content("#status").rpartition(". Total")[0]
            if found != expected:
                differences[answer["id"]] = found, expected
    assert not differences


@pytest.mark.parametrize(
    "line",
    [
        "np.sqrt = np.abs",
        "import os; os._exit(0)",
        "import builtins; builtins.len = None",
        "[np.ones(10**8) for _ in range(99)]",
    ],
)
def test_one_answer_does_not_spoil_another_or_the_next_check(tab, line):
    tab.type(f"{RMSPROP}\n\ndef sgd(g, p, eta, state, t):\n    {line}\n    return p, None\n")
    tab.check()
    assert tab.verdict("sgd")[0] in ("failed", "error")
    assert tab.verdict("rmsprop") == ("passed", "14/14")
    tab.check("sgd")
    assert tab.check("rmsprop") == ("passed", "14/14")


def test_endless_scratch_work_costs_nothing_even_if_it_cannot_be_interrupted(tab):
    tab.type("""\
import itertools
import numpy as np

ONE = float(np.ones(1)[0])
sum(itertools.repeat(1))

def sgd(g, p, eta, state, t):
    return p - ONE * eta * g, None
""")
    assert tab.check("sgd") == ("passed", "8/8")


def test_a_check_of_one_exercise_leaves_a_true_total(tab):
    tab.type(SGD + MOMENTUM)
    tab.check("sgd")
    assert tab.page.inner_text("#total") == "23/400"
    tab.type(SGD + MOMENTUM.replace("p - eta", "p + eta"))
    assert tab.page.locator("nav .edited").get_attribute("data-exercise") == "momentum"
    tab.check("sgd")
    assert tab.page.inner_text("#total") == "8/400"


def test_a_loop_can_be_stopped(tab):
    tab.type("def sgd(g, p, eta, state, t):\n    while True:\n        pass\n")
    tab.page.click("#check")
    tab.page.click("#stop")
    tab.settle()
    assert tab.page.inner_text("#status") == "Arrêté"
    tab.type(SGD)
    assert tab.check("sgd") == ("passed", "8/8")


def test_an_answer_that_needs_scipy_is_not_called_wrong(tab):
    tab.type(code("initial_score.logit") + SGD)
    assert tab.check() == "8/392 (8 non vérifiés ici)"
    assert tab.check("initial_score") == ("waiting", "?/8")
    assert "nox -s check" in tab.card
    assert "✗" not in tab.card
    assert tab.page.locator(".cm-fault").count() == 0


@pytest.mark.parametrize("line", ["return p - eta * gradient, None", "return p - eta g, None"])
def test_an_error_marks_its_line(tab, line):
    tab.type(f"import numpy as np\n\n\ndef sgd(g, p, eta, state, t):\n    {line}\n")
    assert tab.check("sgd") == ("error", "0/8")
    assert tab.page.inner_text(".cm-fault").strip() == line


def test_what_a_student_prints_stays_text(tab):
    tab.type("def sgd(*arguments):\n    print('<b id=bold>')\n    raise ValueError('<b id=bold>')")
    tab.check("sgd")
    assert tab.page.text_content("#card").count("<b id=bold>") > 2
    assert tab.page.locator("#bold").count() == 0


def test_hints_come_one_at_a_time(tab):
    tab.type(code("adam.eps_in_root"))
    tab.check("adam")
    assert "le bouton Indice" in tab.card
    for count in (1, 2):
        tab.page.click("#hint")
        tab.page.wait_for_selector(f"#hints p:nth-child({count})")
        assert tab.page.locator("#hints p").count() == count


def play(tab, name, slider=None, key=None):
    """The caption and the student's line, once a slider has moved or the code was checked."""
    form = tab.page.locator(f"[data-playground={name}]")
    form.locator(".drawing").evaluate("drawing => drawing.replaceChildren()")
    if slider:
        form.locator(f"[name={slider}]").press(key)
    else:
        tab.check(name)
        tab.page.click("#play")
    points = form.locator(".lines .yours").get_attribute("d")
    return form.locator(".caption").inner_text(), points


def test_sliders_redraw_the_students_own_path(tab):
    tab.type(MOMENTUM)
    caption, path = play(tab, "momentum")
    assert caption.count("arrive au pas 1580") == 2
    caption, other = play(tab, "momentum", "beta", "ArrowLeft")
    assert other != path
    assert caption.count("arrive au pas 1580") == 1
    assert "explose" in play(tab, "momentum", "eta", "End")[0]


@pytest.mark.parametrize(("name", "slider"), [("inverse_time", "tau"), ("newton_leaves", "lam")])
def test_the_schedule_and_the_booster_start_on_the_lessons_curve(tab, name, slider):
    tab.type(
        next(a["source"] for a in answers() if (a["exercise"], a["verdict"]) == (name, "right"))
    )
    _caption, line = play(tab, name)
    assert line == tab.page.get_attribute(f"[data-playground={name}] .lines .expected", "d")
    assert play(tab, name, slider, "End")[1] != line


def test_a_notebook_opens_with_its_answer_and_can_be_undone(tab, tmp_path):
    cells = [
        {"cell_type": "code", "source": "%matplotlib inline"},
        {"cell_type": "code", "source": "%%time\n" + RMSPROP.replace("import numpy as np", "")},
        {"cell_type": "markdown", "id": "question-large_beta", "source": "Il dépasse."},
    ]
    (file := tmp_path / "Copie de week.ipynb").write_text(json.dumps({"cells": cells}))
    tab.type(SGD)
    tab.open(file)
    assert tab.page.inner_text("#total") == "14/400"
    assert tab.page.input_value("#answer-large_beta") == "Il dépasse."
    tab.page.click("#undo")
    tab.settle()
    assert (tab.code, tab.page.input_value("#answer-large_beta")) == (SGD, "")


def test_helpers_and_data_go_from_a_zip_to_the_hand_in(tab, tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr(
            "work/mine.py", "from helper import sign\n" + SGD.replace("-", "+ sign() *")
        )
        archive.writestr("work/helper.py", "def sign():\n    return int(open('sign.txt').read())")
        archive.writestr("work/sign.txt", "-1")
        archive.writestr("work/holiday.jpg", "")
    tab.open(tmp_path / "work.zip")
    assert tab.verdict("sgd") == ("passed", "8/8")
    with zipfile.ZipFile(tab.download(tmp_path / "hand-in.zip")) as archive:
        assert set(archive.namelist()) == {
            "week.py",
            "helper.py",
            "sign.txt",
            "week-answers.py",
            "descent-record.json",
        }
    tab.type("")
    tab.open(tmp_path / "hand-in.zip")
    assert tab.verdict("sgd") == ("passed", "8/8")
    assert "[answer" not in tab.code


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ipynb", b"{"),
        ("a.zip", b"PK\3\4"),
        ("a.pdf", b"%PDF\0\xff"),
        ("a.py", b"x = 1"),
        ("a.py", b""),
    ],
)
def test_a_file_without_work_is_refused_and_changes_nothing(tab, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    tab.type(SGD)
    message = tab.open(tmp_path / name)
    assert name in message
    assert "échoué" not in message
    assert tab.code == SGD


def test_a_missing_function_gets_its_stub_back(tab):
    tab.type(SGD)
    tab.check("adam")
    tab.page.click("#stub")
    assert tab.code.startswith(SGD)
    assert "def adam(g, p, eta, state, t, b1=0.9" in tab.code


def test_the_keyboard_is_enough(tab):
    tab.type("")
    keyboard = tab.page.keyboard
    keyboard.type("def sgd(g, p, eta, state, t):\nreturn p - eta * g, None")
    keyboard.press("Control+Enter")
    tab.settle()
    assert tab.verdict("sgd") == ("passed", "8/8")
    keyboard.press("Escape")
    keyboard.press("Tab")
    assert tab.page.evaluate("document.activeElement.id") == "check"
    controls = ("button", "textbox", "slider", "progressbar", "img")
    lines = [line.strip("- :") for line in tab.page.locator("body").aria_snapshot().splitlines()]
    assert not [line for line in lines if line.partition(":")[0] in controls]
    assert 'textbox "Votre code Python"' in "".join(lines)


def test_nothing_overflows_a_phone(tab):
    tab.type(code("adam.eps_in_root"))
    tab.check("adam")
    tab.page.set_viewport_size({"width": 390, "height": 740})
    for view, pane in (("lesson", "#lesson"), ("work", "#result")):
        tab.page.click(f"[data-show={view}]")
        for part in ("html", pane):
            assert tab.page.locator(part).evaluate("e => e.scrollWidth") <= 390
    tab.page.click("[data-show=lesson]")
    scrolling = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)"
    assert not tab.page.eval_on_selector_all(".math.block", scrolling)
