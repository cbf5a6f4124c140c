"""Runs students' code in Pyodide, inside the sandbox of an installed Chrome, Edge or Chromium."""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Coroutine, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from socketserver import BaseRequestHandler, TCPServer
from threading import Thread
from typing import Any, Self, TypeVar

import psutil
from playwright.async_api import Browser, Page, Playwright, async_playwright
from playwright.async_api import Error as BrowserError

from grader.browser import bundle
from grader.browser.outcome import Run
from grader.content.exercise import Exercise
from grader.errors import GraderError, UserError
from grader.i18n import _
from grader.worker.jobs import pack_job
from grader.worker.messages import Call, Limits, Program, Reply
from grader.worker.watch import Clock

T = TypeVar("T")
_HERE = Path(__file__).parent
BROWSER_VARIABLE = "GRADER_BROWSER"
# Three barriers against the network, of which each would do. The page is blank, so it has no
# origin, and hence no storage and no files.
POLICY = "default-src 'none'; worker-src data:; script-src blob: 'wasm-unsafe-eval'"
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND"]
OFFLINE = True
# What the probes may import. All of it is in every student's kit too.
_PUBLIC = (
    *("assignments", "grader.browser.guest", "grader.content", "grader.worker"),
    *("grader.errors", "grader.i18n", "grader.result"),
)
_SPARE_MB = 512
"""For the worker's JavaScript and files. The limit on Python's own memory is exact."""
_BROKEN = (BrowserError, psutil.Error, TimeoutError, MemoryError)
_POLL_SECONDS, _SILENCE_SECONDS, _PATIENCE_SECONDS = 0.025, 30, 300


class _Clock(Clock):
    """Pyodide spins even while it sleeps, so a page that gets little CPU is only starved of it."""

    def _count_sleep(self, cpu: float) -> None:
        if cpu - self._sampled_cpu > 0.01 * _SILENCE_SECONDS:  # More than our own questions take.
            self._sampled_at, self._sampled_cpu = time.monotonic(), cpu
        elif time.monotonic() - self._sampled_at > _SILENCE_SECONDS:
            self._asleep += self._limits.seconds  # Its code has kept the answer from being sent.


class BrowserBackend:
    """One browser with one page, which holds one student's worker at a time."""

    def __init__(
        self, limits: Limits, exercises: Iterable[Exercise] = (), python: Mapping[str, bytes] = {}
    ) -> None:
        """`python` has the modules that workers can import: by default, what probes may need."""
        self.limits = limits
        self._imports, self._python = bundle.imports(exercises), python
        # Playwright has a thread to itself, so that this one can watch the limits while it waits.
        if sys.platform == "win32":  # Jupyter's default loop there cannot start a process.
            self._loop = asyncio.ProactorEventLoop()
        else:
            self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._page: Page
        self._renderer: psutil.Process
        self._memory = 0
        """What the page took before any student's code."""
        self._ready: Future[None] | None = None
        """Done once the page has a worker to call. None while there is no page."""
        self._used = self._clean = False

    def __enter__(self) -> Self:
        """Starts the browser, which gets ready while the caller goes on."""
        self._thread.start()
        self._ready = self._submit(self._open())
        return self

    def __exit__(self, *exception: object) -> None:
        if self._ready:
            self._ready.cancel()
        with suppress(BrowserError, TimeoutError):
            self._submit(self._close()).result(30)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def run(self, program: Program, calls: Sequence[Call]) -> Reply:
        job, share = pack_job(program, calls), 1.0
        for _attempt in range(4):
            run, had = self._call("answer", job, output_kb=self.limits.output_kb, share=share)
            reply = run.reply(len(calls))
            if reply.stopped:
                self.next_student()
            # The worker cuts scratch work short by the wall clock. If a busy machine made that
            # unfair, run it again with a slower clock.
            if not run.steps or "" not in reply.skipped.values() or had > 0.7 * share:
                return reply
            self.reset()
            share = had
        return replace(reply, doubt=_("The computer was too busy to time this code. Try again."))

    def reset(self) -> None:
        """Copies back Python's memory before the next run. Only a new worker forgets it all."""
        self._clean = False

    def next_student(self) -> None:
        """Ends the worker. The next one gets ready while the caller goes on."""
        if self._used and self._ready:
            self._ready = self._submit(self._replace())
        self._used = self._clean = False

    def problem(self) -> str | None:
        """Why it cannot work safely on this machine, found by trying it. None if it works."""
        try:
            said = self.ask("allocate", b"%d" % (self.limits.memory_mb + 64))
        except (GraderError, UserError) as error:
            return str(error)
        finally:
            self.next_student()
        return None if said == b"refused" else "The browser does not keep the memory limit."

    def ask(self, function: str, data: bytes) -> bytes:
        """What a function of guest.py returns, or nothing."""
        return b64decode(self._call(function, data)[0].answer or "")

    def _call(self, function: str, data: bytes, **options: float) -> tuple[Run, float]:
        """The run, and the share of a core that it had."""
        self._await_worker()
        message = {
            "call": f"grader.browser.guest:{function}",
            "data": b64encode(data).decode(),
            "options": options,
            "reset": self._used and not self._clean,
        }
        self._used = self._clean = True
        run, excess = Run(), None
        try:
            clock = _Clock(self._renderer, self.limits, sees_sleep=False)
            cpu, began = _cpu(self._renderer), time.monotonic()
            run = Run(**self._result(self._submit(self._ask("call", message))))
            while not run.over:
                # An excess must hold twice: news that the statement has ended may be on its way.
                earlier, excess = excess, clock.excess(run.steps, *run.statement())
                if earlier and excess:
                    run = replace(run, stopped=excess)
                    break
                # Ask less often in a long run, or a silent page would seem busy with answering.
                pause = 50 if time.monotonic() - began < 4 else 400
                run = Run(**self._result(self._submit(self._ask("report", pause))))
            return run, (_cpu(self._renderer) - cpu) / max(time.monotonic() - began, 1e-3)
        except _BROKEN as error:
            self._ready = None
            if stopped := "memory" if isinstance(error, MemoryError) else excess:
                return replace(run, stopped=stopped), 1
            # Anything may have closed it, so nobody is blamed.
            raise GraderError(f"The browser closed: {_first_line(error)}") from error

    def _await_worker(self) -> None:
        """If the last student's code has broken or bloated the page, a new one serves the next."""
        with suppress(*_BROKEN):
            if self._ready:
                self._result(self._ready)
                if self._used or self._grown_mb() < _SPARE_MB / 2:
                    return
        self._used = self._clean = False
        self._ready = self._submit(self._open())
        try:
            self._result(self._ready)
        except _BROKEN as error:
            self._ready, cause = None, _first_line(error)
            raise GraderError(f"Python did not start in the browser: {cause}") from error

    def _grown_mb(self) -> float:
        return (self._renderer.memory_info().rss - self._memory) / 2**20 if self._memory else 0

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _result(self, future: Future[T]) -> T:
        """A page that passes its memory meanwhile is ended at once, with MemoryError."""
        for _poll in range(int(_PATIENCE_SECONDS / _POLL_SECONDS)):
            if wait([future], _POLL_SECONDS).done:
                return future.result()
            if self._grown_mb() > self.limits.memory_mb + _SPARE_MB:
                self._renderer.kill()
                future.cancel()
                raise MemoryError("The page takes too much memory.")
        future.cancel()
        raise TimeoutError("The browser does not answer.")

    async def _ask(self, method: str, argument: object = None) -> Any:
        return await self._page.evaluate(f"argument => box.{method}(argument)", argument)

    async def _open(self) -> None:
        self._memory = 0
        author = {"grader/author/__init__.py": (_HERE.parent / "author/__init__.py").read_bytes()}
        files = bundle.files(self._python or bundle.sources(*_PUBLIC) | author)
        try:
            self._playwright = self._playwright or await async_playwright().start()
        except Exception as error:  # It has no class for this.
            raise GraderError(f"Playwright did not start: {_first_line(error)}") from error
        if self._browser:
            await self._browser.close()
        self._browser = await _launch(self._playwright)
        self._page = await self._browser.new_page(offline=OFFLINE)
        await self._page.set_content(
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
            '<input type="file" multiple>'
        )
        guest, page = ((_HERE / name).read_text("utf-8") for name in ("guest.js", "page.js"))
        given = {"settings": bundle.settings(self.limits), "imports": self._imports}
        await self._page.evaluate(f"{guest}\n{page}", given | {"names": list(files)})
        with _bait() as (bait, visits):
            reached = await self._ask("reach", bait)
        if reached or visits:
            raise GraderError(f"The browser lets code reach {(reached or ['the network'])[0]}.")
        with _on_disk(files) as paths:
            await self._page.set_input_files("input", paths)
            await self._ask("start")
        self._renderer = await _find_renderer(self._browser)
        self._memory = self._renderer.memory_info().rss

    async def _replace(self) -> None:
        """A busy worker takes two seconds to end, which must not go on the next one's clock."""
        ended = asyncio.Semaphore(0)
        for worker in (workers := self._page.workers[:]):
            worker.once("close", lambda _worker: ended.release())
        await self._ask("replace")
        for _worker in workers:
            await asyncio.wait_for(ended.acquire(), 30)

    async def _close(self) -> None:
        if self._browser:
            with suppress(BrowserError):
                await self._browser.close()  # This removes its profile.
        if self._playwright:
            await self._playwright.stop()


def _cpu(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def _candidates() -> list[dict[str, Any]]:
    if chosen := os.environ.get(BROWSER_VARIABLE):
        return [{"executable_path": shutil.which(chosen) or chosen}]
    programs = [
        *("google-chrome", "microsoft-edge", "chromium", "chromium-browser"),
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        os.path.expandvars(r"%LOCALAPPDATA%\Chromium\Application\chrome.exe"),
    ]
    found = [{"executable_path": path} for path in map(shutil.which, programs) if path]
    # Playwright knows where each system keeps Chrome and Edge.
    return [*found, {"channel": "chrome"}, {"channel": "msedge"}]


async def _launch(playwright: Playwright) -> Browser:
    # Playwright turns the sandbox off unless told. With it, the browser refuses to run as root.
    sandbox = not hasattr(os, "geteuid") or os.geteuid() != 0
    problem = "No Chrome, Edge or Chromium was found"
    for candidate in _candidates():
        try:
            return await playwright.chromium.launch(
                chromium_sandbox=sandbox, args=FLAGS, handle_sigint=False, **candidate
            )
        except BrowserError as error:
            if "No usable sandbox" in error.message or "sandboxing failed" in error.message:
                problem = "The browser cannot use its own sandbox on this system"
            elif "executable_path" in candidate or "is not found" not in error.message:
                problem = f"The browser did not start ({_first_line(error)})"
    raise GraderError(
        f"{problem}. Install Google Chrome or Microsoft Edge, or set {BROWSER_VARIABLE} to the "
        "path of one."
    )


async def _find_renderer(browser: Browser) -> psutil.Process:
    """The process of our page: no other has done as much work as starting Python."""
    session = await browser.new_browser_cdp_session()
    listed = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
    renderers = {each["id"] for each in listed if each["type"] == "renderer"}
    ours = [each for each in psutil.Process().children(recursive=True) if each.pid in renderers]
    if not ours:
        raise GraderError("The browser hides its processes, so their time cannot be limited.")
    return max(ours, key=_cpu)


@contextmanager
def _on_disk(files: Mapping[str, bytes]) -> Iterator[list[Path]]:
    """For a page's file input, which is the quick way in. Each is named by its rank."""
    with tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True) as folder:
        paths = [Path(folder, str(number)) for number in range(len(files))]
        for path, data in zip(paths, files.values(), strict=True):
            path.write_bytes(data)
        yield paths


@contextmanager
def _bait() -> Iterator[tuple[dict[str, str], list[object]]]:
    """A server and a file of our own, which no worker should reach, and who visited the server."""
    visits: list[object] = []

    class Visit(BaseRequestHandler):
        def handle(self) -> None:
            visits.append(self.client_address)

    with TCPServer(("127.0.0.1", 0), Visit) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address, file = f"127.0.0.1:{server.server_address[1]}", _HERE.resolve() / "guest.js"
        try:
            yield {"server": address, "file": file.as_uri()}, visits
        finally:
            server.shutdown()
