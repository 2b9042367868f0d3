"""The built-in casebook at default settings, as on a fresh install."""

import json

import pytest

from mrc_core import Consultant, Index
from mrc_core.consult.post import split_post
from mrc_core.consult.scope import asks_foreign_law
from mrc_core.law.casebook import load_casebook


@pytest.fixture(scope="module")
def casebook(reader):
    return Consultant(Index.handbook(), reader)


@pytest.mark.parametrize(
    ("question", "headline", "article"),
    [
        ("특허 출원료는 얼마인가요?", "4만6천원", "특허료 등의 징수규칙 제2조"),
        ("디자인 출원료는 얼마예요?", "9만4천원", "특허료 등의 징수규칙 제4조"),
        ("특허 우선권은 언제까지 주장해야 하나요?", "1년", "특허법 제54조"),
        ("상표권의 존속기간은 몇 년인가요?", "10년", "상표법 제83조"),
        ("상표 우선심사 신청료는 얼마인가요?", "16만원", "특허료 등의 징수규칙 제5조"),
        ("디자인 우선심사 신청료는 얼마인가요?", "7만원", "특허료 등의 징수규칙 제4조"),
        ("실용신안 우선심사 신청료는 얼마인가요?", "10만원", "특허료 등의 징수규칙 제3조"),
        ("특허심사청구 몇년안에해야되나여", "3년", "특허법 제59조"),
    ],
)
def test_a_figure_is_the_headline_under_its_entrys_question(casebook, question, headline, article):
    (answer,) = casebook.ask(question)
    assert headline in answer.text
    assert answer.text == answer.passage[answer.start : answer.end] != answer.sentence
    assert answer.label == article
    assert answer.passage.startswith(answer.sentence)
    assert answer.matched_question
    assert answer.related


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (
            "지난달 전시회에서 제 발명품을 먼저 공개해 버렸는데 "
            "지금이라도 특허를 받을 수 있을까요?",
            "12개월",
        ),
        ("제 가게 이름을 남이 먼저 상표로 등록했대요. 간판 내려야 하나요?", "계속"),
        ("미국에 살아서 한국에 주소가 없으면 특허 절차는 누구를 통해 밟나요?", "특허관리인"),
        ("상표 우선심사 신청을 취하하면 얼마를 내나요?", "3만2천원"),
    ],
)
def test_a_story_gets_a_whole_answer(casebook, question, words):
    answer = casebook.ask(question)[0]
    assert words in answer.sentence
    assert answer.sentence.endswith((".", ")"))


def test_each_question_of_a_post_is_answered(casebook):
    asked = [
        "특허 출원하려면 어떻게 해야 하나요?",
        "특허랑 실용신안 차이가 뭔가요?",
        "진보성이 뭐예요?",
    ]
    answers = casebook.ask(" ".join(asked))
    assert list(dict.fromkeys(answer.part for answer in answers)) == asked
    assert "진보성" in answers[-1].text


def test_no_right_is_left_out_where_they_differ(casebook):
    answers = casebook.ask("권리 존속기간은 몇 년인가요?")
    assert sorted(right for answer in answers for right in answer.rights) == [
        "design",
        "patent",
        "trademark",
        "utility_model",
    ]
    assert all(answer.right for answer in answers)


def test_a_vague_question_gets_choices_that_can_be_asked(casebook):
    result = casebook.consult("비용은요?")
    assert result.answers == []
    assert len(result.choices) > 1
    for choice in result.to_json()["choices"]:
        (answer,) = casebook.ask(choice)
        assert (answer.matched_question, answer.calibrated) == (choice, False)


@pytest.mark.parametrize(
    "question", ["김치찌개 끓이는 데 몇 분 걸려요?", "종합소득세 신고 기한은 언제까지인가요?"]
)
def test_another_subject_is_not_found_with_where_to_ask(casebook, question):
    result = casebook.consult(question)
    assert (result.answers, result.choices) == ([], ())
    assert "1544-8080" in result.to_json()["advice"]
    assert casebook.ask(question, always_answer=True)


@pytest.mark.parametrize(
    "question",
    ["미국 특허 존속기간은 몇 년인가요?", "논문 발표 후 유럽 특허는 몇 개월 안에 출원해야 하나요?"],
)
def test_another_countrys_law_gets_no_korean_figure(casebook, question):
    result = casebook.consult(question)
    assert (result.answers, result.foreign_law) == ([], True)


@pytest.mark.parametrize(
    ("question", "foreign"),
    [
        ("일본에서 상표 갱신은 몇 년마다 하나요?", True),
        ("USPTO 출원료", True),
        ("한국 회사가 중국에 상표 낼 때 비용", True),
        ("미국 특허 심사는 얼마나 걸리나요?", True),
        ("미국 회사가 한국에 특허 내려면 대리인이 필요한가요?", False),
        ("일본 출원을 기초로 국내에 우선권 주장하는 기간", False),
        ("물건을 인도받은 날", False),
    ],
)
def test_another_countrys_law_is_told_from_a_foreigner_in_korea(question, foreign):
    assert asks_foreign_law(split_post(question)[0]) == foreign


def test_an_article_without_the_statutes_gets_its_link_and_its_entries(casebook):
    result = casebook.consult("특허법 제42조")
    assert result.answers == []
    assert "https://www.law.go.kr/" in result.advice
    resting = {e.question for e in load_casebook() if "특허법 제42조" in map(str, e.passage.basis)}
    assert set() < set(result.choices) <= resting


def test_the_yearly_fee_is_called_second_hand(casebook):
    answer = casebook.ask("특허 4년차 연차료는 얼마인가요?")[0]
    assert "3만6천원" in answer.sentence
    assert {"summary", "second_hand"} <= set(answer.notices)


def test_the_command_shows_the_entry_its_article_and_what_to_ask_next(mrc, casebook):
    question = "특허 심사청구는 출원하고 몇 년 안에 해야 하나요?"
    (answer,) = casebook.ask(question)
    shown = mrc("ask", question).stdout
    assert shown.startswith(f"Q. {answer.matched_question}\n3년")
    for words in (
        *answer.conditions.splitlines(),
        "특허법 제59조",
        "모델이 작성한",
        answer.related[0],
    ):
        assert words in shown
    assert shown.count("법률 자문이 아닙니다") == 1
    printed = json.loads(mrc("ask", question, "--json").stdout)["answers"][0]
    assert (printed["text"], printed["confidence"]) == (answer.text, answer.confidence)


def test_a_mistyped_right_gets_its_own_answer(casebook):
    assert [answer.entry for answer in casebook.ask("샹표권 몇년 가나요")] == ["trademark-term"]


def test_a_choice_keeps_the_callers_date(casebook):
    unclear = casebook.consult("2024년 3월 15일에 출원했는데 기한은요?", threshold=1)
    (answer,) = casebook.ask(unclear.choosing("특허나 실용신안의 심사청구는 언제까지 해야 하나요?"))
    assert (answer.entry, answer.due_date) == ("patent-examination-request-period", "2027-03-15")
