"""Stops an author's slip before it reaches students as a wrong grade or a lost diagnosis."""

from grader.author.building import answers_of, right_trace
from grader.author.marking import marking
from grader.author.stubs import reference_function
from grader.content import catalog
from grader.errors import GraderError, UserError
from grader.judge.comparison import matching_rows, trace_tolerances
from grader.judge.key import Key, Keys
from grader.worker.messages import Function


def require_current_public_key(name: str) -> None:
    """Kits hold this key and courses build their own, so a stale one misleads every student."""
    if name in catalog.own():
        return  # Its key is compiled with it.
    reference = reference_function(name)
    try:
        is_current = _passes(name, reference, Keys.public()[name])
    except GraderError:
        is_current = False
    if not is_current:
        raise UserError(
            f"The public key of {name} is missing, or its reference no longer passes it. In the "
            f"repository, run `nox -s generate -- {name}`."
        )


def require_real_mistakes(name: str, key: Key) -> None:
    declared = marking(name)
    if not _passes(name, declared.making([], reference_function(name)), key):
        raise UserError(
            f"With no slip, the family of {name} should be a right answer, and is not. It takes "
            "`slips` first, then the student's arguments."
        )
    if rows := matching_rows(key.traces, right_trace(key), trace_tolerances(key.seeded)):
        harmless = key.mistakes[key.combinations[rows[0]][0]]
        raise UserError(
            f"The mistake {harmless.id!r} of {name} passes every case. Check its spelling in the "
            "family, or add a case that shows it."
        )


def _passes(name: str, function: Function, key: Key) -> bool:
    return all(answer.right for answer in answers_of(function, catalog.exercise(name), key))
