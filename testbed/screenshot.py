"""Take the README's picture of the console, with a real model ruling.

python -m testbed.screenshot [MODEL]
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from testbed.processes import magi_up

PICTURE = Path(__file__).parents[1] / "docs/console.png"
QUESTION = "Should we run the orders-table migration tonight? Its rollback has never been run."
_PATIENCE_MS = 20 * 60_000


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 1280, "height": 720},
            device_scale_factor=1.5,
            reduced_motion="reduce",
        )
        page.goto(url)
        page.locator("#question").fill(QUESTION)
        page.locator("#question").press("Enter")
        page.get_by_role("button", name="Ask a follow-up").wait_for(timeout=_PATIENCE_MS)
        height = page.evaluate("document.documentElement.scrollHeight")
        page.set_viewport_size({"width": 1280, "height": height})
        page.screenshot(path=PICTURE)


def main(model: str = "local:capable") -> None:
    with TemporaryDirectory() as data_dir, magi_up(Path(data_dir), f"--model={model}") as up:
        photograph(up.url)


if __name__ == "__main__":
    main(*sys.argv[1:])
