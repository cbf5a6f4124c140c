"""Clears away an assignment that has left course.toml, unless somebody's work is in it."""

import shutil

from nbgrader.api import Gradebook

from grader.course.folder import SETTINGS, Course
from grader.errors import UserError
from grader.nbgrader import edits, gradebook


def retire_missing(course: Course) -> None:
    # An assignment without a kit is the instructor's own, made with nbgrader.
    released = {kit.stem for kit in (course.root / "kits").glob("[!.]*.zip")}
    current = [course.source_notebook(name) for name in course.assignments]
    for name in sorted(released - course.assignments.keys()):
        source = course.source_notebook(name)
        # On a disk that ignores case, dm1's files are those of its successor DM1.
        if not source.exists() or any(map(source.samefile, current)):
            continue
        if reason := _reason_to_keep(course, name):
            print(f"{name} is no longer in {SETTINGS}. Its files were kept, since {reason}.")
        else:
            _remove(course, name)
            print(f"{name} is no longer in {SETTINGS}: removed what was generated for it.")


def _reason_to_keep(course: Course, name: str) -> str | None:
    with gradebook.connect(course) as database:
        if course.students(name) or gradebook.read_entries(database, name):
            return "it has submissions"
    source = course.source_notebook(name)
    added = {path.name for path in source.parent.iterdir()} - {source.name, ".ipynb_checkpoints"}
    try:
        edited = bool(added) or edits.is_edited(source)
    except UserError:
        edited = True
    return f"source/{name} was edited" if edited else None


def _remove(course: Course, name: str) -> None:
    with Gradebook(f"sqlite:///{course.gradebook}") as book:
        if any(assignment.name == name for assignment in book.assignments):
            book.remove_assignment(name)
    for notebook in (course.released_notebook(name), course.source_notebook(name)):
        shutil.rmtree(notebook.parent, ignore_errors=True)
    for folder in ("gradescope", "kits"):
        (course.root / folder / f"{name}.zip").unlink(missing_ok=True)
