"""`grader release`: everything that follows from course.toml."""

import re

import nbformat

from grader.author.keys import write_keys
from grader.author.soundness import require_current_public_key
from grader.course.bundles import write_bundles
from grader.course.folder import Course, write_if_changed
from grader.course.releasing import retiring
from grader.errors import UserError
from grader.nbgrader import edits, generation
from grader.nbgrader.notebook import source_notebook


def release(course: Course) -> None:
    build(course)
    print(summary(course))


def build(course: Course) -> None:
    require_plain_path(str(course.root))
    seed = course.seed()
    with course.locked():
        sources = {}
        for name, assignment in course.assignments.items():
            path = course.source_notebook(name)
            sources[name] = edits.merge(source_notebook(assignment), path)
            generation.rehearse(sources[name].notebook, path)

        exercises = {key for name in course.assignments for key in course.scheme(name).points}
        for exercise in sorted(exercises):
            require_current_public_key(exercise)
        write_keys(course.keys, sorted(exercises), seed)
        for name, source in sources.items():
            _write_source(course, name, source)
            generation.generate(course, name, source.notebook)
            write_bundles(course, name)
        retiring.retire_missing(course)


def require_plain_path(path: str) -> None:
    """nbgrader uses the path as a glob, and in the gradebook's URL."""
    if found := re.search(r"[][*?]|%[0-9A-Fa-f]{2}", path):
        raise UserError(f"nbgrader cannot work in {path}. Choose a path without {found[0]!r}.")


def summary(course: Course) -> str:
    lines = [
        f"{name}, {each.maximum:g} points: {', '.join(each.maxima)}"
        for name, each in course.assignments.items()
    ]
    return "\n".join([*lines, f"Give students their kit from {course.root / 'kits'}."])


def _write_source(course: Course, name: str, source: edits.Merged) -> None:
    path = course.source_notebook(name)
    if source.loses_edits:
        spare = course.spare_path(name, "source") / path.name
        write_if_changed(spare, path.read_bytes())
        print(f"Cells that you edited in {path} were generated again. Your version is {spare}.")
    write_if_changed(path, nbformat.writes(nbformat.from_dict(source.notebook)).encode())
