"""A student at the page, and pages that need no course."""

import json

from grader.author.stubs import stub_file
from grader.content import handout
from grader.content.scheme import Scheme
from grader.course.bundles.wheel import student_wheel
from grader.i18n import speaking
from grader.web.page import kit_page


def page_of(names, language="en", sections=None, extra=None):
    with speaking(language):
        sections = sections or handout.sections(names)
        points = Scheme.of(names).points | {s.question: 5 for s in sections if s.question}
        marking = {"exercises": names, "points": points, "language": language}
        description = {"format": 1, "name": "week", "marking": marking | {"convention_share": 0.5}}
        kit = {
            "engine/kit.whl": student_wheel()[1],
            "kit.json": json.dumps(description).encode(),
            "week.py": stub_file(names).encode(),
        }
        return kit_page(kit, extra or {}, sections, "course")


class Tab:
    def __init__(self, page):
        self.page = page

    @classmethod
    def at(cls, browser, file, **options):
        page = browser.new_page(offline=True, **options)
        page.set_default_timeout(300_000)
        page.goto(file.as_uri())
        return cls(page)

    def settle(self):
        self.page.wait_for_selector("#progress", state="hidden")
        self.page.wait_for_selector("#result:not([aria-busy=true])", state="attached")

    def type(self, code):
        editor = self.page.locator(".cm-content")
        editor.press("ControlOrMeta+a")
        editor.press("Delete")
        editor.evaluate(_PASTE, code)

    def check(self, name=None):
        if name:
            self.page.click(f"[data-exercise={name}]")
        self.page.click("#check" if name else "#check-all")
        self.settle()
        return self.verdict(name) if name else self.page.inner_text("#total")

    def open(self, *files):
        self.page.evaluate("document.getElementById('dismiss').click()")
        self.page.set_input_files("#open", files)
        self.page.wait_for_selector("#message")
        self.settle()
        return self.page.inner_text("#message span")

    def download(self, path):
        with self.page.expect_download() as download:
            self.page.click("#download")
        download.value.save_as(path)
        return path

    def verdict(self, name):
        chip = self.page.locator(f"[data-exercise={name}]")
        return chip.get_attribute("class").split()[0], chip.locator(".points").inner_text()

    @property
    def card(self):
        return self.page.inner_text("#card")

    @property
    def code(self):
        """All of it: the editor draws only the lines in sight."""
        return self.page.evaluate(
            "JSON.parse(Object.values(localStorage).find(v => v[0] == '{')).code"
        )


_PASTE = """(editor, code) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", code);
  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""
