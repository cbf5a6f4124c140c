import re
from dataclasses import replace

import pytest

from assignments import TOPICS
from grader.author.stubs import stub
from grader.content import catalog, handout
from grader.errors import UserError
from grader.i18n import LANGUAGES, _, speaking

NAMES = list(catalog.exercises())


@pytest.fixture(params=LANGUAGES)
def language(request):
    with speaking(request.param):
        yield request.param


@pytest.fixture
def rewrite_optimizers(tmp_path, monkeypatch):
    """Replaces that topic's handout with an English one of the test's own."""
    (tmp_path / "optimizers").mkdir()
    monkeypatch.setattr(catalog, "FOLDER", tmp_path)
    handout.topic_sections.cache_clear()
    yield (tmp_path / "optimizers" / "handout.en.md").write_bytes
    handout.topic_sections.cache_clear()


def titles(*names):
    return [section.title for section in handout.sections(names)]


@pytest.mark.parametrize("topic", TOPICS)
def test_both_languages_have_the_same_directives(topic):
    english, french = (
        [replace(section, title="", markdown="") for section in handout.topic_sections(topic, code)]
        for code in LANGUAGES
    )
    assert english == french


@pytest.mark.parametrize("topic", TOPICS)
def test_each_exercise_has_one_section_under_its_title(topic, language):
    written = handout.topic_sections(topic, language)
    declared = catalog.topics()[topic]
    assert [(section.exercise, section.title) for section in written if section.exercise] == [
        (exercise.id, _(exercise.title)) for exercise in declared
    ]
    assert {name for section in written for name in section.concerns} <= {e.id for e in declared}


def test_each_section_states_the_real_signature(language):
    for section in handout.sections(NAMES):
        if section.exercise:
            signature = stub(section.exercise).partition(":\n")[0].removeprefix("def ")
            assert f"`{signature}`" in section.markdown


def test_every_formula_converts_and_the_page_needs_nothing_else(language):
    source = "".join(section.markdown for section in handout.sections(NAMES))
    page = handout.handout_html("Descent", handout.sections(NAMES), {})
    shown = re.findall(r'class="math (?:inline|block)">\s*<math ', page)
    assert len(shown) == len(re.findall(r"\$\$[^$]+\$\$|\$[^$]+\$", source))
    # latex2mathml prints a command that it does not know, backslash and all.
    assert not re.search(r"[$\\]|<script|<link|src=", page.partition("</style>")[2])
    assert f'<html lang="{language}">' in page


def test_the_title_stays_text():
    assert "<h1>&lt;b&gt; &amp; co</h1>" in handout.handout_html("<b> & co", [], {})


def test_background_comes_once_before_its_first_exercise():
    assert titles("adam", "momentum") == [
        "Why step against the gradient?",
        "The form of an optimiser",
        "Rosenbrock's valley",
        "One step size per coordinate",
        "Why correct the bias?",
        "Adam",
        "What a quadratic bowl teaches",
        "Gathering speed",
        "Momentum",
        "Can there be too much momentum?",
    ]


def test_a_question_follows_the_last_exercise_that_it_concerns():
    order = handout.sections(["inverse_time", "brier", "minibatches", "cosine"])
    marks = [mark for section in order if (mark := section.exercise or section.question)]
    assert marks == ["inverse_time", "brier", "minibatches", "large_batch", "cosine"]


def test_questions_go_with_their_exercises(language):
    assert handout.questions(NAMES) == ["large_beta", "large_batch", "thin_leaves", "staircase"]
    assert handout.questions(["adam", "brier"]) == []


def test_an_exercise_without_a_section_gets_a_minimal_one(rewrite_optimizers):
    (section,) = handout.sections(["sgd"])
    assert (section.title, section.exercise) == ("Plain gradient descent", "sgd")
    assert "`sgd`" in section.markdown


def test_an_untranslated_handout_saved_on_windows_is_read(rewrite_optimizers, language):
    rewrite_optimizers("\ufeff# T\r\n\r\n##\xa0Été \r\n\r\n<!--exercise  sgd-->\r\nη\r\n".encode())
    assert handout.sections(["sgd"]) == [handout.Section("Été", "η", exercise="sgd")]


def test_a_heading_in_a_code_block_starts_no_section(rewrite_optimizers):
    rewrite_optimizers(b"# T\n## A\n<!-- exercise sgd -->\n```\n## B\n```\n")
    assert titles("sgd") == ["A"]


def test_a_directive_without_a_heading_is_named(rewrite_optimizers):
    rewrite_optimizers(b"# T\n## A\n<!-- exercise sgd -->\nText\n<!-- question why for sgd -->\n")
    with pytest.raises(UserError, match="why for sgd --> must come just after a ## heading"):
        handout.sections(["sgd"])


def test_a_misspelt_directive_is_named(rewrite_optimizers):
    rewrite_optimizers(b"# T\n## Plain\n<!-- exercice sgd -->\n")
    with pytest.raises(UserError, match=r"handout\.en\.md: the comment under 'Plain'"):
        handout.sections(["sgd"])
