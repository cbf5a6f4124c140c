import json
import subprocess
import sys

from grader.student.checking import Checker
from grader.worker.runner import Runner
from tests.learners import code

SGD = """
from helpers import scale

def sgd(g, p, eta, state, t):
    return p - scale(eta, g), None
"""


class CountingRunner(Runner):
    def run(self, program, calls):
        self.ran += program.functions
        return super().run(program, calls)


def test_only_what_changed_runs_again(tmp_path):
    def after(name, source):
        (tmp_path / name).write_text(source)
        runner.ran = []
        return checker.check().result.passed, runner.ran

    with CountingRunner() as runner:
        checker = Checker(runner, tmp_path / "work.py")
        (tmp_path / "helpers.py").write_text("def scale(a, b): return a * b")
        both = SGD + code("rmsprop.in_place")
        # A reading has one run for the short checks, and one for the lesson's.
        assert after("work.py", both) == (True, ["sgd", "sgd", "rmsprop", "rmsprop"])
        assert after("work.py", f"# A comment.\nunused = 1\n{both}") == (True, [])
        assert after("helpers.py", "def scale(a, b): return a + b") == (False, ["sgd"] * 4)


def test_watch_checks_again_on_save_and_survives_a_broken_file(tmp_path):
    def notebook(source):
        return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": source}]})

    def screen_after(text):
        draft = tmp_path / "draft"
        draft.write_text(text)
        draft.replace(work)
        return screen()

    def screen():
        return "".join(iter(lambda: next(watcher.stdout).split("Watching")[0], ""))

    work = tmp_path / "work.ipynb"
    work.write_text(notebook(code("rmsprop.adagrad")))
    command = [sys.executable, "-u", "-m", "grader", "check", work, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        try:
            assert "Total: 0/14" in screen()
            assert "work.ipynb" in screen_after("{")
            assert "Total: 14/14" in screen_after(notebook(code("rmsprop.in_place")))
        finally:
            watcher.kill()
