"""Brightspace: its download, flat or in folders, and its exported grades."""

import re

from grader.course.identity import Identity
from grader.course.marks import Mark
from grader.lms.dates import only_reading
from grader.lms.interface import Lms, Place
from grader.lms.sheet import Format

_NAME = re.compile(
    r"(?P<prefix>(?P<id>[0-9]+)-[0-9]+ - (?P<name>[^/]+?) - "
    r"(?P<time>(?:(?! - )[^/])*20[0-9]{2}[^/]*?))(?:/| - )(?P<path>.*)"
)
_GRADES = Format(
    lms="brightspace",
    required=(("OrgDefinedId", "Username"), ("End-of-Line Indicator",)),
    headers={
        "id": ("OrgDefinedId", "Username"),
        "login": ("OrgDefinedId", "Username"),
        "email": ("Email",),
        "name": ("Last Name", "First Name"),
    },
    grade=r"(?P<title>.+) (?:Points Grade|Grade Symbol|Text Grade)"
    r"(?: <(?:Numeric MaxPoints:(?P<maximum>[\d.,]+))?.*>)?",
    leading=("OrgDefinedId", "Username"),
    phrases=(" Points Grade", "<Numeric MaxPoints:"),
    gives_ids=False,
    tabbed={".tsv": "utf-8"},
)


class Brightspace(Lms):
    name = "brightspace"
    formats = (_GRADES,)
    upload = (
        'In the assignment\'s submissions, choose "Add Feedback Files" and give {feedback}.',
        'In Grades, "Enter Grades", choose "Import" and give {sheet}. Check the preview: '
        "students see imported grades at once.",
    )

    def place(self, member: str) -> Place | None:
        if not (found := _NAME.fullmatch(member)):
            return None
        identity = Identity(self.name, found["id"], found["name"], found["prefix"])
        # A file name cannot hold the colon of "4:20 PM".
        time = re.sub(r" (\d{1,2})(\d\d)(\s*[AaPp]\.?[Mm]\.?)?$", r" \1:\2\3", found["time"])
        return Place(identity, found["path"], found["time"], only_reading(time))

    def feedback(self, mark: Mark, page: bytes) -> tuple[str, bytes] | None:
        if mark.identity.lms != self.name:
            return super().feedback(mark, page)
        return f"{mark.identity.prefix} - feedback.html", page
