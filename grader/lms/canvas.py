"""Canvas: its submissions.zip, its gradebook, and feedback that opens under the student's name."""

import json
import re
from collections import Counter
from dataclasses import replace

from grader.course.identity import Identity, fold
from grader.course.marks import Mark
from grader.lms import comments
from grader.lms.interface import Lms, Place, Report
from grader.lms.members import Member, zipped
from grader.lms.sheet import Format, Row, Sheet
from grader.nbgrader.released import markdown

# Canvas keeps combining marks, such as the vowels of Hindi and Thai, which \w does not match.
_LETTERS = "a-zA-Z\xa1-\U0010ffff"
_FILE = r"(?:[0-9]{3,}(?=_)|(?=(?:text|link)\.html$)))_?(?P<path>.+)"
_NAME = re.compile(
    rf"(?P<prefix>(?P<name>[0-9{_LETTERS}]*(?:_[{_LETTERS}]+)*?)_"
    rf"(?:(?P<late>LATE|late)_)?(?P<id>[0-9]+)_{_FILE}"
)
_ANONYMOUS = re.compile(rf"(?P<prefix>(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}})_{_FILE}")
_RENAMING = re.compile(r"-(?:[0-9]+|[0-9a-f-]{36})(?=\.py$)")
_CLOSED = {"EX": "excused in Canvas", "N/A": "not assigned, or still anonymous, in Canvas"}
_TEST_STUDENT = {"studenttest", "teststudent", "etudianttest", "testetudiant"}
_GRADEBOOK = Format(
    lms="canvas",
    required=(("Student", "LastName"), ("ID",), ("Section",)),
    headers={
        "id": ("ID",),
        "login": ("SIS User ID", "SIS Login ID", "Integration ID"),
        "name": ("Student", "LastName", "FirstName"),
    },
    grade=r"(?P<title>.+) \((?P<number>\d+)\)",
    id_pattern=r"\d+",
    leading=(
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    not_importable="(Current|Final) (Score|Points|Grade)|Override (Score|Grade)",
)


class Canvas(Lms):
    name = "canvas"
    formats = (_GRADEBOOK,)
    upload = (
        'In Grades, choose "Import" and give {sheet}. The assignment must be published. '
        "Review the changes and save them.",
        'On the assignment\'s page, choose "Re-Upload Submissions" and give {feedback}.',
        "If the assignment is posted manually, post its grades.",
    )

    def place(self, member: str) -> Place | None:
        anonymous = _ANONYMOUS.fullmatch(member)
        if not (found := anonymous or _NAME.fullmatch(member)):
            return None
        name, late = "" if anonymous else found["name"], bool(found["late"])
        who = Identity(self.name, found["id"], name, found["prefix"], late, bool(anonymous))
        return Place(who, found["path"]) if name == name.lower() else None

    def settle(self, places: dict[Member, Place]) -> dict[Member, Place]:
        people = [place.identity for place in places.values()]
        # Files such as hw_2027_0105_alice.py look like Canvas's, but repeat what it never does.
        ids, names = {who.id for who in people}, {(who.id, who.name) for who in people}
        if len({who.prefix for who in people}) < len(people) or len(ids) < len(names):
            return {}
        # Canvas turns a resubmitted utils.py into utils-1.py, which nothing could import.
        first = {m: (p.identity.id, _RENAMING.sub("", p.path)) for m, p in places.items()}
        wanted = Counter(first.values())
        return {
            member: replace(place, path=first[member][1]) if wanted[first[member]] == 1 else place
            for member, place in places.items()
        }

    def rank(self, place: Place, member: Member) -> float:
        """The attachment's id."""
        return float(place.identity.prefix.rpartition("_")[2] or 0)

    def report(self, sheet: Sheet, row: Row, grade: str, is_timed: bool) -> Report:
        closed = _CLOSED.get(grade.strip().upper(), "")
        return Report(closed=closed, is_student=fold(row.name) not in _TEST_STUDENT)

    def feedback(self, mark: Mark, page: bytes) -> tuple[str, bytes] | None:
        """Canvas gives it the name of the student's own file, so it is of the same kind."""
        if mark.identity.lms != self.name:
            return super().feedback(mark, page)
        kind, text = mark.identity.file.rpartition(".")[2].lower(), comments.as_text(mark)
        if kind == "zip":
            content = zipped([("feedback.html", page)])
        elif kind == "ipynb":
            cells = [markdown("feedback", re.sub("(?m)^", "    ", text))]  # Indented, it is text.
            notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}
            content = json.dumps(notebook).encode()
        elif kind in ("py", "txt", "md"):
            lines = (f"{'# ' * (kind == 'py')}{line}\n" for line in text.splitlines())
            content = "".join(lines).encode(errors="replace")
        else:
            return None
        return f"{mark.identity.prefix}_feedback.{kind}", content
