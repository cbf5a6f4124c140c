"""Model-written, model-labelled answers, each with `id`, `exercise`, `verdict` and `source`."""

import json
import tomllib
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "gate" / "answers"


@cache
def answers(files="*"):
    found = []
    for path in sorted(FOLDER.glob(f"{files}.jsonl")):
        found += map(json.loads, path.read_text("utf-8").splitlines())
    for path in sorted(FOLDER.glob(f"{files}.toml")):
        for name, group in tomllib.loads(path.read_text("utf-8")).items():
            found += ({"id": f"{name}.{k}", "exercise": name, **v} for k, v in group.items())
    return found


def code(*ids):
    """These answers as one file."""
    sources = {answer["id"]: answer["source"] for answer in answers()}
    return "\n\n".join(sources[each] for each in ids)
