"""Writes keys to disk: a course's secret ones, and the public ones that ship with the kit."""

import hashlib
import os
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from grader.content import catalog
from grader.content.exercise import Experiment
from grader.judge.key import Key, Keys, store
from grader.worker.messages import Call

PUBLIC_SEED = 0
_SOURCES = ("assignments", "reference", "grader/judge", "grader/author")


@cache
def _sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in _SOURCES:
        for path in sorted((catalog.FOLDER.parent / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def fingerprint(name: str, seed: int) -> str:
    """Changes whenever the key would, and does not give the seed away."""
    return hashlib.sha256(f"{_sources_digest()} {name} {seed}".encode()).hexdigest()


def write_keys(folder: Path, names: Iterable[str], seed: int) -> None:
    """Build the keys that are missing or stale."""
    folder.mkdir(mode=0o700, exist_ok=True)
    keys = Keys(folder)
    stale = [name for name in dict.fromkeys(names) if not _current(keys.path(name), name, seed)]
    for name, key in _built(stale, seed):
        key.save(keys.path(name))
        _stamp_path(keys.path(name)).write_text(_stamp(keys.path(name), name, seed))


def write_public_keys(names: Iterable[str]) -> None:
    """Rebuild these exercises' public keys, and the expected curves of their experiments."""
    from grader.author.soundness import require_real_mistakes

    names = list(names)
    for name, key in _built(names, PUBLIC_SEED):
        require_real_mistakes(name, key)
        key.save(Keys.public().path(name))
    for experiment in catalog.experiments(catalog.exercises()):
        if set(names) & set(experiment.needs):
            _write_experiment(experiment)


def _stamp_path(key: Path) -> Path:
    return key.with_suffix(".stamp")


def _stamp(key: Path, name: str, seed: int) -> str:
    """Covers the key's own bytes too, so that a damaged key is rebuilt."""
    return f"{fingerprint(name, seed)} {hashlib.sha256(key.read_bytes()).hexdigest()}"


def _current(key: Path, name: str, seed: int) -> bool:
    stamp = _stamp_path(key)
    return key.exists() and stamp.exists() and stamp.read_text() == _stamp(key, name, seed)


def _built(names: list[str], seed: int) -> Iterable[tuple[str, Key]]:
    if not names:
        return []
    from joblib import Parallel, delayed

    from grader.author.building import build_key

    pool = Parallel(min(len(names), os.cpu_count() or 1))
    with warnings.catch_warnings():
        # joblib takes the import of torch for a leak, and replaces that worker between two keys.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        return zip(names, pool(delayed(build_key)(name, seed) for name in names), strict=True)


def _write_experiment(experiment: Experiment) -> None:
    from grader.author.building import trusted_output
    from grader.author.stubs import reference_function

    functions = [reference_function(name) for name in experiment.needs]
    # These are only drawn, so half the digits will do.
    runs = dict(experiment.runs())
    calls = {label: Call(experiment.probe, run) for label, run in runs.items()}
    expected = {
        label: trusted_output(functions, call, experiment.id).astype("float32")
        for label, call in calls.items()
    }
    store(Keys.public().experiment_path(experiment.id), expected | {"runs": runs})
