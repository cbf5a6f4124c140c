"""Keeps a course's secrets and its students' work out of git, and from other users."""

from contextlib import suppress
from pathlib import Path

# Secrets, students' work, and what `release` writes again. Downloads and sheets lie at the top.
_NOT_FOR_GIT = """\
# Descent: secrets and students' work stay out of git, so back them up elsewhere.
/secret-seed
/keys/
/gradescope/
/released-exercises/
/gradebook.db*
/submitted/
/receipts/
/replaced/
/autograded/
/feedback/
/results/
/upload/
/*.zip
/*.csv
/.incoming/
/.lock
/kits/
"""


def ignore_private_files(root: Path) -> None:
    """Adds the lines that the course's .gitignore lacks. A later `!line` of the user's holds."""
    file = root / ".gitignore"
    with suppress(OSError):  # A course that we may only read is not ours to commit.
        old = file.read_bytes() if file.exists() else b""
        present = {line.strip() for line in old.splitlines()}
        if missing := [line for line in _NOT_FOR_GIT.encode().splitlines() if line not in present]:
            with file.open("ab") as stream:
                stream.write(b"\n".join([b""] * bool(old) + missing) + b"\n")


def keep_out_of_git(folder: Path) -> None:
    """For a folder of students' data whose name the user chose, unless it holds a project."""
    if not any((folder / name).exists() for name in (".gitignore", ".git", "course.toml")):
        (folder / ".gitignore").write_text("*\n")


def private_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    with suppress(PermissionError):  # A colleague owns it.
        folder.chmod(0o700)
