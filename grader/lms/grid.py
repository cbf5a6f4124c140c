"""A delimited text file, as an LMS or a spreadsheet saved it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from grader.errors import UserError

MAX_MB = 20
SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Almost any bytes are Windows-1252, so it comes last.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Line = tuple[int, list[str]]


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MB * 2**20 + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith(_WORKBOOKS):
        raise UserError(f"{path} is a workbook or a zip. Give the LMS's CSV, or save it as CSV.")
    if len(content) > MAX_MB * 2**20:
        raise UserError(f"{path} is larger than {MAX_MB} MB, the limit for a sheet.")
    fits = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    text = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    if text is None:
        raise UserError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    return unicodedata.normalize("NFC", str(text))


def lines(path: Path, text: str, separator: str, strict: bool = True) -> Iterator[Line]:
    """The rows that are not blank, each with the number of its first line."""
    csv.field_size_limit(MAX_MB * 2**20)  # Moodle puts a student's whole online text in one cell
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise UserError(
            f"{path}, line {number}: a quotation mark is out of place, so the cells cannot be told "
            "apart. Mend that line, or download the sheet again."
        ) from None


def id_text(cell: str) -> str:
    """An id without what a spreadsheet adds: spaces, an apostrophe, ="...", 4,101.0."""
    text = re.sub(r'^="(.*)"$', r"\1", cell.strip()).removeprefix("'")
    if number := re.fullmatch(r"(\d{1,3}(?:[,\s]\d{3})+|\d+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", number[1])
    return text


def id_key(cell: str) -> str:
    """Equal for the spellings of one id, even once it has lost its case or its leading zeros."""
    key = re.sub(r"^(#|participant\s?(?=\d+$))", "", id_text(cell).casefold())
    return key.lstrip("0") or "0" if key.isdigit() else key


def number_in(cell: str) -> float | None:
    """None for anything else, and for 1,000 and 1.000, which may be one or a thousand."""
    text = re.sub(r"[\s']", "", cell)
    found = re.fullmatch(r"(\d{1,6}|\d{1,3}[.,]\d{3}(?=[.,]))(?:[.,](\d{1,9}))?", text)
    if not found or re.fullmatch(r"[1-9][.,]\d{3}", text):
        return None
    return float(f"{re.sub('[.,]', '', found[1])}.{found[2] or 0}")
