import json

import laws
import pytest
from checks import assert_refused

from mrc_core import Consultant, Index
from mrc_core.consult.documents import ask_document
from mrc_core.consult.scope import asks_foreign_law
from mrc_core.law.passage import Passage


@pytest.fixture(scope="module")
def made_up(reader):
    """Its periods are not the real ones, so a right answer was read and not remembered."""
    return Consultant(Index.build(laws.passages()), reader)


@pytest.fixture(scope="module")
def handbook(reader):
    return Consultant(Index.handbook(), reader)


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
    sentence = made_up.ask(question, always_answer=True)[0].sentence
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


@pytest.mark.parametrize(
    "question",
    [
        "미국 특허 존속기간은 몇 년인가요?",
        "김치찌개 끓이는 데 몇 분 걸려요?",
        "종합소득세 신고 기한은 언제까지인가요?",
    ],
)
def test_out_of_scope_is_not_found(handbook, question):
    assert handbook.ask(question) == []
    assert handbook.ask(question, always_answer=True)


@pytest.mark.parametrize(
    ("question", "foreign"),
    [
        ("일본에서 상표 갱신은 몇 년마다 하나요?", True),
        ("USPTO 출원료", True),
        ("한국 회사가 중국에 상표 낼 때 비용", True),
        ("미국 회사가 한국에 특허 내려면 대리인이 필요한가요?", False),
        ("일본 출원을 기초로 국내에 우선권 주장하는 기간", False),
        ("물건을 인도받은 날", False),
    ],
)
def test_another_countrys_law_is_told_from_a_foreigner_in_korea(question, foreign):
    assert asks_foreign_law(question) == foreign


def test_a_foreigner_filing_in_korea_gets_an_answer(handbook):
    answer = handbook.ask("미국에 살아서 한국에 주소가 없으면 특허 절차는 누구를 통해 밟나요?")[0]
    assert "특허관리인" in answer.sentence


def test_own_documents_may_cover_any_subject_and_country(reader):
    notes = [
        Passage("미국 지사의 휴가는 연 15일이다.", "인사.txt"),
        Passage("회의실은 3층에 있다.", "안내.txt"),
    ]
    (answer,) = Consultant(Index.build(notes), reader).ask("미국 지사의 휴가는 며칠인가요?")
    assert ("15일" in answer.text, answer.source) == (True, "인사.txt")


def test_the_yearly_fee_is_called_second_hand(handbook):
    answer = handbook.ask("특허 4년차 연차료는 얼마인가요?", always_answer=True)[0]
    assert "3만6천원" in answer.sentence
    assert {"summary", "second_hand"} <= set(answer.notices)


def test_the_command_answers_from_the_handbook_and_cites_an_article(mrc):
    shown = mrc("ask", "특허 심사청구는 출원하고 몇 년 안에 해야 하나요?").stdout
    assert shown.startswith("3년")
    assert "특허법 제59조" in shown
    assert "모델이 작성한" in shown
    assert shown.count("법률 자문이 아닙니다") == 1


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


def test_a_summarys_answer_cites_the_article_that_its_sentence_retells(handbook):
    answer = handbook.ask("상표권의 존속기간은 몇 년인가요?")[0]
    assert (answer.text, answer.label, str(answer.basis[0])) == (
        "10년",
        "상표법 제83조",
        "상표법 제84조",
    )


@pytest.mark.parametrize(
    "question", ["상표 우선심사 신청을 취하하면 얼마를 내나요?", "상표 우선심사 포기 금액은?"]
)
def test_an_exceptions_fee_is_read_when_the_question_asks_about_it(handbook, question):
    assert "3만2천원" in handbook.ask(question, always_answer=True)[0].text


@pytest.mark.parametrize(
    ("right", "fee"), [("상표", "16만원"), ("디자인", "7만원"), ("실용신안", "10만원")]
)
def test_a_summary_of_all_rights_never_gives_the_patents_fee_for_another(handbook, right, fee):
    answers = handbook.ask(f"{right} 우선심사 신청료는 얼마인가요?", top_k=5, always_answer=True)
    assert fee in answers[0].text
    assert not any("20만원" in answer.text for answer in answers)
