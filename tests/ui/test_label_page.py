"""The Label page in Chromium: no work is lost, doubled or saved in the wrong place."""

import pytest
from browsing import click, enter, lines, settle, upload
from playwright.sync_api import expect

from mrc_core.ui.labels import Labels

FIRST, SECOND = "보정은 3개월 안에 한다.", "심판은 특허심판원에 청구한다."


@pytest.fixture
def page(app, visit):
    labels = Labels()
    for text in FIRST, SECOND:
        labels.add_passage(text)
    app.home.mkdir(exist_ok=True)
    (app.home / "labels.json").write_text(labels.dump(), "utf-8")
    return settle(visit(f"{app.url}/Label"))


def saved(server):
    labels = Labels.parse((server.home / "labels.json").read_text("utf-8"), "labels")
    return [(record.passage, record.question) for record in labels.records()]


def write(page, question, answer):
    enter(page, "Question", question)
    enter(page, "Answer", answer)


def turn_to(page, passage):
    page.get_by_role("combobox", name="Passage to label").click()
    page.get_by_role("option", name=passage).click()
    expect(page.locator(".markable")).to_have_text(passage)
    settle(page)


def test_double_clicks_act_once_and_a_deletion_is_undone(app, page):
    for question in "보정은 언제까지?", "기한은 얼마인가요?":
        write(page, question, "3개월")
        page.get_by_role("button", name="Save the question").dblclick(delay=40)
        expect(page.get_by_role("textbox", name="Question")).to_have_value("")
        settle(page)
    assert len(saved(app)) == 2
    delete = page.get_by_role("button", name="Delete the ticked question")
    expect(delete).to_be_disabled()
    page.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    delete.dblclick(delay=40)
    expect(page.get_by_text("Questions on this passage: 1")).to_be_visible()
    assert saved(app) == [(FIRST, "기한은 얼마인가요?")]
    settle(page).get_by_role("button", name="Undo the deletion").click()
    expect(page.get_by_text("Questions on this passage: 2")).to_be_visible()


def test_each_tab_keeps_its_own_question_and_passage(app, page, visit):
    enter(page, "Question", "어디에 청구하나요?")
    other = settle(visit(f"{app.url}/Label"))
    expect(other.get_by_role("textbox", name="Question")).to_have_value("")
    turn_to(page, SECOND)
    click(page, "Save the question")
    expect(page.get_by_role("alert")).to_be_in_viewport()  # It has no answer yet.
    enter(page, "Answer", "특허심판원")

    click(other, "Delete this passage")
    click(other, "Delete it and its 0 questions")
    click(page, "Save the question")
    expect(page.get_by_text("Passages: 1. Questions: 1.")).to_be_visible()
    assert saved(app) == [(SECOND, "어디에 청구하나요?")]


def test_a_passage_is_corrected_and_an_import_and_a_failed_export_are_explained(app, page):
    rows = [
        {"question": "언제까지인가요?", "context": "3개월, " * 7_000, "answer": "3개월"},
        {"a": 1},
    ]
    upload(page, "more.jsonl", lines(rows))
    click(page, "Apply to my labels")
    expect(page.get_by_text("Added: 1. Changed: 0. Here already: 0. Broken rows")).to_be_visible()
    expect(page.get_by_text("still to be marked: 1.")).to_be_visible()
    click(page, "Excel")
    expect(page.get_by_role("alert")).to_contain_text("longer than Excel's")

    click(page, "Correct the passage, its title or its category")
    page.get_by_role("textbox", name="Passage", exact=True).last.fill(f"먼저, {FIRST}")
    click(page, "Save the correction")
    expect(page.locator(".markable")).to_have_text(f"먼저, {FIRST}")


@pytest.mark.parametrize("address", ["url", "public_url"])
def test_a_question_outlasts_the_servers_restart(serve_app, browser, address):
    page = browser.new_page(locale="en-US")
    page.set_default_timeout(120_000)
    with serve_app() as server:
        page.goto(f"{getattr(server, address)}/Label")
        settle(page).get_by_role("textbox", name="Passage").fill(FIRST)
        click(page, "Add the passage")
        enter(page, "Answer", "3개월")
    with serve_app(server.port):
        connection = "data-test-connection-state", "CONNECTED"
        expect(page.get_by_test_id("stApp")).to_have_attribute(*connection)
        enter(page, "Question", "보정은 언제까지?")
        click(page, "Save the question")
        expect(page.get_by_text("Questions: 1.")).to_be_visible()
        expect(page.get_by_test_id("stDataFrame")).to_contain_text("보정은 언제까지?")
        page.close()
