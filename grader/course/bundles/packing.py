"""Zips whose bytes depend on their content alone."""

import io
import stat
import zipfile
from pathlib import Path

Files = dict[str, bytes]
TEMPLATES = Path(__file__).with_name("templates")


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
