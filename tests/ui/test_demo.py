import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import PHONE, fits
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from mrc_core import Consultant, Index
from mrc_core.ui.wording import EXAMPLE_QUESTIONS

MARKUP = "<b>굵게</b> **별** ${1+1} {{value}} `x` ![](x)"
QUESTION, PASSAGE = "특허권의 존속기간은 몇 년인가요?", "특허권의 존속기간은 출원일부터 20년이다."


@pytest.fixture(scope="module")
def client(demo):
    client = Client(demo.url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


def test_the_api_has_two_named_endpoints(client):
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {"/ask", "/tokenize"}


def test_callers_at_once_get_what_the_library_gives(client, reader):
    questions = [EXAMPLE_QUESTIONS["date"], "상표권 존속기간은 몇 년인가요?"]
    consultant = Consultant(Index.handbook(), reader)
    alone = [json.loads(json.dumps(consultant.consult(q).to_json())) for q in questions]
    assert alone[1]["answers"]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda q: client.predict(q, api_name="/ask"), questions * 4))
    assert together == alone * 4


def test_tokenize_gives_slices_of_the_sentence(client):
    sentence = "  서류는 특허심판원에 낸다"
    found = {
        row["analyzer"]: row for row in client.predict(sentence, api_name="/tokenize")["analyzers"]
    }
    assert [piece["text"] for piece in found["basic"]["morphemes"]] == sentence.split()
    assert {"text": "에", "start": 11, "end": 12, "tag": "JKB", "unknown": False} in found["mecab"][
        "morphemes"
    ]


@pytest.mark.parametrize(
    ("endpoint", "arguments", "words"),
    [
        ("/ask", [" "], "question is empty"),
        ("/ask", ["기한은?", ""], "passage is empty"),
        ("/ask", [["a"]], "must be text"),
        ("/tokenize", ["가" * 301], "limit of 300"),
        ("/tokenize", ["문장", "assets/reader"], "Unknown vocabulary"),
    ],
)
def test_a_bad_call_names_its_cause(client, endpoint, arguments, words):
    with pytest.raises(AppError, match=words):
        client.predict(*arguments, api_name=endpoint)


def test_a_visitor_asks_and_compares_tokenizers(demo, visit):
    page = visit(demo.url)
    page.get_by_role("textbox", name="Question").fill(QUESTION)
    page.get_by_label("passage of your own").fill(f"{PASSAGE}\n{MARKUP}")
    page.get_by_role("button", name="Find the answer").click()
    expect(page.locator(".card.best mark").first).to_contain_text("20년")
    assert page.locator(".card.best .passage").last.text_content() == f"{PASSAGE}\n{MARKUP}"

    page.get_by_role("button", name=EXAMPLE_QUESTIONS["total"]).click()  # Not of that passage.
    expect(page.locator(".working .answer")).to_have_text("Total: 196,000 won")
    related = page.locator(".reply button.ask").first
    question = related.text_content()
    related.click()
    expect(page.locator(".card.best .asked")).to_have_text(question)

    page.get_by_role("tab", name="Tokenizer explorer").click()
    expect(page.locator(".grid .piece.breaks").first).to_have_text("특허심판원에")


def test_a_korean_phone_gets_korean_that_fits(demo, visit):
    page = visit(demo.url, "ko-KR")
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="답 찾기").click()
    expect(page.get_by_role("alert")).to_contain_text("질문이 비어 있습니다.")
    assert fits(page)
    assert page.locator("#title").bounding_box()["width"] > 250
    page.get_by_role("tab", name="토크나이저 비교").click()
    expect(page.locator(".char.inside").first).to_be_visible()
    assert fits(page)
