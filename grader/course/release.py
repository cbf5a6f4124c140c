"""`grader release`: everything that follows from course.toml and source/.

All of it is first made and graded aside, so that a slip leaves the last release whole. An
assignment is left alone while it is, to the byte, what an earlier release made and graded.
"""

import json
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.author import own
from grader.author.keys import fingerprint as key_print
from grader.browser import runtime
from grader.content import catalog
from grader.course.bundles.kit import gradescope_files, kit_files, libraries_of
from grader.course.bundles.wheel import Files, zipped
from grader.course.folder import SETTINGS, Course, settings_text, write_if_changed
from grader.course.key_helper import building_keys
from grader.course.privacy import private_folder
from grader.course.rehearsal import rehearse, require_questions, require_signatures
from grader.course.settings import Assignment
from grader.course.stored import fingerprint
from grader.errors import UserError
from grader.i18n import speaking
from grader.judge.key import Keys
from grader.nbgrader import cells, generation, gradebook, released
from grader.nbgrader.notebook import MOST_PACKED, is_edited, merge, source_notebook
from grader.nbgrader.script import script
from grader.student.task import KIT_FILE
from grader.web.page import kit_page
from grader.worker.runner import Runner

_RECORD = "released.json"
"""In keys/: each assignment's cells, by its state at the last release."""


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

    def content(self, path: Path) -> bytes:
        """What the file will hold."""
        if path in self.files or not path.is_file():
            return self.files.get(path) or b""
        return path.read_bytes()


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
    made, last = Release(course, draft), {}
    with suppress(ValueError):
        last = json.loads(made.content(course.keys / _RECORD))
    extra = {name: _extra_files(course, name) for name in course.assignments}
    states = {name: _state(made, name, extra[name], seed) for name in course.assignments}
    made.cells = {n: last[s] for n, s in states.items() if s in last and course.page(n).exists()}
    changed = {name: files for name, files in extra.items() if name not in made.cells}
    _add_and_grade(made, changed, seed)
    states |= {name: _state(made, name, files, seed) for name, files in changed.items()}
    record = {state: made.cells[name] for name, state in states.items()}
    made.files[course.keys / _RECORD] = json.dumps(record, sort_keys=True).encode()
    return made


def _state(made: Release, name: str, extra: Files, seed: int) -> str:
    """Changes with all that goes into an assignment's release, and with all that comes out."""
    course, assignment = made.course, made.course.assignment(name)
    notebook, exercises = course.released_notebook(name), assignment.scheme.points
    paths = [course.source_notebook(name), notebook, course.kit(name), course.page(name)]
    paths += [course.autograder(name), *map(Keys(course.keys).path, exercises)]
    paths += [notebook.parent / file for file in (*extra, KIT_FILE)]
    return fingerprint(
        [name, assignment.marking, assignment.limits, [key_print(n, seed) for n in exercises]],
        [
            own.engine_digest(),
            sys.version,
            libraries_of(assignment),
            sorted(runtime.cache().glob("?" * 64)),  # Its pinned files, named by their SHA-256.
        ],
        {file: zlib.crc32(content) for file, content in extra.items()},
        [zlib.crc32(made.content(path)) for path in paths],
    )


def _add_and_grade(made: Release, extra: dict[str, Files], seed: int) -> None:
    """These assignments. Their keys, their pages and the rest are made side by side."""
    course, assignments = made.course, [made.course.assignment(name) for name in extra]
    exercises = sorted({name for each in assignments for name in each.scheme.points})
    with ExitStack() as stack:
        keys = Keys(Path(stack.enter_context(TemporaryDirectory(prefix="grader-"))))
        for file in filter(Path.is_file, course.keys.glob("*")):
            shutil.copy(file, keys.folder)
        with building_keys(keys.folder, exercises, seed):
            limits = {each.limits for each in assignments}
            runners = {each: stack.enter_context(Runner(each)) for each in limits}
            pool = stack.enter_context(ThreadPoolExecutor(1))
            kits, pages = {}, []
            for name, files in extra.items():
                kits[name], add_page = _add_assignment(made, course.assignment(name), files)
                pages.append(pool.submit(add_page))
            if not course.gradebook.exists():
                made.files[course.gradebook] = cells.empty_gradebook()
        for each in assignments:
            path = course.source_notebook(each.name)
            solved = extra[each.name] | {path.name: made.content(path)}
            rehearse(each, solved, kits[each.name], path, keys, runners[each.limits])
            made.files[course.autograder(each.name)] = zipped(gradescope_files(each, keys))
        made.files |= {course.keys / file.name: file.read_bytes() for file in keys.folder.iterdir()}
        for page in pages:
            page.result()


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


def _add_assignment(
    made: Release, assignment: Assignment, extra: Files
) -> tuple[Files, Callable[[], None]]:
    """Adds its notebooks and its kit. Returns the kit, and a function that adds the web page."""
    course, name = made.course, assignment.name
    path, folder = course.source_notebook(name), course.released_notebook(name).parent
    with speaking(assignment.language):
        stock = source_notebook(assignment, course.root.name)
        source, loses_edits = merge(stock, path)
        notebook, made.cells[name] = generation.generate(source, path)
        require_signatures(assignment, notebook, path)
        sections = released.sections(notebook)
        require_questions(assignment, sections, path)
        blank, solved = generation.as_file(notebook), generation.as_file(source)
        kit = kit_files(assignment, blank, script(assignment, notebook, stock), sections, extra)

    def add_page() -> None:
        made.files[course.page(name)] = None  # An earlier one would be out of date.
        try:
            with speaking(assignment.language):
                identity = notebook["metadata"]["descent"]["course"]
                made.files[course.page(name)] = kit_page(kit, extra, sections, identity)
        except runtime.Missing as missing:
            made.notes.append(f"No web page was written. {missing} Then run `grader release`.")

    if loses_edits:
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
    made.files |= {path: solved, course.kit(name): zipped(kit)}
    return kit, add_page


def _extra_files(course: Course, name: str) -> Files:
    """The instructor's own: beside the source notebook, and the data of their exercises."""
    files = _files_in(course.source_notebook(name).parent)
    for exercise in course.scheme(name).points:
        files |= catalog.exercise(exercise).files
    return files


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
        if not (added or is_edited(source)):
            return None
    return f"source/{name} was edited"
