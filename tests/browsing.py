"""What the browser tests do on any page of the app."""

import json
import re

from playwright.sync_api import expect

FOOTER = re.compile("^What you enter stays|^This is a public server|^입력한 내용은 이 앱을")
PHONE = {"width": 390, "height": 800}


def settle(page):
    """Until the page's script has run to its last line."""
    expect(page.get_by_text(FOOTER)).to_be_visible()
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0)
    return page


def click(page, name):
    page.get_by_text(name, exact=True).first.click()
    settle(page)


def enter(page, label, words):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(words)
    box.blur()
    settle(page)


def upload(page, name, content, *, place=0):
    content = content if isinstance(content, bytes) else content.encode()
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").nth(place).set_input_files(file)


def download(page, name, folder, *, place=0):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).nth(place).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.get_by_role("button", name="Find the answer").click()


def fits(page):
    """Whether nothing makes the page scroll sideways."""
    return page.evaluate(
        """() => [document.documentElement, ...document.querySelectorAll("[data-testid=stMain]")]
            .every((box) => box.scrollWidth <= innerWidth)"""
    )
