import pytest

from mrc_core import Answer, ask_passages
from mrc_core.consult.consultation import Consultation
from mrc_core.reader.rivals import with_rivals
from mrc_core.ui.answer_markup import consultation
from mrc_core.ui.wording import Wording

FILLER = "회원은 시설을 깨끗하게 사용하고, 다른 회원에게 불편을 주지 않도록 한다. "
QUESTION = "연회비는 얼마인가요?"


def rules(second, fillers=40):
    return f"연회비는 3만 원이다. {FILLER * fillers}연회비는 {second}이다."


def values(answer):
    return {answer.text, *(rival.text for rival in answer.rivals)}


def answer_of(text):
    return Answer(text, 0, len(text), 0.9, text, text, span=text, marked=(0, len(text)))


@pytest.mark.parametrize(
    ("best", "others", "kept"),
    [
        ("3만 원", ["30,000원", "5만 원", "50,000원"], ["5만 원"]),
        ("2개월", ["12개월"], ["12개월"]),
        ("특허심판원", ["심판원", "특허 심판원", "특허법원"], ["특허법원"]),
        ("3년", [], []),
    ],
)
def test_only_another_value_is_a_rival(best, others, kept):
    answer = with_rivals(answer_of(best), map(answer_of, others), lambda _: True)
    assert [rival.text for rival in answer.rivals] == kept
    assert answer.notices == (("rivals",) if kept else ())


def test_the_same_value_is_not_read_again():
    read = []
    answer = with_rivals(answer_of("3만 원"), map(answer_of, ["30,000원", "5만 원"]), read.append)
    assert [other.text for other in read] == ["5만 원"]
    assert not answer.rivals


def test_two_sure_values_far_apart_are_both_given(reader):
    passage = rules("5만 원")
    [answer] = reader.ask(QUESTION, passage)
    assert values(answer) == {"3만 원", "5만 원"}
    [rival] = answer.rivals
    assert passage[rival.start : rival.end] == rival.text
    assert rival.sentence == f"연회비는 {rival.text}이다."


@pytest.mark.parametrize(
    "passage",
    [
        rules("30,000원"),
        "가입비는 5만 원이고, 연회비는 3만 원이다.",
        f"연회비는 3만 원이다. {FILLER * 40}가입비는 5만 원이다.",
    ],
)
def test_the_same_value_or_another_matters_is_no_rival(reader, passage):
    [answer] = reader.ask(QUESTION, passage)
    [searched] = ask_passages(QUESTION, [passage, "주차는 무료다."], reader=reader)
    assert not answer.rivals
    assert not searched.rivals


def test_a_document_that_is_searched_gives_both(reader):
    [answer] = ask_passages(QUESTION, [rules("5만 원"), "주차는 무료다."], reader=reader)
    assert values(answer) == {"3만 원", "5만 원"}


def test_the_command_shows_both(mrc):
    shown = mrc("ask", QUESTION, "--context", rules("5만 원")).stdout
    assert all(words in shown for words in ("다른 값", "는 3만 원이다.", "는 5만 원이다."))


def test_a_page_shows_a_rival_as_text():
    answer = with_rivals(answer_of("3만 원"), [answer_of("<b>5만 원")], lambda _: True)
    page = consultation(Consultation(QUESTION, [answer]), [], Wording("en"), own_text=True)
    assert "another value" in page
    assert "&lt;b&gt;5만 원" in page
