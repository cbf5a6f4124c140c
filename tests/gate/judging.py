"""What the gate's tests share."""

import os
from dataclasses import replace

from grader.author.building import seeded_samples
from grader.author.gate import function_in as function_in
from grader.author.gate import judged as judged
from grader.author.gate import outcomes as outcomes
from grader.author.gate import verdict as verdict
from grader.content import catalog
from grader.judge.key import Keys

EXERCISES = list(catalog.exercises())
SEEDS = [2**100 + n for n in range(int(os.environ.get("DESCENT_GATE_SEEDS", 3)))]
PUBLIC = Keys.public()


def secret_key(name, seed):
    """The public key with other seeded inputs. Published runs are the same under every seed."""
    exercise, public = catalog.exercise(name), PUBLIC[name]
    return replace(public, seeded=seeded_samples(exercise, seed), traces=public.traces[:0])
