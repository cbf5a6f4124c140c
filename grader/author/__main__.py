"""Regenerates what the repository derives from `reference/` and `assignments/`."""

import sys

from grader.author.building import public_key, trusted_output
from grader.author.stubs import reference_function, write_template
from grader.content import catalog
from grader.content.exercise import Experiment
from grader.errors import GraderError, UserError
from grader.judge.key import Keys, store
from grader.worker.messages import Call


def write_curves(experiment: Experiment) -> None:
    """They are only drawn, so half the digits will do."""
    functions = [reference_function(name) for name in experiment.needs]
    runs = dict(experiment.runs())
    expected = {
        label: trusted_output(functions, Call(experiment.probe, run), experiment.id).astype("f4")
        for label, run in runs.items()
    }
    store(Keys.public().experiment_path(experiment.id), expected | {"runs": runs})


try:
    names = [catalog.exercise(name).id for name in sys.argv[1:] or catalog.exercises()]
    for name in names:
        public_key(name).save(Keys.public().path(name))
    for experiment in catalog.experiments(catalog.exercises()):
        if set(names) & set(experiment.needs):
            write_curves(experiment)
    write_template(catalog.FOLDER.parent / "student_template")
except (UserError, GraderError) as error:
    sys.exit(str(error))
