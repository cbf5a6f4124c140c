"""Probes for the worker's tests, and short ways to run a source through them."""

import ast
import textwrap
from dataclasses import replace

from grader.worker.messages import Call, Failure, Fragment, Program
from grader.worker.returned import as_array


def direct(function, **arguments):
    return as_array(function(**arguments), "numbers")


def program(source):
    source = textwrap.dedent(source).strip()
    lines = source.splitlines()
    statements = [
        Fragment("answer.py", node.lineno, "\n".join(lines[node.lineno - 1 : node.end_lineno]))
        for node in ast.parse(source).body
    ]
    return Program(("f",), tuple(statements))


def run(runner, body, any_import=False, libraries=(), **arguments):
    """Runs `body` as a function of `arguments`. It starts on line 3 and returns 1 by default."""
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    source = (
        f"import os, sys, time, numpy as np\ndef f({', '.join(arguments)}):\n{body}\n    return 1"
    )
    runner.reset()
    return runner.run(
        replace(program(source), libraries=libraries), [Call(direct, arguments)], any_import
    )


def value(reply):
    assert reply.stopped is None, reply
    [outcome] = reply.outcomes
    assert not isinstance(outcome, Failure), outcome
    return outcome.tolist()


def failure(reply):
    assert reply.stopped is None, reply
    [outcome] = reply.outcomes
    assert isinstance(outcome, Failure), outcome
    return outcome
