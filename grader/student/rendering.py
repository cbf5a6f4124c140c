"""The templates of the pages. Everything that goes into one is escaped."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from grader.i18n import _

_GRADER = Path(__file__).parent.parent


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_GRADER / "student/templates", _GRADER / "course/pages"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["_"] = _
    environment.filters["number"] = "{:g}".format
    return environment


def template(name: str) -> Template:
    return _environment().get_template(name)
