"""What both of the page's workers boot with. Only the judge's goes on to import checking.py."""

import io
import marshal
import re
import sys
import zipfile
from base64 import b64encode
from hashlib import sha256
from importlib import import_module
from importlib.util import MAGIC_NUMBER

from grader.browser.guest import answer
from grader.content import catalog

__all__ = ["answer", "bytecode"]

catalog.exercises()  # A probe that came later would be compiled again after each reset.


def __getattr__(name: str) -> object:
    return getattr(import_module("grader.web.checking"), name)


def bytecode(_data: bytes) -> bytes:
    """For bytecode.py: a zip of all that the page imports, by source's hash and path, in base64."""
    import_module("grader.web.checking")
    specs = (getattr(module, "__spec__", None) for module in [*sys.modules.values()])
    loaders = {spec.origin: spec.loader for spec in specs if spec and spec.origin}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, loader in loaders.items():
            if name := re.search(r"(?:\.zip|site-packages)/(.*\.py)$", path):
                source = loader.get_data(path)
                code = marshal.dumps(compile(source, path, "exec", dont_inherit=True))
                # Of the header of a .pyc file, only the version counts where there is no source.
                header = MAGIC_NUMBER + bytes(12)
                archive.writestr(f"{sha256(source).hexdigest()}/{name[1]}", header + code)
    return b64encode(buffer.getvalue())
