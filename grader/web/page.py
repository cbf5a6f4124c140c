"""Writes the page: the handout, the editor and Python itself, in one file that fetches nothing."""

import ast
import json
import mimetypes
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from urllib.parse import unquote

from grader.browser import bundle, runtime
from grader.content import catalog
from grader.content.handout import Section, label, to_html
from grader.handin.answers import without_questions
from grader.handin.files import MAX_HANDIN_MB
from grader.handin.programs import MAX_DATA_MB
from grader.i18n import catalogue, current_language
from grader.result import MARKS
from grader.student.rendering import template
from grader.student.task import KIT_FILE, Task
from grader.web.packing import LIBRARIES, packed
from grader.web.playground import playgrounds
from grader.worker.messages import Limits

Files = Mapping[str, bytes]

_DOCUMENT = re.compile(r"\.(pdf|html?|png|jpe?g|gif|svg|webp|mp[34]|(doc|ppt)x?)$", re.IGNORECASE)


def kit_page(kit: Files, extra: Files, sections: Sequence[Section], course_id: str) -> bytes:
    """`kit` is what the kit's zip holds, and `extra` the instructor's own part of that.

    The texts are in the current language. Raises runtime.Missing.
    """
    task = Task.described(json.loads(kit[KIT_FILE]))
    script = re.sub(r"\W", "_", task.name) + ".py"
    points, sliders = task.scheme.points, playgrounds(task.scheme.points)
    editor = {
        package.npm.rpartition("@")[0]: package.contents() for package in runtime.packages("web")
    }
    blank = _blank(kit[script].decode())
    known = {
        "script": script,
        "files": {name: b64encode(data).decode() for name, data in _data(extra, points).items()},
        "questions": [
            (each.question, each.title, each.markdown, task.questions.get(each.question))
            for each in sections
            if each.question
        ],
    }
    files = packed(_python(kit, points, known))
    settings = {
        "storage": f"descent/{course_id}/{task.name}",
        "points": list(points.items()),
        "hinted": [name for name in points if catalog.exercise(name).hints],
        "marks": MARKS,
        "file": script,
        "script": blank,
        "stubs": _definitions(blank),
        "most_mb": MAX_HANDIN_MB,
        "limits": bundle.settings(Limits()),
        "imports": bundle.imports(map(catalog.exercise, points)),
        "runtime_files": len(files),
    }
    page = template("kit.html").render(
        name=task.name,
        exercises=points,
        maximum=task.scheme.max_points,
        sections=[
            (each, label(each, points | task.questions), _html(each, extra)) for each in sections
        ],
        playgrounds={name: each.sliders for name, each in sliders.items()},
        kit=settings,
        modules={
            name: bundle.address(data)
            for name, package in editor.items()
            for file, data in package.items()
            if file.endswith(".js")
        },
        runtime=files,
        licences=_licences(editor),
    )
    return page.encode()


def _html(section: Section, extra: Files) -> str:
    """With the instructor's images inside it."""

    def inline(source: re.Match[str]) -> str:
        name = unquote(source[0]).removeprefix("./")
        kind = mimetypes.guess_type(name)[0]
        return (
            f"data:{kind};base64,{b64encode(extra[name]).decode()}" if name in extra else source[0]
        )

    return re.sub(r'(?<=<img src=")[^"]+', inline, to_html(section.markdown))


def _data(extra: Files, names: Iterable[str]) -> Files:
    """The files that an answer may open, but for those that their exercise brings."""
    brought = {file for name in names for file in catalog.exercise(name).files}
    return {
        name: data
        for name, data in extra.items()
        if not (name in brought or _DOCUMENT.search(name) or len(data) > MAX_DATA_MB * 2**20)
    }


def _blank(script: str) -> str:
    """The page has its own places for written answers, and no use for the line on nox."""
    return re.sub(r"(?m)^#.*`nox .*\n", "", without_questions(script), count=1)


def _definitions(script: str) -> dict[str, str | None]:
    nodes = (n for n in ast.parse(script).body if isinstance(n, ast.FunctionDef | ast.ClassDef))
    return {node.name: ast.get_source_segment(script, node) for node in nodes}


def _python(kit: Files, names: Iterable[str], known: object) -> dict[str, bytes]:
    """The kit's own wheel, what the page adds to it, and what checking.py must know."""
    (wheel,) = (data for name, data in kit.items() if re.fullmatch(r"engine/.*\.whl", name))
    needless = rf"\.(po|md)$|\.dist-info/|^assignments/keys/(?!({'|'.join(names)})\.key)"
    files = bundle.members(wheel, needless)
    files |= bundle.sources("grader.web", "grader.browser.guest", "grader.browser.outcome")
    root = catalog.FOLDER.parent
    for path in catalog.FOLDER.glob("*/playground.py"):
        files[path.relative_to(root).as_posix()] = path.read_bytes()
    language = current_language()
    files[f"grader/locale/{language}.json"] = json.dumps(catalogue(language)).encode()
    files["grader/web/kit/page.json"] = json.dumps(known).encode()
    files[f"grader/web/kit/{KIT_FILE}"] = kit[KIT_FILE]
    return files


def _licences(editor: Mapping[str, Mapping[str, bytes]]) -> str:
    texts = {name: package["LICENSE"].decode() for name, package in editor.items()}
    for name in LIBRARIES:
        found = (file for file in metadata.files(name) or () if "LICENSE" in file.name)
        texts[name] = "\n".join(file.read_text("utf-8") for file in found)
    texts["pyodide"] = "Mozilla Public License 2.0. Source: https://github.com/pyodide/pyodide"
    texts["python"] = "Python Software Foundation License: https://docs.python.org/3/license.html"
    texts["numpy"] = "Its licences are in site-packages.zip, above."
    return "\n\n".join(f"== {name}\n{text}" for name, text in texts.items())
