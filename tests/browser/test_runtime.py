"""Fetching the runtime without npm, from a server that stands in for its makers'."""

import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from grader.browser import bundle, runtime
from grader.errors import UserError

CONTENT = b"export default 1"
PACKAGE = runtime.Package({"dist/a.js": hashlib.sha256(CONTENT).hexdigest()}, npm="@some/thing@1.0")


@pytest.fixture
def published(tmp_path, monkeypatch):
    file = tmp_path / "site" / PACKAGE.npm / "dist" / "a.js"
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(runtime, "CDN", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv(runtime.CACHE_VARIABLE, str(tmp_path / "cache"))
        monkeypatch.setenv("PATH", "")
        yield file
        server.shutdown()


def test_a_file_is_fetched_once(published):
    with pytest.raises(runtime.Missing, match="grader runtime"):
        PACKAGE.contents()
    assert runtime.fetch([PACKAGE]) == [PACKAGE.npm]
    published.unlink()
    assert runtime.fetch([PACKAGE]) == []
    assert PACKAGE.contents() == {"dist/a.js": CONTENT}


def test_a_damaged_file_is_fetched_again(published):
    runtime.fetch([PACKAGE])
    (cached,) = runtime.cache().iterdir()
    cached.write_bytes(CONTENT[:-1])
    with pytest.raises(runtime.Missing):
        PACKAGE.contents()
    runtime.fetch([PACKAGE])
    assert cached.read_bytes() == CONTENT


def test_another_file_or_none_is_refused_and_leaves_nothing(published):
    published.write_bytes(b"export default 2")
    with pytest.raises(UserError, match="not the pinned file"):
        runtime.fetch([PACKAGE])
    published.unlink()
    with pytest.raises(UserError, match="could not be fetched: 404"):
        runtime.fetch([PACKAGE])
    assert not any(runtime.cache().iterdir())


def test_a_bundle_holds_no_answer():
    names = bundle.sources("assignments")
    assert "assignments/optimizers/exercises.py" in names
    assert not [name for name in names if "private" in name or not name.endswith(".py")]
