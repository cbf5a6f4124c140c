"""What is in a student's kit."""

import json
import re

from grader.author.stubs import stub_file
from grader.content.handout import handout_html
from grader.course.bundles.packing import TEMPLATES, Files
from grader.course.bundles.wheel import student_wheel
from grader.course.folder import Course
from grader.course.settings import Assignment
from grader.i18n import speaking
from grader.student import task


def description(assignment: Assignment, **more: object) -> bytes:
    content = {"format": task.FORMAT, "name": assignment.name, "marking": assignment.marking}
    return json.dumps(content | more, indent=2).encode()


def kit_files(course: Course, name: str) -> Files:
    assignment = course.assignment(name)
    wheel_name, wheel = student_wheel()
    script = re.sub(r"\W", "_", name) + ".py"
    readme = (TEMPLATES / f"README.{assignment.language}.md").read_text(encoding="utf-8")
    with speaking(assignment.language):
        return {
            "README.md": readme.format(name=name, script=script).encode(),
            "handout.html": handout_html(name, assignment.scheme.points).encode(),
            script: stub_file(assignment.scheme.points).encode(),
            f"{name}.ipynb": course.released_notebook(name).read_bytes(),
            "noxfile.py": (TEMPLATES / "kit_noxfile.py").read_bytes(),
            "test_checks.py": (TEMPLATES / "kit_tests.py").read_bytes(),
            "requirements.txt": f"./engine/{wheel_name}\npytest\n".encode(),
            task.KIT_FILE: description(assignment),
            f"engine/{wheel_name}": wheel,
        }
