"""Where the page is opened: a site, an LMS's frame, a second tab, a later release."""

import gzip
import re
import shutil
from base64 import b64decode
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from grader.browser import bundle, runtime
from grader.content.handout import Section
from grader.web.packing import packed
from tests.manual import ROOT
from tests.web.tab import Tab, page_of

pytestmark = pytest.mark.usefixtures("fetched")
SGD = "def sgd(g, p, eta, state, t):\n    return p - eta * g, None\n"


@cache
def small_page():
    return page_of(["sgd"])


@contextmanager
def visiting(chromium, policy):
    """The page, from a server on this computer that sends this Content-Security-Policy."""
    content = small_page()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Security-Policy", policy)
            self.end_headers()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server, chromium.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.set_default_timeout(300_000)
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        yield Tab(page)
        server.shutdown()


def test_in_a_sandbox_it_checks_and_says_that_it_cannot_save(chromium):
    (needed,) = re.findall(r"`(script-src .*)`", (ROOT / "docs/web-page.md").read_text("utf-8"))
    with visiting(chromium, f"sandbox allow-scripts; default-src 'none'; {needed}") as tab:
        tab.type(SGD)
        assert tab.check("sgd") == ("passed", "8/8")
        assert "cannot save" in tab.page.inner_text("#notices")
        assert tab.page.is_hidden("#blocked")


@pytest.mark.parametrize(
    "policy",
    [
        "script-src 'none'",
        "script-src 'unsafe-inline'",
        "script-src 'unsafe-inline' data: blob:",
        "worker-src 'self'",
    ],
)
def test_where_python_is_blocked_it_says_to_download_the_file(chromium, policy):
    with visiting(chromium, policy) as tab:
        tab.page.wait_for_selector("text=Download this page")
        assert tab.page.is_visible("text=Why step against the gradient?")


def test_code_can_leave_a_page_whose_python_is_blocked(chromium, tmp_path):
    with visiting(chromium, "worker-src 'none'") as tab:
        tab.type(SGD)
        assert tab.download(tmp_path / "week.py").read_text() == SGD


def test_work_goes_to_a_new_release_and_between_tabs(chromium, tmp_path):
    (first := tmp_path / "week.html").write_bytes(small_page())
    (second := tmp_path / "week (1).html").write_bytes(page_of(["sgd", "adam"]))
    with chromium.new_context() as context:
        context.add_init_script("window.Worker = class { postMessage() {} }")  # Saves its start.
        old, new = Tab(context.new_page()), Tab(context.new_page())
        old.page.goto(first.as_uri())
        old.type(code := f"{SGD}# my_adam(g) is for next week\n")
        new.page.goto(second.as_uri())
        new.page.wait_for_selector(".cm-content >> text=def adam")
        assert new.code.startswith(code)
        old.page.wait_for_selector(".cm-content >> text=def adam")


def test_an_instructors_image_is_inside_the_page():
    section = Section("Look", "![a bowl](<my bowl.png>) </script>")
    page = page_of(["sgd"], sections=[section], extra={"my bowl.png": b"PNG"})
    assert b'<img src="data:image/png;base64,UE5H" alt="a bowl" /> &lt;/script&gt;' in page


def members(packed, name):
    return bundle.members(gzip.decompress(b64decode(packed[f"{name}.zip.gz"])))


def test_only_unchanged_modules_come_as_bytecode(chromium):
    small_page()  # Fills the cache.
    files = packed(bundle.sources("grader.errors") | {"grader/result.py": b"edited = True"})
    assert {"inspect.pyc", "statistics.py"} <= members(files, "python_stdlib").keys()
    assert "numpy/__init__.pyc" in members(files, "site-packages")
    engine = members(files, "site-engine")
    assert engine["grader/result.py"] == b"edited = True"
    assert {"grader/result.pyc", "grader/__init__.py"}.isdisjoint(engine)


def test_without_a_browser_the_modules_keep_their_sources(tmp_path, monkeypatch):
    cache = shutil.copytree(
        runtime.cache(), tmp_path / "cache", ignore=shutil.ignore_patterns("*.zip", "tmp*")
    )
    before = sorted(cache.iterdir())
    monkeypatch.setenv("GRADER_CACHE", str(cache))
    monkeypatch.setenv("GRADER_BROWSER", "no-such-browser")
    files = packed({"module.py": b"x = 1"})
    assert members(files, "site-engine") == {"module.py": b"x = 1"}
    assert "inspect.py" in members(files, "python_stdlib")
    assert sorted(cache.iterdir()) == before
