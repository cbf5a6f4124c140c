import pytest

from grader.i18n import speaking
from grader.result import ExerciseResult
from grader.student.page import exercise_card
from tests.learners import code

WORDS = {"en": "ε is inside the square root", "fr": "sous la racine"}


@pytest.mark.parametrize("language", WORDS)
def test_the_report_shows_diagnoses_and_plots_offline(grader, page, tmp_path, language):
    shout = "    print('<script>document.title = 1</script>')\n    return p -"
    (tmp_path / "a.py").write_text(code("adam.eps_in_root").replace("    return p -", shout))
    grader("check", "a.py", "--report", "report.html", "--lang", language, cwd=tmp_path)

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text("#total") == "8/20"
    assert WORDS[language] in page.inner_text("#adam")
    assert page.locator("script").count() == 0
    assert "<script>" in page.text_content("#adam .printed")
    for images in ("#adam img", ".plot img"):
        widths = page.eval_on_selector_all(images, "all => all.map(i => i.naturalWidth)")
        assert widths and all(widths)
    assert [url for url in requests if not url.startswith("data:")] == [page.url]


def test_an_experiment_that_cannot_run_says_why(grader, tmp_path):
    (tmp_path / "a.py").write_text("def adam(g, p, eta, state, t, **more):\n    return 1 / 0\n")
    grader("check", "a.py", "--report", "report.html", cwd=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Not drawn, since adam did not get through its checks: a division by zero" in page
    assert 'class="line fault" data-line="2"' in page


def test_code_in_a_message_keeps_its_decimal_points():
    result = ExerciseResult("mean", "failed", 0, 5, "", "Not 2.5\n    other.add(1.5)")
    with speaking("fr"):
        card = exercise_card(result, [])
    assert "Not 2,5" in card
    assert "    other.add(1.5)</pre>" in card
