"""Every small change to `reference/` is caught, but for those listed as equivalent."""

import ast
import copy
import inspect
import tomllib
from pathlib import Path

import pytest

from grader.author.stubs import reference_function
from tests.gate.judging import EXERCISES, PUBLIC, verdict

EQUIVALENT = {
    name: set(mutants)
    for path in (Path(__file__).parent / "equivalent").glob("*.toml")
    for name, mutants in tomllib.loads(path.read_text("utf-8")).items()
}
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
}


def replacements(node):
    match node:
        case ast.BinOp(left, op, right):
            yield from (ast.BinOp(left, other(), right) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
        case ast.Compare(left, [op], rest):
            yield from (ast.Compare(left, [other()], rest) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BoolOp(_, values):
            yield from values
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield ast.Constant(value * 1.01 or 0.1)


class Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(name):
    """Each mutant, under the line that changed in it."""
    reference = reference_function(name)
    tree = ast.parse(inspect.getsource(reference))
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            if isinstance(node, ast.arg | ast.FunctionDef) and hasattr(node, field):
                setattr(node, field, None)
    original = ast.unparse(tree).splitlines()
    for position, node in enumerate(ast.walk(tree)):
        for new in replacements(node):
            clone = copy.deepcopy(tree)
            source = ast.unparse(Swap(list(ast.walk(clone))[position], new).visit(clone))
            namespace = dict(reference.__globals__)
            exec(source, namespace)
            changed = next(b for a, b in zip(original, source.splitlines(), strict=True) if a != b)
            yield changed.strip(), namespace[name]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", EXERCISES)
def test_mutants_are_caught(name):
    statuses = [(line, verdict(name, f, PUBLIC[name]).status) for line, f in mutants(name)]
    assert statuses
    passing = {line for line, status in statuses if status == "passed"}
    assert passing == EQUIVALENT.get(name, set()), "add a case, or list it in equivalent/"
