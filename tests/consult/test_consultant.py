import json

import laws
import pytest
import tiny
from checks import assert_refused

from mrc_core import Consultant, Index, Reader
from mrc_core.consult.documents import ask_document
from mrc_core.law.passage import Passage


@pytest.fixture(scope="module")
def made_up(reader):
    """Its periods are not the real ones, so a right answer was read and not remembered."""
    return Consultant(Index.build(laws.passages()), reader)


def test_an_answer_is_a_slice_with_its_citation(made_up):
    (answer,) = made_up.ask("특허 심사청구는 출원하고 몇 년 안에 해야 하나요?")
    assert answer.text == answer.passage[answer.start : answer.end] == "4년"
    assert (answer.label, answer.effective_date) == ("특허법 제59조 제1항", "2025-01-01")
    assert answer.url.startswith("https://www.law.go.kr/")


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        (
            "특허 분할출원은 거절결정 받고 몇 개월 안에 하나요?",
            ["5개월", "다만, 심판을 청구한 경우"],
        ),
        ("특허 심사청구 취하 되나요?", ["출원심사의 청구는 취하할 수 없다."]),
        ("특허출원서에 적을 사항들은 뭐가 있나요?", ["1. 출원인", "2. 발명의 명칭", "3. 발명자"]),
        ("특허 심사청구료는 얼마인가요?", ["매건 15만원에 청구범위의 1항마다 5만원을 가산한 금액"]),
        ("특허 전자출원 출원료 얼마예요?", ["1. 특허출원료", "4만1천원"]),
    ],
)
def test_what_is_shown_holds_the_whole_answer(made_up, question, shown):
    sentence = made_up.ask(question)[0].sentence
    assert [words for words in shown if words not in sentence] == []


def test_an_applied_article_is_cited_with_the_one_that_applies_it(made_up):
    answer = made_up.ask("실용신안 분할출원은 거절결정 받고 몇 개월 안에 하나요?")[0]
    assert (answer.text, answer.article, str(answer.applied_by)) == (
        "5개월",
        "제52조",
        "실용신안법 제11조",
    )


def test_a_figure_in_an_annex_gets_the_annex_and_no_neighbouring_amount(made_up):
    (answer,) = made_up.ask("중소기업 감면율은?", top_k=3)
    assert answer.text == "별표 5"
    assert [annex.url for annex in answer.annexes] == [laws.ANNEX_URL]


def test_each_right_is_answered_where_the_question_names_none(made_up):
    answers = made_up.ask("권리의 존속기간은 몇 년인가요?")
    assert {(a.right, a.text) for a in answers} == {("patent", "21년"), ("trademark", "11년")}


def test_a_law_that_is_not_yet_in_force_says_so(reader):
    files = {"법률.md": laws.markdown("상표법", laws.TRADEMARK, "2999-01-01")}
    answer = ask_document(reader, "상표권 존속기간은 몇 년?", laws.passages(files)).answers[0]
    assert "not_in_force" in answer.notices


def test_a_yes_or_no_gets_the_whole_sentence_and_never_its_verdict_alone(made_up, reader):
    (answer,) = made_up.ask("특허 심사청구 취하 되나요?")
    assert "출원심사의 청구는 취하할 수 없다." in answer.text
    rule = "직원은 재직 중 특허를 받을 수 없다. 다만, 상속의 경우에는 그러하지 아니하다."
    (own,) = reader.ask("직원도 특허를 받을 수 있나요?", f"총칙이다. {rule} 끝이다.")
    assert own.text == own.passage[own.start : own.end] == rule
    assert len(own.span) < len(rule) / 2


@pytest.mark.parametrize("question", ["특허법 제59조", "특허법 59조는 무엇을 정하나요?", "제59조"])
def test_a_named_article_is_shown_whole_with_no_confidence(made_up, question):
    (answer,) = made_up.ask(question)
    assert (answer.label, answer.calibrated) == ("특허법 제59조", False)
    assert "4년" in answer.text
    assert "취하할 수 없다" in answer.text


def test_an_article_that_is_not_there_is_not_answered_by_another(made_up):
    assert made_up.ask("특허법 제5조") == made_up.ask("민법 제59조") == []


def test_a_users_list_of_questions_is_matched_as_entries(reader):
    rows = {
        "주차할 수 있나요?": "지하 2층에 두 시간 무료입니다.",
        "환불은 언제 되나요?": "7일 안에 됩니다.",
    }
    index = Index.build([Passage(text, "faq.csv", question=q) for q, text in rows.items()])
    consultant = Consultant(index, reader)
    (answer,) = consultant.ask("차 가져가면 주차 가능해요?")
    assert (answer.matched_question, answer.source) == ("주차할 수 있나요?", "faq.csv")
    assert consultant.ask("강아지 데려가도 되나요?") == []


def test_own_documents_may_cover_any_subject_and_country(reader):
    notes = [
        Passage("미국 지사의 휴가는 연 15일이다.", "인사.txt"),
        Passage("회의실은 3층에 있다.", "안내.txt"),
    ]
    (answer,) = Consultant(Index.build(notes), reader).ask("미국 지사의 휴가는 며칠인가요?")
    assert ("15일" in answer.text, answer.source) == (True, "인사.txt")


def test_predict_with_an_index_needs_no_passages_and_agrees_with_ask(mrc, made_up, tmp_path):
    questions = {"a": "상표권 존속기간은 몇 년인가요?", "b": "중국 상표권 존속기간은?"}
    rows = [json.dumps({"id": key, "question": question}) for key, question in questions.items()]
    (tmp_path / "q.jsonl").write_text("\n".join(rows))
    made_up.index.save(tmp_path / "index")
    mrc(
        "predict",
        "q.jsonl",
        "-o",
        "p.json",
        "--index",
        "index",
        "--details",
        "d.jsonl",
        cwd=tmp_path,
    )
    assert json.loads((tmp_path / "p.json").read_bytes()) == {"a": "11년", "b": ""}
    details = json.loads((tmp_path / "d.jsonl").read_bytes().splitlines()[0])
    assert details["answers"][0]["confidence"] == made_up.ask(questions["a"])[0].confidence
    assert details["retrieved"][0]["article"] == "제83조"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["가" * 1_001], "limit"),
        (["기한은?", "--index", "nowhere"], "not an index"),
        (["기한은?", "--context", "글", "--index", "x"], "only one"),
        (["기한은?", "--context-file", "nowhere.txt"], "nowhere.txt"),
    ],
)
def test_bad_input_gets_one_line(mrc, arguments, cause):
    assert_refused(mrc("ask", *arguments), cause)


def test_only_the_reader_that_was_calibrated_shows_a_confidence(made_up):
    question, passage = "상표권 존속기간은 몇 년인가요?", "상표권의 존속기간은 11년이다."
    other = Reader.load(tiny.trained_reader(), backend="torch")
    for reader, calibrated in (made_up.reader, True), (other, False):
        consulted = Consultant(made_up.index, reader).ask(question, always_answer=True)
        read = reader.ask(question, passage, always_answer=True)
        assert [consulted[0].calibrated, read[0].calibrated] == [calibrated] * 2
