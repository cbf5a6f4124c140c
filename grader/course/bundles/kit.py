"""What is in a student's kit, and in the autograder that goes to Gradescope."""

import json
import re
import sys
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cache
from importlib import metadata
from pathlib import Path

from grader.content import catalog
from grader.content.handout import Section, handout_html
from grader.course.bundles.wheel import Files, requirements, student_wheel
from grader.course.settings import Assignment
from grader.errors import UserError
from grader.judge.key import Keys
from grader.student import task
from grader.student.environment import Libraries

_TEMPLATES = Path(__file__).with_name("templates")
# By the name that is imported. Checking needs none of them until an answer or a plot does.
_LATER = {"scipy": "scipy", "matplotlib": "matplotlib", "sklearn": "scikit-learn"}
# With the judge and the worker's own baseline, this fits Gradescope's default 768 MB.
_MEMORY_MB = 512
_providers = cache(metadata.packages_distributions)  # It reads every installed package's list.


def script_name(assignment: Assignment) -> str:
    return re.sub(r"\W", "_", assignment.name) + ".py"


def kit_files(
    assignment: Assignment, notebook: bytes, script: str, sections: list[Section], extra: Files
) -> Files:
    """`extra` are the instructor's own files. The texts are in the current language."""
    name = assignment.name
    wheel_name, wheel = student_wheel()
    libraries = libraries_of(assignment)
    readme = (_TEMPLATES / f"README.{assignment.language}.md").read_text(encoding="utf-8")
    readme = readme.format(name=name, script=script_name(assignment))
    # Only of the course's own Python is it known that these versions were built for it.
    python = f'python_version == "{sys.version_info.major}.{sys.version_info.minor}"'
    pins = [f"{each}=={libraries['versions'][each]}; {python}" for each in ("numpy", "scipy")]
    listed = [f"./engine/{wheel_name}", "pytest", *pins, *_own_libraries(assignment).values()]
    ours = {
        "handout.html": handout_html(name, sections, assignment.maxima).encode(),
        script_name(assignment): script.encode(),
        f"{name}.ipynb": notebook,
        "noxfile.py": (_TEMPLATES / "kit_noxfile.py").read_bytes(),
        "test_checks.py": pytest_file(assignment.scheme.points).encode(),
        "requirements.txt": "\n".join([*listed, ""]).encode(),
        task.KIT_FILE: _description(assignment, libraries=libraries, wheel=f"engine/{wheel_name}"),
        f"engine/{wheel_name}": wheel,
    }
    taken = {each.lower() for each in ours}
    if clash := next((each for each in extra if each.lower() in taken), None):
        raise UserError(f"The kit has a {clash} of its own. Rename source/{name}/{clash}.")
    theirs = next((each for each in extra if each.lower() == "readme.md"), "README.md")
    both = b"\n\n".join(filter(None, [extra.get(theirs), readme.encode()]))
    return extra | ours | {theirs: both}


def pytest_file(names: Iterable[str]) -> str:
    return (
        '"""A test for each exercise, for pytest and editors. There is nothing to change here."""\n'
        '\npytest_plugins = ["grader.student.testing"]\n'
    ) + "".join(f'\n\ndef test_{name}(check):\n    check("{name}")\n' for name in names)


def gradescope_files(assignment: Assignment, keys: Keys) -> Files:
    limits = replace(assignment.limits, memory_mb=min(assignment.limits.memory_mb, _MEMORY_MB))
    wheel_name, wheel = student_wheel()
    pins = libraries_of(assignment)["versions"].items()
    scripts = ("setup.sh", "run_autograder", "autograde.py")
    return {
        **{name: (_TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n") for name in scripts},
        "assignment.json": _description(assignment, limits=asdict(limits)),
        "requirements.txt": "\n".join(["numpy", *_own_libraries(assignment).values(), ""]).encode(),
        "versions.txt": "".join(f"{name}=={version}\n" for name, version in pins).encode(),
        wheel_name: wheel,
        **{f"keys/{name}.key": keys.path(name).read_bytes() for name in assignment.scheme.points},
    }


def _description(assignment: Assignment, **more: object) -> bytes:
    content = {"format": task.FORMAT, "name": assignment.name, "marking": assignment.marking}
    own = {"exercises": catalog.packed(assignment.scheme.points)}
    return json.dumps(content | more | own, indent=2).encode()


def libraries_of(assignment: Assignment) -> Libraries:
    first = {re.split(r"[^\w-]", each)[0]: each for each in requirements()}
    later = {module: first.pop(name) for module, name in _LATER.items()}
    own = _own_libraries(assignment)
    pinned = ("numpy", "scipy", *own.values())
    return Libraries(
        first=[*first.values(), "pytest"],
        later={"jupyterlab": "jupyterlab"} | own | later,
        # A local version, such as torch's +cpu, is on no public index.
        versions={name: metadata.version(name).partition("+")[0] for name in pinned},
    )


def _own_libraries(assignment: Assignment) -> dict[str, str]:
    """pip's name for each library that an exercise allows, by the name that is imported."""
    exercises = map(catalog.exercise, assignment.scheme.points)
    modules = sorted({module for exercise in exercises for module in exercise.imports})
    providers = _providers() if modules else {}
    return {module: providers[module][0] for module in modules if module in providers}
