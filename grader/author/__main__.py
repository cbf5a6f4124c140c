"""Regenerates what the repository derives from `reference/` and `assignments/`."""

import sys

from grader.author.keys import write_public_keys
from grader.author.stubs import write_template
from grader.content import catalog
from grader.errors import GraderError, UserError

try:
    write_public_keys(catalog.exercise(name).id for name in sys.argv[1:] or catalog.exercises())
    write_template(catalog.FOLDER.parent / "student_template")
except (UserError, GraderError) as error:
    sys.exit(str(error))
