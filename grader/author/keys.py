"""A course's secret keys, each built again when it is stale or damaged."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from grader.author import own
from grader.content import catalog
from grader.errors import UserError
from grader.judge.key import Key, Keys


def fingerprint(name: str, seed: int) -> str:
    """Changes whenever the key would, and does not give the seed away."""
    sources = own.sources.digests[name] if name in catalog.own() else own.engine_digest()
    return hashlib.sha256(f"{sources} {name} {seed}".encode()).hexdigest()


def write_keys(folder: Path, names: Iterable[str], seed: int) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    for name in names:
        if not is_current(folder, name, seed):
            key = Keys(folder).path(name)
            build_key(name, seed).save(key)
            key.with_suffix(".stamp").write_bytes(_stamp(key, name, seed))


def is_current(folder: Path, name: str, seed: int) -> bool:
    key = Keys(folder).path(name)
    stamp = key.with_suffix(".stamp")
    return key.exists() and stamp.exists() and stamp.read_bytes() == _stamp(key, name, seed)


def _stamp(key: Path, name: str, seed: int) -> bytes:
    return f"{fingerprint(name, seed)} {hashlib.sha256(key.read_bytes()).hexdigest()}".encode()


def build_key(name: str, seed: int) -> Key:
    # Imported here, since most runs find every key current.
    from grader.author import building, compiling

    if name in catalog.own():
        return compiling.build_key(own.sources.authored(name), catalog.exercise(name), seed)
    try:
        return building.secret_key(name, seed)
    except ModuleNotFoundError as error:
        raise UserError(
            f"The key of {name} must be built, which needs {error.name}. Install "
            "descent-kit[instructor], or copy keys/ from a computer that has it."
        ) from None
