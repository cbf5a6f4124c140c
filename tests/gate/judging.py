"""Judges trusted functions in this process, which is quick enough for thousands of them."""

import os
from dataclasses import replace

from grader.author.building import seeded_samples, with_mistakes
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.judge.evidence import calls
from grader.judge.key import Keys
from grader.judge.verdict import judge
from grader.worker.messages import Limits, Reply
from grader.worker.probing import attempt

EXERCISES = list(catalog.exercises())
SEEDS = [2**100 + n for n in range(int(os.environ.get("DESCENT_GATE_SEEDS", 3)))]
PUBLIC = Keys.public()


def secret_key(name, seed, diagnoses=False):
    """The public key with other seeded inputs. Published runs are the same under every seed."""
    exercise, public = catalog.exercise(name), PUBLIC[name]
    key = replace(public, seeded=seeded_samples(exercise, seed), traces=public.traces[:0])
    return with_mistakes(exercise, key, combined=False) if diagnoses else key


def outcomes(name, function, key, headlines=False):
    """Without `headlines`, the long published runs are granted as right."""
    todo = calls(catalog.exercise(name), key)
    granted = [] if headlines else [sample.expected for sample in key.published]
    return [attempt([function], call) for call in todo[: len(todo) - len(granted)]] + granted


def judged(name, key, replies, function=None):
    """`function` answers any further calls that a diagnosis makes."""
    first = [replies]

    def run(more):
        return Reply(first.pop() if first else [attempt([function], call) for call in more])

    return judge(catalog.exercise(name), Scheme.of([name]), key, run, Limits())


def verdict(name, function, key, headlines=False):
    return judged(name, key, outcomes(name, function, key, headlines), function)


def function_in(source, name):
    namespace = {"__name__": __name__}
    exec(source, namespace)
    return namespace[name]
