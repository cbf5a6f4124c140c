"""Every small change to `reference/` is caught, but for those listed as equivalent."""

import tomllib
from pathlib import Path

import pytest

from grader.author.mutations import Mutator
from grader.author.stubs import source_of
from grader.content import catalog
from tests.gate.judging import EXERCISES, PUBLIC

EQUIVALENT = {
    name: set(changes)
    for path in (Path(__file__).parent / "equivalent").glob("*.toml")
    for name, changes in tomllib.loads(path.read_text("utf-8")).items()
}


@pytest.mark.parametrize("name", EXERCISES)
def test_mutants_are_caught(name):
    mutator = Mutator(source_of(name), catalog.exercise(name), PUBLIC[name], {})
    passing = {change for _line, change in mutator.survivors(effort=float("inf"))}
    assert passing == EQUIVALENT.get(name, set()), "add a case, or list it in equivalent/"
