"""What a student waits for in the web page."""

import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.classroom import filled_in, solutions
from benchmarks.timing import Row, table, timed
from grader.course.folder import Course

_NAME, _REPEATS = "optimizers", 3
# Timed inside the page, from the click to the verdict.
_CHECK = """(button) => new Promise((done) => {
  const start = performance.now(), result = document.getElementById("result");
  document.querySelector(button).click();
  new MutationObserver(() => result.ariaBusy === "false" && done(performance.now() - start))
    .observe(result, { attributes: true });
})"""


def run(course: Course, folder: Path) -> None:
    size = course.page(_NAME).stat().st_size / 1e6
    header = f"On a solved `{_NAME}` | s | `nbgrader validate`, s | Times faster"
    table(f"In the web page, of {size:.1f} MB", header, _rows(course, folder))


def _rows(course: Course, folder: Path) -> Iterator[Row]:
    sources = solutions(course.scheme(_NAME).points)
    notebook = folder / "web" / f"{_NAME}.ipynb"
    notebook.parent.mkdir(exist_ok=True)
    notebook.write_text(filled_in(course.released_notebook(_NAME), sources))
    peer = timed("nbgrader", "validate", notebook, cwd=notebook.parent, repeats=_REPEATS).seconds

    firsts, path = [], shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        for repeat in range(_REPEATS):  # A new browser each time, so that nothing is cached.
            with playwright.chromium.launch(executable_path=path) as browser:
                page = browser.new_page(offline=True)
                firsts.append(_first_verdict(page, course.page(_NAME), sources["adam"]))
                if repeat == 0:
                    _paste(page, "\n".join(sources.values()))
                    each = [_check(page, name) for name in sources]
                    everything = _check(page, None)
                    assert page.locator("nav .passed").count() == len(sources)
    for what, seconds in {
        "From opening the file to a first verdict, on `adam`": statistics.median(firsts),
        "A later check: median exercise": statistics.median(each),
        "A later check: slowest exercise": max(each),
        "A later check of all": everything,
    }.items():
        yield what, seconds, peer, peer / seconds


def _first_verdict(page: Page, file: Path, source: str) -> float:
    start = time.perf_counter()
    page.goto(file.as_uri())
    _paste(page, source)
    page.evaluate(_CHECK, "#check")
    seconds = time.perf_counter() - start
    assert page.locator("nav .passed").count() == 1
    return seconds


def _paste(page: Page, source: str) -> None:
    page.press(".cm-content", "ControlOrMeta+a")
    page.keyboard.insert_text(f"import numpy as np\n\n{source}")


def _check(page: Page, name: str | None) -> float:
    if name:
        page.click(f"[data-exercise={name}]")
    button = "#check" if name else "#check-all"
    return float(statistics.median(page.evaluate(_CHECK, button) for _ in range(_REPEATS))) / 1000
