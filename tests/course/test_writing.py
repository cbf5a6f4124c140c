import io
import json
import zipfile

import pytest

from grader.author import stubs
from grader.course.folder import Course
from grader.course.grading.run import grade_class
from grader.course.grading.writing import Finder
from grader.course.releasing.release import release
from grader.i18n import speaking
from tests.course.classroom import MOMENTUM, edited, hand_in, notebook, put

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
        with speaking("fr"):
            return Finder(notebook(course, "essay"), kit).find(work, tmp_path)

    return run


def test_our_own_files_and_scratch_code_are_no_answer(find):
    scratch = "!pip install torch\nfor x in range(3):\n    print(x if x else None)\n# v = b * v"
    found = find({"__MACOSX/._a.txt": "x"}, [{"cell_type": "code", "source": scratch}])
    assert (found.unanswered, found.elsewhere) == (["large_beta"], "")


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
    assert (found.unanswered, found.elsewhere) == ([], f"[hand-in.zip/{name}]{shown}")


@pytest.mark.parametrize(
    "cell",
    [
        {"cell_type": "code", "source": f"x = 1  # {IDEA}"},
        {"cell_type": "markdown", "id": "question-other", "source": IDEA},
    ],
)
def test_an_answer_in_another_cell_is_too(find, cell):
    found = find({}, [cell])
    assert found.unanswered == []
    assert found.elsewhere == f"[hand-in.zip/essay.ipynb]\n{cell['source']}"


def test_an_earlier_release_is_not_the_students_prose(course):
    release(course := edited(course, '["momentum"]', '["adam", "momentum", "inverse_time"]'))
    blank = notebook(course, "essay", momentum=MOMENTUM)
    assert "pas notée" in str(blank) and 'check.hint("adam")' in blank["cells"][0]["source"][-1]
    ungraded = [c["id"] for c in blank["cells"] if c["id"].startswith("question-")]
    ungraded.remove("question-large_beta")
    misplaced = notebook(course, "essay", **{ungraded[0].removeprefix("question-"): IDEA})
    hand_in(course, "blank", blank, "essay.ipynb", "essay")
    with speaking("fr"):
        hand_in(course, "blank", stubs.stub_file(["adam", "inverse_time"]), name="essay")
    hand_in(course, "misplaced", misplaced, "essay.ipynb", "essay")
    hand_in(course, "pdf", "%PDF", "copie.pdf", "essay")
    assert [m.unmarked for m in grade_class(course, "essay").marks[:2]] == [[], ["large_beta"]]

    release(course := edited(course, '["adam", "momentum", "inverse_time"]', '["momentum"]'))
    marks = grade_class(course, "essay").marks
    assert [mark.unmarked for mark in marks[:2]] == [[], ["large_beta"]]
    assert "copie.pdf" in marks[2].withheld
