"""Every small change to `reference/` is caught, but for those listed as equivalent."""

import tomllib
from pathlib import Path

import pytest

from grader.author.gate import survivors
from tests.gate.judging import EXERCISES

EQUIVALENT = {
    name: set(changes)
    for path in (Path(__file__).parent / "equivalent").glob("*.toml")
    for name, changes in tomllib.loads(path.read_text("utf-8")).items()
}


@pytest.mark.parametrize("name", EXERCISES)
def test_mutants_are_caught(name):
    passing = {mutant.change for mutant in survivors(name)}
    assert passing == EQUIVALENT.get(name, set()), "add a case, or list it in equivalent/"
