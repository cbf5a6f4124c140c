"""An earlier name."""

from grader.lms.grid import SEPARATORS, id_key, lines, number_in, read_text  # noqa: F401
