"""A reply as bytes. Student code can write these itself, so the reader believes none of it."""

import math
import re
from dataclasses import astuple

import numpy as np

from grader.worker.messages import Failure, Outcome, Reply
from grader.worker.wire import pack, unpack

MAX_TEXT = 500
_MAX_DEFAULTS = 50
_MAX_SKIPPED, _MAX_REASON = 100, 120
# Room for four texts whose every character takes JSON's longest escape.
_MAX_JSON_EACH = 4 * 12 * MAX_TEXT + 100
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Without colour codes, control characters, direction overrides or lone surrogates."""
    return _UNPRINTABLE.sub("", text)


def pack_reply(reply: Reply) -> bytes:
    outcomes = [
        [field[:MAX_TEXT] if isinstance(field, str) else field for field in astuple(outcome)]
        if isinstance(outcome, Failure)
        else outcome
        for outcome in reply.outcomes
    ]
    defaults = [item for item in reply.defaults.items() if _is_default(*item)][:_MAX_DEFAULTS]
    skipped = [(index, text[:_MAX_REASON]) for index, text in reply.skipped.items()]
    return pack(
        vars(reply)
        | {"outcomes": outcomes, "defaults": dict(defaults), "skipped": skipped[:_MAX_SKIPPED]}
    )


def unpack_reply(data: bytes, calls: int) -> Reply:
    """Whatever is not a sound reply to that many calls is a crash."""
    try:
        match unpack(data, max_json=(calls + 10) * _MAX_JSON_EACH):
            case {"stopped": "memory"}:
                return Reply([], "memory")
            case {"stopped": "output"}:
                return Reply([], "output")
            case {
                "stopped": None,
                "outcomes": list(outcomes),
                "defaults": dict(defaults),
                "statement": int() | None as statement,
                "skipped": list(skipped),
            } if len(outcomes) == calls and all(_is_default(*item) for item in defaults.items()):
                sound = [_outcome(outcome) for outcome in outcomes]
                return Reply(sound, None, "", defaults, statement, dict(map(_skipped, skipped)))
    except ValueError:
        pass
    return Reply([], "crash")


def _skipped(value: object) -> tuple[int, str]:
    match value:
        case [int(index), str(text)]:
            return index, printable(text[:_MAX_REASON])
    raise ValueError("Not a statement and its error.")


def _is_default(name: str, value: object) -> bool:
    is_number = isinstance(value, int | float) and abs(value) < 1e300
    return is_number and name.isidentifier() and len(name) <= 80


def _outcome(value: object) -> Outcome:
    match value:
        case np.ndarray() if value.dtype == np.float64 and _is_real_size(value.shape):
            return value
        case [
            "todo" | "form" | "syntax" | "import" | "raised" | "absent" as kind,
            str(name),
            str(text),
            str(file),
            int(line),
            str(source),
            bool(printed),
        ] if 0 <= line < 10**9:
            name, text, file, source = (printable(s[:MAX_TEXT]) for s in (name, text, file, source))
            return Failure(kind, name, text, file, line, source, printed)
    raise ValueError("Neither an array nor a failure.")


def _is_real_size(shape: tuple[int, ...]) -> bool:
    """An empty array takes no bytes, yet a loop over its 10¹⁵ rows would never end."""
    return 0 not in shape or math.prod(filter(None, shape)) <= 10**6
