"""The page that `release` writes, from a blank page to a grade."""

import base64
import gzip
import io
import re
import shutil
import zipfile

import pytest

from grader.author.stubs import solution
from grader.browser import bundle
from grader.content import catalog
from grader.course.creation import init
from grader.course.folder import Course
from grader.course.grading.run import grade
from grader.course.release import release
from tests.author.test_answers import ENTROPY, LONG_WORDS, NORMALISED, RIDGE, ROOT
from tests.course.classroom import MOMENTUM, grades
from tests.web.tab import Tab

pytestmark = pytest.mark.usefixtures("fetched")
SETTINGS = """\
[assignments.week]
exercises = ["momentum", "cross_entropy", "Ridge", "long_words", "normalised"]
points = { momentum = 15, cross_entropy = 10, Ridge = 6, long_words = 2, normalised = 4 }
questions = { large_beta = 4 }
"""
ANSWER = 'It """overshoots""", since $\\eta/(1-\\beta)$ is large.\n</textarea> def momentum(): é'


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("web") / "cours d'été"
    shutil.copytree(ROOT / "exercises", root / "exercises")
    init(root, settings=SETTINGS)
    yield Course.open(root)
    catalog.use("")


def test_from_a_blank_page_to_the_grade(chromium, course, tmp_path):
    tab = Tab.at(chromium, course.page("week"))
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url))
    assert tab.check() == "0/37"

    tab.type(MOMENTUM.replace("p - eta", "p + eta"))
    assert tab.check("momentum") == ("failed", "0/15")
    assert "uphill" in tab.card
    assert tab.page.eval_on_selector("#card img", "curve => curve.naturalWidth")

    looping = MOMENTUM.replace("    return", "    while True:\n        pass\n    return")
    tab.type(looping)
    tab.page.fill("#answer-large_beta", ANSWER)
    assert tab.check("momentum") == ("error", "0/15")
    assert "endless loop" in tab.card

    tab.page.reload()
    assert "while True" in tab.page.inner_text(".cm-content")
    assert tab.page.input_value("#answer-large_beta") == ANSWER

    tab.type(MOMENTUM + ENTROPY.replace("grad / n", "grad") + RIDGE + LONG_WORDS + NORMALISED)
    assert tab.check("cross_entropy") == ("failed", "0/10")
    assert "4 times too large" in tab.card
    assert tab.page.is_visible("#hint")
    tab.page.click("[data-exercise=Ridge]")
    assert tab.page.is_hidden("#hint")
    assert tab.verdict("normalised") == ("waiting", "?/4")
    assert tab.page.inner_text("#total") == "23/33 (4 not checked here)"

    tab.download(tmp_path / "class" / "ada" / "hand-in.zip")
    assert "Upload hand-in.zip" in tab.page.inner_text("#message")
    tab.page.fill("#answer-large_beta", "A second thought")
    assert "Download it again" in tab.page.inner_text("#message")
    grade(course, "week", tmp_path / "class")
    row = grades(course, "week")["ada"]
    assert [row[name] for name in course.scheme("week").points] == ["15", "0", "6", "2", "4"]
    assert "overshoots" in next(course.results("week").rglob("ada.html")).read_text("utf-8")

    tab.page.click("#erase")
    assert tab.page.input_value("#answer-large_beta") == ""
    tab.open(tmp_path / "class" / "ada" / "hand-in.zip")
    assert tab.page.input_value("#answer-large_beta") == ANSWER
    assert tab.page.inner_text("#total") == "23/33 (4 not checked here)"
    assert not [url for url in requests if not url.startswith(("data:", "blob:", "file:"))]
    tab.page.close()


def test_a_string_left_open_costs_the_same_in_the_hand_in(chromium, course, tmp_path):
    tab = Tab.at(chromium, course.page("week"))
    tab.type(f'def long_words(text):\n    """Not closed\n\n\n{MOMENTUM}')
    tab.page.fill("#answer-large_beta", "It overshoots.")
    assert tab.check() == "15/37"
    tab.download(tmp_path / "class" / "bob" / "hand-in.zip")
    tab.page.close()
    grade(course, "week", tmp_path / "class")
    assert grades(course, "week")["bob"]["momentum"] == "15"
    assert "overshoots" in next(course.results("week").rglob("bob.html")).read_text("utf-8")


def test_it_is_small_and_holds_no_solution_or_secret(course):
    page = course.page("week").read_bytes()
    assert len(page) < 20_000_000
    files = {}
    for packed in re.findall(rb'data-file="site-\w+.zip.gz">([^<]*)', page):
        files |= bundle.members(gzip.decompress(base64.b64decode(packed)))
    with zipfile.ZipFile(course.kit("week")) as kit:
        (wheel,) = (kit.read(name) for name in kit.namelist() if name.endswith(".whl"))
        assert files.pop("grader/web/kit/kit.json") == kit.read("kit.json")
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        public = {name: archive.read(name) for name in archive.namelist()}
    ours = re.compile(
        r"numpy|jinja2/|markupsafe/|grader/(web|browser|locale)/|assignments/\w+/playground.py"
    )
    assert "assignments/keys/momentum.key" in files
    others = {name: data for name, data in files.items() if not ours.match(name)}
    compiled = {name for name in others if name.endswith(".pyc")}
    assert {name.removesuffix("c") for name in compiled} <= public.keys()
    assert not [name for name in others.keys() - compiled if others[name] != public.get(name)]

    everything = b"\0".join([page, *files.values()])
    assert b"def momentum(g, p" in everything
    lines = (solution(name).partition("BEGIN SOLUTION")[2] for name in ("momentum", "Ridge"))
    secrets = [max(each.splitlines(), key=len).strip() for each in lines]
    for secret in (*secrets, "private_softmax", str(course.seed()), f"{course.seed():x}"):
        assert secret.encode() not in everything


def test_without_the_runtime_release_writes_the_rest(course, tmp_path, monkeypatch, capsys):
    copy = Course.open(shutil.copytree(course.root, tmp_path / "course"))
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "empty"))
    release(copy)
    assert "grader runtime" in capsys.readouterr().out
    assert copy.kit("week").exists()
    assert not copy.page("week").exists()
