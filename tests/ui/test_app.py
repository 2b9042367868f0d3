"""The Streamlit app in Chromium, on one server. Every visit also holds `visit`'s two rules."""

import re
import unicodedata

import psutil
import tiny
from browsing import PHONE, ask, click, download, enter, fits, lines, settle, upload
from playwright.sync_api import expect

from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold
from mrc_core.law.casebook import load_casebook
from mrc_core.ui.wording import EXAMPLE_QUESTIONS

PASSAGE = "📌 보정은 3개월 안에 한다. 심판은 3개월 안에 특허심판원에 청구한다."
MARKUP = "1~3년차와 4~6년차, $5 와 $6, <b>굵게</b> **별** ![](x) ${1} {{2}}"
EASY = "특허권의 존속기간은 몇 년인가요?", "특허권의 존속기간은 출원일부터 20년이다."


def drag_over(page, start, end):
    """With the mouse, over UTF-16 offsets of the unmarked passage."""
    page.locator(".markable").scroll_into_view_if_needed()
    (left, y), (right, _) = page.locator(".markable").evaluate(
        """(box, edges) => edges.map((edge) => {
            const range = document.createRange();
            range.setStart(box.lastChild, edge);
            const at = range.getBoundingClientRect();
            return [at.left, at.top + at.height / 2];
        })""",
        [start, end],
    )
    page.mouse.move(left, y)
    page.mouse.down()
    page.mouse.move(right, y, steps=3)
    page.mouse.up()


def test_a_question_is_answered_with_its_highlight_and_citation(app, visit):
    page = settle(visit(app.url))
    ask(page, "상표권의 존속기간은 몇 년인가요?")
    best = page.locator(".card.best").first
    expect(best.locator(".sentence")).to_contain_text("10년")
    expect(best.locator(".asked")).to_contain_text("상표")
    expect(best.locator(".citation")).to_contain_text(re.compile(r"상표법 제\d+조.*effective 20"))
    expect(best.locator(".citation a")).to_have_attribute("href", re.compile("^https://www.law.go"))
    related = page.locator(".reply button.ask").first
    question = related.text_content()
    related.click()
    expect(page.get_by_role("textbox", name="Question")).to_have_value(question)
    expect(best.locator(".asked")).to_have_text(question)
    expect(best).not_to_contain_text("% confidence")

    ask(page, "미국 특허의 존속기간은 몇 년인가요?")
    expect(page.get_by_text("Other countries' law is not covered")).to_be_visible()
    ask(page, " ")
    expect(page.get_by_role("alert")).to_contain_text("The question is empty")

    click(page, "A passage")
    page.get_by_role("textbox", name="Passage").fill(f"{EASY[1]}\n\n    {MARKUP}")
    ask(page, EASY[0])
    expect(best.locator("mark").first).to_contain_text("20년")
    assert best.locator(".passage").last.text_content() == f"{EASY[1]}\n\n    {MARKUP}"

    click(page, "Your documents")
    upload(page, "깨진.pdf", b"%PDF-1.4 nothing")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"^깨진\.pdf: "))
    upload(page, "규정.txt", EASY[1].encode("cp949"))
    expect(page.locator(".file").last).to_have_text("규정.txt")
    ask(settle(page), EASY[0])
    expect(best.locator(".citation")).to_have_text("규정.txt")

    click(page, "A passage")
    click(page, "Calculator")
    click(page, "Ask")
    click(page, "Your documents")
    expect(page.locator(".file")).to_have_text(["깨진.pdf", "규정.txt"])
    page.get_by_role("button", name="Remove").first.click()
    expect(page.locator(".file")).to_have_text(["규정.txt"])


def test_a_korean_visitor_on_a_phone_tries_the_examples_and_browses(app, visit):
    page = visit(app.url, "ko-KR")
    page.set_viewport_size(PHONE)
    expect(settle(page).get_by_role("radio").first).to_have_text("상담 사례")  # No statutes yet.
    expect(page.get_by_role("button", name="법령도 내려받아")).to_be_visible()
    page.get_by_role("button", name=EXAMPLE_QUESTIONS["date"]).click()
    expect(page.locator(".working .answer")).to_have_text("마지막 날: 2028년 6월 12일(월)")
    page.get_by_role("button", name=EXAMPLE_QUESTIONS["total"]).click()
    expect(page.locator(".working .answer")).to_have_text("합계: 196,000원")

    entry = min(load_casebook(), key=lambda entry: entry.passage.category)
    settle(page).get_by_role("combobox").scroll_into_view_if_needed()  # Scrolling closes its list.
    settle(page).get_by_role("combobox").click()
    page.get_by_role("option", name=entry.passage.category).click()
    page.get_by_role("button", name=entry.question).last.click()
    expect(page.locator(".card.best .sentence")).to_contain_text(entry.answer)
    expect(page.locator(".card.best")).to_be_in_viewport()
    assert fits(page)

    page.get_by_role("textbox", name="질문").fill("가" * 1_001)
    expect(page.get_by_text("Enter to submit")).to_be_hidden()
    click(page, "답 찾기")
    expect(page.get_by_role("alert")).to_contain_text("질문이 1,001자입니다. 1,000자 이내로")


def test_the_explorer_shows_who_breaks_an_answer(app, visit):
    page = settle(visit(f"{app.url}/Tokenizer_explorer"))
    expect(page.locator(".note.warning")).to_contain_text("not “특허심판원”")
    expect(page.locator(".grid .piece.breaks").first).to_have_text("특허심판원에")
    expect(page.locator(".steps li")).to_have_count(4)

    expect(page.locator(".grid .name").filter(has_text="khaiii+mecab")).to_have_count(2)

    def compare(sentence, answer):
        page.get_by_role("textbox", name="Sentence").fill(sentence)
        page.get_by_role("textbox", name="Answer span").fill(answer)
        click(page, "Compare")

    compare("가" * 301, "가")
    expect(page.get_by_role("alert")).to_contain_text("limit of 300")
    page.set_viewport_size({"width": 390, "height": 2_000})
    compare(
        unicodedata.normalize("NFD", "서류를 갖추어 기한 안에 " * 5 + "특허심판원에 낸다."),
        "특허심판원",
    )
    expect(page.locator(".char.inside").first).to_be_in_viewport()
    expect(page.locator(".grid .name").filter(has_text="mecab").first).to_be_in_viewport()
    assert fits(page)

    click(page, "By name")
    enter(page, "A Hugging Face model name, or a folder", "a" * 5_000)
    expect(page.get_by_role("alert")).to_contain_text("name is too long")
    click(page, "From a file")
    upload(page, "vocab.txt", "[UNK]\n[CLS]\n[SEP]\n제출\n")
    expect(page.locator(".grid .piece.unknown").first).to_contain_text("[UNK]")


def test_token_errors_are_recorded_and_counted_on_an_upload(app, visit, tmp_path):
    page = settle(visit(f"{app.url}/Token_errors"))
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    table = download(page, "Download CSV", tmp_path).read_text("utf-8-sig")
    assert "mecab,39 (1.0%),51 (0.9%)" in table.replace('"', "")
    expect(page.locator(".card")).to_have_count(0)  # No row of another data set.
    page.get_by_role("button", name="Switch to handbook-dev").click()
    expect(page.locator(".card mark.gold").first).to_be_visible()
    expect(page.get_by_text("counted on a recorded analysis")).to_be_visible()

    click(page, "Your files")
    upload(page, "bad.json", '{"data": [')
    expect(page.get_by_role("alert")).to_contain_text("work. bad.json: broken JSON")
    row = {"id": "1", "question": "=어디에 청구하나요?", "context": PASSAGE, "answer": "특허심판원"}
    upload(page, "mine.jsonl", lines([row]))
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["1", "0.0", "100.0"])
    table = download(settle(page), "Download CSV", tmp_path, place=-1).read_text("utf-8-sig")
    assert '"\'=어디에 청구하나요?","특허심판원","특허심판원에"' in table


def test_scores_open_on_two_recorded_readers(app, visit):
    page = settle(visit(f"{app.url}/Scores"))
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".note")).to_contain_text(re.compile("shipped .* general .* Paired 95%"))
    expect(page.locator(".card .passage mark.predicted").first).to_be_visible()


def test_a_click_does_not_cancel_a_running_reader(app, visit):
    page = settle(visit(f"{app.url}/Scores"))
    rows = [
        {"id": n, "question": EASY[0], "context": f"{n}번 글이다. {EASY[1]}", "answer": "20년"}
        for n in range(40)
    ]
    click(page, "Your files")
    upload(page, "test.jsonl", lines([*rows, {"id": "x", "question": "왜요?", "context": "글"}]))
    expect(page.get_by_text("test.jsonl").first).to_be_visible()
    upload(settle(page), "mine.json", '{"0": "20년", "none": ""}', place=1)
    expect(page.get_by_text("no gold answer: 1 of 41 rows")).to_be_visible()
    expect(page.get_by_text("lacks their IDs: 1.")).to_be_visible()
    settle(page).get_by_role("button", name="Run the reader on this data").click()
    expect(page.get_by_role("button", name="Stop the run")).to_be_visible()
    page.get_by_text("Answer even when unsure").dispatch_event("click")
    expect(
        page.get_by_text(re.compile("EM: default reader .* against mine.json 2.5"))
    ).to_be_visible()


def test_an_uploaded_data_set_is_charted(app, visit):
    page = settle(visit(f"{app.url}/Data_set", "ko-KR"))
    expect(page.get_by_role("heading", name="데이터셋 들여다보기")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    click(page, "English")
    click(page, "Your files")
    table = "질문,지문,답변,분류\n누가 내나요?,똠방각하가 낸다.,똠방각하,<b>수수료</b>\n"
    upload(page, "엑셀.csv", table.encode("cp949"))
    expect(page.locator(".js-plotly-plot .ytick").get_by_text("<b>수수료</b>")).to_be_visible()
    expect(page.locator(".card .passage mark")).to_have_text("똠방각하")
    click(page, "Label")
    expect(page.get_by_role("heading", name="Label your own questions")).to_be_visible()


def test_a_researcher_labels_trains_compares_and_asks(app, visit, mrc, tmp_path):
    page = settle(visit(f"{app.url}/Label"))
    page.get_by_role("textbox", name="Passage").fill(PASSAGE)
    click(page, "Add the passage")
    enter(page, "Question", "심판은 언제까지 청구하나요?")
    second = PASSAGE.rindex("3개월")
    drag_over(page, second + 1, second + 3)  # The emoji is two units in the browser.
    expect(page.locator(".markable mark")).to_have_text("3개")
    expect(page.get_by_text("This cuts through a morpheme")).to_be_visible()
    click(page, "Use that")
    page.reload()  # Not even the unsaved question is lost.
    click(settle(page), "Save the question")
    expect(page.get_by_text("Passages: 1. Questions: 1.")).to_be_visible()
    for form in "SQuAD JSON", "JSON Lines", "Excel":
        click(page, form)
        (record,) = read_dataset(download(page, "Download labels", tmp_path))
        assert (record.passage, record.answers) == (PASSAGE, (Gold("3개월", second),))
        assert record.question == "심판은 언제까지 청구하나요?"

    upload(page, "more.jsonl", lines(tiny.records(300)))
    click(page, "Apply to my labels")
    expect(page.get_by_text(re.compile(r"Questions: 30\d\."))).to_be_visible()
    click(page, "SQuAD JSON")
    labels = download(page, "Download labels", tmp_path)
    trained = tmp_path / "run"
    tiny_settings = [
        f"base={tiny.make_base(tmp_path / 'base')}",
        'lora.start_from=""',
        "lora.frozen_layers=0",
    ]
    tiny_settings += [
        "training.learning_rate=5e-3",
        "training.batch_size=12",
        "training.epochs=8",
        "training.precision=fp32",
        "examples.negatives=0",
        "examples.crop=[]",
    ]
    settings = [f"--set={setting}" for setting in (f"data.0.path={labels}", *tiny_settings)]
    done = mrc("train", "own-data", "-o", trained, *settings)
    assert done.returncode == 0, done.stderr

    unseen = tiny.records(12, seed=7)
    click(page, "Scores")
    click(page, "Your files")
    upload(page, "test.jsonl", lines(unseen))
    click(page, "Run the reader on this data")
    page.get_by_role("textbox", name="Reader").fill(str(trained))
    click(page, "Run the reader on this data")
    expect(page.locator(".note")).to_contain_text(f"EM: {trained} 100.0 against default reader")

    click(page, "Ask")
    click(page, "Settings")
    enter(page, "Reader", str(tmp_path / "nothing"))
    click(page, "A passage")
    page.get_by_role("textbox", name="Passage").fill(unseen[0]["context"])
    ask(page, unseen[0]["question"])
    expect(page.get_by_role("alert")).to_contain_text("does not exist")
    enter(page, "Reader", str(trained))
    expect(page.locator(".card.best .answer")).to_have_text(unseen[0]["answers"]["text"][0])


def test_public_visitors_keep_their_labels_to_themselves(app, visit):
    page = settle(visit(f"{app.public_url}/Label"))
    page.get_by_role("textbox", name="Passage").fill(f"비밀 발명 {MARKUP}")
    click(page, "Add the passage")
    expect(page.locator(".markable")).to_have_text(f"비밀 발명 {MARKUP}")
    page.reload()
    expect(page.locator(".markable")).to_have_text(f"비밀 발명 {MARKUP}")
    assert not any("비밀 발명" in file.read_text("utf-8") for file in app.home.glob("*.json"))

    click(page, "Calculator")
    tab = page.context.new_page()
    tab.goto(f"{app.public_url}/Label")
    click(settle(tab), "Add a passage")
    click(tab, "Practise on a casebook entry")
    expect(tab.get_by_text("Passages: 2.")).to_be_visible()
    settle(tab)
    click(page, "Label")
    expect(page.get_by_text("Passages: 2.")).to_be_visible()

    other = settle(visit(f"{app.public_url}/Label"))
    expect(other.get_by_text("Passages: 0. Questions: 0.")).to_be_visible()

    click(other, "Ask")
    click(other, "Settings")
    expect(other.get_by_text("Other candidates to show")).to_be_visible()
    expect(other.get_by_role("textbox")).to_have_count(1)
    expect(other.get_by_text("Download the statutes")).to_have_count(0)
    click(other, "Tokenizer explorer")
    expect(other.get_by_text("From a file")).to_be_visible()
    expect(other.get_by_text("By name")).to_have_count(0)
    click(other, "Scores")
    click(other, "Add a reader")
    expect(other.get_by_role("textbox", name="Reader")).to_have_count(0)
    click(other, "Run the reader on this data")
    expect(other.get_by_role("alert")).to_contain_text("this public server takes 100")


def test_eight_visitors_at_once_get_the_answer_of_one(app, visit, record_property):
    question = "디자인권의 존속기간은 몇 년인가요?"
    pages = [visit(app.url) for _ in range(8)]
    ask(settle(pages[0]), question)
    alone = pages[0].locator(".reply").text_content()
    assert "20년" in alone
    ask(pages[0], " ")
    expect(pages[0].get_by_role("alert")).to_be_visible()
    for page in pages:
        settle(page).get_by_role("textbox", name="Question").fill(question)
    moment = pages[0].evaluate("Date.now() + 2000")
    for page in pages:
        page.get_by_role("button", name="Find the answer").evaluate(
            "(button, moment) => setTimeout(() => button.click(), moment - Date.now())", moment
        )
    assert [page.locator(".reply").text_content() for page in pages] == [alone] * 8
    memory = psutil.Process(app.process.pid).memory_info().rss
    record_property("megabytes", memory // 2**20)
    assert memory < 3e9


def test_the_explorer_opens_at_its_answer_on_a_phone(app, visit):
    page = settle(visit(f"{app.url}/Tokenizer_explorer"))
    page.set_viewport_size({"width": 390, "height": 2_000})
    page.reload()
    expect(settle(page).locator(".char.inside").last).to_be_in_viewport(ratio=1)


def test_a_clicked_choice_keeps_the_post(app, visit):
    page = settle(visit(app.url))
    ask(page, "비용은요?")
    page.locator(".card button.ask").first.click()
    expect(page.locator(".card.best").first).to_be_visible()
    expect(page.get_by_role("textbox", name="Question")).to_have_value(
        re.compile("^비용은요\\?\n→ ")
    )
