from hypothesis import given
from hypothesis import strategies as st

from mrc_core.law.excerpts import words_around
from mrc_core.law.outline import item_depth

FEES = "① 수수료는 다음과 같다.\n1. 방패연\n가. 전자: 4만원\n나. 서면: 6만원\n2. 가오리연: 1만원"


def around(text, answer, **options):
    return words_around(text, text.index(answer), text.index(answer) + len(answer), **options)


def test_an_item_is_shown_under_the_lines_that_introduce_it():
    assert around(FEES, "6만원") == "① 수수료는 다음과 같다.\n1. 방패연\n나. 서면: 6만원"


def test_a_list_answer_brings_the_other_items():
    assert "가. 전자: 4만원\n나. 서면: 6만원" in around(FEES, "6만원", siblings_from=1)


def test_a_sentence_is_shown_with_its_proviso_alone():
    text = "신고를 한다. 기간은 석 달이다. 다만, 겨울에는 넉 달이다. 끝이다."
    assert around(text, "석 달") == "기간은 석 달이다. 다만, 겨울에는 넉 달이다."


def test_a_date_is_not_an_item():
    lines = ["3의2. 연", "가. 연", "1) 연", "3. 31. 개정", "① 연"]
    assert list(map(item_depth, lines)) == [1, 2, 3, 0, 0]


@given(st.data())
def test_what_is_shown_holds_the_answer(data):
    start = data.draw(st.integers(0, len(FEES) - 1))
    end = data.draw(st.integers(start + 1, len(FEES)))
    assert FEES[start:end].strip() in words_around(FEES, start, end)
