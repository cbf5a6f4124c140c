"""A light kit and the web page have NumPy and nothing else to check with."""

import subprocess
import sys

CHECK_EVERY_REFERENCE = """
import sys

sys.modules.update(dict.fromkeys(["matplotlib", "scipy", "sklearn", "torch"]))

import reference
from grader.content import catalog
from grader.content.scheme import Scheme
from grader.judge.key import Keys
from grader.judge.verdict import judge
from grader.worker.messages import Limits, Reply
from grader.worker.probing import attempt

assert catalog.experiments(catalog.exercises())
for name, exercise in catalog.exercises().items():
    def run(calls):
        return Reply([attempt([getattr(reference, name)], call) for call in calls])

    print(judge(exercise, Scheme.of([name]), Keys.public()[name], run, Limits()).status)
"""


def test_every_check_runs_with_numpy_alone():
    statuses = subprocess.check_output([sys.executable, "-c", CHECK_EVERY_REFERENCE], text=True)
    assert set(statuses.split()) == {"passed"}
