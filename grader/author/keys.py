"""Writes keys to disk: a course's secret ones, and the public ones that ship with the kit."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from grader.author import own
from grader.content import catalog
from grader.content.exercise import Experiment
from grader.errors import UserError
from grader.judge.key import Key, Keys, store
from grader.worker.messages import Call

_SOURCES = ("assignments", "reference", "grader/judge", "grader/author")


@cache
def sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in _SOURCES:
        for path in sorted((catalog.FOLDER.parent / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def fingerprint(name: str, seed: int) -> str:
    """Changes whenever the key would, and does not give the seed away."""
    sources = own.sources.digests[name] if name in catalog.own() else sources_digest()
    return hashlib.sha256(f"{sources} {name} {seed}".encode()).hexdigest()


def write_keys(folder: Path, names: Iterable[str], seed: int) -> None:
    """Build the keys that are missing or stale."""
    folder.mkdir(mode=0o700, exist_ok=True)
    keys = Keys(folder)
    stale = [name for name in dict.fromkeys(names) if not is_current(folder, name, seed)]
    for name in stale:
        _built(name, seed).save(keys.path(name))
        _stamp_path(keys.path(name)).write_text(_stamp(keys.path(name), name, seed))


def write_public_keys(names: Iterable[str]) -> None:
    """Rebuild these exercises' public keys, and the expected curves of their experiments."""
    from grader.author.building import public_key
    from grader.author.soundness import require_real_mistakes

    names = list(names)
    for name in names:
        key = public_key(name)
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


def is_current(folder: Path, name: str, seed: int) -> bool:
    key = Keys(folder).path(name)
    stamp = _stamp_path(key)
    return key.exists() and stamp.exists() and stamp.read_text() == _stamp(key, name, seed)


def _built(name: str, seed: int) -> Key:
    from grader.author.building import build_key

    try:
        return build_key(name, seed)
    except ModuleNotFoundError as error:
        raise UserError(
            f"The key of {name} must be built, which needs {error.name}. Install "
            "descent-kit[instructor], or copy keys/ from a computer that has it."
        ) from None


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
