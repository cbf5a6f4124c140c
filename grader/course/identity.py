"""Who a hand-in belongs to, as far as the download tells."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

_UNSAFE = re.compile(r"^\W+|[^\w .@+'()-]|[ .]+$")
_LONGEST = 50  # characters, of up to four bytes: file systems stop at 255


@dataclass(frozen=True)
class Identity:
    """Stored with `dataclasses.asdict`, and read back with `Identity(**stored)`."""

    lms: str = ""
    """moodle, canvas, blackboard or brightspace; empty for a plain folder."""
    id: str = ""
    """The LMS's own id; in a plain folder, the file's stem or the folder's name."""
    name: str = ""
    """As the download spells it. It is the student's text: escape it."""
    prefix: str = ""
    """The start of the downloaded file's name, by which the LMS takes feedback back."""
    late: bool = False
    """Canvas's flag, which does not say how late."""
    anonymous: bool = False
    """True when `id` is a Canvas anonymous id, which no gradebook holds."""
    title: str = ""
    """The assignment's name in the LMS, which only Blackboard's download gives."""

    def student(self, assignment: str) -> str:
        """A folder name that is safe, and the same at every download."""
        if self.lms in ("", "blackboard"):
            return safe_name(self.id)
        # These ids mean someone else in another assignment, and the gradebook spans them all.
        scope = assignment if self.lms == "moodle" or self.anonymous else ""
        return safe_name("-".join(filter(None, (self.lms, scope, self.id))))


def safe_name(text: str) -> str:
    safe = _UNSAFE.sub("_", text[:_LONGEST])
    return text if text and safe == text else f"{safe}-{digest(text)}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def fold(text: str) -> str:
    """A name's letters and digits, which survive every LMS's way of writing it in a file name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
