import json
import os
import shutil
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import replace

import nbformat
import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.author import stubs
from grader.author.keys import write_keys
from grader.content import catalog, handout
from grader.course import creation, key_helper
from grader.course.creation import init
from grader.course.folder import Course
from grader.course.grading.run import grade
from grader.course.marking import merging
from grader.course.rehearsal import rehearse, require_questions, require_signatures
from grader.course.release import release, remove_unlisted
from grader.course.settings import parse
from grader.errors import UserError
from grader.handin.answers import read_answers
from grader.i18n import speaking
from grader.nbgrader import released
from grader.nbgrader.generation import generate
from grader.nbgrader.notebook import merge, source_notebook
from grader.nbgrader.script import script
from tests.course.classroom import (
    RIGHT,
    SETTINGS,
    edited,
    gradebook,
    hand_in,
    nbgrader,
    notebook,
    put,
    snapshot,
    totals,
)


def cells(path):
    content = nbformat.read(path, as_version=4)
    nbformat.validate(content)
    return {cell.id: cell for cell in content.cells}


def edit_source(course, change, name="quiz"):
    content = nbformat.read(course.source_notebook(name), as_version=4)
    change(content.cells, {cell.id: cell for cell in content.cells})
    put(course.source_notebook(name), content)


def test_students_get_stubs_and_no_secret(course):
    released = cells(course.released_notebook("essay"))
    with speaking("fr"):
        assert released["momentum-answer"].source == stubs.stub("momentum")
    assert released["question-large_beta"].source.strip() == "*Votre réponse\xa0:*"
    assert released["check-momentum"].metadata.nbgrader.points == 10
    assert "BEGIN SOLUTION" in cells(course.source_notebook("essay"))["momentum-answer"].source
    assert (course.root / "kits" / "essay.zip").exists()
    seed = str(course.seed()).encode()
    holders = [path for path, (_, data) in snapshot(course.root).items() if seed in data]
    assert holders == [course.root / "secret-seed"]
    assert holders[0].stat().st_mode & 0o777 == 0o600


def test_the_generated_settings_hold_with_their_examples_switched_on():
    text = creation.default_settings("fr")
    assert "week4" not in parse(text)
    lines = [line.removeprefix("# ") if " = " in line or "[" in line else line
             for line in text.splitlines()]  # fmt: skip
    assignments = parse("\n".join(lines))
    assert assignments["week4"].scheme.max_points == 20
    assert assignments["optimizers"].questions == {"large_beta": 5}


def test_init_refuses_an_existing_course(course):
    before = snapshot(course.root)
    with pytest.raises(UserError, match="already a course"):
        init(course.root)
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("path", "settings", "message"),
    [
        ("new/course", SETTINGS.replace("large_beta", "large_bta"), "Did you mean large_beta"),
        ("file/course", SETTINGS, "Cannot make a course"),
        ("course [2027]", SETTINGS, "nbgrader cannot work"),
        ("my%20course", SETTINGS, "without '%20'"),
    ],
)
def test_a_failed_init_leaves_nothing(tmp_path, path, settings, message):
    file = put(tmp_path / "file", "")
    with pytest.raises(UserError, match=message):
        init(tmp_path / path, settings=settings)
    assert list(tmp_path.iterdir()) == [file]


def test_a_folder_that_is_no_course(tmp_path):
    with pytest.raises(UserError, match="grader init"):
        Course.open(tmp_path)


def test_edits_survive_a_release_or_are_set_aside_with_a_word(course, capsys):
    def change(order, by_id):
        order.insert(2, nbformat.v4.new_markdown_cell("Office hours: Monday.", id="mine"))
        by_id["text-conditioning"].source += "\nSee lecture 3."
        order.remove(by_id["background-introduction"])

    edit_source(course, change)
    release(course := edited(course, "steps_to_shrink = 4", "steps_to_shrink = 9"))
    released = cells(course.released_notebook("quiz"))
    assert list(released)[:2] == ["background-set-up", "mine"]
    assert released["text-conditioning"].source.endswith("See lecture 3.")
    assert released["check-steps_to_shrink"].metadata.nbgrader.points == 9
    assert not (course.root / "replaced").exists()

    release(edited(course, "conditioning = 6", "conditioning = 7"))
    (spare,) = (course.root / "replaced").rglob("quiz.ipynb")
    assert "See lecture 3." in spare.read_text()
    assert str(spare) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("copied", "message"),
    [("check-conditioning", "graded cell"), ("background-set-up", "Duplicate grade id")],
)
def test_a_bad_source_notebook_stops_the_release_before_any_change(course, copied, message):
    edit_source(course, lambda order, by_id: order.append({**by_id[copied], "id": "copy"}))
    course = edited(course, "points = 10", "points = 12")
    before = snapshot(course.root)
    with pytest.raises(UserError, match=message):
        release(course)
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        '{"nbformat": 4.0, "nbformat_minor": 5.0}',
        json.dumps({"nbformat": 4, "cells": [3]}),
    ],
)
def test_a_broken_source_notebook_is_not_overwritten(course, text):
    path = put(course.source_notebook("quiz"), text)
    with pytest.raises(UserError, match="not a valid notebook"):
        release(course)
    assert path.read_text() == text


def test_a_folder_inside_a_course_names_it(pristine):
    with pytest.raises(UserError, match=r"inside the course .*--course"):
        Course.open(pristine / "kits")


def test_an_assignment_that_left_the_settings_goes_unless_it_holds_work(course, capsys):
    course = edited(course, "assignments.quiz", "assignments.test")
    work = put(course.submitted("quiz", "ada") / "work.py", "")
    release(course)
    assert "kept, since it has submissions" in capsys.readouterr().out

    shutil.rmtree(work.parent)
    original = course.source_notebook("quiz").read_bytes()
    edit_source(course, lambda order, by_id: order.pop(0))
    remove_unlisted(course)
    assert "kept, since source/quiz was edited" in capsys.readouterr().out

    put(course.source_notebook("quiz"), original)
    remove_unlisted(course)
    assert "removed" in capsys.readouterr().out
    assert list(course.root.rglob("quiz*")) == []
    with gradebook(course) as book:
        assert {assignment.name for assignment in book.assignments} == {"essay", "test"}


def test_rebuilt_keys_are_as_private_as_the_first(course):
    shutil.rmtree(course.keys)
    release(course)
    assert (course.keys / "momentum.key").exists()
    assert course.keys.stat().st_mode & 0o777 == 0o700
    assert "/secret-seed" in (course.root / ".gitignore").read_text().split()


def test_only_what_has_changed_is_released_and_graded_again(course, monkeypatch):
    def graded_again():
        seen.clear()
        release(course)
        return seen

    if not course.page("quiz").exists():
        pytest.skip("needs `nox -s runtime`")
    seen = []
    monkeypatch.setattr(
        "grader.course.release.rehearse",
        lambda assignment, *more: seen.append(assignment.name) or rehearse(assignment, *more),
    )
    release(course)
    assert graded_again() == []
    course.gradebook.unlink()
    hand_in(course, "ada", RIGHT)
    assert graded_again() == []
    grade(course, "quiz")
    assert totals(course) == {"ada": "10"}
    for path in (course.kit("quiz"), course.keys / "conditioning.key"):
        whole = path.read_bytes()
        put(path, "damaged")
        assert (graded_again(), path.read_bytes()) == (["quiz"], whole)
    edited(course, append="limits.seconds = 5")
    assert graded_again() == ["quiz"]
    put(course.root / "secret-seed", "12345")
    assert graded_again() == ["essay", "quiz"]


def test_the_second_process_builds_the_same_keys(tmp_path, monkeypatch):
    names, aside, here = list(catalog.exercises()), tmp_path / "aside", tmp_path / "here"
    monkeypatch.setattr(key_helper, "write_keys", lambda *arguments: None)
    with key_helper.building_keys(aside, names, 7):
        write_keys(here, names, 7)
    for path in here.iterdir():
        assert (aside / path.name).read_bytes() == path.read_bytes()


def test_a_killed_init_leaves_no_process_and_no_folder(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (desk := tmp_path / "desk").mkdir()
    command = [sys.executable, "-m", "grader", "init", desk / "course"]
    with psutil.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        family = []
        while not any("torch" in each.path for p in family for each in p.memory_maps()):
            assert process.poll() is None
            time.sleep(0.1)
            family = [process, *process.children(recursive=True)]
        process.kill()
    _gone, alive = psutil.wait_procs(family[1:], timeout=10)
    left = [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    for each in left:
        each.kill()
    assert left == []
    assert list(desk.iterdir()) == []


def test_the_gradebook_has_the_rows_that_nbgrader_would_write(course):
    def rows():
        with gradebook(course) as book:
            found = book.find_notebook("essay", "essay")
            described = [found, *found.grade_cells, *found.solution_cells, *found.source_cells]
            return sorted(
                (json.dumps(each.to_dict() | {"id": ""}, sort_keys=True) for each in described),
            )

    ours = rows()
    nbgrader(course.root, "generate_assignment", "essay", "--force")
    assert rows() == ours


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("beta=0.9)", "beta=0.8)", r"reads `momentum\(.*beta=0.8\)`.*beta=0.9.*would lose points"),
        ("### BEGIN SOLUTION", "", "no `def momentum"),
        ("### BEGIN SOLUTION", "### BEGIN SOLUTION\n    beta = 0.5", "solution of momentum gets"),
        (
            "### BEGIN SOLUTION",
            "v = g if state is None else beta * state + g\n    return p - eta * v, v\n"
            "    ### BEGIN SOLUTION",
            "already earns 10 points",
        ),
    ],
    ids=["default", "no marks", "wrong solution", "solution left in"],
)
def test_an_unfair_notebook_is_refused_and_the_last_release_stays(course, old, new, message):
    def change(order, by_id):
        assert old in by_id["momentum-answer"].source
        by_id["momentum-answer"].source = by_id["momentum-answer"].source.replace(old, new)

    edit_source(course, change, "essay")
    course = edited(course, "conditioning = 6", "conditioning = 7")
    before = snapshot(course.root)
    with pytest.raises(UserError, match=message):
        release(course)
    assert snapshot(course.root) == before


def kit_of(course, name):
    with zipfile.ZipFile(course.kit(name)) as kit:
        return {each: kit.read(each).decode(errors="replace") for each in kit.namelist()}


def test_a_rewording_reaches_every_form_of_the_kit(course):
    def change(order, by_id):
        by_id["text-large_beta"].source = "## Trop d'élan\n\nPourquoi <b>zigzague</b>-t-il ?"
        by_id["text-momentum"].source += "\n\nRelisez le cours 3."
        answer = by_id["momentum-answer"]
        answer.source = answer.source.replace('"""', '"""Sans boucle. ', 1)
        order.insert(2, nbformat.v4.new_code_cell("SEED = 3"))

    assert "Trop d" not in (before := kit_of(course, "essay"))["handout.html"]
    assert read_answers(before["essay.py"]) == {"large_beta": ""}
    edit_source(course, change, "essay")
    release(course)
    kit = kit_of(course, "essay")
    for name in ("essay.ipynb", "essay.py", "handout.html"):
        for words in ("zigzague", "Relisez le cours 3.", "SEED = 3"):
            assert kit[name].count(words) == 1, (name, words)
        assert "entre-temps" in before[name] and "entre-temps" not in kit[name]
    if course.page("essay").exists():
        assert "zigzague" in course.page("essay").read_text("utf-8")
    assert "Sans boucle." in kit["essay.py"]
    assert "<b>" not in kit["handout.html"]
    compile(kit["essay.py"], "essay.py", "exec")


def test_an_instructors_own_question_is_asked_everywhere_and_marked(course):
    def change(order, by_id):
        roles = {"schema_version": 3, "grade": True, "solution": True, "locked": False}
        own = {"nbgrader": roles | {"grade_id": "why-answer", "points": 3}}
        order.append(nbformat.v4.new_markdown_cell("## Scaling\n\nWhy rescale the axes?"))
        order.append(nbformat.v4.new_markdown_cell("It lowers kappa.", metadata=own))

    edit_source(course, change)
    release(course)
    kit = kit_of(course, "quiz")
    for name in ("quiz.ipynb", "quiz.py", "handout.html"):
        assert kit[name].count("Why rescale the axes?") == 1
        assert "lowers kappa" not in kit[name]
    assert read_answers(kit["quiz.py"]) == read_answers(kit["quiz.ipynb"]) == {"why-answer": ""}

    course = edited(course, append="questions = { why-answer = 5 }")
    release(course)
    hand_in(
        course,
        "ada",
        kit["quiz.py"].replace("why-answer]\n", "why-answer]\nIt rounds the bowl.") + RIGHT,
    )
    grade(course, "quiz")
    assert "It rounds the bowl." in course.autograded_notebook("quiz", "ada").read_text("utf-8")
    marks = put(course.root / "marks.csv", "student,item,points,comment\nada,why-answer,4.5,Neat")
    merging.merge(course, "quiz", [marks])
    assert "Neat" in (course.results("quiz") / "students" / "ada.html").read_text("utf-8")
    assert totals(course) == {"ada": "14.5"}
    assert "It lowers kappa." in course.source_notebook("quiz").read_text("utf-8")


def test_files_beside_the_source_notebook_reach_the_kit_until_they_are_removed(course):
    folder = course.source_notebook("quiz").parent
    data = put(folder / "data" / "bowl.csv", "1,2")
    for name in ("README.md", "solutions.ipynb", ".DS_Store"):
        put(folder / name, "Mine.")
    release(course)
    kit = kit_of(course, "quiz")
    assert kit["data/bowl.csv"] == "1,2"
    assert [name for name in kit if "Mine." in kit[name]] == ["README.md"]
    assert "nox -s check" in kit["README.md"]
    assert (released := course.root / "release/quiz/data/bowl.csv").exists()

    data.unlink()
    release(course)
    assert not released.exists()
    put(folder / "answers.py", RIGHT)
    with pytest.raises(UserError, match=r"answers\.py already earns"):
        release(course)
    put(folder / "Quiz.py", "")
    with pytest.raises(UserError, match=r"Rename source/quiz/Quiz\.py"):
        release(course)


def test_without_the_runtime_all_but_the_page_is_written(course, tmp_path, monkeypatch, capsys):
    put(course.page("quiz"), "out of date")
    course.kit("quiz").unlink()
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "empty"))
    release(course)
    assert capsys.readouterr().out.count("`grader runtime`") == 1
    assert sorted(path.name for path in course.kit("quiz").parent.iterdir()) == [
        "essay.zip",
        "quiz.zip",
    ]


def test_a_later_wording_of_ours_does_not_replace_the_instructors(course, monkeypatch):
    edit_source(course, lambda order, by_id: by_id["text-conditioning"].update(source="## Mine"))
    usual = handout.sections
    revised = lambda names: [replace(s, markdown="Revised.") for s in usual(names)]  # noqa: E731
    monkeypatch.setattr(handout, "sections", revised)
    release(course)
    released = cells(course.released_notebook("quiz"))
    assert released["text-conditioning"].source == "## Mine"
    assert released["text-steps_to_shrink"].source.endswith("Revised.")


TEXTS = st.sampled_from(
    ["", "#", "## Title", "Why?\n\n$\\frac{", '"""', "a\rb\0", "<!-- BEGIN SOLUTION -->", "def ("]
)
ROLES = st.fixed_dictionaries(
    {
        "schema_version": st.just(3),
        "grade_id": st.sampled_from(["mine", "mine", "momentum", "large_beta", "", "é"]),
        "points": st.sampled_from([2, 2, 0, -1, "x", None]),
        **dict.fromkeys(("grade", "solution"), st.sampled_from([True, True, False])),
        "locked": st.just(False),
    }
)
EDITS = st.tuples(
    st.sampled_from(["delete", "reword", "markdown", "markdown", "code"]),
    st.integers(0, 20),
    TEXTS,
    st.none() | ROLES,
)


@settings(max_examples=80)
@given(st.lists(EDITS, max_size=3))
def test_any_edit_gives_a_script_and_a_handout_or_a_clear_error(pristine, tmp_path_factory, edits):
    course = Course(tmp_path_factory.mktemp("edited"), {})
    content = json.loads(Course(pristine, {}).source_notebook("essay").read_bytes())
    order = content["cells"]
    for number, (kind, place, text, roles) in enumerate(edits):
        place %= len(order)
        if kind == "delete":
            del order[place]
        elif kind == "reword":
            order[place]["source"] = text
        else:
            make = released.code if kind == "code" else released.markdown
            order.insert(place, make(f"new{number}", text, roles and {"nbgrader": roles}))
    path = put(course.source_notebook("essay"), content)
    with suppress(UserError), speaking("fr"):
        assignment = Course.described(course.root, SETTINGS).assignment("essay")
        stock = source_notebook(assignment, "course")
        notebook = generate(merge(stock, path)[0], path)[0]
        require_signatures(assignment, notebook, path)
        require_questions(assignment, parts := released.sections(notebook), path)
        text = script(assignment, notebook, stock)
        compile(text, "essay.py", "exec")
        assert read_answers(text).keys() >= assignment.questions.keys()
        assert 'id="momentum"' in handout.handout_html("essay", parts, assignment.maxima)


TOTAL = '''\
import numpy as np

from grader.author import exercise


def starts(rng):
    yield {"start": int(rng.integers(1000))}


@exercise(points=2, checks=[starts], data=["big.npy"])
def total(start):
    """The sum of big.npy from that index on."""
    return np.load("big.npy")[start:].sum()
'''


def test_an_exercise_with_much_data_leaves_the_notebook_small(course):
    put(course.root / "exercises" / "total.py", TOTAL)
    np.save(course.root / "exercises" / "big.npy", np.random.default_rng(0).random(100_000))
    release(edited(course, append='\n[assignments.big]\nexercises = ["total"]'))
    assert course.released_notebook("big").stat().st_size < 10_000
    answer = 'def total(start):\n    return np.load("big.npy")[start:].sum()'
    work = put(
        course.released_notebook("big").with_name("mine.ipynb"),
        notebook(course, "big", total=answer),
    )
    assert "Success" in nbgrader(work.parent, "validate", work).stdout
