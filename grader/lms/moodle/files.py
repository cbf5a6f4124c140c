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
_UNITS = {"y": 31536000, "a": 31536000, "d": 86400, "j": 86400, "h": 3600, "m": 60, "s": 1}
_NEXT_UNIT = {31536000: 86400, 86400: 3600, 3600: 60}
_IDS = {"other_id": ("Username", "ID number"), "email": ("Email address",)}
_FRENCH_IDS = {
    "other_id": ("Nom d’utilisateur", "Numéro d’identification"),
    "email": ("Adresse de courriel",),
}
# The comments are not sent back: Moodle has stripped their markup, and importing one after a grade
# can land on a new attempt and empty the gradebook.
_WORKSHEET = Format(
    lms="moodle",
    required=(("Identifier",), ("Grade",), ("Last modified (grade)",)),
    headers={
        "id": ("Identifier",),
        "name": ("Full name",),
        "group": ("Group",),
        "maximum": ("Maximum grade", "Maximum Grade"),
        "changeable": ("Grade can be changed",),
        "status": ("Status",),
        "time": ("Last modified (submission)",),
        "graded": ("Last modified (grade)",),
        "due": ("Due date",),
        "workflow": ("Marking workflow state",),
        **_IDS,
    },
    grade="(?P<title>Grade)",
    # Moodle skips as many bytes as its prefix has, so Participant4101 would be number 101.
    id_pattern=r"participant \d+",
    leading=("Identifier",),
    caps_grades=True,
    encoding="utf-8-sig",
)
_FRENCH_WORKSHEET = replace(
    _WORKSHEET,
    required=(("Identifiant",), ("Note",), ("Dernière modification (note)",)),
    headers={
        "id": ("Identifiant",),
        "name": ("Nom complet",),
        "group": ("Groupe",),
        "maximum": ("Note maximale",),
        "changeable": ("La note peut être modifiée",),
        "status": ("Statut",),
        "time": ("Dernière modification (travail remis)",),
        "graded": ("Dernière modification (note)",),
        # In the releases that have one of the first three, "Date limite" is the cut-off date.
        "due": ("Date de remise", "À remettre jusqu'au", "Date d’échéance", "Date limite"),
        "workflow": ("Statut du flux d’évaluation",),
        **_FRENCH_IDS,
    },
    grade="(?P<title>Note)",
    id_pattern=r"participant\s?\d+",
    leading=("Identifiant",),
)
_GRADEBOOK = Format(
    lms="moodle",
    required=(("Last downloaded from this course", "Dernier téléchargement depuis ce cours"),),
    headers={
        "id": ("Email address", "Adresse de courriel", *_IDS["other_id"], *_FRENCH_IDS["other_id"]),
        "name": ("Last name", "Surname", "Nom", "Nom de famille", "First name", "Prénom"),
        "email": _IDS["email"] + _FRENCH_IDS["email"],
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

    def report(self, sheet: Sheet, row: Row, grade: str, mark: Mark | None) -> Report:
        state, *remarks = re.split(r" -(?: |$)", sheet.cell(row, "status").lower())
        locked = fold(sheet.cell(row, "changeable")) in ("no", "non")
        report = Report(
            has_work=bool(_date_text(sheet.cell(row, "time"))),
            closed="the grade is locked in Moodle" * locked,
        )
        if state.startswith(("reopened", "rouvert")):
            # The row's time and lateness are those of the reopening.
            is_fresh = not _date_text(sheet.cell(row, "graded"))
            why = "Moodle has reopened the hand-in"
            return replace(report, lost_time=why, takes_attempt=is_fresh)
        if state.startswith(("no submission", "pas de travail")):
            return replace(report, lost_time="the hand-in has left Moodle")
        is_draft = state.startswith(("draft", "brouillon"))
        late = _lateness(remarks) if is_draft or state.startswith(("submitted", "remis")) else None
        extensions = [found[1] for text in remarks if (found := _EXTENSION.match(text.strip()))]
        matters = mark is not None and mark.assignment.is_penalised and late != (0, 0)
        return replace(
            report,
            time=_date(sheet, row, sheet.cell(row, "time"), matters),
            due=_date(sheet, row, [*extensions, sheet.cell(row, "due")][0], matters),
            late=late,
            note="Graded, though only a draft in Moodle" * is_draft,
        )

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
                f"{sheet.header[sheet.columns('id')[0]]}, and the grades to the assignment.",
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
        steps += [release] * bool(sheet.columns("workflow"))
        return steps + [REVEAL] * (not sheet.columns("name"))


def _lateness(remarks: list[str]) -> tuple[float, float]:
    """Moodle gives the two largest units: "1 day 6 hours" is less than 1 day 7 hours."""
    for text in remarks:
        if _LATE.fullmatch(text.strip()):
            parts = [(int(n), _UNITS[unit]) for n, unit in re.findall(r"(\d+)\s([yadjhms])", text)]
            least = sum(count * unit for count, unit in parts)
            return (least, least + _NEXT_UNIT.get(parts[0][1], 1)) if parts else (1, _UNITS["y"])
    return 0, 0


def _date_text(cell: str) -> str:
    return cell.strip(" '-\xa0")


def _date(sheet: Sheet, row: Row, cell: str, matters: bool) -> datetime | None:
    found = readings(text := _date_text(cell))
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
