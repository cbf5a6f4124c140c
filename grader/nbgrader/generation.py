"""Drives nbgrader's own generate_assignment, which turns source/ into release/."""

import logging
from pathlib import Path

import nbformat
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil, preprocessors
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import create_engine, text
from traitlets.config import Config

from grader.author.stubs import CODE_STUB
from grader.course.folder import Course
from grader.errors import UserError
from grader.nbgrader import gradebook
from grader.nbgrader.released import Notebook
from grader.nbgrader.reshaping import reshape

CLEAR_SOLUTIONS = {"code_stub": {"python": CODE_STUB}, "text_stub": ""}


def rehearse(notebook: Notebook, path: Path) -> None:
    """Find out, before anything is written, whether nbgrader will take an edited notebook."""
    copy = nbformat.from_dict(notebook)
    try:
        preprocessors.CheckCellMetadata().preprocess(copy, {})
        preprocessors.ClearSolutions().preprocess(copy, {})
    except (RuntimeError, nbformat.ValidationError) as error:
        cause = error.__context__ or error
        raise UserError(f"nbgrader refuses {path}: {str(cause).splitlines()[0]}") from None


def generate(course: Course, name: str, notebook: Notebook) -> None:
    folders = CourseDirectory(root=str(course.root), assignment_id=name, notebook_id=name)
    if not course.gradebook.exists():
        _create_gradebook(folders.db_url)
    with gradebook.connect(course) as database:
        reshape(database, name, notebook["cells"])
    log = logging.Logger(__name__, logging.ERROR)
    config = Config({"ClearSolutions": CLEAR_SOLUTIONS})
    try:
        GenerateAssignment(folders, config=config, log=log, force=True).start()
    except NbGraderException:
        raise UserError(f"nbgrader could not generate {name}: see its error above.") from None


def _create_gradebook(url: str) -> None:
    """nbgrader would run `alembic` for this, which is on PATH only in an activated environment."""
    version = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    engine = create_engine(url)
    with engine.begin() as connection:
        api.Base.metadata.create_all(connection)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:v)"), {"v": version})
    engine.dispose()
