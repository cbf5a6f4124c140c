import shutil

import pytest
from playwright.sync_api import sync_playwright

from grader.browser import runtime


@pytest.fixture(scope="module", autouse=True)
def _runtime():
    try:
        runtime.files(), runtime.files("web")
    except runtime.Missing:
        pytest.skip("needs `nox -s runtime`")


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (executable := next(found, None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()
