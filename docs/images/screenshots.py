"""Makes ask.png and explorer.png from the running app: `python docs/images/screenshots.py`.

It needs Chromium on PATH and a Korean font (Debian: chromium, fonts-noto-cjk).
"""

import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from mrc_core.ui.wording import EXAMPLE_QUESTIONS

WIDTH = 1000


def save(page: Page, name: str, down_to: str) -> None:
    """From the navigation to the end of the last element that `down_to` selects."""
    expect(page.locator(down_to).last).to_be_visible(timeout=600_000)
    expect(page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning", timeout=60_000
    )
    page.mouse.move(0, 0)
    page.wait_for_timeout(1_000)
    bottom = page.locator(down_to).last.evaluate("e => e.getBoundingClientRect().bottom")
    shot = page.screenshot(clip={"x": 0, "y": 48, "width": WIDTH, "height": bottom - 42})
    path = Path(__file__).with_name(name)
    Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )
    print(path)


def photograph(url: str) -> None:
    chromium = shutil.which("chromium") or sys.exit("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": WIDTH, "height": 1600}, device_scale_factor=1.5, locale="en-US"
        )
        page.set_default_timeout(120_000)
        page.goto(url)
        page.get_by_role("button", name=EXAMPLE_QUESTIONS["date"]).click()
        save(page, "ask.png", ".card.best")
        page.get_by_role("link", name="Tokenizer explorer").click()
        save(page, "explorer.png", ".mrc .legend")


def wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    while server.poll() is None:
        try:
            return socket.create_connection(("localhost", port)).close()
        except OSError:
            time.sleep(0.5)
    sys.exit("The app did not start.")


def main() -> None:
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "mrc_core", "app", "--port", str(port)]
    with tempfile.TemporaryDirectory() as home:  # As on a first start: the casebook alone.
        server = subprocess.Popen(command, env=os.environ | {"MRC_HOME": home})
        try:
            wait_for(port, server)
            photograph(f"http://localhost:{port}")
        finally:
            server.kill()


if __name__ == "__main__":
    main()
