"""What both of the page's workers boot with. Only the judge's goes on to import checking.py."""

from importlib import import_module

from grader.browser.guest import answer
from grader.content import catalog

__all__ = ["answer"]

catalog.exercises()  # A probe that came later would be compiled again after each reset.


def __getattr__(name: str) -> object:
    return getattr(import_module("grader.web.checking"), name)
