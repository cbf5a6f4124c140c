"""The cases in which we cannot know what an answer is worth, so that its grade waits."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from grader.handin import record
from grader.i18n import _
from grader.judge.readings import Tried, waiting
from grader.result import ExerciseResult

# Errors that another Python, NumPy or SciPy in common use does not raise.
_OF_A_VERSION = re.compile(
    r"was removed in|has been removed|was a deprecated alias"
    r"|(module '[\w.]+' has no attribute|cannot import name) '(trapz|in1d|row_stack|math|product"
    r"|cumproduct|alltrue|sometrue|Inf|NaN|NINF|float_|asfarray|batched|sumprod|fma)'"
    r"|unexpected keyword argument '(newshape|interpolation|fix_imports)'"
    + (r"|SyntaxError: f-string" if sys.version_info < (3, 12) else "")
    + (r"|multiple exception types must be" if sys.version_info < (3, 14) else "")
)


def between_files(best: ExerciseResult, attempts: Sequence[Tried]) -> ExerciseResult:
    """Equal points settle it. Anything else would be a guess, or a reward for hedging."""
    found = [each for each in attempts if each.found_function]
    if len({(each.result.points, each.result.status == "waiting") for each in found}) < 2:
        return best
    scores = ", ".join(f"{each.script.name} ({each.result.points:g})" for each in found)
    text = _(
        "Several files answer it, for different points: {scores}. Keep only the one that counts."
    )
    return waiting(best, _("which file?"), text.format(scores=scores))


def for_text_cell(unwritten: ExerciseResult, cell: str | None) -> ExerciseResult:
    if cell is None:
        return unwritten
    text = _("The code is in a text cell, where it cannot run: {cell}. Make that a code cell.")
    reason = text.format(cell=cell)
    return waiting(replace(unwritten, message=""), _("in a text cell"), reason)


def for_versions(result: ExerciseResult, checks: Sequence[record.Check]) -> ExerciseResult:
    """Our check and the student's have the same inputs: only the computers or the files differ."""
    if result.status in ("passed", "waiting"):
        return result
    own = [check for check in checks if check.code == record.digest(result)]
    better = ("passed", "failed") if result.status == "error" else ("passed",)
    if theirs := next((check.versions for check in own if check.status in better), None):
        text = _(
            "The same function did better in the student's own check, with {theirs}, than here, "
            "with {ours}. A version, a file or a deleted cell may explain it."
        )
    elif not own and result.status == "error" and _OF_A_VERSION.search(result.message):
        text = _("This error may come from our versions, {ours}: the student's are not recorded.")
    else:
        return result
    reason = text.format(theirs=theirs, ours=record.versions())
    return waiting(result, _("it may work on the student's computer"), reason)
