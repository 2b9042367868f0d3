"""The Streamlit app in Chromium, on one server. Every visit also holds `visit`'s two rules."""

import json
import re

import psutil
import tiny
from playwright.sync_api import expect

from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold

PASSAGE = "📌 보정은 3개월 안에 한다. 심판은 3개월 안에 특허심판원에 청구한다."
MARKUP = "1~3년차와 4~6년차, $5 와 $6, <b>굵게</b> **별** ![](x) ${1} {{2}}"
FOOTER = re.compile("^What you enter stays|^This is a public server|^입력한 내용은 이 앱을")
EASY = "특허권의 존속기간은 몇 년인가요?", "특허권의 존속기간은 출원일부터 20년이다."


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


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.get_by_role("button", name="Find the answer").click()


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
    expect(best.locator("mark").first).to_contain_text("10년")
    expect(best.locator(".citation")).to_contain_text(re.compile(r"상표법 제\d+조.*effective 20"))
    expect(best).to_contain_text("% confidence")
    expect(page.get_by_text("Other candidates", exact=True)).to_be_visible()

    ask(page, "미국 특허의 존속기간은 몇 년인가요?")
    expect(page.get_by_text("Other countries' law is not covered.")).to_be_visible()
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
    expect(page.get_by_text("규정.txt")).to_be_visible()
    ask(settle(page), EASY[0])
    expect(best.locator(".citation")).to_have_text("규정.txt")


def test_the_explorer_shows_who_breaks_an_answer(app, visit):
    page = settle(visit(f"{app.url}/Tokenizer_explorer"))
    expect(page.locator(".note.warning")).to_contain_text("not “특허심판원”")
    expect(page.locator(".grid .piece.breaks").first).to_have_text("특허심판원에")
    expect(page.locator(".steps li")).to_have_count(4)

    click(page, "From a file")
    upload(page, "vocab.txt", "[UNK]\n[CLS]\n[SEP]\n제출\n")
    expect(page.locator(".grid .piece.unknown").first).to_contain_text("[UNK]")


def test_token_errors_are_recorded_and_counted_on_an_upload(app, visit, tmp_path):
    page = settle(visit(f"{app.url}/Token_errors"))
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".card mark.gold").first).to_be_visible()

    click(page, "Your files")
    upload(page, "bad.json", '{"data": [')
    expect(page.get_by_role("alert")).to_contain_text("work. bad.json: broken JSON")
    row = {"id": "1", "question": "=어디에 청구하나요?", "context": PASSAGE, "answer": "특허심판원"}
    upload(page, "mine.jsonl", lines([row]))
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["1", "0.0", "100.0"])
    table = download(settle(page), "Download CSV", tmp_path).read_text("utf-8-sig")
    assert '"\'=어디에 청구하나요?","특허심판원","특허심판원에"' in table


def test_scores_open_on_two_recorded_readers(app, visit):
    page = settle(visit(f"{app.url}/Scores"))
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    expect(page.locator(".note")).to_contain_text(re.compile("shipped .* general .* Paired 95%"))
    expect(page.locator(".card .passage mark.guess").first).to_be_visible()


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
        (record,) = read_dataset(download(page, form, tmp_path))
        assert (record.passage, record.answers) == (PASSAGE, (Gold("3개월", second),))
        assert record.question == "심판은 언제까지 청구하나요?"

    upload(page, "more.jsonl", lines(tiny.records(300)))
    click(page, "Add its 300 questions to my labels")
    expect(page.get_by_text(re.compile(r"Questions: 30\d\."))).to_be_visible()
    labels = download(page, "SQuAD JSON", tmp_path)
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

    other = settle(visit(f"{app.public_url}/Label"))
    expect(other.get_by_text("Passages: 0. Questions: 0.")).to_be_visible()

    click(other, "Ask")
    click(other, "Settings")
    expect(other.get_by_text("Other candidates to show")).to_be_visible()
    expect(other.get_by_role("textbox")).to_have_count(1)
    expect(other.get_by_text("Download the current statutes")).to_have_count(0)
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
    alone = pages[0].locator(".mrc:has(.card)").text_content()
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
    assert [page.locator(".mrc:has(.card)").text_content() for page in pages] == [alone] * 8
    memory = psutil.Process(app.process.pid).memory_info().rss
    record_property("megabytes", memory // 2**20)
    assert memory < 3e9
