"""`grader marks`: takes the markers' files into the gradebook, all of them or nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from grader.course import stored
from grader.course.folder import Course
from grader.course.grading.publishing import publish
from grader.course.identity import fold
from grader.course.marking.pages import Desk, alias
from grader.course.marking.rows import Row, points_in, read_rows, refuse, unread_columns
from grader.course.marks import Mark
from grader.course.schema import did_you_mean
from grader.course.submissions import read_submissions
from grader.errors import UserError
from grader.lms.grid import id_key
from grader.nbgrader import gradebook
from grader.nbgrader.gradebook import Entry

_COMMENTS = ("comment", "comments", "commentaire", "commentaires", "feedback")


@dataclass
class Given:
    """What the files say of one student's item."""

    points: float | None = None
    where: str = ""
    comments: list[str] = field(default_factory=list)


def merge(course: Course, name: str, files: Sequence[Path], replace: bool = False) -> None:
    rows = [row for file in files for row in read_rows(file, ["student", "item", "points"])]
    with course.locked():
        desk = Desk(course, name)
        submissions = read_submissions(course, name)
        results = stored.load(course, desk.assignment, submissions)
        with gradebook.connect(course) as database:
            entries = gradebook.read_entries(database, name)
            given = _collect(rows, desk, entries, set(results), replace)
            for (student, item), each in given.items():
                grade = entries[student].grades[item]
                # The comment that went with the mark of earlier work goes with that mark.
                is_outdated = grade.manual is not None and grade.needs_marking
                if each.points is not None:
                    gradebook.set_score(database, grade, each.points)
                if each.comments:
                    comment = entries[student].comments[item]
                    kept = "" if replace or is_outdated else comment.manual or ""
                    text = "\n\n".join(_distinct([kept, *each.comments]))
                    gradebook.update(database, "comment", comment.id, manual_comment=text)
        marks = publish(course, desk.assignment, submissions, results)
    scored = sum(each.points is not None for each in given.values())
    waiting = sum(len(mark.unmarked) for mark in marks)
    print(f"{name}: marks taken in: {scored}. Written answers still to mark: {waiting}.")
    if unread := unread_columns(rows, ["student", "item", "points", "work", *_COMMENTS]):
        print(f"Columns not read: {unread}. Comments go under 'comment'.")


def _distinct(texts: list[str]) -> Iterator[str]:
    """A comment that was taken in before, or that another one repeats, stands once."""
    unique = list(dict.fromkeys(filter(None, texts)))
    return (text for text in unique if sum(text in other for other in unique) == 1)


def _collect(
    rows: Iterable[Row], desk: Desk, entries: dict[str, Entry], graded: set[str], replace: bool
) -> dict[tuple[str, str], Given]:
    roll, maxima = _roll(desk.marks), desk.assignment.maxima
    items = {item.casefold(): item for item in maxima} | {item: item for item in maxima}
    given: dict[tuple[str, str], Given] = defaultdict(Given)
    problems = []
    for row in rows:
        typed, comment = row.cells.get("points", ""), _comment(row)
        if not (typed or comment):
            continue
        try:
            _require_whole(row, typed)
            student, item = _student(row.cells.get("student", ""), roll), row.cells.get("item", "")
            if not (item := items.get(item) or items.get(item.casefold(), "")):
                advice = did_you_mean(row.cells.get("item", "")[:60], maxima)
                raise UserError(f"no exercise or question with points has this name. {advice}")
            _require_same_work(row, desk, student, item, entries.get(student, Entry()))
            if student not in graded or student not in entries:
                raise UserError(
                    f"{student} is not graded in its present state: run `grader grade`."
                )
            each, grade = given[student, item], entries[student].grades[item]
            each.comments += [comment] * bool(comment)
            if not typed:
                continue
            points = points_in(typed, maxima[item])
            gets = f"{student} gets {points:g} for {item}, but"
            if each.points not in (None, points):
                raise UserError(f"{gets} {each.points:g} in {each.where}.")
            each.points, each.where = points, row.where
            # A mark from before the work changed is there to be replaced.
            if grade.manual not in (None, points) and not (replace or grade.needs_marking):
                raise UserError(f"{gets} has {grade.manual:g} already. --replace changes it.")
        except UserError as error:
            problems.append(f"{row.where}: {error}")
    refuse(problems, "Nothing was changed.")
    return given


def _comment(row: Row) -> str:
    return "\n\n".join(filter(None, map(row.cells.get, _COMMENTS)))


def _require_whole(row: Row, points: str) -> None:
    """`2,5 good` is 2.5 points, or 2 points and a comment. Only quotation marks can tell."""
    following = dict(pairwise(row.cells)).get("points")
    may_go_on = following not in ("student", "item") and row.cells.get(following or "", "")[:1]
    is_cut = may_go_on and re.search(rf"(^|,)\s*{re.escape(points)}\s*,\s*\d", row.commas)
    if any(row.extra) or (is_cut and re.fullmatch(r"\+?\d+", points)):
        raise UserError(
            "a separator seems to cut a cell in two. Write points with a full stop, as in 2.5 or "
            '2.0, and put a comment between "quotation marks".'
        )


def _require_same_work(row: Row, desk: Desk, student: str, item: str, entry: Entry) -> None:
    """A line typed without the `work` column is about what `grader marking` last showed."""
    seen = row.cells.get("work") or desk.handed_out.get(f"{alias(entry)} {item}")
    if seen and seen.casefold() != desk.stamp(student, item):
        raise UserError(
            f"{student}'s work for {item} has changed since it was given out for marking. Remove "
            "this line, and run `grader marking` again to see the new work."
        )


def _roll(marks: list[Mark]) -> list[dict[str, set[str]]]:
    """Who answers to what: by exact id, by any spelling of an id, then by name."""
    exact, ids, names = (defaultdict[str, set[str]](set) for _kind in range(3))
    for mark in marks:
        exact[mark.student].add(mark.student)
        hidden = mark.entry.id and alias(mark.entry)
        for key in filter(None, (mark.student, mark.identity.id, *mark.identity.aliases, hidden)):
            ids[id_key(key)].add(mark.student)
        names[fold(mark.name)].add(mark.student)
    return [exact, ids, names]


def _student(cell: str, roll: list[dict[str, set[str]]]) -> str:
    for known, key in zip(roll, (cell, id_key(cell), fold(cell)), strict=True):
        if key and (found := known.get(key)):
            if len(found) > 1:
                raise UserError(f"{cell!r} may be {' or '.join(sorted(found))}: give the id.")
            return next(iter(found))
    raise UserError(f"no student with a hand-in is called {cell[:60]!r}.")
