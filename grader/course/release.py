"""`grader release`: everything that follows from course.toml and source/.

All of it is first made and graded aside, so that a slip leaves the last release whole.
"""

import os
import re
import shutil
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.author import own
from grader.browser.runtime import Missing
from grader.content import catalog
from grader.course.bundles.kit import gradescope_files, kit_files
from grader.course.bundles.wheel import Files, zipped
from grader.course.folder import SETTINGS, Course, settings_text, write_if_changed
from grader.course.key_helper import building_keys
from grader.course.privacy import private_folder
from grader.course.rehearsal import rehearse, require_questions, require_signatures
from grader.course.settings import Assignment
from grader.errors import UserError
from grader.i18n import speaking
from grader.judge.key import Keys
from grader.nbgrader import cells, edits, generation, gradebook, released
from grader.nbgrader.notebook import MOST_PACKED, source_notebook
from grader.nbgrader.script import script
from grader.student.task import KIT_FILE
from grader.web.page import kit_page


@dataclass
class Release:
    """What is about to be written."""

    course: Course
    exercises: own.Sources
    files: dict[Path, bytes | None] = field(default_factory=dict)
    """None removes the file."""
    cells: dict[str, list[released.Cell]] = field(default_factory=dict)
    """By assignment, for the gradebook."""
    notes: list[str] = field(default_factory=list)


def release(course: Course) -> None:
    with course.locked():
        made = prepare(course.root, settings_text(course.root), course.seed())
        write(made)
    print(summary(made.course))


def prepare(root: Path, settings: str, seed: int) -> Release:
    """Changes nothing in the course. Raises UserError for whatever should not reach students."""
    require_plain_path(root)
    draft = own.draft(root, settings)
    course = Course.described(root, settings)
    if taken := sorted(set(map(str.lower, course.assignments)) & nbgraders_own(course)):
        raise UserError(
            f"This course has an nbgrader assignment of its own called {taken[0]}. In {SETTINGS}, "
            "choose another name."
        )
    made = Release(course, draft)
    exercises = {key for each in course.assignments.values() for key in each.scheme.points}
    with TemporaryDirectory(prefix="grader-") as scratch:
        keys = Keys(Path(scratch))
        for file in filter(Path.is_file, course.keys.glob("*")):
            shutil.copy(file, scratch)
        with building_keys(keys.folder, sorted(exercises), seed):
            rehearsals = [_add_assignment(made, each) for each in course.assignments.values()]
            if not course.gradebook.exists():
                made.files[course.gradebook] = cells.empty_gradebook()
        made.files |= {course.keys / file.name: file.read_bytes() for file in keys.folder.iterdir()}
        for assignment, rehearsal in zip(course.assignments.values(), rehearsals, strict=True):
            rehearsal(keys)
            bundle = gradescope_files(assignment, keys)
            made.files[course.autograder(assignment.name)] = zipped(bundle)
    return made


def write(made: Release) -> None:
    """The caller holds the course's lock."""
    course = made.course
    if (empty := made.files.pop(course.gradebook, None)) and not course.gradebook.exists():
        write_if_changed(course.gradebook, empty)
    private_folder(course.root / "gradescope")  # It holds the secret keys.
    with gradebook.connect(course) as database:
        for name, recorded in made.cells.items():
            cells.record_cells(database, name, recorded)
        for path, content in made.files.items():
            if content is None:
                path.unlink(missing_ok=True)
            else:
                write_if_changed(path, content)
        made.exercises.save()
    for note in dict.fromkeys(made.notes):
        print(note)
    remove_unlisted(course)


def summary(course: Course) -> str:
    lines = [
        f"{name}, {each.maximum:g} points: {', '.join(each.maxima)}"
        for name, each in course.assignments.items()
    ]
    has_pages = all(course.page(name).exists() for name in course.assignments)
    what = "their web page, NAME.html, or their kit, NAME.zip," if has_pages else "their kit"
    return "\n".join([*lines, f"Give students {what} from {course.root / 'kits'}."])


def require_plain_path(path: Path) -> None:
    """nbgrader uses the path as a glob, and in the gradebook's URL."""
    if found := re.search(r"[][*?]|%[0-9A-Fa-f]{2}", str(path)):
        raise UserError(f"nbgrader cannot work in {path}. Choose a path without {found[0]!r}.")


def nbgraders_own(course: Course) -> set[str]:
    """The assignments that the instructor made with nbgrader alone, in lower case."""
    names = {notebook.parent.name for notebook in course.root.glob("source/*/*.ipynb")}
    if course.gradebook.exists():
        with gradebook.connect(course) as database:
            names |= cells.assignment_names(database)
    ours = {n for n in names if released.is_ours(course.root, n) or course.kit(n).exists()}
    return {name.lower() for name in names - ours}


def _add_assignment(made: Release, assignment: Assignment) -> Callable[[Keys], None]:
    """Adds all that needs no key. Returns the rehearsal, which does."""
    course, name = made.course, assignment.name
    path, folder = course.source_notebook(name), course.released_notebook(name).parent
    extra = _files_in(path.parent)
    for exercise in assignment.scheme.points:
        extra |= catalog.exercise(exercise).files
    with speaking(assignment.language):
        stock = source_notebook(assignment, course.root.name)
        source = edits.merge(stock, path)
        notebook, made.cells[name] = generation.generate(source.notebook, path)
        require_signatures(assignment, notebook, path)
        sections = released.sections(notebook)
        require_questions(assignment, sections, path)
        blank, solved = generation.as_file(notebook), generation.as_file(source.notebook)
        kit = kit_files(assignment, blank, script(assignment, notebook, stock), sections, extra)
        try:
            page = kit_page(kit, extra, sections, notebook["metadata"]["descent"]["course"])
        except Missing as missing:
            page = None  # An earlier one would be out of date.
            made.notes.append(f"No web page was written. {missing} Then run `grader release`.")

    if source.loses_edits:
        spare = course.spare_path(name, "source", make=False) / path.name
        made.files[spare] = path.read_bytes()
        made.notes.append(
            f"Cells that you edited in {path} were generated again. Your version is {spare}."
        )
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(course.kit(name)) as last:
        for file, content in _files_in(folder).items():
            if file in last.namelist() and last.read(file).startswith(content):
                made.files[folder / file] = None  # Unless it is released again, just below.
    beside = extra | {path.name: blank}
    if len(catalog.packed(assignment.scheme.points)) > MOST_PACKED:
        beside[KIT_FILE] = kit[KIT_FILE]
    made.files |= {folder / file: content for file, content in beside.items()}
    made.files |= {path: solved, course.kit(name): zipped(kit), course.page(name): page}
    return partial(rehearse, assignment, extra | {path.name: solved}, kit, path)


def _files_in(folder: Path) -> Files:
    """What nbgrader would release beside the notebook, less the hidden files."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if not f.startswith((".", "__pycache__")))
        for path in (Path(parent, name) for name in sorted(names)):
            if not path.name.startswith(".") and path.suffix not in (".ipynb", ".pyc"):
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def remove_unlisted(course: Course) -> None:
    """Clears away each assignment that has left course.toml, unless somebody's work is in it."""
    kits = {kit.stem for kit in (course.root / "kits").glob("[!.]*.zip")}
    current = [course.source_notebook(name) for name in course.assignments]
    for name in sorted(kits - course.assignments.keys()):
        source = course.source_notebook(name)
        # On a disk that ignores case, dm1's files are those of its successor DM1.
        if not source.exists() or any(map(source.samefile, current)):
            continue
        if reason := _reason_to_keep(course, name):
            print(f"{name} is no longer in {SETTINGS}. Its files were kept, since {reason}.")
            continue
        with gradebook.connect(course) as database:
            cells.remove_assignment(database, name)
        for notebook in (course.released_notebook(name), source):
            shutil.rmtree(notebook.parent, ignore_errors=True)
        for file in (course.autograder(name), course.page(name), course.kit(name)):
            file.unlink(missing_ok=True)
        print(f"{name} is no longer in {SETTINGS}: removed what was generated for it.")


def _reason_to_keep(course: Course, name: str) -> str | None:
    with gradebook.connect(course) as database:
        if course.students(name) or gradebook.read_entries(database, name):
            return "it has submissions"
    source = course.source_notebook(name)
    added = {path.name for path in source.parent.iterdir()} - {source.name, ".ipynb_checkpoints"}
    with suppress(UserError):
        if not (added or edits.is_edited(source)):
            return None
    return f"source/{name} was edited"
