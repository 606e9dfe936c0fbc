"""Real Chromium on the console, with what every page must pass."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from harness.servers import program
from harness.service import wait_for

DESK = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}
ZONE = "Asia/Tokyo"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SCREENSHOTS = os.environ.get("GAITWATCH_SCREENSHOTS")  # a folder, to look at every checked page

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium"), args=QUIET) as it,
    ):
        yield it


class Console:
    """A browser page on a service's console."""

    def __init__(self, browser, address):
        self.page = page = browser.new_page(viewport=DESK, locale="en-GB", timezone_id=ZONE, reduced_motion="reduce")
        self.address = address
        self.errors = []
        self.requests = []
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(address)

    def sign_in(self, key):
        self.page.get_by_label("API key").fill(key)
        self.page.keyboard.press("Enter")

    def open(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)

    def visit(self, place):
        """Loads the console anew, at #/place."""
        self.page.goto(f"{self.address}/#/{place}")
        self.page.reload()

    def hold(self, pattern):
        """A slow link: requests that match wait in the returned list, until each is continued."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))
        return held

    def until(self, condition):
        """Unlike `wait_for`, this lets the browser's events through."""
        return wait_for(lambda: self.page.wait_for_timeout(1) or condition())

    def answer_next_question(self, yes):
        """Returns a list that gets the question."""
        asked = []

        def answer(dialog):
            asked.append(dialog.message or dialog.type)
            dialog.accept() if yes else dialog.dismiss()

        self.page.once("dialog", answer)
        return asked

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def refuses(self, label, text):
        """Beside this field."""
        expect(self.field(label)).to_have_accessible_description(re.compile(re.escape(text)))

    def lacks(self, text):
        expect(self.page.get_by_text(text)).to_have_count(0)

    def click(self, name):
        # Looked up anew at each try, since a dialog may be closing.
        topmost = self.page.locator("dialog[open], body:not(:has(dialog[open]))")
        topmost.get_by_role("button", name=name, exact=True).first.click()

    def fill(self, label, text):
        self.field(label).fill(text)

    def drop(self, *files):
        self.page.locator("input[type=file]").set_input_files(files)

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def check(self, name):
        """In light at a desk and in dark on a phone: nothing serious from axe, and no sideways scrolling."""
        expect(self.page.locator(".loading")).to_have_count(0)
        for scheme, size in (("dark", PHONE), ("light", DESK)):
            self.page.emulate_media(color_scheme=scheme)
            self.page.set_viewport_size(size)
            if SCREENSHOTS:
                self.page.screenshot(path=Path(SCREENSHOTS) / f"{name}-{scheme}.png", full_page=True)
            found = Axe().run(self.page).response["violations"]
            serious = [each for each in found if each["impact"] in ("serious", "critical")]
            assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], (name, scheme)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= size["width"], (name, scheme)
