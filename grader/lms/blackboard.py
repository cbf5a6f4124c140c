"""Blackboard Learn: its assignment file download, and its Grade Center's sheet."""

import csv
import re
from dataclasses import replace
from os.path import commonprefix

from grader.course.identity import Identity, fold
from grader.lms.dates import only_reading
from grader.lms.interface import Lms, Place, Report
from grader.lms.members import Member, first_problem
from grader.lms.sheet import Format, Row, Sheet

_NAME = re.compile(
    r"(?P<owner>[^/_]*_[^/]+?)_(?:attempt|tentative)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})"
    r"(?:\.txt$|_(?P<path>.+))"
)
_GRADE_CENTER = Format(
    lms="blackboard",
    required=(("Username",), ("Last Name",), ("First Name",)),
    headers={
        "id": ("Username",),
        "login": ("Student ID",),
        "name": ("Last Name", "First Name"),
        "comment": ("Feedback to Learner",),
    },
    # A calculated column says "up to"; a percentage or a letter has no maximum to scale to.
    grade=r"(?P<title>.+) \[Total Pts: (?!up to)(?:(?P<maximum>[\d.,]+)(?: Score)?|[^]]*)\] ?"
    r"\|(?P<number>\d+)",
    companions=("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"),
    phrases=("[Total Pts: ", " Score]"),
    encoding="utf-8-sig",
    tabbed={".xls": "utf-16"},
    quoting=csv.QUOTE_ALL,
)


class Blackboard(Lms):
    name = "blackboard"
    formats = (_GRADE_CENTER,)
    upload = (
        'In the Full Grade Center, choose "Work Offline", "Upload", and give {sheet}.',
        "Blackboard takes no feedback files in bulk: attach or send the pages in {feedback}.",
    )

    def place(self, member: str) -> Place | None:
        if not (found := _NAME.fullmatch(member)):
            return None
        time = only_reading(f"{found['time'][:10]} {found['time'][11:].replace('-', ':')}")
        return Place(Identity(self.name, found["owner"]), found["path"] or "", found["time"], time)

    def settle(self, places: dict[Member, Place]) -> dict[Member, Place]:
        """Split "<assignment>_<username>", both of which may hold underscores.

        An attempt's receipt starts with "Name: Full Name (username)".
        """
        stated = {}
        for member, place in places.items():
            if not place.path and not first_problem([member]):
                owner, text = place.identity.id, member.read()[:1000].decode(errors="replace")
                found = re.match(r"[^:\n]*:([^\n]*)\(([^()\n]+)\)\s*$", text, re.MULTILINE)
                if found and (title := owner.removesuffix(f"_{found[2]}")) != owner:
                    stated[owner] = Identity(self.name, found[2], found[1].strip(), title=title)
        owners = [place.identity.id for place in places.values()]
        shared = commonprefix([f"{who.title}_" for who in stated.values()] or owners)  # noqa: RUF071
        title = shared.rpartition("_")[0]
        who = {o: Identity(self.name, o.removeprefix(f"{title}_"), title=title) for o in owners}
        who |= stated
        return {member: replace(p, identity=who[p.identity.id]) for member, p in places.items()}

    def report(self, sheet: Sheet, row: Row, grade: str, is_timed: bool) -> Report:
        return Report(has_work=fold(grade) in ("needsgrading", "needsmarking", "inprogress"))
