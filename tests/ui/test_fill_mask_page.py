import pytest
from playwright.sync_api import expect

from mrc_core.errors import MrcError
from mrc_core.files import read_json
from mrc_core.paths import resource
from mrc_core.ui import fill_mask

EXAMPLES = list(fill_mask.EXAMPLES)
TYPED = "<b>$5 **특허** $6</b> ![](x) "


def test_the_page_shows_before_and_after_and_keeps_typed_text(app, visit):
    page = visit(f"{app.url}/Fill_mask")
    box = page.get_by_role("textbox", name="A sentence")
    expect(box).to_have_value(EXAMPLES[0])
    cards = page.locator(".mrc .card")
    expect(cards).to_have_count(0)  # No model is loaded until it is asked for.

    page.get_by_text(EXAMPLES[1]).click()
    expect(cards).to_have_count(2)
    expect(cards.last.locator(".passage")).to_contain_text("진보성")
    expect(cards.first.locator(".passage")).not_to_contain_text("진보성")

    expect(cards.locator(".yes, .no")).to_have_text(["✗", "✓"])
    expect(cards.filter(has_text="##")).to_have_count(0)  # The blank begins a word.
    page.get_by_text(EXAMPLES[3]).click()
    expect(cards.locator(".yes, .no")).to_have_text(["✓", "✗"])

    box.fill(f"{TYPED}[MASK]")
    page.get_by_role("button", name="Fill in").click()
    expect(cards.last.locator(".passage")).to_contain_text(TYPED)
    box.fill("빈칸이 없다.")
    page.get_by_role("button", name="Fill in").click()
    expect(page.get_by_role("alert")).to_contain_text("no blank")


def test_a_long_sentence_is_refused():
    with pytest.raises(MrcError, match="over the limit"):
        fill_mask.before_and_after("[MASK]" * 51)


def test_patent_bert_is_small_and_its_record_shows_the_gain():
    folder = resource("assets", "patent-bert")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 10**7
    assert read_json(folder / "scores.json")["tokens"] >= 1_500_000
    before, after = fill_mask.recorded_accuracies()
    assert after - before >= 10
