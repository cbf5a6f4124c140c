"""Moodle's download, its grading worksheet and its gradebook's export, in English or French."""

import re
from dataclasses import replace
from datetime import datetime

from grader.course.identity import BLIND, Identity, fold
from grader.course.marks import Mark
from grader.errors import UserError
from grader.lms.dates import readings
from grader.lms.grid import id_key
from grader.lms.interface import Lms, Place, Report
from grader.lms.members import Member
from grader.lms.sheet import Format, Row, Sheet

REVEAL = 'Marking is blind: the gradebook stays empty until you choose "Reveal student identities".'
# Folders or none; before Moodle 4.1 a folder's name ends in "_". The default group has no id.
_NAME = re.compile(
    r"(?P<prefix>(?P<name>[^_/]*)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+)"
    r"(?:_?/|_)(?P<path>.*)"
)
_EXTENSION = re.compile(r"(?:extension granted until|prolongation accord\S+ jusqu\S+)\s*:(.*)")
_LATE = re.compile(r".{1,40} late|en retard de .{1,40}")
_NO_DATE = " '-\xa0"
_UNITS = {"y": 31536000, "a": 31536000, "d": 86400, "j": 86400, "h": 3600, "m": 60, "s": 1}
_NEXT_UNIT = {31536000: 86400, 86400: 3600, 3600: 60}
_EMAIL = ("Email address", "Adresse de courriel")
_LOGINS = ("Username", "Nom d’utilisateur", "ID number", "Numéro d’identification")
# The comments are not sent back: Moodle has stripped their markup, and importing one after a grade
# can land on a new attempt and empty the gradebook.
_WORKSHEET = Format(
    lms="moodle",
    required=(("Identifier",), ("Grade",), ("Last modified (grade)",)),
    headers={
        "id": ("Identifier", "Identifiant"),
        "name": ("Full name", "Nom complet"),
        "email": _EMAIL,
        "login": _LOGINS,
        "group": ("Group", "Groupe"),
        "maximum": ("Maximum grade", "Maximum Grade", "Note maximale"),
        "changeable": ("Grade can be changed", "La note peut être modifiée"),
        "status": ("Status", "Statut"),
        "time": ("Last modified (submission)", "Dernière modification (travail remis)"),
        "graded": ("Last modified (grade)", "Dernière modification (note)"),
        # In the releases that have one of the others, "Date limite" is the cut-off date.
        "due": (
            "Due date",
            "Date de remise",
            "À remettre jusqu'au",
            "Date d’échéance",
            "Date limite",
        ),
        "workflow": ("Marking workflow state", "Statut du flux d’évaluation"),
    },
    grade="(?P<title>Grade)",
    # Moodle skips as many bytes as its prefix has, so Participant4101 would be number 101.
    id_pattern=r"participant \d+",
    leading=("Identifier", "Identifiant"),
    caps_grades=True,
    encoding="utf-8-sig",
)
_FRENCH_WORKSHEET = replace(
    _WORKSHEET,
    required=(("Identifiant",), ("Note",), ("Dernière modification (note)",)),
    grade="(?P<title>Note)",
    id_pattern=r"participant\s?\d+",
)
_GRADEBOOK = Format(
    lms="moodle",
    required=(("Last downloaded from this course", "Dernier téléchargement depuis ce cours"),),
    headers={
        "id": _EMAIL + _LOGINS,
        "name": ("Last name", "Surname", "Nom", "Nom de famille", "First name", "Prénom"),
        "email": _EMAIL,
    },
    grade=r"(?!(?i:.*\btotal(?: du cours| de .*)? \())(?:[^:]+:\s)?(?P<title>.+) \((?:Real|Brut)\)",
    phrases=(" (Real)", " (Brut)"),
    gives_ids=False,
    states_maximum=False,
    caps_grades=True,
)


class Moodle(Lms):
    name = "moodle"
    formats = (_WORKSHEET, _FRENCH_WORKSHEET, _GRADEBOOK)

    def place(self, member: str) -> Place | None:
        if not (found := _NAME.fullmatch(member)):
            return None
        return Place(Identity(self.name, found["id"] or "", found["name"]), found["path"])

    def rank(self, place: Place, member: Member) -> float:
        """A file bears the date of its upload. An online text bears that of the download."""
        return 0 if "_assignsubmission_onlinetext" in member.name else member.modified

    def report(self, sheet: Sheet, row: Row, grade: str, is_timed: bool) -> Report:
        state, *remarks = re.split(r" -(?: |$)", row["status"].lower())
        closed = "the grade is locked in Moodle" * (fold(row["changeable"]) in ("no", "non"))
        report = Report(has_work=bool(row["time"].strip(_NO_DATE)), closed=closed)
        if state.startswith(("reopened", "rouvert")):
            # The row's time and lateness are those of the reopening.
            why, is_fresh = "Moodle has reopened the hand-in", not row["graded"].strip(_NO_DATE)
            return replace(report, lost_time=why, takes_attempt=is_fresh)
        if state.startswith(("no submission", "pas de travail")):
            return replace(report, lost_time="the hand-in has left Moodle")
        is_draft = state.startswith(("draft", "brouillon"))
        late = _lateness(remarks) if is_draft or state.startswith(("submitted", "remis")) else None
        extensions = [found[1] for text in remarks if (found := _EXTENSION.match(text.strip()))]
        time, due = (
            _date(sheet, row, text.strip(_NO_DATE), matters=is_timed and late != (0, 0))
            for text in (row["time"], [*extensions, row["due"]][0])
        )
        return replace(report, time=time, due=due, late=late, is_draft=is_draft)

    def feedback(self, mark: Mark, page: bytes) -> tuple[str, bytes] | None:
        """Moodle goes by the group's number or the row's, which a plain folder's hand-in lacks."""
        who, rows = mark.identity, [id_key(owner.id) for owner in mark.owners]
        is_row = len(rows) == 1 and not mark.is_shared and mark.owners[0].id.startswith(BLIND)
        number = rows[0] if is_row else who.id * (who.lms == self.name)
        if not number.isdigit():
            return None if who.lms == self.name else super().feedback(mark, page)
        # Moodle splits on "_", and skips a name that starts with "." or "~".
        name = re.sub(r"[^\w -]", "", who.name.replace("_", " ")).removesuffix(f" {number}")
        return f"{name[:50].strip() or BLIND}_{number}_assignsubmission_file_feedback.html", page

    def steps(self, sheet: Sheet, marks: list[Mark]) -> list[str]:
        penalty = (
            'If the assignment has "Grade penalties" on (Moodle 5.0 and later), turn that off '
            "first: these grades already have the late penalty of course.toml."
        )
        steps = [penalty] * any(mark.penalty for mark in marks)
        steps.append(
            'In the assignment\'s submissions, choose "Upload multiple feedback files in a zip": '
            '{feedback}. It needs the feedback type "Feedback files".'
        )
        if sheet.format is _GRADEBOOK:
            return [
                *steps,
                'In Grades, choose "Import", "CSV file" and give {sheet}. Map users by '
                f"{sheet.header[sheet.columns['id'][0]]}, and the grades to the assignment.",
            ]
        steps.append(
            'Only then, with Moodle in the sheet\'s language, choose "Upload grading worksheet": '
            '{sheet}, UTF-8, comma. Tick "Allow updating records that have been modified more '
            'recently in Moodle than in the spreadsheet", check the preview and confirm.'
        )
        release = (
            "The gradebook stays empty until the marks are released: select the students, choose "
            '"Change marking state", then "Released".'
        )
        steps += [release] * bool(sheet.columns["workflow"])
        return steps + [REVEAL] * (not sheet.columns["name"])


def _lateness(remarks: list[str]) -> tuple[float, float]:
    """Moodle gives the two largest units: "1 day 6 hours" is less than 1 day 7 hours."""
    for text in remarks:
        if _LATE.fullmatch(text.strip()):
            parts = [(int(n), _UNITS[unit]) for n, unit in re.findall(r"(\d+)\s([yadjhms])", text)]
            least = sum(count * unit for count, unit in parts)
            return (least, least + _NEXT_UNIT.get(parts[0][1], 1)) if parts else (1, _UNITS["y"])
    return 0, 0


def _date(sheet: Sheet, row: Row, text: str, matters: bool) -> datetime | None:
    found = readings(text)
    if len(set(found.values())) > 1:
        found = {order: found[order] for order in sheet.date_orders}
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if text and matters:
        why = "may have its day or its month first" if found else "is not a date with a time of day"
        raise UserError(
            f"{sheet.path}, line {row.line}: {text!r} {why}, and the late penalty depends on it. "
            "Give the sheet as it was downloaded, or write its dates like 2027-02-01 23:59."
        )
    return None
