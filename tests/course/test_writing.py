import io
import json
import zipfile

import pytest

from grader.course.folder import Course
from grader.course.grading.run import grade_class
from grader.course.grading.writing import Finder
from grader.handin.answers import Question, as_script
from tests.course.classroom import MOMENTUM, hand_in, notebook, put

IDEA = "elle oscille"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def find(pristine, tmp_path):
    """What is found in a zip of the whole kit, with these files and cells added."""
    course, kit = Course.open(pristine), pristine / "kits" / "essay.zip"

    def run(files, cells=()):
        work = notebook(course, "essay", momentum=MOMENTUM)
        work["cells"] += cells
        with zipfile.ZipFile(kit) as archive:
            given = {name: archive.read(name) for name in archive.namelist()}
        put(tmp_path / "hand-in.zip", zipped(given | {"essay.ipynb": json.dumps(work)} | files))
        return Finder(notebook(course, "essay"), kit).read(tmp_path)

    return run


def test_our_own_files_and_bare_definitions_are_no_answer(find):
    helper = "import math\n\ndef velocity(state):\n    return state['v']"
    found = find({"__MACOSX/._a.txt": "x"}, [{"cell_type": "code", "source": helper}])
    assert (found.unanswered, found.elsewhere()) == (["large_beta"], "")


@pytest.mark.parametrize("name", ["essay.py", "essay.ipynb"])
def test_the_kits_file_handed_in_untouched_is_no_answer(pristine, tmp_path, name):
    kit = pristine / "kits" / "essay.zip"
    with zipfile.ZipFile(kit) as archive:
        put(tmp_path / name, archive.read(name))
    found = Finder(notebook(Course.open(pristine), "essay"), kit).read(tmp_path)
    assert (found.unanswered, found.elsewhere()) == (["large_beta"], "")


def test_a_script_has_a_place_too_and_rival_answers_are_both_shown(find):
    def script(answer):
        return MOMENTUM + as_script([Question("large_beta", "?", "")], {"large_beta": answer})

    assert find({"a.py": script(IDEA).encode("utf-16")}).answers == {"large_beta": IDEA}
    found = find({"a.py": script(IDEA), "b.py": script(IDEA), "c.py": script("Non")})
    assert (found.answers, found.unanswered) == ({"large_beta": f"{IDEA}\n\n---\n\nNon"}, [])


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("essay.py", f"{MOMENTUM}# {IDEA}\n# 1/(1-b)", f"\n# {IDEA}\n# 1/(1-b)"),
        ("essay.py", f'{MOMENTUM}"""\n{IDEA}\n"""', f"\n{IDEA}"),
        ("reponse.txt", "Ça diverge".encode("cp1252"), "\nÇa diverge"),
        ("onlinetext.html", "<p>&beta; <b>trop</b> grand</p>", "\nβ trop grand"),
        ("b.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": "Non"}]}), "\nNon"),
        ("reponse.pdf", "%PDF", ""),
        ("broken.zip", "PK", ""),
    ],
)
def test_an_answer_in_another_file_is_shown_and_left_to_the_marker(find, name, content, shown):
    found = find({name: content})
    assert (found.unanswered, found.elsewhere()) == ([], f"[hand-in.zip/{name}]{shown}")


@pytest.mark.parametrize(
    "cell",
    [
        {"cell_type": "code", "source": f"x = 1  # {IDEA}"},
        {"cell_type": "code", "source": "# beta = 0.9 is best"},
        {"cell_type": "code", "source": "0.9"},
        {"cell_type": "code", "source": "beta = 0.9"},
        {"cell_type": "code", "source": "def why(): return 'it overshoots'"},
        {"cell_type": "code", "source": "  0,9 sinon"},
        {"cell_type": "markdown", "id": "question-other", "source": IDEA},
    ],
)
def test_an_answer_in_another_cell_is_too(find, cell):
    found = find({}, [cell])
    assert found.unanswered == []
    assert found.elsewhere() == f"[hand-in.zip/essay.ipynb]\n{cell['source'].strip()}"


def test_only_a_hand_in_without_writing_gets_zero(course):
    blank = notebook(course, "essay", momentum=MOMENTUM)
    hand_in(course, "blank", blank, "essay.ipynb", "essay")
    blank["cells"].append({"cell_type": "code", "source": "# beta = 0.9 is best"})
    hand_in(course, "misplaced", blank, "essay.ipynb", "essay")
    hand_in(course, "pdf", "%PDF", "copie.pdf", "essay")
    with zipfile.ZipFile(course.kit("essay")) as kit:
        hand_in(course, "script", kit.read("essay.py").decode() + MOMENTUM, name="essay")
    marks = grade_class(course, "essay").marks
    assert [mark.scores.get("large_beta") for mark in marks] == [0, None, None, 0]
    assert "copie.pdf" in marks[2].withheld
    assert "0.9 is best" in course.autograded_notebook("essay", "misplaced").read_text("utf-8")
    assert "Aucune réponse" in (course.results("essay") / "students/blank.html").read_text("utf-8")
