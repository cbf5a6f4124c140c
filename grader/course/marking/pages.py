"""`grader marking`: shares out the written answers that wait for a mark, a page for each marker."""

import json
import re
from functools import cache
from pathlib import Path

from grader.course.folder import Course, write_if_changed
from grader.course.grading.publishing import questions_of
from grader.course.grading.writing import Finder
from grader.course.identity import safe_name
from grader.course.marks import Mark, read_marks
from grader.course.pages.markdown import rendered
from grader.course.privacy import keep_out_of_git
from grader.course.stored import fingerprint
from grader.course.submissions import digest_of
from grader.errors import UserError
from grader.nbgrader import released
from grader.nbgrader.gradebook import Entry
from grader.student.rendering import template

_MOST_MARKERS = 200
_MOST_OTHER_TEXT = 20_000


class Desk:
    """An assignment's hand-ins, as marking sees them. Use it under the course's lock."""

    def __init__(self, course: Course, name: str) -> None:
        self.assignment, self.marks = course.assignment(name), read_marks(course, name)
        finder = Finder(released.read(course, self.assignment), course.kit(name))
        self.writing = cache(lambda student: finder.read(course.submitted(name, student)))
        self._digest = cache(lambda student: digest_of(course.submitted(name, student)))
        self._record = course.results(name) / ".handed-out"
        self.handed_out: dict[str, str] = {}
        """The stamp of each answer that was last put on a page, by "ALIAS ITEM"."""
        if self._record.exists():
            self.handed_out = json.loads(self._record.read_bytes())

    def stamp(self, student: str, item: str) -> str:
        """It changes with the answer, or with any file where the answer is not all in its place."""
        writing = self.writing(student)
        is_whole = item in writing.answers and None not in writing.other.values()
        # The letter keeps a spreadsheet from reading a number.
        return "w" + fingerprint(writing.answers[item] if is_whole else self._digest(student))[:10]

    def hand_out(self, pile: list[tuple[str, Mark]]) -> None:
        stamps = {f"{alias(m.entry)} {item}": self.stamp(m.student, item) for item, m in pile}
        write_if_changed(self._record, json.dumps(self.handed_out | stamps).encode())


def alias(entry: Entry) -> str:
    """From the gradebook's random id for the hand-in, so that no name can be tried against it."""
    return f"anon-{entry.id[:10]}"


def write_pages(course: Course, name: str, out: Path, markers: str, hide_names: bool) -> None:
    names = _marker_names(markers)
    with course.locked():
        desk = Desk(course, name)
        if not (questions := questions_of(course, desk.assignment)):
            raise UserError(f"{name} has no written question with points: see `questions`.")
        if not (marks := [mark for mark in desk.marks if mark.entry.id]):
            raise UserError(f"{name} has no graded hand-in. Run `grader grade {name} SUBMISSIONS`.")
        marks.sort(key=lambda mark: mark.entry.id if hide_names else mark.student)
        # By question, so that as few people as possible mark each.
        pile = [(q, m) for q in questions for m in marks if q in m.unmarked or q in m.to_review]
        if not pile:
            print(f"{name}: every written answer has its mark.")
            return
        out.mkdir(parents=True, exist_ok=True)
        keep_out_of_git(out)
        for number, marker in enumerate(names):
            share = pile[number * len(pile) // len(names) : (number + 1) * len(pile) // len(names)]
            if not share:
                continue
            stem = f"{name}-{marker}"
            page = template("marking.html").render(
                title=f"{name}: marking ({marker})",
                stem=stem,
                answers=[_shown(desk, item, mark, hide_names) for item, mark in share],
                language_of_answers=desk.assignment.language,
                questions=[
                    {
                        "id": item,
                        "title": questions[item].title,
                        "text": rendered(questions[item].markdown, breaks=False),
                        "maximum": desk.assignment.questions[item],
                    }
                    for item in dict.fromkeys(item for item, _mark in share)
                ],
            )
            write_if_changed(out / f"{stem}.html", page.encode(errors="replace"))
            print(f"{out / stem}.html: {len(share)} to mark")
        desk.hand_out(pile)
    if ungraded := len(desk.marks) - len(marks):
        print(f"Left out, since they are not graded yet: {ungraded}. Run `grader grade {name}`.")
    print(f"Each page saves a CSV file. Take those in with `grader marks {name} FILE...`.")


def _marker_names(markers: str) -> list[str]:
    names = [safe_name(name.strip()) for name in markers.split(",") if name.strip()]
    if markers.strip().isdecimal():
        names = [f"marker-{n + 1}" for n in range(min(int(markers[:9]), _MOST_MARKERS + 1))]
    if not 0 < len({name.casefold() for name in names}) == len(names) <= _MOST_MARKERS:
        raise UserError(
            f"--markers takes a number from 1 to {_MOST_MARKERS}, or names that differ."
        )
    return names


def _shown(desk: Desk, item: str, mark: Mark, hide_names: bool) -> dict[str, object]:
    answer = desk.writing(mark.student).answers.get(item, "")
    other = desk.writing(mark.student).elsewhere(not hide_names, _MOST_OTHER_TEXT)
    if hide_names:  # Work is often signed. In an answer, a lone "Adam" may be the optimiser.
        words = filter(None, (mark.student, *mark.identity.labels, *mark.name.split()))
        other = re.sub(rf"(?i)\b({'|'.join(map(re.escape, words))})\b", "…", other)
        answer = answer.replace(mark.name, "…") if " " in mark.name else answer
    return {
        "item": item,
        "student": alias(mark.entry) if hide_names else mark.student,
        "name": alias(mark.entry) if hide_names else mark.who,
        "work": desk.stamp(mark.student, item),
        "html": rendered(answer) if answer else "",
        "other": other,
        "earlier": mark.scores[item] if item in mark.to_review else None,
        "earlier_comment": mark.comments.get(item, ""),
    }
