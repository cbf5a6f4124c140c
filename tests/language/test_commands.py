"""Which language the commands speak, and that it changes no grade."""

import json
import shutil

import pytest

from grader.author.stubs import stub_file
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.i18n import LANGUAGES, locale_language, speaking
from grader.student.task import FORMAT, KIT_FILE
from tests.language.messages import ROOT

UPHILL = "def sgd(g, p, eta, state, t):\n    return p + eta * g, None\n"
DIAGNOSIS = {"en": "Mistake: the sign of the step", "fr": "Erreur\xa0: le signe du pas"}
FIRST_HINT = {"en": "Hint 1 of 2: The gradient", "fr": "Indice 1 sur 2\xa0: Le gradient"}
TOTAL = Scheme.of(catalog.exercises()).max_points


def description(language):
    marking = {"exercises": ["sgd"], "points": {"sgd": 8}, "convention_share": 0.5}
    return {"format": FORMAT, "marking": marking | {"language": language}}


def write_kit(folder, language):
    (folder / KIT_FILE).write_text(json.dumps(description(language)))


def write_notebook(folder, language):
    notebook = {
        "cells": [{"cell_type": "code", "metadata": {}, "source": UPHILL, "outputs": []}],
        "metadata": {"descent": description(language)} if language else {},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    (folder / "work.ipynb").write_text(json.dumps(notebook))


@pytest.mark.parametrize(
    ("options", "kit", "notebook", "locale", "spoken"),
    [
        pytest.param(["--lang", "fr"], "en", "en", "en", "fr", id="option"),
        pytest.param([], "en", "fr", "fr", "en", id="kit"),
        pytest.param([], None, "fr", "en", "fr", id="notebook"),
        pytest.param([], None, None, "fr_CA", "fr", id="locale"),
    ],
)
def test_check_takes_the_first_language_that_is_named(
    grader, tmp_path, options, kit, notebook, locale, spoken
):
    write_notebook(tmp_path, notebook)
    if kit:
        write_kit(tmp_path, kit)
    assert DIAGNOSIS[spoken] in grader("check", tmp_path, *options, LANGUAGE=locale).stdout


@pytest.mark.parametrize(
    ("options", "kit", "locale", "spoken"),
    [
        pytest.param(["--lang", "en"], "fr", "fr", "en", id="option"),
        pytest.param([], "fr", "en", "fr", id="kit"),
        pytest.param([], None, "fr", "fr", id="locale"),
    ],
)
def test_hint_takes_the_first_language_that_is_named(
    grader, tmp_path, options, kit, locale, spoken
):
    if kit:
        write_kit(tmp_path, kit)
    done = grader("hint", "sgd", *options, cwd=tmp_path, LANGUAGE=locale)
    assert done.stdout.startswith(FIRST_HINT[spoken])


@pytest.mark.parametrize(
    ("variables", "spoken"),
    [
        ({"LANG": "fr_FR.UTF-8"}, "fr"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LC_ALL": "C", "LANG": "fr_FR.UTF-8"}, "en"),
        ({"LC_MESSAGES": "fr_BE", "LANG": "en_GB"}, "fr"),
        ({"LANGUAGE": "fr:en", "LANG": "en_GB"}, "fr"),
    ],
)
def test_the_most_specific_locale_variable_counts(monkeypatch, variables, spoken):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert locale_language() == spoken


@pytest.mark.parametrize("topic", catalog.topics())
def test_a_topic_is_worth_100_points(topic):
    assert sum(exercise.points for exercise in catalog.topics()[topic]) == 100


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_reference_gets_full_marks(grader, language):
    done = grader("check", ROOT / "reference", "--json", "--lang", language)
    result = json.loads(done.stdout)
    assert (result["points"], result["max_points"], result["language"]) == (TOTAL, TOTAL, language)
    assert done.returncode == 0


@pytest.mark.parametrize(("language", "to_do"), [("en", "to do"), ("fr", "à faire")])
def test_the_template_gets_nothing(grader, tmp_path, language, to_do):
    if language == "en":
        shutil.copytree(ROOT / "student_template", tmp_path, dirs_exist_ok=True)
    else:
        with speaking(language):
            (tmp_path / "work.py").write_text(stub_file(catalog.exercises()), encoding="utf-8")
    done = grader("check", tmp_path, "--json", "--lang", language)
    result = json.loads(done.stdout)
    assert (result["points"], result["max_points"]) == (0, TOTAL)
    assert {exercise["summary"] for exercise in result["exercises"]} == {to_do}
    assert done.returncode == 1
