"""The hook of a course that `init` joined, whose nbgrader_config.py is not ours to edit.

A JSON configuration can only name classes. nbgrader imports the one below as it sets up
`Autograde`, just before starting it, and that import puts the hook in place.
"""

from nbconvert.exporters import NotebookExporter as Exporter
from nbgrader.converters import Autograde

from grader.nbgrader.hook import autograde

__all__ = ["Exporter"]

Autograde.start = autograde
