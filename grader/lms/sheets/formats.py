"""What each LMS's grade sheet looks like, and how it goes back."""

import csv
from dataclasses import dataclass, field, replace
from typing import Literal

Role = Literal[
    "id", "other_id", "name", "group", "comment", "maximum", "changeable", "status", "time", "due"
]


@dataclass(frozen=True)
class Format:
    lms: str
    """As in `Identity.lms`."""
    required: tuple[tuple[str, ...], ...]
    """The sheet is known by these headers: one of each tuple."""
    headers: dict[Role, tuple[str, ...]]
    """The LMS's own spellings. Where a role takes one column, the first that is present counts."""
    grade: str
    """A pattern for the header of a column of grades, with `title` and maybe `maximum`."""
    steps: tuple[str, ...]
    id_pattern: str = ".+"
    leading: tuple[str, ...] = ()
    """Columns that the LMS wants first, in this order."""
    others: tuple[str, ...] = ()
    """Headers that only the import reads."""
    phrases: tuple[str, ...] = ()
    """The fixed parts of a grade column's header."""
    not_importable: str | None = None
    """A pattern for titles that the LMS's import passes over."""
    kept: dict[str, str] = field(default_factory=dict)
    """Grade cells that are never replaced, and what they mean."""
    gives_ids: bool = True
    """False if the download shares only names with the sheet."""
    caps_grades: bool = False
    decimal_comma: bool = False
    """Whether the import is known to understand one."""
    encoding: str = "utf-8"
    tabbed: dict[str, str] = field(default_factory=dict)
    """File extensions that mean tabs instead of commas, and the encoding that goes with them."""
    quoting: Literal[0, 1] = csv.QUOTE_MINIMAL


MOODLE = Format(
    lms="moodle",
    required=(("Identifier",), ("Grade",), ("Last modified (grade)",)),
    headers={
        "id": ("Identifier",),
        "other_id": ("Email address", "Username", "ID number"),
        "name": ("Full name",),
        "group": ("Group",),
        "comment": ("Feedback comments",),
        "maximum": ("Maximum grade", "Maximum Grade"),
        "changeable": ("Grade can be changed",),
        "status": ("Status",),
        "time": ("Last modified (submission)",),
        "due": ("Due date",),
    },
    grade="(?P<title>Grade)",
    # Moodle skips as many bytes as its prefix has, so Participant4101 would be number 101.
    id_pattern=r"participant \d+",
    leading=("Identifier",),
    caps_grades=True,
    encoding="utf-8-sig",
    steps=(
        "With Moodle in the sheet's language, open the assignment's submissions and choose "
        '"Upload grading worksheet": {sheet}, UTF-8, comma.',
        'Tick "Allow updating records that have been modified more recently in Moodle than in the '
        'spreadsheet", or Moodle may skip those who already have a grade. Whatever was entered in '
        "Moodle since you downloaded the sheet is then replaced. Check the preview and confirm.",
        'Only then choose "Upload multiple feedback files in a zip": {feedback}. '
        'It needs the feedback type "Feedback files".',
    ),
)

MOODLE_IN_FRENCH = replace(
    MOODLE,
    required=(("Identifiant",), ("Note",), ("Dernière modification (note)",)),
    headers={
        "id": ("Identifiant",),
        "other_id": ("Adresse de courriel", "Nom d’utilisateur", "Numéro d’identification"),
        "name": ("Nom complet",),
        "group": ("Groupe",),
        "comment": ("Feedback par commentaires",),
        "maximum": ("Note maximale",),
        "changeable": ("La note peut être modifiée",),
        "status": ("Statut",),
        "time": ("Dernière modification (travail remis)",),
        # In the releases that have one of the first three, "Date limite" is the cut-off date.
        "due": ("Date de remise", "À remettre jusqu'au", "Date d’échéance", "Date limite"),
    },
    grade="(?P<title>Note)",
    id_pattern=r"participant\s?\d+",
    leading=("Identifiant",),
    decimal_comma=True,
)

CANVAS = Format(
    lms="canvas",
    required=(("Student", "LastName"), ("ID",), ("Section",)),
    headers={
        "id": ("ID",),
        "other_id": ("SIS User ID", "SIS Login ID", "Integration ID"),
        "name": ("Student", "LastName", "FirstName"),
    },
    grade=r"(?P<title>.+) \((?P<number>\d+)\)",
    id_pattern=r"\d+",
    leading=(
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    others=("Current Score", "Unposted Current Score", "Final Score", "Unposted Final Score"),
    not_importable="(Current|Final) (Score|Points|Grade)|Override (Score|Grade)",
    kept={"EX": "excused in Canvas", "N/A": "not assigned, or still anonymous, in Canvas"},
    decimal_comma=True,
    steps=(
        'In Grades, choose "Import" and give {sheet}. The assignment must be published. '
        "Review the changes and save them.",
        'On the assignment\'s page, choose "Re-Upload Submissions" and give {feedback}. Canvas may '
        "show a page under the name of the student's own file: they then rename it to .html.",
        "If the assignment is posted manually, post its grades.",
    ),
)

BLACKBOARD = Format(
    lms="blackboard",
    required=(("Username",), ("Last Name",), ("First Name",)),
    headers={
        "id": ("Username",),
        "other_id": ("Student ID",),
        "name": ("Last Name", "First Name"),
        "comment": ("Feedback to Learner",),
    },
    # A calculated column says "up to"; a percentage or a letter has no maximum to scale to.
    grade=r"(?P<title>.+) \[Total Pts: (?!up to)(?:(?P<maximum>[\d.,]+)(?: Score)?|[^]]*)\] ?"
    r"\|(?P<number>\d+)",
    others=("Last Access", "Availability", "Grading Notes", "Notes Format", "Feedback Format"),
    phrases=("[Total Pts: ", " Score]"),
    encoding="utf-8-sig",
    tabbed={".xls": "utf-16"},
    quoting=csv.QUOTE_ALL,
    steps=(
        'In the Full Grade Center, choose "Work Offline", "Upload", and give {sheet}.',
        "Keep only this assignment's column ticked, and submit.",
        "Blackboard takes no feedback files in bulk: attach or send the pages in {feedback}.",
    ),
)

BRIGHTSPACE = Format(
    lms="brightspace",
    required=(("OrgDefinedId", "Username"), ("End-of-Line Indicator",)),
    headers={
        "id": ("OrgDefinedId", "Username"),
        "other_id": ("OrgDefinedId", "Username", "Email"),
        "name": ("Last Name", "First Name"),
    },
    grade=r"(?P<title>.+) (?:Points Grade|Grade Symbol|Text Grade)"
    r"(?: <(?:Numeric MaxPoints:(?P<maximum>[\d.,]+))?.*>)?",
    leading=("OrgDefinedId", "Username"),
    phrases=(" Points Grade", "<Numeric MaxPoints:"),
    gives_ids=False,
    tabbed={".tsv": "utf-8"},
    steps=(
        'In the assignment\'s submissions, choose "Add Feedback Files" and give {feedback}.',
        'In Grades, "Enter Grades", choose "Import" and give {sheet}. Check the preview: students '
        "see imported grades at once.",
    ),
)

# Brightspace's sheet has Blackboard's headers too, so it is tried first.
FORMATS = (MOODLE, MOODLE_IN_FRENCH, CANVAS, BRIGHTSPACE, BLACKBOARD)
