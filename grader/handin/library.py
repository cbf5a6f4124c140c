"""A hand-in's files as modules that can import each other."""

import ast
import posixpath
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from grader.handin.data import DataFiles
from grader.handin.documents import Document, read_documents
from grader.handin.errors import Unreadable
from grader.handin.files import CODE_SUFFIX, own_files
from grader.handin.folders import Reader
from grader.handin.ipython import module_name
from grader.handin.script import Script
from grader.handin.statements import Statement
from grader.i18n import _
from grader.worker import notebook
from grader.worker.imports import is_allowed

MAX_CODE_KB = 500
_COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)$")
"""What a browser or an LMS adds to the name of a file that it has seen before."""


class Library:
    def __init__(
        self, documents: Sequence[Document], others: Mapping[str, Reader], beside: Path | None
    ) -> None:
        """`others` are the files that hold no code. Those in `beside` are read only on demand."""
        self.data = DataFiles(documents, others, beside)
        documents = list({document.name: document for document in documents}.values())
        self._beside = beside
        self._size = 0
        self._count(documents)
        self._scripts: dict[Document, Script | None] = {}
        self._paths: dict[str, Document] = {}
        for document in sorted(documents, key=lambda d: (d.interactive, len(d.name))):
            stem = CODE_SUFFIX.sub("", document.name).removesuffix("/__init__")
            self._paths.setdefault(_COPY_NUMBER.sub("", stem), document)
        for document in documents:  # As `%run` names them.
            folder, file = posixpath.split(CODE_SUFFIX.sub("", document.name))
            self._paths.setdefault(posixpath.join(folder, module_name(file)), document)
        self._folders = {str(p) for d in documents for p in PurePosixPath(d.name).parents}
        self._found: dict[tuple[Document, str, int], str | None] = {}
        self.scripts = list(filter(None, map(self._script, documents)))
        self.lost_reads = self.data.lost_reads(
            [s for each in self.scripts for s in each.statements]
        )

    def _script(self, document: Document) -> Script | None:
        """None while it is being analysed, as when two files import everything from each other."""
        if document not in self._scripts:
            self._scripts[document] = None
            self._scripts[document] = Script(
                document, partial(self.source_of, document), partial(self.is_foreign, document)
            )
        return self._scripts[document]

    def find(self, importer: Document, module: str, level: int = 0) -> str | None:
        """The path, without suffix, of the student's file or folder that an import names."""
        key = (importer, module, level)
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def at(self, path: str | None) -> Script | None:
        document = self._paths.get("__init__" if path == "." else path or "")
        return self._script(document) if document else None

    def source_of(self, importer: Document, statement: Statement) -> Script | None:
        """The student's file that an import statement reads."""
        return self.at(self.find(importer, *_imported_module(statement)))

    def is_foreign(self, importer: Document, statement: Statement) -> bool:
        """Whether it imports what is neither the student's nor allowed in an answer."""
        module, level = _imported_module(statement)
        is_provided = is_allowed(module) or module in notebook.MODULES
        return not is_provided and not self.find(importer, module, level)

    def _count(self, documents: Sequence[Document]) -> None:
        self._size += sum(len(cell.source) for document in documents for cell in document.cells)
        if self._size > MAX_CODE_KB * 1024:
            message = _("There is more than {limit} KB of code. Leave out data and other projects.")
            raise Unreadable(message.format(limit=MAX_CODE_KB))

    def _search(self, importer: Document, module: str, level: int) -> str | None:
        relative = module.replace(".", "/")
        folders = [str(folder) for folder in PurePosixPath(importer.name).parents]
        folders = folders[max(0, level - 1) :]
        is_library = not level and is_allowed(module)
        # Elsewhere in the hand-in too: the student may have added to `sys.path`.
        for folder in folders[:1] if is_library else [*folders, *sorted(self._folders)]:
            path = posixpath.normpath(posixpath.join(folder, relative))
            document = self._paths.get(path) or self._read_beside(path)
            if document and document is not importer and not (is_library and document.interactive):
                return path
            if path in self._folders and not is_library:
                return path
        return None

    def _read_beside(self, path: str) -> Document | None:
        if self._beside is None:
            return None
        if (self._beside / path).is_dir():
            self._folders.add(path)
        for name in (f"{path}.py", f"{path}/__init__.py"):
            if (file := self._beside / name).is_file():
                with suppress(Unreadable):  # The import then fails, and says so.
                    for _name, data in own_files(file):
                        document = read_documents(name, data)[0]
                        self._count([document])
                        self._paths[path] = document
        return self._paths.get(path)


def _imported_module(statement: Statement) -> tuple[str, int]:
    if isinstance(statement.node, ast.ImportFrom):
        return statement.node.module or "", statement.node.level
    return statement.alias.name if statement.alias else "", 0
