"""Puts bytecode in place of the modules that the page imports, which halves its time to start.

Only Pyodide's own Python can compile for it. So an installed browser does that once, and the user's
cache keeps the result. Without a browser, the page has the sources, and works all the same.
"""

import asyncio
import hashlib
import io
import zipfile
import zlib
from base64 import b64decode
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.browser import bundle, runtime
from grader.errors import GraderError

_STANDARD, _SITE = "python_stdlib.zip", "site-packages.zip"
_SECONDS = 300
_COMPILE = """async (input, [script, names]) => {
  const files = {};
  for (const file of input.files) {
    files[names[file.name]] = new Uint8Array(await file.arrayBuffer());
  }
  const worker = new Worker(`data:text/javascript,${encodeURIComponent(script)}`, {type: "module"});
  const ask = (message) => new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => data.stage || (data.fatal ? reject : resolve)(data);
    worker.postMessage(message);
  });
  await ask({ boot: { files, module: "grader.web.worker" } });
  const { answer } = await ask({ call: "bytecode", data: new Uint8Array() });
  return new TextDecoder().decode(answer);
}"""


def precompiled(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files` are what worker.js boots from. A module that has changed since keeps its source."""
    cached = runtime.cache() / f"bytecode-{_digest(files[_STANDARD])}.zip"
    if not zipfile.is_zipfile(cached):
        # In a thread, since formgrader releases from inside a running event loop.
        with (
            suppress(GraderError, OSError),
            TemporaryDirectory(dir=cached.parent) as folder,
            ThreadPoolExecutor(1) as pool,
        ):
            draft = Path(folder, cached.name)
            draft.write_bytes(pool.submit(lambda: asyncio.run(_compile(files))).result())
            draft.replace(cached)
    try:
        compiled = _members(cached.read_bytes())
    except (OSError, zipfile.BadZipFile, zlib.error):
        compiled = {}
    return {**files, **{name: _swapped(files[name], compiled) for name in (_STANDARD, _SITE)}}


async def _compile(files: Mapping[str, bytes]) -> bytes:
    from playwright.async_api import Error, async_playwright

    from grader.browser.backend import launch, on_disk

    try:
        async with asyncio.timeout(_SECONDS), async_playwright() as playwright:
            page = await (await launch(playwright)).new_page(offline=True)
            await page.set_content('<input type="file" multiple>')
            with on_disk(files) as paths:
                await page.set_input_files("input", paths)
                given = [bundle.script(), list(files)]
                return b64decode(await page.eval_on_selector("input", _COMPILE, given))
    except Error as error:
        raise GraderError(error.message) from error


def _swapped(archive: bytes, compiled: Mapping[str, bytes]) -> bytes:
    """Not compressed: the page does better on the whole."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as swapped:
        for name, source in _members(archive).items():
            code = compiled.get(f"{_digest(source)}/{name}")
            swapped.writestr(zipfile.ZipInfo(f"{name}c" if code else name), code or source)
    return buffer.getvalue()


def _members(archive: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
