"""The page's side of Python. It runs in the judge's worker, and python.js calls it.

A worker cannot wait for another. So when the engine needs the student's code run, `Replay` breaks
it off, the page runs that job, and the engine starts again with one more reply.
"""

import json
import shutil
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from markupsafe import Markup

from grader.browser.outcome import Run
from grader.errors import UserError
from grader.handin.answers import Question, as_script
from grader.handin.reading import HandIn, read_handin
from grader.handin.record import UPLOAD, packed
from grader.i18n import _, speaking
from grader.judge.engine import Engine
from grader.judge.failures import describe_failure, describe_stop
from grader.judge.key import Keys
from grader.result import ExerciseResult, Result
from grader.student.chart import svg
from grader.student.hints import first_hints, hinting_by, upload_advice
from grader.student.page import exercise_card
from grader.student.rendering import prose, template
from grader.student.task import KIT_FILE, Task
from grader.web.opening import companions, opened
from grader.web.playground import playgrounds
from grader.worker.jobs import pack_job
from grader.worker.messages import Call, Failure, Limits, Program, Reply

Json = dict[str, Any]

# page.py puts these files beside this one.
_KIT = Path(__file__).with_name("kit")
_TASK = Task.described(json.loads((_KIT / KIT_FILE).read_bytes()))
_PAGE = json.loads((_KIT / "page.json").read_bytes())
_KEYS = Keys.public()
_FOLDER = Path(mkdtemp(), "work")
# Not at the end of the script, where their quotes would close a string that the code left open.
_ANSWERS = f"{Path(_PAGE['script']).stem}-answers.py"


class Unanswered(BaseException):
    """Not an Exception, which the engine would take for a fault of its own."""


class Replay:
    """The backend of one request. It knows only the replies that the page has brought."""

    def __init__(self, request: Json) -> None:
        self.limits = Limits()
        self._request = request
        self._replies: dict[bytes, Reply] = {}
        self._job, self._calls, self._fresh = b"", 0, True

    def run(self, program: Program, calls: Sequence[Call]) -> Reply:
        self._job, self._calls = pack_job(program, calls), len(calls)
        if self._job not in self._replies:
            raise Unanswered
        self._fresh = False
        return self._replies[self._job]

    def reset(self) -> None:
        self._fresh = True

    def attempt(self) -> Json:
        """The request's answer, or else the next job to run."""
        self.reset()
        try:
            return _ACTIONS[self._request["action"]](self._request, self)
        except Unanswered:
            job = b64encode(self._job).decode()
            return {"job": job, "fresh": self._fresh, "seconds": self.limits.seconds}

    def learn(self, run: Run) -> None:
        self._replies[self._job] = run.reply(self._calls)


def _exposed(function: Callable[[Any], Json]) -> Callable[[bytes], bytes]:
    """Requests and their answers are JSON, with any bytes in base64."""

    def call(request: bytes) -> bytes:
        with speaking(_TASK.language or "en"):
            try:
                return json.dumps(function(json.loads(request))).encode()
            except UserError as error:
                return json.dumps({"refusal": str(error)}).encode()

    return call


_replay = Replay({})


@_exposed
def warm(_request: None) -> Json:
    """While the student's worker starts: imports this module, and compiles a result's templates."""
    for name in ("cell.html", "cards.html", "code.html", "chart.svg"):
        template(name)
    return {}


@_exposed
def begin(request: Json) -> Json:
    global _replay
    _replay = Replay(request)
    return _replay.attempt()


@_exposed
def resume(run: Json) -> Json:
    _replay.learn(Run(**run))
    return _replay.attempt()


@_exposed
def hints(request: Json) -> Json:
    given = first_hints(request["name"], request["count"])
    return {"html": _paragraphs(given), "shown": len(given)}


@_exposed
def open_files(files: dict[str, str]) -> Json:
    with TemporaryDirectory() as folder:
        paths = _written(Path(folder), files.items())
        return opened(paths[0] if len(paths) == 1 else Path(folder), _TASK)


def _written(folder: Path, files: Iterable[tuple[str, str]]) -> list[Path]:
    contents = {folder / name: b64decode(data) for name, data in files}
    for path, data in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(contents)


def _read(request: Json) -> HandIn:
    return _laid_out(request["code"], tuple(request["files"].items()))


@lru_cache(maxsize=1)
def _laid_out(code: str, files: tuple[tuple[str, str], ...]) -> HandIn:
    """The folder that the student would have with the kit."""
    shutil.rmtree(_FOLDER, ignore_errors=True)
    script = _PAGE["script"], b64encode(code.encode(errors="replace")).decode()
    _written(_FOLDER, [*_PAGE["files"].items(), *files, script])
    return read_handin(_FOLDER, _TASK.scheme.points, kit=_TASK.name)


def _grade(task: Task, handin: HandIn, backend: Replay) -> Result:
    result = Engine(task.scheme, backend, public=_KEYS).grade(handin)
    if not result.exercises:
        raise UserError(result.withheld)
    return result


def _check(request: Json, backend: Replay) -> Json:
    handin = _read(request)
    return _verdict(_grade(_TASK.only(request["only"]), handin, backend), handin)


def _hand_in(request: Json, backend: Replay) -> Json:
    """The very files that will be uploaded are checked, so that these points are theirs."""
    questions = [Question(*each) for each in _PAGE["questions"]]
    answers, script = request["answers"], _PAGE["script"]
    handin = _read(request)
    result = _grade(_TASK, handin, backend)
    (main,) = (each for each in handin.scripts if each.name == script)
    files = {script: (_FOLDER / script).read_bytes(), **companions(handin, main)}
    if questions:
        files[_ANSWERS] = as_script(questions, answers).encode()

    graded = {n: each.id for n, each in enumerate(questions, 1) if each.id in _TASK.questions}
    blank = [str(n) for n, name in graded.items() if not answers.get(name, "").strip()]
    unfinished = [e.id for e in result.exercises if e.status not in ("passed", "waiting")]
    return _verdict(result, handin) | {
        "file": UPLOAD,
        "advice": upload_advice(UPLOAD, files, unfinished, blank),
        "upload": b64encode(packed(files, script, result)).decode(),
    }


def _play(request: Json, backend: Replay) -> Json:
    name, settings = request["name"], request["settings"]
    playground, key = playgrounds([name])[name], _KEYS[name]
    obtained, problem = None, ""
    if (program := _read(request).program(name)) is None:
        problem = _("To see your own run, write `{name}`.").format(name=name)
    elif request["broken"]:
        problem = _("To see your own run, mend the error in `{name}`.").format(name=name)
    elif (reply := backend.run(program, [playground.call(key, settings)])).stopped:
        problem = describe_stop(reply.stopped, backend.limits)[1]
    elif isinstance(found := reply.outcomes[0], Failure):
        problem = describe_failure(found)
    else:
        obtained = found
    chart, said = playground.draw(key, settings, obtained)
    caption = Markup("\n").join(filter(None, [prose(problem, verbatim=True), prose(said)]))
    return {"svg": svg(chart), "caption": caption}


_ACTIONS = {"check": _check, "hand_in": _hand_in, "play": _play}


def _verdict(result: Result, handin: HandIn) -> Json:
    exercises = {
        each.id: {
            "status": each.status,
            "points": each.points,
            "summary": each.summary.replace("`", ""),
            "card": _card(each),
            "line": each.fault.line if each.fault and each.fault.file == _PAGE["script"] else 0,
            "absent": not handin.defines(each.id),
        }
        for each in result.exercises
    }
    return {"exercises": exercises, "notes": _paragraphs(result.notes)}


def _card(exercise: ExerciseResult) -> str:
    exercise = hinting_by(_("the Hint button"), exercise)
    if exercise.status == "waiting":
        text = _(
            "This page cannot check it, which does not mean that it is wrong. You can hand it in "
            "as it is, or first put your code in the kit, `{name}.zip`, and run `nox -s check`."
        )
        exercise = replace(exercise, message=f"{exercise.message}\n{text.format(name=_TASK.name)}")
    return exercise_card(exercise, [], styled=False)


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(
        Markup('<p class="note text">{}</p>').format(prose(text, verbatim=True)) for text in texts
    )
