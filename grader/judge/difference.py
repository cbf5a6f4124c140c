"""Shows a student the first wrong value of a result that has parts."""

from collections.abc import Sequence

import numpy as np

from grader.content.wording import contrast
from grader.i18n import _
from grader.judge.parts import PartedAnswer, Piece
from grader.judge.values import Raised, Table, form_of, items_of, read, shown
from grader.worker.messages import Arguments


def describe(answers: Sequence[PartedAnswer]) -> str:
    """The first wrong value, and the parts that are always right."""
    pieces = [piece for answer in answers for piece in answer.aligned]
    wrong = [piece for piece in pieces if not piece.right]
    text = _difference(wrong[0])
    spoilt = {piece.part for piece in wrong}
    sound = dict.fromkeys(piece.label for piece in pieces if piece.part not in spoilt)
    if sound and "" not in spoilt:
        text += " " + _("Right in every case: {parts}.").format(parts=", ".join(sound))
    return text


def inputs(case: Arguments) -> str:
    return ", ".join(f"{name}={shown(read(tree))}" for name, tree in case.items()) or "()"


def _difference(piece: Piece) -> str:
    expected, obtained, place = piece.expected, piece.obtained, piece.where
    if isinstance(expected, Raised):
        text = _("With {arguments}, your code should raise {name}.")
        return text.format(arguments=inputs(piece.sample.arguments), name=expected.name)
    values = {"expected": shown(expected), "obtained": shown(obtained)}
    if piece.comparable:
        index = tuple(np.argwhere(~np.atleast_1d(piece.agreement))[0].tolist())[: expected.ndim]
        place += f"[{piece.labels[index[0]]!r}]" if piece.labels else str(list(index) or "")
        one, other = expected[index].item(), obtained[index].item()
        values = {"expected": shown(one), "obtained": shown(other)}
        if isinstance(one, float) and isinstance(other, float):
            values = contrast(one, other)
    elif values["expected"] == values["obtained"] and form_of(expected) == form_of(obtained):
        # Both are cut short, so show where they part.
        if isinstance(expected, Table):
            expected, obtained, place = expected.index, obtained.index, place + ".index"
        rows = (x if isinstance(x, str) else items_of(x) for x in (expected, obtained))
        for n, (one, other) in enumerate(zip(*rows, strict=False)):
            if one != other:
                values, place = {"expected": shown(one), "obtained": shown(other)}, f"{place}[{n}]"
                break
    part = piece.label
    if place:
        part = _("entry {index} of {part}").format(index=place, part=part)
    text = _("With {arguments}, {part} should be {expected}. Yours is {obtained}.")
    return text.format(arguments=inputs(piece.sample.arguments), part=part, **values)
