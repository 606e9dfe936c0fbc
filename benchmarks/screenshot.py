"""Takes the README's picture from the demo's rendered walkers: python -m benchmarks.screenshot"""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from harness.browser import Console, chromium
from harness.datasets import REPOSITORY
from harness.service import KEY, Service

if __name__ == "__main__":
    with TemporaryDirectory() as folder, Service(Path(folder), ["demo"]) as demo, chromium() as browser:
        console = Console(browser, demo.address)
        console.page.set_viewport_size({"width": 1200, "height": 560})
        console.sign_in(KEY)
        expect(console.page.locator(".feed li").nth(4)).to_be_visible(timeout=60_000)
        console.page.wait_for_selector(".figure.good", timeout=60_000)
        console.page.screenshot(path=REPOSITORY / "docs" / "console.png")
